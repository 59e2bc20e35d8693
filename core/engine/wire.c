/* Turns a pipeline into a plan, line by line. It goes on past mistakes, to report them all. */
#include "base/report.h"
#include "engine/cost.h"

#include <string.h>

enum { MOST_MARGIN = 64, MOST_PREPARED_GIB = 8 };

static const double DEFAULT_TILE_SIZE = 256;

static eco_node *add_node(eco_plan *plan, const eco_use *use, const eco_stage *stage) {
    eco_node **nodes = eco_arena_grow(plan->arena, plan->nodes, plan->node_count, sizeof *nodes);
    eco_node *node = ECO_CLEAR(plan->arena, eco_node, 1);
    if (!nodes || !node) {
        return NULL;
    }
    *node = (eco_node){.use = *use,
                       .stage = stage,
                       .stream = eco_hash_name(plan->seed, use->name),
                       .index = plan->node_count};
    plan->nodes = nodes;
    nodes[plan->node_count++] = node;
    return node;
}

static void check_reading(eco_wiring *wiring, const eco_version *version) {
    eco_node *node = wiring->node;
    if (node->mesh) {
        /* What is kept for reading a mesh's field depends on how it is read. */
        eco_digest_integer(&node->digest, version->reading);
    } else if (node->stage->kind == ECO_STAGE_REGION && version->reading == ECO_FACETS) {
        eco_wiring_fail(wiring, node->use.read ? node->use.read->place : node->use.place,
                        "stage \"%s\" runs on a grid, which has no facets", node->use.name);
    }
}

static void check_prepared(eco_wiring *wiring) {
    const eco_setup *setup = &wiring->setup;
    const eco_node *node = wiring->node;
    if (setup->margin > MOST_MARGIN || !(setup->tile_size >= 1 && setup->tile_size <= 1e6)) {
        eco_wiring_fail(wiring, setup->place,
                        "stage \"%s\" may ask for a margin of up to %d pixels, and for tiles of 1 "
                        "to 1000000 m",
                        setup->name, MOST_MARGIN);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        const eco_layer *layer = &node->outputs[i]->layer;
        check_reading(wiring, node->outputs[i]);
        if (node->regional && layer->type == ECO_MESH) {
            eco_wiring_fail(wiring, setup->place,
                            "stage \"%s\" makes one mesh of a whole world, and this one is endless",
                            setup->name);
        }
        if (layer->type == ECO_LABELS && layer->labels.count == 0) {
            eco_wiring_fail(wiring, setup->place,
                            "stage \"%s\" gives the labels of \"%s\" no names", setup->name,
                            layer->name);
        }
    }
}

static void prepare(eco_wiring *wiring) {
    eco_node *node = wiring->node;
    eco_setup *setup = &wiring->setup;
    node->state = eco_arena_clear(setup->arena, 1, node->stage->state_size);
    size_t errors = eco_report_errors(setup->report);
    bool prepared =
        node->state && (!node->stage->prepare || node->stage->prepare(setup, node->state));
    eco_arena_destroy(wiring->files);
    wiring->failed |= eco_report_errors(setup->report) > errors || eco_arena_failed(setup->arena);
    if (!prepared && !wiring->failed) {
        eco_wiring_fail(wiring, setup->place,
                        "stage \"%s\" could not be prepared, and gave no reason", setup->name);
    }
    if (!wiring->failed) {
        check_prepared(wiring);
    }
    node->margin = node->stage->kind == ECO_STAGE_DRAW ? setup->margin : 0;
    node->tile_size = setup->tile_size;
    if (node->regional) {
        double usual = fmin(fmax(setup->overlap, 0), setup->extent.region_size);
        node->overlap = eco_number_or(node->use.sites, "overlap", usual);
        eco_digest_bytes(&node->digest, &node->overlap, sizeof node->overlap);
    }
    node->density = setup->density;
    node->cost.sites = node->stage->kind == ECO_STAGE_SITES
                           ? setup->sites
                           : (double)(node->sites.columns * node->sites.rows);
}

static void digest_names(eco_digest *digest, const char *name, eco_layer_type type,
                         const eco_labels *labels) {
    eco_digest_text(digest, name);
    eco_digest_add(digest, (eco_digest){type, labels->count});
    for (size_t i = 0; i < labels->count; i++) {
        eco_digest_text(digest, labels->names[i]);
    }
}

/* All that a stage can know of an input without asking for its values. */
static void add_to_recipe(eco_digest *recipe, size_t index, const eco_version *source) {
    const eco_layer *layer = &source->layer;
    eco_digest_add(recipe, (eco_digest){index, layer->drawn});
    eco_digest_add(recipe, (eco_digest){source->slot, source->reading});
    digest_names(recipe, layer->name, layer->type, &layer->labels);
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *attribute = &layer->attributes[i];
        digest_names(recipe, attribute->name, attribute->type, &attribute->labels);
    }
    eco_digest_add(recipe, source->node->stage && eco_is_simulated(source->node)
                               ? source->node->digest
                               : (eco_digest){0});
}

/* Completes the digest and the rank. Returns whether the step's outputs exist only on pixels. */
static bool seal(const eco_plan *plan, eco_node *node) {
    eco_digest *digest = &node->digest;
    eco_digest_text(digest, ECO_VERSION);
    eco_digest_integer(digest, node->stream);
    eco_digest_add(digest, node->use.provider->digest);
    eco_digest_text(digest, node->use.provider->entry.stage->name);
    for (const eco_node *step = node->earlier_step; step; step = step->earlier_step) {
        eco_digest_text(digest, "next");
    }
    eco_value_digest(digest, node->use.with);
    eco_digest_integer(digest, plan->extent.wraps);
    eco_digest_number(digest, plan->extent.region_size);
    eco_digest_bytes(digest, &plan->extent.area, sizeof plan->extent.area);
    node->recipe = *digest;

    bool drawn = node->stage->kind == ECO_STAGE_DRAW;
    const eco_node *ground = node->regional ? plan->charts : node->mesh;
    node->rank = ground ? ground->rank + 1 : 1;
    for (size_t i = 0; i < node->input_count; i++) {
        const eco_version *source = node->inputs[i].source;
        if (source) {
            eco_digest_text(&node->recipe, node->inputs[i].port);
            add_to_recipe(&node->recipe, i, source);
            eco_digest_text(digest, node->inputs[i].port);
            eco_digest_add(digest, source->node->digest);
            eco_digest_integer(digest, source->slot);
            eco_digest_integer(digest, source->reading);
            node->rank = source->node->rank >= node->rank ? source->node->rank + 1 : node->rank;
            drawn |= source->layer.drawn;
            node->regional |= source->node->regional;
        }
    }
    return drawn;
}

static bool wire_step(eco_plan *plan, eco_node *node, const eco_order *order, eco_report *report) {
    eco_wiring wiring = {.setup = {.name = node->use.name,
                                   .place = node->use.place,
                                   .with = node->use.with,
                                   .seed = plan->seed,
                                   .stream = node->stream,
                                   .extent = plan->extent,
                                   .order = order,
                                   .arena = plan->arena,
                                   .report = report,
                                   .tile_size = DEFAULT_TILE_SIZE},
                         .plan = plan,
                         .node = node,
                         .failed = !node->use.with};
    for (const eco_port *port = node->stage->inputs; port && port->name; port++) {
        eco_wiring_port(&wiring, port);
    }
    for (const eco_port *port = node->stage->outputs; port && port->name; port++) {
        eco_setup_output(&wiring.setup, port);
    }
    if (eco_is_simulated(node)) {
        eco_wiring_sites(&wiring);
    }
    if (!wiring.failed && !eco_arena_failed(plan->arena)) {
        prepare(&wiring);
    }
    eco_reckon_cost(&wiring);
    bool drawn = seal(plan, node);
    for (size_t i = 0; i < node->output_count; i++) {
        eco_version *version = node->outputs[i];
        version->layer.drawn = drawn;
        /* A field is a field whatever went wrong, so its readers can still be checked. */
        version->spoilt = wiring.failed && version->layer.type != ECO_FIELD;
        if (!version->is_private) {
            eco_plan_publish(plan, version);
        }
    }
    plan->blind |= wiring.failed && node->output_count == 0;
    return !wiring.failed;
}

/* An unknown stage still stands for the layers that its line names. */
static void wire_unknown(eco_plan *plan, const eco_use *use) {
    eco_node *node = add_node(plan, use, NULL);
    bool lone = use->out && use->out->text;
    plan->blind |= !lone;
    eco_version *version = node && lone ? ECO_TAKE(plan->arena, eco_version, 1) : NULL;
    if (version) {
        *version = (eco_version){.layer = {use->out->text}, .node = node, .spoilt = true};
        eco_plan_publish(plan, version);
    }
}

static bool wire_use(eco_plan *plan, const eco_use *use, const eco_order *order,
                     eco_report *report) {
    if (!use->provider) {
        wire_unknown(plan, use);
        return false;
    }
    const eco_stage *stage = use->provider->entry.stage;
    stage = use->provider->function ? eco_lua_stage(stage, plan->arena) : stage;
    bool sound = true;
    eco_node *last = NULL;
    for (; stage; stage = stage->next) {
        eco_node *node = add_node(plan, use, stage);
        if (!node) {
            return false;
        }
        node->earlier_step = last;
        sound &= wire_step(plan, node, order, report);
        last = node;
    }
    return last && sound && eco_check_port_names(last, report);
}

/* A default is for a world that lacks its layer and has what its stage needs. */
static bool default_applies(const eco_plan *plan, const eco_use *use) {
    if (eco_plan_find(plan, use->name) || !use->provider) {
        return false;
    }
    const eco_port *port = use->provider->entry.stage->inputs;
    for (; port && port->name; port++) {
        const eco_version *source = eco_plan_find(plan, port->name);
        if (source ? source->layer.type != port->type : !(port->flags & ECO_OPTIONAL)) {
            return false;
        }
    }
    return true;
}

static bool finish(eco_plan *plan, eco_report *report) {
    if (!plan->arena || eco_arena_failed(plan->arena)) {
        return eco_out_of_memory(report);
    }
    return !plan->failed;
}

bool eco_plan_build(eco_plan *plan, const eco_registry *registry, const eco_blueprint *blueprint,
                    uint64_t seed, bool advise, eco_report *report) {
    *plan = (eco_plan){eco_arena_create(), registry, blueprint, seed, .advises = advise};
    if (blueprint->bounded) {
        plan->extent =
            (eco_extent){true, blueprint->wraps, {0, 0, blueprint->size[0], blueprint->size[1]}};
    }
    plan->extent.region_size = eco_number(blueprint->regions, "size");
    for (size_t i = 0; plan->arena && i < blueprint->use_count; i++) {
        if (plan->node_count >= ECO_MAX_STEPS) {
            return eco_error(report, blueprint->uses[i].place, "a world may have at most %d stages",
                             ECO_MAX_STEPS);
        }
        plan->failed |= !wire_use(plan, &blueprint->uses[i], NULL, report);
        if (eco_arena_size(plan->arena) >> 30 >= MOST_PREPARED_GIB) {
            return eco_error(report, blueprint->uses[i].place,
                             "the stages down to here hold more than %d GiB of heightmaps and "
                             "tables: use fewer or smaller ones",
                             MOST_PREPARED_GIB);
        }
    }
    for (size_t i = 0; plan->arena && i < blueprint->default_count; i++) {
        if (default_applies(plan, &blueprint->defaults[i])) {
            plan->failed |= !wire_use(plan, &blueprint->defaults[i], NULL, report);
        }
    }
    return finish(plan, report);
}

static bool is_repeated(const char *const *names, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (strcmp(names[i], names[index]) == 0) {
            return true;
        }
    }
    return false;
}

bool eco_plan_exports(eco_plan *plan, const eco_plan *base, const char *const *formats,
                      size_t format_count, const eco_order *order, eco_report *report) {
    /* Exports publish nothing, so the table of layers can be shared. */
    *plan = *base;
    plan->arena = eco_arena_create();
    plan->borrowed = base->node_count;
    plan->nodes = plan->arena ? eco_arena_copy(plan->arena, base->nodes, base->node_count,
                                               2 * base->node_count, sizeof *plan->nodes)
                              : NULL;
    /* Wiring counts errors, and other threads may be adding theirs to the caller's report. */
    eco_report *own = eco_report_create();
    if (!own) {
        return eco_out_of_memory(report);
    }
    for (size_t i = 0; plan->nodes && i < format_count; i++) {
        eco_use use;
        if (!is_repeated(formats, i)) {
            plan->failed |=
                !eco_registry_export(plan->registry, plan->blueprint, formats[i], &use, own) ||
                !wire_use(plan, &use, order, own);
            plan->blind = false;
            eco_report_move(own, report);
        }
    }
    eco_report_destroy(own);
    return finish(plan, report);
}
