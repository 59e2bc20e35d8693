#include "engine/shapes.h"

#include "engine/call.h"
#include "engine/endless.h"
#include "engine/region.h"
#include "engine/retrace.h"

#include <math.h>

bool eco_shapes_allocate(eco_shapes *shapes, const eco_layer *layer, size_t vertices, size_t lines,
                         eco_arena *arena) {
    *shapes = (eco_shapes){.count = vertices,
                           .x = ECO_TAKE(arena, double, vertices),
                           .z = ECO_TAKE(arena, double, vertices),
                           .height = ECO_TAKE(arena, float, vertices)};
    for (size_t i = 0; i < layer->attribute_count; i++) {
        shapes->attributes[i] =
            eco_arena_take(arena, vertices, eco_value_size(layer->attributes[i].type));
    }
    if (layer->type == ECO_LINES) {
        shapes->line_count = lines;
        shapes->first = ECO_CLEAR(arena, uint32_t, lines + 1);
    }
    return !eco_arena_failed(arena);
}

void eco_shapes_copy(const eco_layer *layer, eco_shapes *to, size_t to_index,
                     const eco_shapes *from, size_t from_index, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t target = to_index + i;
        size_t source = from_index + i;
        to->x[target] = from->x[source];
        to->z[target] = from->z[source];
        to->height[target] = from->height[source];
        for (size_t column = 0; column < layer->attribute_count; column++) {
            if (layer->attributes[column].type == ECO_FIELD) {
                ((float *)to->attributes[column])[target] =
                    ((const float *)from->attributes[column])[source];
            } else {
                ((eco_label *)to->attributes[column])[target] =
                    ((const eco_label *)from->attributes[column])[source];
            }
        }
    }
}

eco_shapes *eco_call_emit(eco_call *call, int output, size_t vertices, size_t lines) {
    eco_running *running = (eco_running *)call;
    const eco_layer *layer = eco_running_written(running, output);
    if (!layer || !eco_has_shapes(layer->type)) {
        return eco_running_misuse(running, "emitted on an output that is not points or lines");
    }
    if (vertices > ECO_MAX_VERTICES || lines > vertices) {
        return eco_running_misuse(running, "emitted more points or lines than a layer can hold");
    }
    eco_shapes *shapes = &running->products[output].set.shapes;
    return eco_shapes_allocate(shapes, layer, vertices, lines, running->keep) ? shapes : NULL;
}

static const eco_shapes *join_lines(eco_worker *worker, const eco_shape_query *query,
                                    const eco_shapes *const *parts, size_t count) {
    size_t vertices = 0;
    size_t lines = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += parts[i]->count;
        lines += parts[i]->line_count;
    }
    const eco_layer *layer = &query->version->layer;
    eco_shapes *all = ECO_TAKE(query->arena, eco_shapes, 1);
    if (!all || !eco_shapes_allocate(all, layer, vertices, lines, query->arena)) {
        eco_worker_starved(worker);
        return NULL;
    }
    for (size_t i = 0, line = 0; i < count; line += parts[i++]->line_count) {
        eco_shapes_copy(layer, all, all->first[line], parts[i], 0, parts[i]->count);
        for (size_t own = 1; own <= parts[i]->line_count; own++) {
            all->first[line + own] = all->first[line] + parts[i]->first[own];
        }
    }
    return all;
}

const eco_shapes *eco_join_shapes(eco_worker *worker, const eco_shape_query *query,
                                  const eco_shapes *const *parts, size_t count) {
    if (count == 1) {
        return parts[0];
    }
    return query->version->layer.type != ECO_LINES ? eco_merge_points(worker, query, parts, count)
                                                   : join_lines(worker, query, parts, count);
}

const eco_shapes *eco_find_in_products(eco_worker *worker, const eco_shape_query *query,
                                       const eco_product *products) {
    const eco_shape_set *set = &products[query->version->slot].set;
    if (query->version->layer.type == ECO_LINES) {
        return eco_find_lines(worker, query, set);
    }
    eco_mark mark = eco_arena_mark(worker->values);
    const eco_shapes *all = &set->shapes;
    const eco_shapes *found = eco_merge_points(worker, query, &all, 1);
    eco_arena_rewind(worker->values, mark);
    return found;
}

const eco_shapes *eco_find_once(eco_worker *worker, const eco_shape_query *query) {
    const eco_product *products = eco_region_of(worker, query->version->node);
    return products ? eco_find_in_products(worker, query, products) : NULL;
}

const eco_shapes *eco_find_shapes(eco_worker *worker, const eco_shape_query *query) {
    const eco_node *node = query->version->node;
    if (!eco_is_simulated(node)) {
        return eco_find_features(worker, query);
    }
    if (eco_sees_regions(worker, node)) {
        return eco_find_in_regions(worker, query);
    }
    return worker->request->plan->extent.wraps ? eco_find_repeated(worker, query)
                                               : eco_find_once(worker, query);
}

static const eco_shapes *find_for_stage(eco_call *call, int input, eco_area area, bool whole) {
    eco_running *running = (eco_running *)call;
    const eco_version *source = eco_running_source(running, input);
    if (!source) {
        return NULL;
    }
    if (!eco_has_shapes(source->layer.type)) {
        return eco_running_misuse(running, "asked for points or lines of a layer that has none");
    }
    if (!isfinite(area.x + area.z + area.width + area.depth) || area.width < 0 || area.depth < 0) {
        return eco_running_misuse(running, "asked for points or lines in an area that is not one");
    }
    const char *work = call->order ? source->node->use.name : NULL;
    eco_shape_query query = {source, area, whole, running->node->rank, work, call->scratch, true};
    const eco_shapes *found = eco_find_shapes(running->worker, &query);
    eco_trace_query(running, &(eco_query){ECO_ASKS_SHAPES, area}, 1, &input,
                    (const void *[]){found});
    return found;
}

const eco_shapes *eco_call_shapes(eco_call *call, int input, eco_area area) {
    return find_for_stage(call, input, area, true);
}

const eco_shapes *eco_call_stretches(eco_call *call, int input, eco_area area) {
    return find_for_stage(call, input, area, false);
}
