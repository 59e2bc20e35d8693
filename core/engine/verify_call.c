/* The trials that need only one call, and so serve every kind of step: the same call again, on
 * other memory, and with its loops run in other ways. */
#include "base/prefill.h"
#include "engine/region.h"
#include "engine/verify.h"

#include <string.h>

static void run_forward(const eco_parallel *self, size_t count, eco_task *task, void *context) {
    (void)self;
    eco_parallel_for(NULL, count, task, context);
}

static void run_backward(const eco_parallel *self, size_t count, eco_task *task, void *context) {
    (void)self;
    while (count > 0) {
        task(context, --count);
    }
}

static const eco_parallel forward = {run_forward, 1};
static const eco_parallel backward = {run_backward, 3};

/* Each differs from the first in one thing, so that a difference names its cause. */
static const struct trial {
    uint8_t prefill;
    const eco_parallel *parallel; /* NULL for the engine's own threads */
    eco_suspicion suspicion;
} trials[] = {
    {ECO_USUAL_PREFILL, &forward},
    {ECO_USUAL_PREFILL, &forward, {ECO_FAULT_STATE, "when the same call was made again"}},
    {ECO_OTHER_PREFILL, &forward, {ECO_FAULT_UNINITIALISED, "when its memory held other bytes"}},
    {ECO_USUAL_PREFILL,
     &backward,
     {ECO_FAULT_THREADS, "with its loops run backward, for 3 threads"}},
    {ECO_USUAL_PREFILL, NULL, {ECO_FAULT_THREADS, "on several threads"}}};

static void prefill_arenas(const eco_running *running, const uint8_t *byte) {
    eco_arena_prefill(running->call.scratch, byte);
    if (running->keep) {
        eco_arena_prefill(running->keep, byte);
    }
}

static bool run_trial(eco_running *running, const eco_node *node, const struct trial *trial) {
    eco_call *call = &running->call;
    for (size_t slot = 0; slot < node->output_count; slot++) {
        size_t size = eco_value_size(node->outputs[slot]->layer.type);
        if (size > 0) {
            memset(call->out[slot], trial->prefill, call->batch.count * size);
        } else {
            running->products[slot] = (eco_product){0};
        }
    }
    call->parallel = trial->parallel ? trial->parallel : &running->parallel;
    eco_mark mark = eco_arena_mark(call->scratch);
    prefill_arenas(running, &trial->prefill);
    bool ran = node->stage->run(call, node->state);
    prefill_arenas(running, NULL);
    eco_arena_rewind(call->scratch, mark);
    return ran && eco_report_errors(call->report) == 0 && !running->worker->request->failed;
}

/* The last trial's results stay, for the engine to check and use as it would any others. */
static bool run_trials(eco_call *call, const void *state) {
    eco_suspect *suspect = ((const eco_stand_in *)state)->suspect;
    eco_running *running = (eco_running *)call;
    eco_record first = {eco_arena_create(), call->area};
    bool sound = first.arena || eco_worker_starved(running->worker);
    sound = sound && run_trial(running, suspect->node, &trials[0]);
    if (sound) {
        eco_record_call(&first, running);
    }
    for (size_t i = 1; sound && i < ECO_COUNT(trials); i++) {
        eco_mark mark = eco_arena_mark(first.arena);
        eco_record again = {first.arena};
        sound = run_trial(running, suspect->node, &trials[i]);
        if (sound) {
            eco_record_call(&again, running);
            sound =
                eco_records_agree(running->worker, suspect, &first, &again, trials[i].suspicion);
        }
        eco_arena_rewind(first.arena, mark);
    }
    eco_arena_destroy(first.arena);
    return sound;
}

void eco_stand_in_begin(eco_stand_in *self, eco_suspect *suspect) {
    *self = (eco_stand_in){*suspect->node, *suspect->node->stage, suspect};
    self->stage.run = run_trials;
    self->node.stage = &self->stage;
    self->node.state = self;
}
