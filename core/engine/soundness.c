/* Checks what a stage wrote, so that a fault is blamed on it and not on whatever reads it. */
#include "engine/call.h"
#include "engine/region.h"

#include <math.h>

/* The index of the first value that is not finite or has no name, or `count`. */
static size_t find_fault(eco_layer_type type, const eco_labels *labels, const void *values,
                         size_t count) {
    size_t index = 0;
    if (type == ECO_FIELD) {
        bool faults = !eco_all_finite(values, count);
        while (faults && isfinite(((const float *)values)[index])) {
            index++;
        }
        return faults ? index : count;
    }
    if (type == ECO_LABELS && count > 0) {
        eco_label greatest = (eco_label)eco_span_of_labels(values, count).max;
        while (greatest >= labels->count && ((const eco_label *)values)[index] < labels->count) {
            index++;
        }
        return greatest >= labels->count ? index : count;
    }
    return count;
}

static bool blame(const eco_running *running, const char *fault, const char *layer,
                  const eco_batch *batch, size_t index) {
    return eco_error(running->call.report, running->call.place,
                     "stage \"%s\" gave %s for \"%s\" at x = %.10g, z = %.10g",
                     running->node->use.name, fault, layer, eco_batch_x(batch, index),
                     eco_batch_z(batch, index));
}

static bool check_values(const eco_running *running, const eco_attribute *what, const void *values,
                         const eco_batch *batch) {
    size_t index = find_fault(what->type, &what->labels, values, batch->count);
    if (index >= batch->count) {
        return true;
    }
    const char *fault = what->type == ECO_LABELS                ? "a label that has no name"
                        : isnan(((const float *)values)[index]) ? "NaN"
                                                                : "infinity";
    return blame(running, fault, what->name, batch, index);
}

static bool lines_are_whole(const eco_shapes *lines) {
    for (size_t i = 0; i < lines->line_count; i++) {
        if (lines->first[i + 1] < (size_t)lines->first[i] + 2) {
            return false;
        }
    }
    return lines->line_count == 0
               ? lines->count == 0
               : lines->first[0] == 0 && lines->first[lines->line_count] == lines->count;
}

static bool rings_are_closed(const eco_shapes *rings) {
    for (size_t i = 0; i < rings->line_count; i++) {
        size_t first = rings->first[i];
        size_t last = rings->first[i + 1] - 1;
        if (last < first + 3 || rings->x[first] != rings->x[last] ||
            rings->z[first] != rings->z[last] || rings->height[first] != rings->height[last]) {
            return false;
        }
    }
    return rings->line_count == 0 || !(eco_line_area(rings, 0) < 0);
}

static bool check_shapes(const eco_running *running, const eco_layer *layer,
                         const eco_shapes *shapes) {
    eco_batch batch = eco_batch_points(shapes->count, shapes->x, shapes->z);
    if (layer->type == ECO_LINES && !lines_are_whole(shapes)) {
        return eco_error(running->call.report, running->call.place,
                         "stage \"%s\" must give each line of \"%s\" two vertices or more, and "
                         "each vertex a line",
                         running->node->use.name, layer->name);
    }
    if (layer->rings && !rings_are_closed(shapes)) {
        return eco_error(
            running->call.report, running->call.place,
            "stage \"%s\" must give each ring of \"%s\" three corners or more and end it "
            "where it starts, and the first must not turn as a hole does",
            running->node->use.name, layer->name);
    }
    bool owned = running->node->stage->kind == ECO_STAGE_FEATURE;
    eco_area allowed =
        owned ? running->call.area : eco_area_grown((eco_area){0}, ECO_MAX_COORDINATE);
    for (size_t i = 0; i < shapes->count; i++) {
        if (!eco_area_holds(allowed, shapes->x[i], shapes->z[i])) {
            return blame(running, "a position outside its area", layer->name, &batch, i);
        }
    }
    eco_attribute height = {layer->name, ECO_FIELD};
    bool sound = check_values(running, &height, shapes->height, &batch);
    for (size_t i = 0; sound && i < layer->attribute_count; i++) {
        sound = check_values(running, &layer->attributes[i], shapes->attributes[i], &batch);
    }
    return sound;
}

static bool check_surface(const eco_running *running, const eco_layer *layer,
                          const eco_surface *surface) {
    size_t edges = eco_domain_size(surface, ECO_PER_EDGE);
    bool sound = find_fault(ECO_FIELD, NULL, surface->height, surface->vertex_count) ==
                 surface->vertex_count;
    for (size_t i = 0; i < surface->vertex_count; i++) {
        sound &= isfinite(surface->x[i] + surface->z[i]) != 0;
    }
    for (size_t i = 0; i < edges; i++) {
        sound &= surface->corners[i] < surface->vertex_count &&
                 (surface->twins[i] < edges || surface->twins[i] == ECO_MESH_NONE);
    }
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *what = &layer->attributes[i];
        size_t count = eco_domain_size(surface, what->domain);
        sound &= find_fault(what->type, &what->labels, surface->attributes[i], count) == count;
    }
    return sound ||
           eco_error(running->call.report, running->call.place,
                     "stage \"%s\" gave the mesh \"%s\" a number that is not finite, or an "
                     "index or label that is out of range",
                     running->node->use.name, layer->name);
}

bool eco_check_outputs(const eco_running *running) {
    bool sound = true;
    for (size_t slot = 0; sound && slot < running->node->output_count; slot++) {
        const eco_layer *layer = &running->node->outputs[slot]->layer;
        eco_attribute what = {layer->name, layer->type, layer->labels};
        if (eco_value_size(layer->type) > 0) {
            sound = check_values(running, &what, running->call.out[slot], &running->call.batch);
        } else if (eco_has_shapes(layer->type)) {
            sound = check_shapes(running, layer, &running->products[slot].set.shapes);
        } else if (layer->type == ECO_MESH) {
            sound = check_surface(running, layer, &running->products[slot].surface);
        }
    }
    return sound;
}
