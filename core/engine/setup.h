/* The host's side of a stage's `prepare`. */
#ifndef ECO_ENGINE_SETUP_H
#define ECO_ENGINE_SETUP_H

#include "engine/plan.h"

typedef struct eco_function_path {
    const eco_function *function;
    const char *path;
} eco_function_path;

typedef struct eco_wiring {
    eco_setup setup; /* first, so that the wiring can be found from it */
    eco_plan *plan;
    eco_node *node;
    eco_arena *files;  /* what eco_setup_file has read */
    size_t path_count; /* functions that eco_setup_key has handed out */
    eco_function_path *paths;
    bool failed; /* perhaps with no message of its own, if it follows from another mistake */
} eco_wiring;

/* Marks the step as failed and reports why, unless `format` is NULL. Returns NULL. */
void *eco_wiring_fail(eco_wiring *wiring, eco_place place, const char *format, ...)
    ECO_PRINTF(3, 4);

/* Adds an input from the stage's own table. */
void eco_wiring_port(eco_wiring *wiring, const eco_port *port);
/* Gives a sites or region step its sites. */
void eco_wiring_sites(eco_wiring *wiring);
/* What an input of that name would read, or NULL. */
const eco_version *eco_wiring_source(const eco_wiring *wiring, const char *port);
/* Reports the keys of `in` and `out` that name no port of any step, up to `last`. */
bool eco_check_port_names(const eco_node *last, eco_report *report);

/* As eco_setup_function, for one that takes parameters and has several results. */
const eco_program *eco_wiring_function(eco_wiring *wiring, const eco_function *function,
                                       eco_binding binding);

/* Gives a stage written in Lua its callbacks. */
const eco_stage *eco_lua_stage(const eco_stage *declared, eco_arena *arena);

#endif
