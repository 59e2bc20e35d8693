/* Chooses biomes from a lookup table. */
#include "biomes.h"

#include <stdlib.h>

typedef struct axis {
    int input;
    size_t count;
    const eco_value **bands; /* rising; NULL if the table lacks this axis */
} axis;

typedef struct state {
    axis rows;
    axis columns;
    eco_label *cells;        /* row by row */
    const eco_program *when; /* NULL if the table applies everywhere */
    int earlier;             /* the input that holds elsewhere, or -1 for the default biome */
    eco_label *kept;         /* by that input's label */
} state;

static int compare_bands(const void *left, const void *right) {
    float a = eco_band_limit(*(const eco_value *const *)left);
    float b = eco_band_limit(*(const eco_value *const *)right);
    return (a > b) - (a < b);
}

static bool read_axis(eco_setup *setup, const eco_value *written, axis *read) {
    read->count = 1;
    if (!written) {
        return true;
    }
    const eco_value *layer = eco_get(written, "layer");
    const eco_value *bands = eco_get(written, "bands");
    read->input = eco_setup_typed_input(setup, layer->text, ECO_FIELD, 0, layer->place);
    read->count = bands->count;
    read->bands =
        eco_arena_copy(setup->arena, bands->items, bands->count, bands->count, sizeof *read->bands);
    if (read->bands) {
        qsort(read->bands, read->count, sizeof *read->bands, compare_bands);
    }
    return read->input >= 0 && read->bands;
}

/* The biomes of the ground that the table leaves alone. */
static bool find_others(eco_setup *setup, state *self, eco_labels *others) {
    const eco_value *when = eco_get(setup->with, "when");
    const eco_value *fallback = eco_get(setup->with, "default");
    self->earlier = -1;
    if (!when) {
        return !fallback || eco_error(setup->report, fallback->key_place,
                                      "without \"when\" the table covers all the ground, so none "
                                      "is left for a \"default\"");
    }
    self->when = eco_setup_function(setup, when, ECO_RESULT_SCORE, setup->stream);
    if (fallback) {
        const char *name = eco_plain_name(fallback->text);
        *others = (eco_labels){1, eco_arena_copy(setup->arena, &name, 1, 1, sizeof name)};
        return eco_setup_exists(setup, "biomes", fallback) && others->names && self->when;
    }
    if (!eco_setup_find(setup, "biome")) {
        return eco_error(setup->report, when->key_place,
                         "stage \"%s\" needs a \"default\" biome for the ground that \"when\" "
                         "leaves, since nothing above it writes the layer \"biome\"",
                         setup->name);
    }
    self->earlier = eco_setup_typed_input(setup, "biome", ECO_LABELS, 0, when->place);
    if (self->earlier >= 0) {
        *others = eco_setup_layer(setup, self->earlier)->labels;
    }
    return self->earlier >= 0 && self->when;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_value *table = eco_setup_resolve(setup, "tables", eco_get(setup->with, "table"));
    bool sound = table && read_axis(setup, eco_get(table, "rows"), &self->rows);
    eco_labels others = {0};
    sound &= find_others(setup, self, &others);
    if (!table || !read_axis(setup, eco_get(table, "columns"), &self->columns) || !sound) {
        return false;
    }
    size_t count = self->rows.count * self->columns.count;
    size_t total = count + others.count;
    const char **names = ECO_TAKE(setup->arena, const char *, total);
    self->cells = ECO_TAKE(setup->arena, eco_label, total);
    if (!names || !self->cells) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const eco_value *cell =
            eco_get(eco_get(table, "cells"), self->rows.bands[i / self->columns.count]->key);
        if (cell->type == ECO_MAP) {
            cell = eco_get(cell, self->columns.bands[i % self->columns.count]->key);
        }
        sound &= eco_setup_exists(setup, "biomes", cell);
        names[i] = eco_plain_name(cell->text);
    }
    for (size_t i = 0; i < others.count; i++) {
        names[count + i] = others.names[i];
    }
    self->kept = self->cells + count;
    const eco_labels *labels = sound ? eco_setup_labels(setup, 0, NULL, names, total) : NULL;
    for (size_t i = 0; labels && i < total; i++) {
        self->cells[i] = (eco_label)eco_label_find(labels, names[i]);
    }
    return labels != NULL;
}

/* A value's band is the number of limits that it has reached. */
ECO_KERNEL(add_bands,
           (const axis *by, const float *values, uint32_t step, size_t count,
            uint32_t *restrict cells),
           (by, values, step, count, cells)) {
    for (size_t band = 0; band + 1 < by->count; band++) {
        float limit = eco_band_limit(by->bands[band]);
        for (size_t i = 0; i < count; i++) {
            cells[i] += values[i] >= limit ? step : 0;
        }
    }
}

static bool keep_others(eco_call *call, const state *self) {
    const double *applies = eco_call_function(call, self->when, NULL);
    const eco_label *earlier = self->earlier >= 0 ? call->in[self->earlier] : NULL;
    eco_label *out = call->out[0];
    for (size_t i = 0; applies && i < call->batch.count; i++) {
        out[i] = applies[i] > 0 ? out[i] : self->kept[earlier ? earlier[i] : 0];
    }
    return applies != NULL;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    uint32_t *cells = ECO_CLEAR(call->scratch, uint32_t, count);
    if (!cells) {
        return false;
    }
    add_bands(&self->rows, call->in[self->rows.input], (uint32_t)self->columns.count, count, cells);
    add_bands(&self->columns, call->in[self->columns.input], 1, count, cells);
    eco_label *out = call->out[0];
    for (size_t i = 0; i < count; i++) {
        out[i] = self->cells[cells[i]];
    }
    return !self->when || keep_others(call, self);
}

const eco_stage eco_table_stage = {
    .name = "table",
    .help = "Chooses the biome from a lookup table, and reads the layers that the table names",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"biome", ECO_LABELS, "The biome in the site's cell"}),
    .params = ECO_PARAMS({"table", ECO_REFERENCE, "A table, or its name",
                          .flags = ECO_REQUIRED | ECO_IN_PLACE, .kind = "tables"},
                         {"when", ECO_FUNCTION,
                          "The table applies only where this is true or above 0. Other ground "
                          "keeps its earlier biome"},
                         {"default", ECO_REFERENCE,
                          "The biome of that other ground, in place of any earlier one",
                          .kind = "biomes"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
