/* Runs a stage on a whole region: its inputs are evaluated at the sites, and its results go in the
 * cache. */
#include "engine/region.h"

#include "engine/call.h"
#include "engine/cost.h"
#include "engine/holding.h"
#include "engine/shares.h"

/* A reading that is exact at the sites lets one region hand another on the same sites its array. */
static bool shares_sites(const eco_node *node, const eco_version *source) {
    const eco_node *from = source->node;
    return from->stage->kind == ECO_STAGE_REGION && from->mesh == node->mesh &&
           from->sites.columns == node->sites.columns && from->sites.rows == node->sites.rows &&
           from->overlap == node->overlap && source->reading != ECO_FACETS;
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
        if (!eco_input_is_eager(&node->inputs[i]) || sites->count == 0) {
            continue;
        }
        if (shares_sites(node, source)) {
            const eco_product *products = eco_region_of(worker, source->node);
            inputs[i] = products ? products[source->slot].values : NULL;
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

/* Tells a region stage its sites. `grid` is room for them, if they are a grid. */
static bool describe_sites(eco_running *running, eco_graph *grid) {
    eco_worker *worker = running->worker;
    const eco_node *node = running->node;
    eco_call *call = &running->call;
    if (node->mesh) {
        const eco_product *mesh = eco_region_of(worker, node->mesh);
        if (mesh) {
            call->sites = &mesh->graph;
            call->mesh = &mesh->sites;
            call->batch = eco_batch_points(mesh->graph.count, mesh->graph.x, mesh->graph.z);
        }
        return mesh != NULL;
    }
    if (worker->home) {
        if (!eco_region_graph(worker, node, worker->home->region, grid)) {
            return false;
        }
    } else {
        uint8_t *flags = ECO_TAKE(worker->scratch, uint8_t, node->sites.columns * node->sites.rows);
        if (!flags) {
            return eco_worker_starved(worker);
        }
        *grid = eco_graph_of_grid(node->sites, flags);
    }
    call->sites = grid;
    call->area = grid->grid.area;
    return eco_grid_batch(&grid->grid, worker->scratch, &call->batch) || eco_worker_starved(worker);
}

static bool triangulate(eco_running *running, eco_product *product) {
    const eco_call *call = &running->call;
    eco_sites *sites = &product->sites;
    if (sites->mesh.sites.count == 0) {
        return eco_running_misuse(running, "placed no sites");
    }
    eco_mesh_status status =
        eco_triangulate(sites->mesh.sites, &sites->mesh, running->keep, call->scratch);
    if (status == ECO_MESH_OK && running->node->carries) {
        status = eco_graph_of_mesh(&sites->mesh, call->area, &product->graph, running->keep,
                                   call->scratch, call->parallel);
    }
    if (status != ECO_MESH_OK) {
        eco_error(call->report, call->place, "stage \"%s\" made sites that cannot be used: %s",
                  running->node->use.name, eco_mesh_problem(status));
        return eco_worker_fail(running->worker);
    }
    sites->locator = eco_locator_create(&sites->mesh, running->keep);
    return sites->locator || eco_worker_starved(running->worker);
}

/* Adds what makes an output quick to read. */
static bool finish_product(eco_running *running, const eco_version *version, eco_product *product) {
    const eco_call *call = &running->call;
    if (version->layer.type == ECO_SITES) {
        return triangulate(running, product);
    }
    if (call->mesh && version->layer.type == ECO_FIELD && version->reading == ECO_SMOOTH) {
        eco_tilt *tilts = ECO_TAKE(running->keep, eco_tilt, call->sites->count);
        if (!tilts) {
            return eco_worker_starved(running->worker);
        }
        eco_fit_tilts(&call->mesh->mesh, product->values, tilts, call->parallel);
        product->tilts = tilts;
    }
    return eco_shape_set_index(&product->set, running->keep) || eco_worker_starved(running->worker);
}

static const void *run_stage(eco_worker *worker, const eco_node *node, eco_arena *arena) {
    eco_running running;
    eco_running_begin(&running, worker, node);
    eco_call *call = &running.call;
    if (!eco_check_region_memory(worker->request->plan, node, 1, worker->report)) {
        eco_worker_fail(worker);
        return NULL;
    }
    eco_graph grid = {0};
    call->area = node->sites.area;
    if (node->stage->kind == ECO_STAGE_REGION && !describe_sites(&running, &grid)) {
        return NULL;
    }
    eco_product *products = ECO_CLEAR(arena, eco_product, node->output_count);
    void **values = ECO_CLEAR(arena, void *, node->output_count);
    for (size_t slot = 0; products && values && slot < node->output_count; slot++) {
        size_t size = eco_value_size(node->outputs[slot]->layer.type);
        values[slot] = size > 0 ? eco_arena_take(arena, call->batch.count, size) : NULL;
        products[slot].values = values[slot];
        products[slot].grid = grid.grid;
    }
    if (!products || eco_arena_failed(arena)) {
        eco_worker_starved(worker);
        return NULL;
    }
    call->in = gather_inputs(worker, node, &call->batch);
    call->out = values;
    running.keep = arena;
    running.products = products;
    bool sound = call->in && eco_call_progress(call, 0) && eco_running_run(&running);
    const eco_node *charged = eco_worker_charge(worker, node);
    for (size_t slot = 0; sound && slot < node->output_count; slot++) {
        sound = finish_product(&running, node->outputs[slot], &products[slot]);
    }
    eco_worker_charge(worker, charged);
    return sound ? products : NULL;
}

static const void *simulate(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    const eco_node *node = cell->node;
    worker->simulated = true;
    if (!node->regional) {
        return run_stage(worker, node, arena);
    }
    eco_home home = {{cell->column, cell->row},
                     ECO_CLEAR(worker->scratch, eco_ledger, node->index)};
    if (!home.ledgers) {
        eco_worker_starved(worker);
        return NULL;
    }
    worker->home = &home;
    const void *products = run_stage(worker, node, arena);
    worker->home = NULL;
    for (size_t i = 0; i < node->index; i++) {
        eco_ledger_release(&home.ledgers[i], worker->request->world->cache);
    }
    return products;
}

static size_t bytes_to_simulate(const eco_node *node) {
    /* For each site of its square. A region's sites fill its bounds, which are often thrice that.
     */
    enum { BYTES_A_SITE = 448 };
    return node->sites.columns * node->sites.rows * BYTES_A_SITE;
}

size_t eco_room_for_regions(const eco_plan *plan) {
    /* Charts, points and a chunk's scratch space do not shrink with a region's sites. */
    enum { FIXED_BYTES = 12 << 20 };
    size_t most = 0;
    for (size_t i = 0; i < plan->node_count; i++) {
        size_t bytes = plan->nodes[i]->regional ? bytes_to_simulate(plan->nodes[i]) : 0;
        most = bytes > most ? bytes : most;
    }
    return most > 0 ? most + most / 2 + FIXED_BYTES : 0;
}

static eco_claim claim_of(const eco_worker *worker, const eco_node *node) {
    return (eco_claim){node->regional ? node->rank : 0, worker->home ? 0 : bytes_to_simulate(node)};
}

eco_entry *eco_region_entry(eco_worker *worker, const eco_node *node, eco_region_id region) {
    eco_cell cell = {node, .column = region.column, .row = region.row,
                     .claim = claim_of(worker, node)};
    return eco_obtain_held(worker, &cell, simulate);
}

const eco_product *eco_region_of(eco_worker *worker, const eco_node *node) {
    eco_request *request = worker->request;
    eco_home home = worker->home ? *worker->home : (eco_home){.ledgers = request->ledgers};
    eco_ledger *ledger = &home.ledgers[node->index];
    eco_entry *entry = ledger->region;
    if (!entry) {
        eco_cell cell = {node,
                         {node->carries},
                         home.region.column,
                         home.region.row,
                         .claim = claim_of(worker, node)};
        entry = (node->regional ? eco_obtain_held : eco_worker_obtain)(worker, &cell, simulate);
        eco_entry *none = NULL;
        if (entry && !atomic_compare_exchange_strong(&ledger->region, &none, entry)) {
            eco_cache_unpin(request->world->cache, entry);
        }
    }
    return entry ? entry->value : NULL;
}
