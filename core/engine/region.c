/* Runs a region stage: its inputs are evaluated at the sites, and its results go in the cache. */
#include "engine/call.h"
#include "engine/shapes.h"

/* Every reading is exact at the sites, so one region hands another on the same sites its array. */
static bool shares_sites(const eco_node *node, const eco_node *source) {
    return source->stage->kind == ECO_STAGE_REGION &&
           source->sites.columns == node->sites.columns && source->sites.rows == node->sites.rows;
}

static const void *const *gather_inputs(eco_worker *worker, const eco_node *node,
                                        const eco_batch *sites) {
    const void **inputs = ECO_CLEAR(worker->scratch, const void *, node->input_count);
    const eco_version **versions =
        ECO_TAKE(worker->scratch, const eco_version *, node->input_count);
    void **values = ECO_TAKE(worker->scratch, void *, node->input_count);
    if (!inputs || !versions || !values) {
        eco_worker_starved(worker);
        return NULL;
    }
    eco_demand demand = {0, versions, values, node->rank, node->use.name};
    for (size_t i = 0; i < node->input_count; i++) {
        const eco_version *source = node->inputs[i].source;
        if (!eco_input_is_eager(&node->inputs[i])) {
            continue;
        }
        if (shares_sites(node, source->node)) {
            const eco_region *region = eco_region_of(worker, source->node);
            inputs[i] = region ? region->values[source->slot] : NULL;
        } else {
            versions[demand.count] = source;
            inputs[i] = values[demand.count++] =
                eco_arena_take(worker->scratch, sites->count, eco_value_size(source->layer.type));
        }
        if (!inputs[i]) {
            eco_worker_starved(worker);
            return NULL;
        }
    }
    return eco_evaluate(worker, &demand, sites, NULL) ? inputs : NULL;
}

static const void *simulate(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    const eco_node *node = cell->node;
    size_t count = node->sites.columns * node->sites.rows;
    eco_running running;
    eco_running_begin(&running, worker, node);
    eco_call *call = &running.call;

    eco_region *region = ECO_TAKE(arena, eco_region, 1);
    void **values = ECO_CLEAR(arena, void *, node->output_count);
    eco_shape_set *sets = ECO_CLEAR(arena, eco_shape_set, node->output_count);
    uint8_t *flags = ECO_TAKE(worker->scratch, uint8_t, count);
    for (size_t slot = 0; values && slot < node->output_count; slot++) {
        size_t size = eco_value_size(node->outputs[slot]->layer.type);
        values[slot] = size > 0 ? eco_arena_take(arena, count, size) : NULL;
    }
    if (!region || !sets || !flags || eco_arena_failed(arena) ||
        !eco_grid_batch(&node->sites, worker->scratch, &call->batch)) {
        eco_worker_starved(worker);
        return NULL;
    }
    eco_graph graph = eco_graph_of_grid(node->sites, flags);
    call->in = gather_inputs(worker, node, &call->batch);
    call->out = values;
    call->area = node->sites.area;
    call->sites = &graph;
    running.keep = arena;
    running.emitted = sets;
    if (!call->in || !eco_call_progress(call, 0) || !eco_running_run(&running)) {
        return NULL;
    }
    for (size_t slot = 0; slot < node->output_count; slot++) {
        if (!eco_shape_set_index(&sets[slot], arena)) {
            eco_worker_starved(worker);
            return NULL;
        }
    }
    *region = (eco_region){values, sets};
    return region;
}

const eco_region *eco_region_of(eco_worker *worker, const eco_node *node) {
    eco_request *request = worker->request;
    eco_ledger *ledger = &request->ledgers[node->index];
    eco_entry *entry = ledger->region;
    if (!entry) {
        eco_cell cell = {node};
        entry = eco_worker_obtain(worker, &cell, simulate);
        eco_entry *none = NULL;
        if (entry && !atomic_compare_exchange_strong(&ledger->region, &none, entry)) {
            eco_cache_unpin(request->world->cache, entry);
        }
    }
    return entry ? entry->value : NULL;
}

const uint32_t *eco_call_nearest_sites(eco_call *call, const eco_batch *batch) {
    if (!call->sites) {
        return eco_running_misuse((eco_running *)call, "is not a region stage, and has no sites");
    }
    uint32_t *nearest = ECO_TAKE(call->scratch, uint32_t, batch->count);
    uint32_t *numbers = ECO_TAKE(call->scratch, uint32_t, call->sites->count);
    if (!nearest || !numbers) {
        return NULL;
    }
    for (uint32_t site = 0; site < call->sites->count; site++) {
        numbers[site] = site;
    }
    eco_raster raster = {call->sites->grid, false, numbers};
    eco_raster_pick(&raster, sizeof *numbers, batch, nearest);
    return nearest;
}
