/* Checks that a stage's values depend only on the seed, the definitions and the position. */
#include "engine/verify.h"

#include "base/report.h"
#include "engine/region.h"

#include <string.h>

enum { VIEWS = 4, LEAST_THREADS = 4 };

typedef struct inquiry {
    eco_world *world;
    /* The same world, loaded and prepared again: it has forgotten all calls, but shares the cache.
     */
    eco_registry *fresh_registry;
    eco_plan fresh_plan;
    const eco_listener *listener;
    eco_arena *arena;
    uint64_t probes;
    eco_record expected[VIEWS];
} inquiry;

/* The whole world, a part, a close view, and one far away or else across the world's corner. */
static eco_area choose_view(const eco_world_info *world, size_t view) {
    eco_area all = world->area;
    eco_area views[VIEWS] = {
        all,
        {all.x + 0.33 * all.width, all.z + 0.41 * all.depth, all.width / 12, all.depth / 12},
        {all.x + 0.57 * all.width, all.z + 0.52 * all.depth, 72, 60},
        world->bounded ? (eco_area){-300, -250, 600, 500} : (eco_area){-1e8, 1e8, 600, 500}};
    return views[view];
}

static bool is_as_expected(inquiry *self, eco_worker *worker, eco_suspect *suspect,
                           const eco_node *node, size_t view, eco_manner manner,
                           eco_suspicion suspicion) {
    eco_mark mark = eco_arena_mark(self->arena);
    eco_record record = {self->arena, self->expected[view].area};
    bool sound = eco_probe(worker, node, manner, self->probes++, &record) &&
                 eco_records_agree(worker, suspect, &self->expected[view], &record, suspicion) &&
                 eco_request_progress(worker->request, node->use.name, (double)view / VIEWS);
    eco_arena_rewind(self->arena, mark);
    return sound;
}

/* State comes first, since it would make any of the others differ. */
static const struct trial {
    eco_manner manner;
    eco_suspicion suspicion;
} trials[] = {{ECO_WHOLE, {ECO_FAULT_STATE, "after calls for other places"}},
              {ECO_SPLIT, {ECO_FAULT_BATCH, "when the area was asked for in parts"}},
              {ECO_LISTED, {ECO_FAULT_BATCH, "when the grid was given as a list of positions"}},
              {ECO_SHUFFLED, {ECO_FAULT_BATCH, "when the positions were shuffled"}},
              {ECO_SCATTERED, {ECO_FAULT_BATCH, "in a small batch of scattered positions"}},
              {ECO_CONCURRENT, {ECO_FAULT_THREADS, "when several calls ran at once"}}};

static bool applies(const eco_node *node, eco_manner manner) {
    if (node->stage->kind == ECO_STAGE_FEATURE) {
        return manner == ECO_WHOLE || manner == ECO_CONCURRENT;
    }
    return manner < ECO_LISTED || !node->outputs[0]->layer.drawn;
}

static bool try_calls(inquiry *self, eco_worker *worker, eco_suspect *suspect) {
    eco_stand_in stand_in;
    eco_stand_in_begin(&stand_in, suspect);
    if (eco_is_simulated(suspect->node)) {
        return eco_region_of(worker, &stand_in.node) != NULL;
    }
    bool sound = true;
    for (size_t view = 0; sound && view < VIEWS; view++) {
        self->expected[view] = (eco_record){self->arena, choose_view(&self->world->info, view)};
        sound = eco_probe(worker, &stand_in.node, ECO_WHOLE, self->probes++, &self->expected[view]);
    }
    for (const struct trial *trial = trials; trial < trials + ECO_COUNT(trials); trial++) {
        /* The stand-in is for shapes of call that it has not seen, on one thread. */
        bool direct = trial->manner == ECO_WHOLE || trial->manner == ECO_CONCURRENT;
        for (size_t view = 0; sound && view < VIEWS && applies(suspect->node, trial->manner);
             view++) {
            sound = is_as_expected(self, worker, suspect, direct ? suspect->node : &stand_in.node,
                                   view, trial->manner, trial->suspicion);
        }
    }
    /* A stage with a buffer of fixed size fails only on a large batch. */
    return sound && (suspect->node->stage->kind == ECO_STAGE_FEATURE ||
                     eco_probe_largest(worker, &stand_in.node, choose_view(&self->world->info, 1)));
}

/* What a stage remembers from its first call shows only if another call is the first. */
static bool try_afresh(inquiry *self, eco_worker *worker, eco_suspect *suspect) {
    const eco_node *node = self->fresh_plan.nodes[suspect->node->index];
    eco_suspicion suspicion = {ECO_FAULT_STATE,
                               "when it was loaded anew and called in another order"};
    bool sound = true;
    for (size_t view = VIEWS; sound && view-- > 0;) {
        sound = is_as_expected(self, worker, suspect, node, view, ECO_SPLIT, suspicion);
    }
    return sound;
}

static bool request(inquiry *self, const eco_plan *plan, eco_suspect *suspect,
                    bool (*work)(inquiry *self, eco_worker *worker, eco_suspect *suspect)) {
    eco_request run;
    if (eco_request_begin(&run, self->world, plan, self->listener)) {
        work(self, run.worker, suspect);
    }
    return eco_request_end(&run);
}

static eco_verdict try_step(inquiry *self, const eco_node *node) {
    eco_suspect suspect = {node, {node->use.name, 1, node->stage->kind}};
    for (const eco_node *step = node->earlier_step; step; step = step->earlier_step) {
        suspect.verdict.step++;
    }
    eco_arena_rewind(self->arena, (eco_mark){0});
    suspect.verdict.passed =
        node->output_count == 0 ||
        (request(self, &self->world->plan, &suspect, try_calls) &&
         (eco_is_simulated(node) || request(self, &self->fresh_plan, &suspect, try_afresh)));
    return suspect.verdict;
}

/* A sound step looks faulty if its inputs are. Regions and squares are cached, so only the field
 * and draw steps above it can give it different ones. */
static void try_sources(inquiry *self, const eco_node *node) {
    const eco_plan *plan = &self->world->plan;
    bool *feeds = ECO_CLEAR(plan->arena, bool, node->index + 1);
    if (!feeds) {
        eco_out_of_memory(self->listener->report);
        return;
    }
    for (size_t i = node->index + 1; i-- > 0;) {
        const eco_node *reader = plan->nodes[i];
        for (size_t j = 0; (feeds[i] || reader == node) && j < reader->input_count; j++) {
            const eco_version *source = reader->inputs[j].source;
            if (source && eco_value_size(source->layer.type) > 0 &&
                !eco_is_simulated(source->node)) {
                feeds[source->node->index] = true;
            }
        }
    }
    for (size_t i = 0; i < node->index; i++) {
        if (feeds[i] && try_step(self, plan->nodes[i]).fault) {
            eco_report_add(self->listener->report, ECO_NOTE, node->use.place,
                           "\"%s\" depends on what \"%s\" writes, so mend that one first",
                           node->use.name, plan->nodes[i]->use.name);
            return;
        }
    }
}

static bool load_afresh(inquiry *self, const eco_options *options, eco_report *report) {
    const eco_plan *plan = &self->world->plan;
    self->fresh_registry = eco_registry_open(&options->sources, report);
    const eco_blueprint *blueprint =
        self->fresh_registry
            ? eco_registry_world(self->fresh_registry, options->sources.world, report)
            : NULL;
    if (!blueprint || !eco_plan_build(&self->fresh_plan, self->fresh_registry, blueprint,
                                      plan->seed, false, report)) {
        return false;
    }
    return (self->fresh_plan.node_count == plan->node_count &&
            eco_digest_equal(eco_plan_fingerprint(plan),
                             eco_plan_fingerprint(&self->fresh_plan))) ||
           eco_error(report, blueprint->place,
                     "world \"%s\" was not the same when it was loaded again: a file has changed, "
                     "or a stage's `prepare` keeps state",
                     blueprint->name);
}

bool eco_verify_stage(const eco_options *options, const char *stage,
                      void (*judge)(void *context, const eco_verdict *verdict), void *context,
                      const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    eco_options threaded = *options;
    threaded.threads = options->threads < LEAST_THREADS ? LEAST_THREADS : options->threads;
    inquiry self = {eco_world_open(&threaded, listener->report), .listener = listener,
                    .arena = eco_arena_create()};
    /* Loading counts errors, and the caller's report may be shared or absent. */
    eco_report *own = eco_report_create();
    bool sound = self.world && ((self.arena && own) || eco_out_of_memory(listener->report));
    if (sound) {
        sound = load_afresh(&self, options, own);
        eco_report_move(own, listener->report);
    }
    eco_report_destroy(own);
    /* One fault is enough: the uses below would repeat it, or inherit it. */
    for (size_t i = 0; sound && i < self.world->plan.node_count; i++) {
        const eco_node *node = self.world->plan.nodes[i];
        if (strcmp(node->use.provider->entry.stage->name, stage) == 0) {
            eco_verdict verdict = try_step(&self, node);
            judge(context, &verdict);
            sound = verdict.passed;
            if (verdict.fault) {
                try_sources(&self, node);
            }
        }
    }
    /* The world's workers may hold the fresh plan's Lua functions, so it goes first. */
    eco_world_close(self.world);
    eco_plan_release(&self.fresh_plan);
    eco_registry_close(self.fresh_registry);
    eco_arena_destroy(self.arena);
    return sound;
}
