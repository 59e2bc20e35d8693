/* The map, and any other layers, as pictures. */
#include "encode.h"

#include <ecotone/decimal.h>
#include <ecotone/exporting.h>
#include <stdio.h>
#include <string.h>

static void write_bytes(void *file, const void *bytes, size_t size) {
    eco_file_write(file, bytes, size);
}

/* ---- Fields ---------------------------------------------------------------------------------- */

enum { LANES = 32 };

/* In lanes, since a compiler may not reorder comparisons of floats. */
ECO_KERNEL(find_extremes, (const float *values, size_t count, float *extremes),
           (values, count, extremes)) {
    float low[LANES];
    float high[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        low[lane] = high[lane] = values[0];
    }
    for (size_t start = 0; start < count; start += LANES) {
        size_t length = count - start < LANES ? count - start : LANES;
        for (size_t lane = 0; lane < length; lane++) {
            low[lane] = eco_min(low[lane], values[start + lane]);
            high[lane] = eco_max(high[lane], values[start + lane]);
        }
    }
    extremes[0] = extremes[1] = values[0];
    for (size_t lane = 0; lane < LANES; lane++) {
        extremes[0] = eco_min(extremes[0], low[lane]);
        extremes[1] = eco_max(extremes[1], high[lane]);
    }
}

typedef struct range_text {
    char text[2 * ECO_NUMBER_CHARS + 2];
} range_text;

static range_text print_range(double low, double high) {
    range_text range;
    char *end = eco_print_float(range.text, (float)low);
    *end++ = ' ';
    *eco_print_float(end, (float)high) = '\0';
    return range;
}

static bool write_field(const eco_call *call, eco_png png, const char *name, const float *values) {
    float extremes[2];
    find_extremes(values, png.columns * png.rows, extremes);
    double low = extremes[0];
    double high = extremes[1];
    /* Heights share one range, so that neighbouring areas fit together. */
    if (strcmp(name, "height") == 0 || strncmp(name, "height@", strlen("height@")) == 0) {
        low = call->order->height_range[0];
        high = call->order->height_range[1];
    }
    if (extremes[0] < (float)low || extremes[1] > (float)high) {
        eco_report_add(call->report, ECO_WARNING, call->place,
                       "%s.png is clipped: heights run from %.0f to %.0f m, beyond the world's "
                       "`height_range` of %.0f to %.0f",
                       name, (double)extremes[0], (double)extremes[1], low, high);
    }
    range_text range = print_range(low, high);
    png.keyword = "Range";
    png.text = range.text;
    return eco_png_write_grey(&png, values, low, high);
}

/* ---- Labels ---------------------------------------------------------------------------------- */

/* A colour that depends on the name alone, unless another label has it. `taken` has a bit each. */
static eco_color color_of(const char *name, uint8_t *taken) {
    uint64_t stream = eco_hash_name(0, name);
    for (uint64_t attempt = 0;; attempt++) {
        uint32_t rgb = (uint32_t)(eco_hash(stream, attempt) >> 40);
        uint8_t bit = (uint8_t)(1U << (rgb % 8));
        if (!(taken[rgb / 8] & bit)) {
            taken[rgb / 8] |= bit;
            return (eco_color){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, UINT8_MAX};
        }
    }
}

static bool write_labels(eco_png png, const eco_labels *labels, const eco_label *values) {
    size_t room = 1;
    for (size_t i = 0; i < labels->count; i++) {
        room += strlen("#rrggbb \n") + strlen(labels->names[i]);
    }
    char *legend = ECO_CLEAR(png.scratch, char, room);
    eco_color *palette = ECO_TAKE(png.scratch, eco_color, labels->count);
    uint8_t *taken = ECO_CLEAR(png.scratch, uint8_t, (1 << 24) / 8);
    if (!legend || !palette || !taken) {
        return false;
    }
    size_t used = 0;
    for (size_t i = 0; i < labels->count; i++) {
        palette[i] = color_of(labels->names[i], taken);
        used += (size_t)snprintf(legend + used, room - used, "#%02x%02x%02x %s\n", palette[i].red,
                                 palette[i].green, palette[i].blue, labels->names[i]);
    }
    png.keyword = "Legend";
    png.text = legend;
    return eco_png_write_colors(&png, palette, values);
}

/* ---- The stage ------------------------------------------------------------------------------- */

static bool write_layer(eco_call *call, eco_selected selected) {
    eco_png png = {.columns = call->order->grid.columns,
                   .rows = call->order->grid.rows,
                   .write = write_bytes,
                   .context = eco_create_selected(call, selected, "png"),
                   .scratch = call->scratch,
                   .parallel = call->parallel,
                   .report = call->report};
    if (!png.context) {
        return false;
    }
    const eco_layer *layer = eco_call_layer(call, selected.input);
    const void *values = call->in[selected.input];
    eco_mark mark = eco_arena_mark(call->scratch);
    bool written = false;
    if (layer->type == ECO_FIELD) {
        written = write_field(call, png, selected.name, values);
    } else if (layer->type == ECO_LABELS) {
        written = write_labels(png, &layer->labels, values);
    } else {
        written = eco_png_write_colors(&png, values, NULL);
    }
    eco_arena_rewind(call->scratch, mark);
    return written;
}

static bool prepare(eco_setup *setup, void *state) {
    if (eco_setup_find(setup, "map")) {
        return eco_setup_typed_input(setup, "map", ECO_COLORS, 0, setup->place) >= 0 &&
               eco_select(setup, state, "map", ECO_VALUE_TYPES) &&
               eco_select_ordered(setup, state, ECO_VALUE_TYPES);
    }
    return setup->order->layer_count > 0
               ? eco_select_ordered(setup, state, ECO_VALUE_TYPES)
               : eco_error(
                     setup->report, setup->place,
                     "world \"%s\" has no map to draw: give it a stage with \"out: height\", or "
                     "name the layers to draw with --layers",
                     setup->order->world);
}

static bool run(eco_call *call, const void *state) {
    const eco_selection *layers = state;
    for (size_t i = 0; i < layers->count; i++) {
        if (!eco_call_progress(call, (double)i / (double)layers->count) ||
            !write_layer(call, layers->items[i])) {
            return false;
        }
    }
    return true;
}

static const eco_stage stage = {
    .name = "png",
    .help = "Writes map.png, and LAYER.png for each of --layers",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("png", .stages = ECO_STAGES(&stage));
