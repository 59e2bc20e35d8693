/* Compares two worlds' layers over an area, and draws where they differ. */
#include "diff.h"

#include <ecotone/color.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_CELLS = 1 << 18 };

static const char MAP[] = "map";

typedef struct pairing {
    size_t count;
    eco_pair *pairs;
} pairing;

static bool is_map(const eco_layer *layer) {
    return layer && layer->type == ECO_COLORS && strcmp(layer->name, MAP) == 0;
}

/* Both lists of layers are in order of name. Worlds that must be alike are compared in the map
 * alone, which the picture needs. */
static pairing pair_up(const eco_comparison *self) {
    static const eco_world_info nothing = {.fingerprint = ""};
    const eco_world *old_world = self->worlds[ECO_BEFORE];
    const eco_world_info *before = old_world ? eco_world_describe(old_world) : &nothing;
    const eco_world_info *after = eco_world_describe(self->worlds[ECO_AFTER]);
    bool alike = strcmp(before->fingerprint, after->fingerprint) == 0;
    pairing all = {0, eco_need(ECO_TAKE(self->job->arena, eco_pair,
                                        before->layer_count + after->layer_count))};
    for (size_t old = 0, new = 0; old < before->layer_count || new < after->layer_count;) {
        int first = old == before->layer_count ? 1
                    : new == after->layer_count
                        ? -1
                        : strcmp(before->layers[old]->name, after->layers[new]->name);
        first = first == 0 && before->layers[old]->type != after->layers[new]->type ? -1 : first;
        eco_pair pair = {0};
        if (first <= 0) {
            pair.layer = pair.layers[ECO_BEFORE] = before->layers[old++];
        }
        if (first >= 0) {
            pair.layer = pair.layers[ECO_AFTER] = after->layers[new ++];
        }
        if (!alike || is_map(pair.layer)) {
            pair.transitions = json_object();
            all.pairs[all.count++] = pair;
        }
    }
    return all;
}

/* ---- One band -------------------------------------------------------------------------------- */

/* The band's values by pair; NULL if the request fails. */
static void **sample(const eco_comparison *self, pairing all, size_t side) {
    void **by_pair = eco_need(ECO_CLEAR(self->scratch, void *, all.count));
    void **values = eco_need(ECO_TAKE(self->scratch, void *, all.count));
    const char **names = eco_need(ECO_TAKE(self->scratch, const char *, all.count));
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const eco_layer *layer = all.pairs[i].layers[side];
        size_t size = layer ? eco_value_size(layer->type) : 0;
        if (size > 0) {
            names[count] = layer->name;
            by_pair[i] = values[count++] =
                eco_need(eco_arena_take(self->scratch, self->band.columns * self->band.rows, size));
        }
    }
    return count == 0 || eco_world_sample_grid(self->worlds[side], &self->band, count, names,
                                               values, self->listener)
               ? by_pair
               : NULL;
}

static void add_transition(json_t *transitions, const char *from, const char *to, size_t cells) {
    if (!json_object_get(transitions, from)) {
        json_object_set_new(transitions, from, json_object());
    }
    eco_json_add(json_object_get(transitions, from), to, cells);
}

/* By runs of cells, which are long. With no old labels, the transitions are from "". */
static void compare_labels(const eco_comparison *self, eco_pair *pair, const eco_label *before,
                           const eco_label *after) {
    size_t cells = self->band.columns * self->band.rows;
    const eco_layer *old = pair->layers[ECO_BEFORE];
    for (size_t start = 0, end = 0; start < cells; start = end) {
        while (end < cells && after[end] == after[start] &&
               (!before || before[end] == before[start])) {
            end++;
        }
        const char *from = before && old ? old->labels.names[before[start]] : "";
        const char *to = pair->layer->labels.names[after[start]];
        if (strcmp(from, to) != 0) {
            add_transition(pair->transitions, from, to, end - start);
            memset(self->changed + start, 1, end - start);
            pair->changes += end - start;
        }
    }
}

static void compare_values(const eco_comparison *self, eco_pair *pair, const void *before,
                           const void *after) {
    size_t cells = self->band.columns * self->band.rows;
    eco_layer_type type = pair->layer->type;
    if (type == ECO_LABELS && after) {
        compare_labels(self, pair, before, after);
        return;
    }
    if (!before || !after) {
        memset(self->changed, 1, cells);
        pair->changes += cells;
        return;
    }
    for (size_t i = 0; i < cells; i++) {
        double gap = type == ECO_FIELD
                         ? fabs((double)((const float *)before)[i] - ((const float *)after)[i])
                         : memcmp((const eco_color *)before + i, (const eco_color *)after + i,
                                  sizeof(eco_color)) != 0;
        self->changed[i] |= gap > 0;
        pair->changes += gap > 0;
        pair->largest = gap > pair->largest ? gap : pair->largest;
    }
}

/* A world with no map is drawn white. */
static void paint(eco_comparison *self, const eco_color *map, eco_color *pixels) {
    static const eco_color white = {255, 255, 255, 255};
    for (size_t i = 0; i < self->band.columns * self->band.rows; i++) {
        eco_rgb rgb = eco_rgb_load(map ? &map[i] : &white);
        float grey = (rgb.red + 2 * rgb.green + rgb.blue) / 12;
        eco_rgb_store(&pixels[i], self->changed[i] ? rgb : (eco_rgb){grey, grey, grey});
        self->changed_cells += self->changed[i];
    }
}

static bool compare_band(eco_comparison *self, pairing all, size_t row, size_t rows) {
    const eco_grid *grid = &self->grid;
    double pitch = grid->area.depth / (double)grid->rows;
    double north = grid->area.z + (double)row * pitch;
    double south = grid->area.z + (double)(row + rows) * pitch;
    self->band =
        (eco_grid){{grid->area.x, north, grid->area.width, south - north}, grid->columns, rows};
    self->changed = eco_need(ECO_CLEAR(self->scratch, uint8_t, grid->columns * rows));
    void **before = sample(self, all, ECO_BEFORE);
    void **after = before ? sample(self, all, ECO_AFTER) : NULL;
    if (!after) {
        return false;
    }
    const eco_color *map = NULL;
    for (size_t i = 0; i < all.count; i++) {
        eco_pair *pair = &all.pairs[i];
        map = is_map(pair->layers[ECO_AFTER]) ? after[i] : map;
        if (before[i] || after[i]) {
            compare_values(self, pair, before[i], after[i]);
        } else if (pair->layer->type == ECO_POINTS && !eco_diff_points(self, pair)) {
            return false;
        }
    }
    paint(self, map, self->picture + row * grid->columns);
    return true;
}

/* ---- The description ------------------------------------------------------------------------- */

static int largest_first(const void *left, const void *right) {
    const json_t *a = *(const json_t *const *)left;
    const json_t *b = *(const json_t *const *)right;
    double gap = eco_json_real(b, "area") - eco_json_real(a, "area");
    int order =
        gap != 0 ? (gap > 0) - (gap < 0) : strcmp(eco_json_get(a, "from"), eco_json_get(b, "from"));
    return order != 0 ? order : strcmp(eco_json_get(a, "to"), eco_json_get(b, "to"));
}

static json_t *describe_share(const eco_comparison *self, double cells) {
    const eco_grid *grid = &self->grid;
    double share = cells / (double)(grid->columns * grid->rows);
    return json_pack("{s:f, s:f}", "share", share, "area",
                     share * grid->area.width * grid->area.depth);
}

static json_t *describe_transitions(const eco_comparison *self, const eco_pair *pair) {
    json_t **entries = NULL;
    size_t count = 0;
    const char *from = NULL;
    const char *to = NULL;
    json_t *row = NULL;
    json_t *cells = NULL;
    json_object_foreach(pair->transitions, from, row) {
        json_object_foreach(row, to, cells) {
            entries = eco_need(eco_arena_grow(self->scratch, entries, count, sizeof *entries));
            entries[count] = json_pack("{s:s?, s:s}", "from", *from ? from : NULL, "to", to);
            json_object_update_new(entries[count++],
                                   describe_share(self, json_number_value(cells)));
        }
    }
    if (entries) {
        qsort(entries, count, sizeof *entries, largest_first);
    }
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(sorted, entries[i]);
    }
    return sorted;
}

static json_t *describe_points(const eco_pair *pair) {
    const eco_layer *layer = pair->layer;
    json_t *altered = json_object();
    for (size_t i = 0; i <= layer->attribute_count; i++) {
        json_object_set_new(altered,
                            i < layer->attribute_count ? layer->attributes[i].name : "height",
                            json_integer((json_int_t)pair->altered[i]));
    }
    return json_pack("{s:I, s:I, s:o}", "added", (json_int_t)pair->added, "removed",
                     (json_int_t)pair->removed, "changed", altered);
}

static json_t *describe(const eco_comparison *self, const eco_pair *pair) {
    eco_layer_type type = pair->layer->type;
    bool kept = pair->layers[ECO_BEFORE] && pair->layers[ECO_AFTER];
    const char *change = kept ? "changed" : pair->layers[ECO_AFTER] ? "added" : "removed";
    json_t *entry = json_pack("{s:o, s:s, s:s}", "name", eco_json_text(pair->layer->name), "type",
                              eco_layer_type_name(type), "change", change);
    if (eco_value_size(type) > 0) {
        json_object_update_new(entry, describe_share(self, (double)pair->changes));
    } else if (type != ECO_SITES) {
        json_object_update_new(entry, json_pack("{s:I, s:I}", "before",
                                                (json_int_t)pair->counts[ECO_BEFORE], "after",
                                                (json_int_t)pair->counts[ECO_AFTER]));
    }
    if (type == ECO_FIELD && kept) {
        json_object_set_new(entry, "largest", json_real(pair->largest));
    } else if (type == ECO_LABELS) {
        json_object_set_new(entry, "transitions", describe_transitions(self, pair));
    } else if (type == ECO_POINTS) {
        json_object_update_new(entry, describe_points(pair));
    }
    return entry;
}

json_t *eco_diff_layers(eco_comparison *self) {
    pairing all = pair_up(self);
    self->scratch = eco_need(eco_arena_create());
    bool sound = true;
    size_t step = BAND_CELLS / self->grid.columns;
    for (size_t row = 0; sound && row < self->grid.rows; row += step) {
        sound = compare_band(self, all, row,
                             step < self->grid.rows - row ? step : self->grid.rows - row);
        eco_arena_rewind(self->scratch, (eco_mark){0});
    }
    json_t *entries = json_array();
    for (size_t i = 0; i < all.count; i++) {
        eco_pair *pair = &all.pairs[i];
        if (pair->layer->type == ECO_LINES || pair->layer->type == ECO_MESH) {
            sound = sound && eco_diff_whole(self, pair);
        }
        if (sound && (pair->changes > 0 || !pair->layers[ECO_BEFORE] || !pair->layers[ECO_AFTER])) {
            json_array_append_new(entries, describe(self, pair));
        }
        json_decref(pair->transitions);
    }
    eco_arena_destroy(self->scratch);
    if (!sound) {
        json_decref(entries);
        return NULL;
    }
    return entries;
}
