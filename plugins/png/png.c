/* The map, and any other layers, as pictures. */
#include "common/common.h"

#include <ecotone/decimal.h>
#include <stdio.h>
#include <string.h>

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

/* The length of "height" in "height@erosion". */
static int stem_length(const char *name) {
    return (int)strcspn(name, "@");
}

static bool is_version_of(const char *name, const char *layer) {
    return (size_t)stem_length(name) == strlen(layer) && strncmp(name, layer, strlen(layer)) == 0;
}

/* A field's entry in `ranges`, or NULL. */
static const eco_value *find_range(const eco_value *with, const char *name) {
    const eco_value *ranges = eco_get(with, "ranges");
    for (size_t i = 0; i < eco_count(ranges); i++) {
        if (is_version_of(name, ranges->items[i]->key)) {
            return ranges->items[i];
        }
    }
    return NULL;
}

static bool write_field(const eco_call *call, eco_png png, const char *name, const float *values) {
    eco_span span = eco_span_of_field(values, png.columns * png.rows);
    double low = span.min;
    double high = span.max;
    const eco_value *given = find_range(call->with, name);
    if (given) {
        low = given->items[0]->number;
        high = given->items[1]->number;
        if (span.min < (float)low || span.max > (float)high) {
            eco_report_add(call->report, ECO_WARNING, given->place,
                           "%s.png is clipped: some values lie outside its range, %g to %g", name,
                           low, high);
        }
    } else if (is_version_of(name, "height")) {
        /* Heights share one range, so that neighbouring areas fit together. */
        const char *file = eco_arena_format(png.scratch, "%s.png", name);
        if (!file) {
            return false;
        }
        eco_warn_if_clipped(call, file, span);
        low = call->order->height_range[0];
        high = call->order->height_range[1];
    }
    range_text range = print_range(low, high);
    png.keyword = "Range";
    png.text = range.text;
    return eco_png_write_grey(&png, values, low, high);
}

static bool write_labels(eco_png png, const eco_labels *labels, const eco_label *values) {
    size_t room = 1;
    for (size_t i = 0; i < labels->count; i++) {
        room += strlen("#rrggbb \n") + strlen(labels->names[i]);
    }
    char *legend = ECO_CLEAR(png.scratch, char, room);
    const eco_color *palette = eco_hashed_colors(labels, png.scratch);
    if (!legend || !palette) {
        return false;
    }
    size_t used = 0;
    for (size_t i = 0; i < labels->count; i++) {
        used += (size_t)snprintf(legend + used, room - used, "#%02x%02x%02x %s\n", palette[i].red,
                                 palette[i].green, palette[i].blue, labels->names[i]);
    }
    png.keyword = "Legend";
    png.text = legend;
    return eco_png_write_colors(&png, palette, values);
}

static bool write_layer(eco_call *call, eco_selected selected) {
    const eco_grid *grid = &call->order->grid;
    eco_png png =
        eco_png_into(call, eco_create_selected(call, selected, "png"), grid->columns, grid->rows);
    if (!png.context) {
        return false;
    }
    const eco_layer *layer = eco_call_layer(call, selected.input);
    const void *values = call->in[selected.input];
    if (layer->type == ECO_FIELD) {
        return write_field(call, png, selected.name, values);
    }
    return layer->type == ECO_LABELS ? write_labels(png, &layer->labels, values)
                                     : eco_png_write_colors(&png, values, NULL);
}

static bool select_layers(eco_setup *setup, void *state) {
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

static bool check_range(eco_setup *setup, const char *name) {
    const eco_value *given = find_range(setup->with, name);
    if (given) {
        return (float)given->items[0]->number < (float)given->items[1]->number ||
               eco_error(setup->report, given->place,
                         "the range of \"%s\" must be [low, high], with low below high", name);
    }
    const eco_tiling *tiling = &setup->order->tiling;
    return tiling->columns * tiling->rows == 1 || is_version_of(name, "height") ||
           eco_error(setup->report, ECO_NOWHERE,
                     "the tiles of %s.png need one range to fit together: add --set "
                     "'png.ranges.%.*s=[LOW, HIGH]', or use --export npy",
                     name, stem_length(name), name);
}

static bool prepare(eco_setup *setup, void *state) {
    if (!select_layers(setup, state)) {
        return false;
    }
    const eco_selection *layers = state;
    bool sound = true;
    for (size_t i = 0; i < layers->count; i++) {
        const char *name = layers->items[i].name;
        sound &= eco_setup_find(setup, name)->type != ECO_FIELD || check_range(setup, name);
    }
    return sound;
}

static bool run(eco_call *call, const void *state) {
    return eco_write_each(call, state, write_layer);
}

static const eco_param bound = {.type = ECO_NUMBER, .range = "[-1e30, 1e30]"};
static const eco_param bounds = {.type = ECO_LIST, .range = "[2, 2]", .item = &bound};

static const eco_stage stage = {
    .name = "png",
    .help = "Writes map.png, and LAYER.png for each of --layers",
    .kind = ECO_STAGE_EXPORT,
    .params = ECO_PARAMS(
        {"ranges", ECO_MAP, "By field, the values of black and of white", .item = &bounds}),
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("png", .stages = ECO_STAGES(&stage));
