/* Lua functions, taken out of the script that made them and called on batches of sites. */
#ifndef ECO_SCRIPT_SCRIPT_H
#define ECO_SCRIPT_SCRIPT_H

#include "base/digest.h"

#include <ecotone/plugin.h>

/* An eco_function is a frozen copy of a Lua function and of all that it can reach: upvalues,
 * globals, tables and helpers. It lives in an arena, needs no Lua state and never changes. */

/* From a Lua expression over layer names, x and z. `place` is where the text starts. It is not
 * run, so one sandbox serves all expressions, which share what they have of the library. */
struct eco_sandbox;
const eco_function *eco_function_from_text(struct eco_sandbox *sandbox, const char *text,
                                           eco_place place);
/* Of what the function does: not of its file, lines or comments. */
eco_digest eco_function_digest(const eco_function *function);

/* A name that a function or its helpers may read from the site. */
typedef struct eco_mention {
    const char *name;
    eco_place place;
    bool certain; /* it is surely read from the site, so it is a mistake unless it is a layer */
} eco_mention;

/* In order of name, each once, and without x, z and the site's methods. */
const eco_mention *eco_function_mentions(const eco_function *function, size_t *count);

/* False, with an error, if no `return` in the function has a value. */
bool eco_function_check_returns(const eco_function *function, eco_report *report);

#define ECO_MAX_RESULTS 16

/* What a function is called with. Everything here must outlive the routine made from it. */
typedef struct eco_binding {
    size_t layer_count;
    const eco_layer *layers; /* fields and labels, each under the name that the function uses */
    const eco_value *params; /* NULL, or the function's second argument, as a constant table */
    eco_result result;
    size_t result_count;
    uint64_t stream;
    eco_extent extent; /* in a world that wraps, the site's noise does too */
} eco_binding;

typedef struct eco_routine eco_routine;

/* NULL after an error, such as a parameter that the function reads and is not given. */
const eco_routine *eco_routine_bind(const eco_function *function, const eco_binding *binding,
                                    eco_arena *arena, eco_report *report);

/* NULL if the routine was compiled to a vector program. Otherwise why it runs in the interpreter,
 * as words that can follow "because", and `*place` is set to the line at fault. */
const char *eco_routine_obstacle(const eco_routine *routine, eco_place *place);

/* What one thread needs to run routines. Creating one is cheap: it starts Lua when first needed.
 * It must be destroyed before the routines that it ran. NULL when out of memory. */
typedef struct eco_machine eco_machine;

eco_machine *eco_machine_create(void);
/* Makes it forget the routines that it has run, which may then be destroyed. */
void eco_machine_clear(eco_machine *machine);
/* Accepts NULL. */
void eco_machine_destroy(eco_machine *machine);

typedef struct eco_routine_call {
    const eco_batch *batch;    /* with x and z, even if it is a grid */
    const void *const *layers; /* values, in the binding's order */
    const uint8_t *mask;       /* as for eco_call_function */
    double *const *results;    /* each with room for the batch; finite wherever `mask` allows */
    eco_arena *scratch;
    eco_report *report;
} eco_routine_call;

/* False, with an error that gives the line and the position, if the function fails at any site. */
bool eco_routine_run(const eco_routine *routine, eco_machine *machine,
                     const eco_routine_call *call);

#endif
