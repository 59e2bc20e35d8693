/* Compares layers of points and lines, and meshes. Labels are compared by name, since a new name
 * moves the numbers of the others. */
#include "diff.h"

#include <ecotone/hash.h>

#include <math.h>
#include <string.h>

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return eco_hash(hash, word);
}

static uint64_t hash_attribute(uint64_t hash, const eco_attribute *what, const void *values,
                               size_t index) {
    size_t size = eco_value_size(what->type);
    return what->type == ECO_LABELS
               ? eco_hash_name(hash, what->labels.names[((const eco_label *)values)[index]])
               : hash_bytes(hash, (const char *)values + index * size, size);
}

/* ---- Points ---------------------------------------------------------------------------------- */

static void mark(const eco_comparison *self, const eco_shapes *points, size_t index) {
    const eco_grid *band = &self->band;
    double column = (points->x[index] - band->area.x) / band->area.width * (double)band->columns;
    double row = (points->z[index] - band->area.z) / band->area.depth * (double)band->rows;
    self->changed[(size_t)fmin(row, (double)band->rows - 1) * band->columns +
                  (size_t)fmin(column, (double)band->columns - 1)] = 1;
}

/* Tallies how a point that stands in both worlds differs. `old_columns` says which old attribute
 * each new one is. */
static bool tally(eco_pair *pair, const int *old_columns, const eco_shapes *before, size_t old,
                  const eco_shapes *after, size_t new) {
    const eco_layer *layer = pair->layers[ECO_AFTER];
    bool differs = before->height[old] != after->height[new];
    pair->altered[layer->attribute_count] += differs;
    for (size_t i = 0; i < layer->attribute_count; i++) {
        int column = old_columns[i];
        if (column < 0 || hash_attribute(0, &pair->layers[ECO_BEFORE]->attributes[column],
                                         before->attributes[column], old) !=
                              hash_attribute(0, &layer->attributes[i], after->attributes[i], new)) {
            pair->altered[i]++;
            differs = true;
        }
    }
    return differs;
}

/* Below 0 if the old point comes first, in the order in which both are listed. */
static int order(const eco_shapes *before, size_t old, const eco_shapes *after, size_t new) {
    if (old == before->count || new == after->count) {
        return old == before->count ? 1 : -1;
    }
    double gap = before->z[old] != after->z[new] ? before->z[old] - after->z[new]
                                                 : before->x[old] - after->x[new];
    return (gap > 0) - (gap < 0);
}

static bool find_shapes(const eco_comparison *self, const eco_pair *pair, eco_area area,
                        const eco_shapes **shapes) {
    static const eco_shapes none = {0};
    for (size_t side = 0; side < ECO_SIDES; side++) {
        shapes[side] = pair->layers[side] ? eco_world_shapes(self->worlds[side], pair->layer->name,
                                                             area, self->scratch, self->listener)
                                          : &none;
        if (!shapes[side]) {
            return false;
        }
    }
    return true;
}

bool eco_diff_points(eco_comparison *self, eco_pair *pair) {
    const eco_shapes *points[ECO_SIDES];
    if (!find_shapes(self, pair, self->band.area, points)) {
        return false;
    }
    const eco_shapes *before = points[ECO_BEFORE];
    const eco_shapes *after = points[ECO_AFTER];
    pair->counts[ECO_BEFORE] += before->count;
    pair->counts[ECO_AFTER] += after->count;
    int old_columns[ECO_MAX_ATTRIBUTES] = {0};
    for (size_t i = 0; pair->layers[ECO_BEFORE] && i < pair->layer->attribute_count; i++) {
        old_columns[i] =
            eco_attribute_find(pair->layers[ECO_BEFORE], pair->layer->attributes[i].name);
    }
    for (size_t old = 0, new = 0; old < before->count || new < after->count;) {
        int first = order(before, old, after, new);
        if (first != 0 || tally(pair, old_columns, before, old, after, new)) {
            mark(self, first < 0 ? before : after, first < 0 ? old : new);
            pair->changes++;
        }
        pair->removed += first < 0;
        pair->added += first > 0;
        old += first <= 0;
        new += first >= 0;
    }
    return true;
}

/* ---- Lines and meshes ------------------------------------------------------------------------ */

typedef struct summary {
    const eco_layer *layer;
    uint64_t hash;
    size_t count;
} summary;

static void summarise(void *context, const eco_surface *surface) {
    summary *self = context;
    for (size_t i = 0; i < surface->vertex_count; i++) {
        self->hash = hash_bytes(self->hash, &surface->x[i], sizeof(double));
        self->hash = hash_bytes(self->hash, &surface->z[i], sizeof(double));
        self->hash = hash_bytes(self->hash, &surface->height[i], sizeof(float));
    }
    for (size_t i = 0; i < 3 * surface->face_count; i++) {
        self->hash = eco_hash(self->hash, surface->corners[i]);
    }
    for (size_t column = 0; column < self->layer->attribute_count; column++) {
        const eco_attribute *what = &self->layer->attributes[column];
        for (size_t i = 0; i < eco_domain_size(surface, what->domain); i++) {
            self->hash = hash_attribute(self->hash, what, surface->attributes[column], i);
        }
    }
    self->count = surface->face_count;
}

static void summarise_lines(summary *self, const eco_shapes *lines) {
    eco_surface vertices = {lines->count, lines->x, lines->z, lines->height};
    memcpy(vertices.attributes, lines->attributes, sizeof vertices.attributes);
    summarise(self, &vertices);
    self->count = lines->line_count;
}

bool eco_diff_whole(eco_comparison *self, eco_pair *pair) {
    const eco_shapes *lines[ECO_SIDES] = {NULL};
    if (pair->layer->type == ECO_LINES && !find_shapes(self, pair, self->grid.area, lines)) {
        return false;
    }
    summary summaries[ECO_SIDES] = {{pair->layers[ECO_BEFORE]}, {pair->layers[ECO_AFTER]}};
    for (size_t side = 0; side < ECO_SIDES; side++) {
        if (pair->layers[side] && lines[side]) {
            summarise_lines(&summaries[side], lines[side]);
        } else if (pair->layers[side] &&
                   !eco_world_surface(self->worlds[side], pair->layer->name, summarise,
                                      &summaries[side], self->listener)) {
            return false;
        }
        pair->counts[side] = summaries[side].count;
    }
    pair->changes = summaries[ECO_BEFORE].hash != summaries[ECO_AFTER].hash ||
                    pair->counts[ECO_BEFORE] != pair->counts[ECO_AFTER];
    return true;
}
