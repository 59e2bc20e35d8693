/* The viewer is a library that the command loads only for `ecotone view`, since its HTTP and
 * archive libraries would slow the start of every other. */
#ifndef ECO_VIEWER_H
#define ECO_VIEWER_H

#include <ecotone/ecotone.h>

typedef struct eco_viewing {
    eco_options options; /* with the world and seed that the page starts on */
    int port;            /* 0 for any that is free */
    bool insists;        /* a port that is taken is an error, and no reason to pick another */
    const char *shared;  /* the folder share/ecotone */
    const char *plugins; /* the folder of the shipped plugins */
    void (*announce)(const char *address); /* called once it is listening */
} eco_viewing;

/* Serves until the listener's `progress` returns false. */
typedef bool eco_viewer(const eco_viewing *viewing, const eco_listener *listener);

ECO_API eco_viewer eco_viewer_serve;

#endif
