/* The callbacks of every stage that is written in Lua: one function, with a result per output. */
#include "engine/call.h"
#include "engine/setup.h"

typedef struct state {
    const eco_program *program;
} state;

static bool prepare(eco_setup *setup, void *context) {
    eco_wiring *wiring = (eco_wiring *)setup;
    eco_binding binding = {.params = setup->with,
                           .result = ECO_RESULT_NUMBER,
                           .result_count = wiring->node->output_count,
                           .stream = setup->stream};
    state *self = context;
    self->program =
        eco_wiring_function(wiring, wiring->node->use.provider->function->function, binding);
    return self->program != NULL;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    double *results[ECO_MAX_RESULTS];
    if (!eco_call_program(call, self->program, NULL, results)) {
        return false;
    }
    for (size_t output = 0; output < self->program->result_count; output++) {
        eco_narrow(results[output], call->batch.count, call->out[output]);
    }
    return true;
}

const eco_stage *eco_lua_stage(const eco_stage *declared, eco_arena *arena) {
    eco_stage *stage = eco_arena_copy(arena, declared, 1, 1, sizeof *stage);
    if (stage) {
        stage->state_size = sizeof(state);
        stage->prepare = prepare;
        stage->run = run;
    }
    return stage;
}
