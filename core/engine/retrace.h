/* An edit changes the digest of every step below it, but often the values of few tiles. So a step
 * leaves a trace in `recent`: what it asked of its inputs, digests of the answers, and what it
 * wrote. If the step itself is unedited and the same questions get the same answers, it would write
 * the same again, and is not run. */
#ifndef ECO_ENGINE_RETRACE_H
#define ECO_ENGINE_RETRACE_H

#include "engine/call.h"

/* Every way in which a stage can read a layer that is not simulated must be one of these. */
typedef enum eco_asking {
    ECO_ASKS_EAGER,   /* its `in` */
    ECO_ASKS_OWN,     /* eco_call_input */
    ECO_ASKS_POINTS,  /* `lists` are x and z */
    ECO_ASKS_CROSS,   /* `lists` are the x of columns and the z of rows */
    ECO_ASKS_PIXELS,  /* a grid over `area`, of `counts` pixels */
    ECO_ASKS_LATTICE, /* `lists` are its lines, and the size of `area` its pitches */
    ECO_ASKS_SHAPES,  /* in `area` */
} eco_asking;

typedef struct eco_query {
    eco_asking asking;
    eco_area area;
    size_t counts[2];
    const void *lists[2]; /* of items of 8 bytes; NULL where there are none */
} eco_query;

/* Does as the stage's `run` does. */
bool eco_retrace_or_run(eco_running *running);
/* Adds to the running step's trace, if it leaves one. An answer is an input's values or shapes. */
void eco_trace_query(eco_running *running, const eco_query *query, size_t count, const int *inputs,
                     const void *const *answers);

#endif
