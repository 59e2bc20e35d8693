/* What the parts of the server share. Each connection has a thread, on which its requests block. */
#ifndef ECO_VIEWER_SERVER_H
#define ECO_VIEWER_SERVER_H

#include "../json/json.h"
#include "viewer.h"

#include <microhttpd.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

enum {
    ECO_MOST_SCENES = 6,
    ECO_MOST_ITEMS = 64,
    ECO_REQUESTS_AT_WORK = 4, /* each spreads over all of the engine's threads */
};

/* A world as it was opened for one choice of name, seed and settings, at one revision. */
typedef struct eco_scene {
    eco_world *world; /* NULL in an empty place */
    json_t *choice;
    json_t *warnings;
    uint64_t revision;
    uint64_t id;
    uint64_t used; /* when, on the server's `clock` */
} eco_scene;

typedef struct eco_page_file {
    const char *url;
    const char *type;
    const char *bytes;
    size_t size;
} eco_page_file;

typedef struct eco_server {
    const eco_viewing *viewing;
    eco_arena *arena;
    size_t file_count;
    eco_page_file *files;
    atomic_bool stopping;
    sem_t working;   /* bounds the requests that work at once, and so their memory */
    sem_t exporting; /* the same for exports, which may take long */

    pthread_mutex_t opening; /* held while a world is read */
    pthread_mutex_t lock;    /* guards the rest */
    pthread_cond_t revised;
    /* Both start from the time of day, so that a page can tell that the server is another. */
    uint64_t revision; /* rises whenever files change */
    atomic_uint_fast64_t newest_id;
    uint64_t clock;
    eco_scene scenes[ECO_MOST_SCENES];
} eco_server;

/* One request and its reply. */
typedef struct eco_exchange {
    eco_server *server;
    struct MHD_Connection *connection;
    eco_arena *arena;
    eco_report *report;
    eco_listener listener; /* cancels the work once no one waits for it */
    eco_world *world;      /* of the argument "scene", for routes that take one */
    uint64_t scene_id;

    unsigned status; /* of a failure, if not 422 */
    json_t *result;  /* the reply, with the report's messages, unless there is a `body` */
    const char *type;
    char *body; /* from malloc */
    size_t size;
} eco_exchange;

/* Returns false after an error. */
typedef bool eco_handler(eco_exchange *exchange);

eco_handler eco_answer_scene;       /* scenes.c */
eco_handler eco_answer_changes;     /* watch.c */
eco_handler eco_answer_definitions; /* outline.c */
eco_handler eco_answer_tile;        /* tile.c */
eco_handler eco_answer_survey;      /* questions.c */
eco_handler eco_answer_explain;     /* questions.c */
eco_handler eco_answer_locate;      /* questions.c */
eco_handler eco_answer_export;      /* download.c */

/* ---- http.c ---------------------------------------------------------------------------------- */

/* The callback for MHD_start_daemon, whose context is the server. */
enum MHD_Result eco_handle_request(void *context, struct MHD_Connection *connection,
                                   const char *url, const char *method, const char *version,
                                   const char *upload, size_t *upload_size, void **state);

/* ---- exchange.c ------------------------------------------------------------------------------ */

/* Fails with an HTTP status. */
bool eco_refuse(eco_exchange *exchange, unsigned status, const char *format, ...) ECO_PRINTF(3, 4);
/* Whether the client has hung up, or the server is stopping. */
bool eco_is_abandoned(const eco_exchange *exchange);
/* When a wait should next look at that, on the clock of sem_timedwait. */
struct timespec eco_next_look(void);

/* An argument of the query, or `absent` if it is missing or empty. */
const char *eco_optional_text(const eco_exchange *exchange, const char *name, const char *absent);
/* These refuse an argument that is missing or wrong. */
const char *eco_read_text(eco_exchange *exchange, const char *name);
bool eco_read_number(eco_exchange *exchange, const char *name, double low, double high,
                     double *number);
/* "x" and "z". */
bool eco_read_position(eco_exchange *exchange, double *x, double *z);
/* Those, "width", "depth", "columns" and "rows". */
bool eco_read_grid(eco_exchange *exchange, size_t longest_side, eco_grid *grid);
/* Adds the values of each argument of that name to a list with room for ECO_MOST_ITEMS. */
bool eco_read_list(eco_exchange *exchange, const char *name, const char **items, size_t *count);

/* A layer's values on a grid, in the exchange's arena. NULL after an error. */
void *eco_sample_layer(eco_exchange *exchange, const char *name, const eco_grid *grid);

/* ---- scenes.c -------------------------------------------------------------------------------- */

/* Opens the world that the command names, from which all later ones are reloaded. */
bool eco_open_first_scene(eco_server *server, eco_report *report);
/* Retains the world of the argument "scene" in the exchange. */
bool eco_read_scene(eco_exchange *exchange);
/* Readies the engine for an edit, unless it is at work. */
void eco_rest_scenes(eco_server *server);
void eco_close_scenes(eco_server *server);

/* ---- Others ---------------------------------------------------------------------------------- */

/* outline.c: all that the page needs to know of a world. NULL when out of memory. */
json_t *eco_outline(const eco_world *world, eco_arena *arena);
/* tile.c: samples a layer, which must be of colours. */
bool eco_paint_colors(eco_exchange *exchange, const char *name, const eco_grid *grid,
                      void *picture);
/* tile.c: each label's colour. Over a picture that is its biome's, and else as in a png export. */
typedef struct eco_swatch {
    eco_color color;
    bool clear; /* it is all of a kind of water, so that `color` is only that of its bed */
} eco_swatch;
const eco_swatch *eco_swatches(eco_exchange *exchange, const eco_labels *labels, bool pictured);
/* sketch.c: draws a layer of points, lines or a mesh over a picture. */
bool eco_sketch(eco_exchange *exchange, const char *name, const eco_grid *grid, eco_color *picture);
/* page.c: reads the files that will be served. No request leads to a path. */
bool eco_load_page(eco_server *server, eco_report *report);

/* watch.c */
typedef struct eco_watch {
    eco_server *server;
    eco_report *report;
    const char *data; /* the shipped folders */
    const char *scripts;
    int descriptor;
    size_t missing; /* of the folders at the top */
} eco_watch;

/* Close `descriptor` if it succeeds. */
bool eco_watch_begin(eco_watch *watch);
/* Waits a moment for files to change, and if they do, raises the revision once they are at rest. */
void eco_watch_step(eco_watch *watch);

#endif
