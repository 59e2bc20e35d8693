/* Layers of lines as GeoJSON, one feature to a line of text. Coordinates are the world's metres. */
#include "common/common.h"

#include <ecotone/decimal.h>

/* An attribute's names, as JSON. */
typedef struct property {
    const char *key;
    const char **labels;
} property;

static const property *quote_properties(eco_call *call, const eco_layer *layer) {
    property *properties = ECO_TAKE(call->scratch, property, layer->attribute_count);
    for (size_t i = 0; properties && i < layer->attribute_count; i++) {
        const eco_labels *labels = &layer->attributes[i].labels;
        property *quoted = &properties[i];
        *quoted = (property){eco_json_quote(call, layer->attributes[i].name),
                             ECO_TAKE(call->scratch, const char *, labels->count)};
        if (!quoted->key || !quoted->labels) {
            return NULL;
        }
        for (size_t label = 0; label < labels->count; label++) {
            quoted->labels[label] = eco_json_quote(call, labels->names[label]);
            if (!quoted->labels[label]) {
                return NULL;
            }
        }
    }
    return properties;
}

static void write_text(eco_file *file, const char *text) {
    eco_file_write(file, text, strlen(text));
}

static void write_properties(eco_file *file, const eco_layer *layer, const property *properties,
                             const eco_shapes *lines, size_t vertex) {
    for (size_t i = 0; i < layer->attribute_count; i++) {
        eco_file_write(file, ",", i > 0);
        write_text(file, properties[i].key);
        eco_file_write(file, ":", 1);
        if (layer->attributes[i].type == ECO_FIELD) {
            char text[ECO_NUMBER_CHARS];
            const float *values = lines->attributes[i];
            eco_file_write(file, text, (size_t)(eco_print_float(text, values[vertex]) - text));
        } else {
            const eco_label *labels = lines->attributes[i];
            write_text(file, properties[i].labels[labels[vertex]]);
        }
    }
}

static void write_positions(eco_file *file, const eco_shapes *lines, size_t line) {
    size_t first = lines->first[line];
    size_t last = lines->first[line + 1] - 1;
    char height[ECO_NUMBER_CHARS];
    size_t digits = 0;
    eco_file_write(file, "[", 1);
    for (size_t vertex = first; vertex <= last; vertex++) {
        /* Printing a float is the slowest part, and a ring is level. */
        if (vertex == first || lines->height[vertex] != lines->height[vertex - 1]) {
            digits = (size_t)(eco_print_float(height, lines->height[vertex]) - height);
        }
        char text[3 * ECO_NUMBER_CHARS + 5] = "[";
        char *end = eco_print_thousandths(text + 1, lines->x[vertex]);
        *end++ = ',';
        end = eco_print_thousandths(end, lines->z[vertex]);
        *end++ = ',';
        memcpy(end, height, digits);
        end += digits;
        *end++ = ']';
        *end++ = vertex < last ? ',' : ']';
        eco_file_write(file, text, (size_t)(end - text));
    }
}

static bool is_hole(const eco_layer *layer, const eco_shapes *lines, size_t line) {
    return layer->rings && line < lines->line_count && eco_line_area(lines, line) < 0;
}

static bool write_layer(eco_call *call, eco_selected selected) {
    const eco_layer *layer = eco_call_layer(call, selected.input);
    const eco_shapes *lines = eco_call_shapes(call, selected.input, call->area);
    eco_file *file = lines ? eco_create_selected(call, selected, "geojson") : NULL;
    const property *properties = file ? quote_properties(call, layer) : NULL;
    if (!properties) {
        return false;
    }
    write_text(file, "{\"type\":\"FeatureCollection\",\"features\":[");
    for (size_t line = 0; line < lines->line_count;) {
        write_text(file, line > 0 ? ",\n" : "\n");
        write_text(file, "{\"type\":\"Feature\",\"properties\":{");
        write_properties(file, layer, properties, lines, lines->first[line + 1] - 1);
        write_text(file, "},\"geometry\":{\"type\":");
        write_text(file, layer->rings ? "\"Polygon\",\"coordinates\":["
                                      : "\"LineString\",\"coordinates\":");
        write_positions(file, lines, line++);
        while (is_hole(layer, lines, line)) {
            write_text(file, ",");
            write_positions(file, lines, line++);
        }
        write_text(file, layer->rings ? "]}}" : "}}");
    }
    write_text(file, "\n]}\n");
    return true;
}

static bool prepare(eco_setup *setup, void *state) {
    return eco_select_all(setup, state, ECO_LINES);
}

static bool run(eco_call *call, const void *state) {
    return eco_write_each(call, state, write_layer);
}

static const eco_stage stage = {
    .name = "geojson",
    .help = "Writes LAYER.geojson for each layer of lines or polygons, such as rivers and lakes",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("geojson", .stages = ECO_STAGES(&stage));
