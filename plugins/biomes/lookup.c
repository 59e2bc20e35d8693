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
    const eco_value *table;
    const eco_labels *labels;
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

static const eco_value *written_cell(const state *self, size_t row, size_t column) {
    const eco_value *cell = eco_get(eco_get(self->table, "cells"), self->rows.bands[row]->key);
    bool divided = self->columns.bands && cell->type == ECO_MAP;
    return divided ? eco_get(cell, self->columns.bands[column]->key) : cell;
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
    self->table = table;
    size_t count = self->rows.count * self->columns.count;
    size_t total = count + others.count;
    const char **names = ECO_TAKE(setup->arena, const char *, total);
    self->cells = ECO_TAKE(setup->arena, eco_label, total);
    if (!names || !self->cells) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const eco_value *cell =
            written_cell(self, i / self->columns.count, i % self->columns.count);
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
    self->labels = labels;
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

static const uint32_t *find_cells(eco_call *call, const state *self) {
    size_t count = call->batch.count;
    uint32_t *cells = ECO_CLEAR(call->scratch, uint32_t, count);
    if (cells) {
        add_bands(&self->rows, call->in[self->rows.input], (uint32_t)self->columns.count, count,
                  cells);
        add_bands(&self->columns, call->in[self->columns.input], 1, count, cells);
    }
    return cells;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    const uint32_t *cells = find_cells(call, self);
    if (!cells) {
        return false;
    }
    eco_label *out = call->out[0];
    for (size_t i = 0; i < count; i++) {
        out[i] = self->cells[cells[i]];
    }
    return !self->when || keep_others(call, self);
}

/* ---- Reasons --------------------------------------------------------------------------------- */

/* How a position's value stands to a band: "rain is 712 (wet: from 680)". */
static const char *describe_band(eco_call *call, const axis *by, size_t band, size_t position,
                                 bool inside) {
    float value = ((const float *)call->in[by->input])[position];
    const eco_value *floor = band > 0 ? by->bands[band - 1] : NULL;
    const eco_value *ceiling = band + 1 < by->count ? by->bands[band] : NULL;
    const char *limits = floor && ceiling ? eco_arena_format(call->scratch, "from %g, below %g",
                                                             floor->number, ceiling->number)
                         : floor   ? eco_arena_format(call->scratch, "from %g", floor->number)
                         : ceiling ? eco_arena_format(call->scratch, "below %g", ceiling->number)
                                   : "any";
    double edge = ceiling && (inside || value >= eco_band_limit(ceiling)) ? eco_band_limit(ceiling)
                  : floor                                                 ? eco_band_limit(floor)
                                                                          : value;
    return limits ? eco_arena_format(call->scratch, "%s is %s, %s %s (%s)",
                                     eco_call_input_name(call, by->input),
                                     eco_call_figure(call, value, edge), inside ? "so" : "not",
                                     by->bands[band]->key, limits)
                  : NULL;
}

/* Of a cell, at a position that lies in the cell `own`. If they differ, only what differs is told.
 */
static bool tell_cell(eco_call *call, const state *self, eco_finding finding, size_t cell,
                      size_t own) {
    const axis *axes[] = {&self->rows, &self->columns};
    size_t width = self->columns.count;
    size_t bands[] = {cell / width, cell % width};
    size_t own_bands[] = {own / width, own % width};
    const char *parts[] = {"", ""};
    for (size_t i = 0; i < (self->columns.bands ? 2U : 1U); i++) {
        finding.facts[2 * i] =
            (eco_fact){i ? "column" : "row", .text = axes[i]->bands[bands[i]]->key};
        finding.facts[2 * i + 1] =
            (eco_fact){i ? "column_value" : "row_value",
                       ((const float *)call->in[axes[i]->input])[finding.position]};
        if (cell == own || bands[i] != own_bands[i]) {
            parts[i] = describe_band(call, axes[i], bands[i], finding.position, cell == own);
        }
    }
    finding.place = written_cell(self, bands[0], bands[1])->place;
    return parts[0] && parts[1] &&
           eco_call_tell(call, finding, "its %scell is %s%s%s: %s%s%s",
                         cell == own ? "" : "nearest ", finding.facts[0].text,
                         self->columns.bands ? "/" : "",
                         self->columns.bands ? finding.facts[2].text : "", parts[0],
                         *parts[0] && *parts[1] ? "; " : "", parts[1]);
}

/* Of the cells that hold a biome, the one that is fewest bands from `own`; SIZE_MAX if none does.
 */
static size_t nearest_cell(const state *self, size_t label, size_t own, double *distance) {
    long width = (long)self->columns.count;
    size_t best = SIZE_MAX;
    *distance = INFINITY;
    for (long cell = 0; cell < (long)self->rows.count * width; cell++) {
        if (self->cells[cell] == label) {
            long steps =
                labs(cell / width - (long)own / width) + labs(cell % width - (long)own % width);
            best = (double)steps < *distance ? (size_t)cell : best;
            *distance = fmin(*distance, (double)steps);
        }
    }
    return best;
}

static bool tell_biome(eco_call *call, const state *self, const uint32_t *cells,
                       const double *applies, size_t label, uint8_t *mask) {
    static const char *const verdicts[] = {"lost", "won"};
    for (size_t won = 0; won < ECO_COUNT(verdicts); won++) {
        for (size_t i = 0; i < call->batch.count; i++) {
            mask[i] = (!applies || applies[i] > 0) && (self->cells[cells[i]] == label) == won;
        }
        eco_finding finding = {"biome",       self->labels->names[label],
                               verdicts[won], "cell",
                               .mask = mask,  .eligible = won};
        if (eco_call_example(call, NULL, &finding)) {
            size_t own = cells[finding.position];
            size_t cell = nearest_cell(self, label, own, &finding.shortfall);
            if (cell != SIZE_MAX && !tell_cell(call, self, finding, cell, own)) {
                return false;
            }
        }
    }
    return true;
}

/* Of the ground that `when` leaves out. */
static bool tell_other(eco_call *call, const state *self, const double *applies, size_t label,
                       uint8_t *mask) {
    const eco_label *out = call->out[0];
    double distance = 0;
    bool tabled = nearest_cell(self, label, 0, &distance) != SIZE_MAX;
    bool sound = true;
    for (int won = !tabled; sound && won <= 1; won++) {
        for (size_t i = 0; i < call->batch.count; i++) {
            mask[i] = !(applies[i] > 0) && (out[i] == label) == won;
        }
        eco_finding finding = {"biome",
                               self->labels->names[label],
                               won ? "won" : "lost",
                               "when",
                               eco_get(call->with, "when")->key_place,
                               .mask = mask,
                               .eligible = won};
        sound = !eco_call_example(call, NULL, &finding) ||
                eco_call_tell(call, finding, "the table's `when` does not hold%s",
                              !won                 ? ""
                              : self->earlier >= 0 ? ", so the earlier choice stays"
                                                   : ", and it is the default");
    }
    return sound;
}

static bool explain(eco_call *call, const void *context) {
    const state *self = context;
    if (!eco_call_asks(call, "biome")) {
        return true;
    }
    const uint32_t *cells = find_cells(call, self);
    const double *applies = self->when ? eco_call_function(call, self->when, NULL) : NULL;
    uint8_t *mask = ECO_TAKE(call->scratch, uint8_t, call->batch.count);
    bool sound = cells && mask && (applies || !self->when);
    for (size_t label = 0; sound && label < self->labels->count; label++) {
        sound = tell_biome(call, self, cells, applies, label, mask) &&
                (!applies || tell_other(call, self, applies, label, mask));
    }
    return sound;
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
    .explain = explain,
};
