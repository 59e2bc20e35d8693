/* The layers at one position, and what each stage says of it. */
#include "json.h"

#include <string.h>

typedef union any_value {
    float number;
    eco_label label;
    eco_color color;
} any_value;

/* Worlds agree on the units of these layers, so that one biome can serve in any of them. */
static const char *unit_of(const char *layer) {
    static const char *const units[][2] = {
        {"area", "m²"},        {"filled", "m"},      {"height", "m"},
        {"rain", "mm a year"}, {"slope", "m per m"}, {"temperature", "°C"},
        {"water", "m"},        {"water_level", "m"}, {"water_distance", "m"}};
    for (size_t i = 0; i < ECO_COUNT(units); i++) {
        if (strcmp(units[i][0], layer) == 0) {
            return units[i][1];
        }
    }
    return NULL;
}

static json_t *describe_value(const eco_layer *layer, any_value value) {
    if (layer->type == ECO_FIELD) {
        return json_real(value.number);
    }
    return layer->type == ECO_LABELS ? eco_json_text(layer->labels.names[value.label])
                                     : eco_json_color(value.color);
}

static bool read_layers(json_t *result, eco_world *world, const eco_batch *at, eco_arena *arena,
                        const eco_listener *listener) {
    const eco_world_info *info = eco_world_describe(world);
    const char **names = ECO_TAKE(arena, const char *, info->layer_count);
    any_value *values = ECO_TAKE(arena, any_value, info->layer_count);
    void **rooms = ECO_TAKE(arena, void *, info->layer_count);
    if (!names || !values || !rooms) {
        return eco_out_of_memory(listener->report);
    }
    size_t count = 0;
    for (size_t i = 0; i < info->layer_count; i++) {
        if (eco_value_size(info->layers[i]->type) > 0 && !info->layers[i]->drawn) {
            rooms[count] = &values[count];
            names[count++] = info->layers[i]->name;
        }
    }
    if (!eco_world_sample(world, at, count, names, rooms, listener)) {
        return false;
    }
    json_t *layers = json_object();
    json_t *units = json_object();
    for (size_t i = 0; i < count; i++) {
        const eco_layer *layer = eco_world_layer(world, names[i], listener->report);
        json_object_set_new(layers, names[i], describe_value(layer, values[i]));
        if (layer->type == ECO_FIELD && unit_of(names[i])) {
            json_object_set_new(units, names[i], json_string(unit_of(names[i])));
        }
    }
    json_object_set(result, "biome", json_object_get(layers, ECO_BIOME_LAYER));
    json_object_set_new(result, "layers", layers);
    json_object_set_new(result, "units", units);
    return true;
}

/* What holds of a table anywhere is for `stats` to say. */
static void hear(void *findings, const eco_finding *finding) {
    if (!finding->general || strcmp(finding->topic, "biome") == 0) {
        json_array_append_new(findings, eco_json_finding(finding));
    }
}

bool eco_json_explain(json_t *result, eco_world *world, double x, double z, eco_arena *arena,
                      const eco_listener *listener) {
    json_object_set_new(result, "x", eco_json_number(x));
    json_object_set_new(result, "z", eco_json_number(z));
    json_t *findings = json_array();
    eco_question question = {eco_batch_points(1, &x, &z), hear, findings};
    bool answered = read_layers(result, world, &question.batch, arena, listener) &&
                    eco_world_explain(world, &question, listener);
    json_object_set_new(result, "findings", findings);
    return answered;
}
