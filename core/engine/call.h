/* The host's side of a stage's `run`. */
#ifndef ECO_ENGINE_CALL_H
#define ECO_ENGINE_CALL_H

#include "engine/evaluate.h"

typedef struct eco_trace eco_trace;

typedef struct eco_running {
    eco_call call; /* first, so that the rest can be found from it */
    eco_parallel parallel;
    eco_worker *worker;
    const eco_node *node;
    eco_frame *frame;             /* field and draw */
    eco_frame *margined;          /* likewise: where its `in` is read, with its margin */
    eco_arena *keep;              /* sites, region and feature: where results go */
    struct eco_product *products; /* likewise, by slot */
    struct eco_output *output;    /* export */
    struct json_t *entries;       /* likewise: the manifest's "exports" */
    const eco_question *question; /* in `explain` */
    eco_trace *trace;             /* NULL unless it leaves one: see retrace.h */
} eco_running;

/* Fills in what every kind of stage gets. */
void eco_running_begin(eco_running *running, eco_worker *worker, const eco_node *node);
/* Runs the stage, checks what it wrote, and rewinds its scratch. */
bool eco_running_run(eco_running *running);
/* An entry of a field or draw step's `in`, which is evaluated now if it has not been. NULL if the
 * request fails. */
const void *eco_running_pull(eco_running *running, size_t input);
/* Fills in all of `in`, for a step that has a frame. */
bool eco_running_gather(eco_running *running);
/* Whether a run that returned true raised no error, and wrote only what it may. */
bool eco_running_check(const eco_running *running);
/* As eco_running_run, for its `explain`, which writes nothing. */
bool eco_running_explain(eco_running *running);
/* Fails the request because a stage used the API wrongly. Returns NULL. */
void *eco_running_misuse(eco_running *running, const char *what);
/* The version that an input reads; NULL, after failing the request, if there is none. */
const eco_version *eco_running_source(eco_running *running, int input);
/* The same, for an input that has a value at each position. */
const eco_version *eco_running_values(eco_running *running, int input);

/* The layer of an output for which the stage may emit, or NULL. */
const eco_layer *eco_running_written(const eco_running *running, int output);

/* Checks the values, points and lines that a stage has written. */
bool eco_check_outputs(const eco_running *running);

/* As eco_call_function, with an array for each result. */
bool eco_call_program(eco_call *call, const eco_program *program, const uint8_t *mask,
                      double **results);

ECO_INLINE bool eco_input_is_eager(const eco_input *input) {
    return input->source && !input->on_demand && eco_value_size(input->source->layer.type) > 0;
}

#endif
