/* The requests of the public API that return values, points, lines and meshes. */
#include "engine/sample.h"

#include "engine/endless.h"
#include "engine/region.h"
#include "engine/shapes.h"

#include <math.h>
#include <string.h>

bool eco_check_asked_area(eco_area area, eco_report *report) {
    /* Far enough out, a width is lost in rounding. */
    bool far = fabs(area.x) > ECO_MAX_COORDINATE || fabs(area.z) > ECO_MAX_COORDINATE;
    if (!far && !(area.width > 0 && area.depth > 0)) {
        return eco_error(report, ECO_NOWHERE, "an area needs a width and a depth above 0");
    }
    if (far || !(area.x >= -ECO_MAX_COORDINATE && area.x + area.width <= ECO_MAX_COORDINATE &&
                 area.z >= -ECO_MAX_COORDINATE && area.z + area.depth <= ECO_MAX_COORDINATE)) {
        return eco_error(report, ECO_NOWHERE, "an area must lie within %.0e m of the origin",
                         ECO_MAX_COORDINATE);
    }
    return true;
}

bool eco_check_grid(const eco_grid *grid, eco_report *report) {
    if (grid->columns < 1 || grid->rows < 1 || grid->columns > ECO_MAX_SIDE ||
        grid->rows > ECO_MAX_SIDE || grid->columns * grid->rows > ECO_MAX_PIXELS) {
        return eco_error(report, ECO_NOWHERE,
                         "%zu x %zu pixels is outside the limits: 1 to %d a side, and %zu in all",
                         grid->columns, grid->rows, ECO_MAX_SIDE, ECO_MAX_PIXELS);
    }
    return eco_check_asked_area(grid->area, report);
}

static bool axis_is_sound(const double *positions, size_t count, bool rising) {
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        sound &= fabs(positions[i]) <= ECO_MAX_COORDINATE;
        sound &= !rising || i == 0 || positions[i] >= positions[i - 1];
    }
    return sound;
}

bool eco_check_batch(const eco_batch *batch, eco_report *report) {
    bool sound = batch->columns > 0 ? batch->count == batch->columns * batch->rows &&
                                          axis_is_sound(batch->column_x, batch->columns, true) &&
                                          axis_is_sound(batch->row_z, batch->rows, true)
                                    : axis_is_sound(batch->x, batch->count, false) &&
                                          axis_is_sound(batch->z, batch->count, false);
    return sound || eco_error(report, ECO_NOWHERE,
                              "positions must lie within %.0e m of the origin, and a grid's must "
                              "rise along both axes",
                              ECO_MAX_COORDINATE);
}

bool eco_find_chunk_layers(const eco_plan *plan, size_t count, const char *const *names,
                           const eco_version **versions, eco_report *report) {
    for (size_t i = 0; i < count; i++) {
        versions[i] = eco_plan_require(plan, names[i], report);
        if (!versions[i]) {
            return false;
        }
        const eco_layer *layer = &versions[i]->layer;
        if (layer->drawn) {
            return eco_error(report, ECO_NOWHERE,
                             "\"%s\" is drawn on pixels: ask eco_world_sample_grid for it",
                             names[i]);
        }
        if (eco_value_size(layer->type) == 0 && !eco_has_shapes(layer->type)) {
            return eco_error(report, ECO_NOWHERE,
                             "\"%s\" is a layer of type %s, which has no values, points or lines",
                             names[i], eco_layer_type_name(layer->type));
        }
    }
    return true;
}

static const eco_version *require_layer(eco_worker *worker, const char *name, bool with_values) {
    const eco_version *version = eco_plan_require(worker->request->plan, name, worker->report);
    if (version && !(with_values ? eco_value_size(version->layer.type) > 0
                                 : eco_has_shapes(version->layer.type))) {
        eco_error(worker->report, ECO_NOWHERE, "\"%s\" is a layer of type %s, which has no %s",
                  name, eco_layer_type_name(version->layer.type),
                  with_values ? "value at a position" : "points or lines");
        version = NULL;
    }
    if (!version) {
        eco_worker_fail(worker);
    }
    return version;
}

static bool sample(eco_worker *worker, const eco_batch *batch, const eco_grid *pixels, size_t count,
                   const char *const *layers, void *const *values) {
    const eco_version **versions = ECO_TAKE(worker->scratch, const eco_version *, count);
    eco_batch cells;
    if (!versions || (pixels && !eco_grid_batch(pixels, worker->scratch, &cells))) {
        return eco_worker_starved(worker);
    }
    for (size_t i = 0; i < count; i++) {
        versions[i] = require_layer(worker, layers[i], true);
        if (!versions[i]) {
            return false;
        }
    }
    eco_demand demand = {count, versions, values, ECO_TOP_RANK, "layers"};
    return eco_evaluate(worker, &demand, pixels ? &cells : batch, pixels);
}

static bool request_sample(eco_world *world, const eco_batch *batch, const eco_grid *pixels,
                           size_t count, const char *const *layers, void *const *values,
                           const eco_listener *listener) {
    eco_request request;
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        sample(request.worker, batch, pixels, count, layers, values);
    }
    return eco_request_end(&request);
}

bool eco_world_sample_grid(eco_world *world, const eco_grid *grid, size_t count,
                           const char *const *layers, void *const *values,
                           const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    return eco_check_grid(grid, listener->report) &&
           request_sample(world, NULL, grid, count, layers, values, listener);
}

bool eco_world_sample(eco_world *world, const eco_batch *batch, size_t count,
                      const char *const *layers, void *const *values,
                      const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    return eco_check_batch(batch, listener->report) &&
           request_sample(world, batch, NULL, count, layers, values, listener);
}

const eco_shapes *eco_world_shapes(eco_world *world, const char *layer, eco_area area,
                                   eco_arena *arena, const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    if (!eco_check_asked_area(area, listener->report)) {
        return NULL;
    }
    eco_request request;
    const eco_shapes *shapes = NULL;
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        eco_shape_query query = {
            require_layer(request.worker, layer, false), area, true, ECO_TOP_RANK, layer, arena};
        shapes = query.version ? eco_find_shapes(request.worker, &query) : NULL;
    }
    return eco_request_end(&request) ? shapes : NULL;
}

static const eco_surface *find_surface(eco_worker *worker, const char *layer) {
    const eco_version *version = eco_plan_require(worker->request->plan, layer, worker->report);
    if (version && version->layer.type != ECO_MESH) {
        eco_error(worker->report, ECO_NOWHERE, "\"%s\" is no mesh, but a layer of type %s", layer,
                  eco_layer_type_name(version->layer.type));
        version = NULL;
    }
    if (!version) {
        eco_worker_fail(worker);
        return NULL;
    }
    const eco_product *products = eco_region_of(worker, version->node);
    return products ? &products[version->slot].surface : NULL;
}

bool eco_world_surface(eco_world *world, const char *layer,
                       void (*read)(void *context, const eco_surface *surface), void *context,
                       const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    eco_request request;
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        const eco_surface *surface = find_surface(request.worker, layer);
        if (surface) {
            read(context, surface);
        }
    }
    return eco_request_end(&request);
}

bool eco_world_regions(eco_world *world, const eco_batch *batch, eco_region_id *regions,
                       const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    if (!eco_check_batch(batch, listener->report)) {
        return false;
    }
    if (!world->plan.charts) {
        memset(regions, 0, batch->count * sizeof *regions);
        return true;
    }
    eco_request request;
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        eco_name_regions(request.worker, batch, regions);
    }
    return eco_request_end(&request);
}
