/* Layers of lines as GeoJSON, one feature to a line of text. Coordinates are the world's metres. */
#include <ecotone/decimal.h>
#include <ecotone/exporting.h>
#include <jansson.h>

static int write_json(const char *text, size_t size, void *file) {
    eco_file_write(file, text, size);
    return 0;
}

static bool write_name(eco_call *call, eco_file *file, const char *name) {
    json_t *text = json_string(name);
    bool written = text && json_dump_callback(text, write_json, file, JSON_ENCODE_ANY) == 0;
    json_decref(text);
    return written ||
           eco_error(call->report, call->place,
                     "cannot write \"%s\" as JSON: it is not UTF-8, or memory ran out", name);
}

static bool write_properties(eco_call *call, eco_file *file, const eco_layer *layer,
                             const eco_shapes *lines, size_t vertex) {
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *attribute = &layer->attributes[i];
        eco_file_write(file, ",", i > 0);
        if (!write_name(call, file, attribute->name)) {
            return false;
        }
        eco_file_write(file, ":", 1);
        if (attribute->type == ECO_FIELD) {
            char text[ECO_NUMBER_CHARS];
            const float *values = lines->attributes[i];
            eco_file_write(file, text, (size_t)(eco_print_float(text, values[vertex]) - text));
            continue;
        }
        const eco_label *labels = lines->attributes[i];
        if (!write_name(call, file, attribute->labels.names[labels[vertex]])) {
            return false;
        }
    }
    return true;
}

static void write_positions(eco_file *file, const eco_shapes *lines, size_t first, size_t last) {
    for (size_t vertex = first; vertex <= last; vertex++) {
        char text[3 * ECO_NUMBER_CHARS + 5] = "[";
        char *end = eco_print_thousandths(text + 1, lines->x[vertex]);
        *end++ = ',';
        end = eco_print_thousandths(end, lines->z[vertex]);
        *end++ = ',';
        end = eco_print_float(end, lines->height[vertex]);
        *end++ = ']';
        *end++ = vertex < last ? ',' : ']';
        eco_file_write(file, text, (size_t)(end - text));
    }
}

static bool write_lines(eco_call *call, eco_file *file, const eco_layer *layer,
                        const eco_shapes *lines) {
    eco_file_print(file, "{\"type\":\"FeatureCollection\",\"features\":[");
    for (size_t line = 0; line < lines->line_count; line++) {
        size_t last = lines->first[line + 1] - 1;
        eco_file_print(file, "%s\n{\"type\":\"Feature\",\"properties\":{", line > 0 ? "," : "");
        if (!write_properties(call, file, layer, lines, last)) {
            return false;
        }
        eco_file_print(file, "},\"geometry\":{\"type\":\"LineString\",\"coordinates\":[");
        write_positions(file, lines, lines->first[line], last);
        eco_file_print(file, "}}");
    }
    eco_file_print(file, "\n]}\n");
    return true;
}

static bool prepare(eco_setup *setup, void *state) {
    return eco_select_all(setup, state, ECO_LINES);
}

static bool run(eco_call *call, const void *state) {
    const eco_selection *layers = state;
    for (size_t i = 0; i < layers->count; i++) {
        int input = layers->items[i].input;
        const eco_shapes *lines = eco_call_shapes(call, input, call->area);
        eco_file *file = lines ? eco_create_selected(call, layers->items[i], "geojson") : NULL;
        if (!file || !write_lines(call, file, eco_call_layer(call, input), lines)) {
            return false;
        }
    }
    return true;
}

static const eco_stage stage = {
    .name = "geojson",
    .help = "Writes LAYER.geojson for each layer of lines, such as rivers",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("geojson", .stages = ECO_STAGES(&stage));
