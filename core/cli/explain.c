/* `ecotone explain`: the layers at one position, and what each stage says of it. */
#include "findings.h"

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

static json_t *describe_value(eco_job *job, const eco_layer *layer, any_value value) {
    if (layer->type == ECO_FIELD) {
        return json_real(value.number);
    }
    if (layer->type == ECO_LABELS) {
        return eco_json_text(layer->labels.names[value.label]);
    }
    eco_color color = value.color;
    const char *alpha = color.alpha < UINT8_MAX ? eco_job_format(job, "%02x", color.alpha) : "";
    return json_sprintf("#%02x%02x%02x%s", color.red, color.green, color.blue, alpha);
}

static bool read_layers(eco_job *job, eco_world *world, const eco_batch *at,
                        const eco_listener *listener) {
    const eco_world_info *info = eco_world_describe(world);
    const char **names = eco_need(ECO_TAKE(job->arena, const char *, info->layer_count));
    any_value *values = eco_need(ECO_TAKE(job->arena, any_value, info->layer_count));
    void **rooms = eco_need(ECO_TAKE(job->arena, void *, info->layer_count));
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
        const eco_layer *layer = eco_world_layer(world, names[i], job->report);
        json_object_set_new(layers, names[i], describe_value(job, layer, values[i]));
        if (layer->type == ECO_FIELD && unit_of(names[i])) {
            json_object_set_new(units, names[i], json_string(unit_of(names[i])));
        }
    }
    json_object_set(job->result, "biome", json_object_get(layers, ECO_BIOME_LAYER));
    json_object_set_new(job->result, "layers", layers);
    json_object_set_new(job->result, "units", units);
    return true;
}

/* What holds of a table anywhere is for `stats` to say. */
static void hear(void *findings, const eco_finding *finding) {
    if (!finding->general || strcmp(finding->topic, "biome") == 0) {
        json_array_append_new(findings, eco_json_finding(finding));
    }
}

static void print_layers(eco_job *job) {
    json_t *layers = json_object_get(job->result, "layers");
    const json_t *units = json_object_get(job->result, "units");
    const char *name = NULL;
    json_t *value = NULL;
    int width = 0;
    json_object_foreach(layers, name, value) {
        width = (int)strlen(name) > width ? (int)strlen(name) : width;
    }
    eco_job_print(job, "%s", "");
    eco_job_print(job, "Layers");
    json_object_foreach(layers, name, value) {
        const char *text = json_is_string(value)
                               ? json_string_value(value)
                               : eco_job_format(job, "%.6g", json_number_value(value));
        eco_job_print(job, "  %-*s  %s %s", width, name, text, eco_json_get(units, name));
    }
}

static bool agree(const json_t *a, const json_t *b, const char *key) {
    return strcmp(eco_json_get(a, key), eco_json_get(b, key)) == 0;
}

/* The findings of one step, with the winner first. */
static void print_step(eco_job *job, const json_t *findings, size_t first, size_t end) {
    int width = eco_widest(findings, "subject", 0);
    const json_t *head = json_array_get(findings, first);
    eco_job_print(job, "%s", "");
    eco_job_print(job, "%s, by the stage \"%s\"", eco_json_get(head, "layer"),
                  eco_json_get(head, "stage"));
    for (int winners = 1; winners >= 0; winners--) {
        for (size_t i = first; i < end; i++) {
            const json_t *finding = json_array_get(findings, i);
            const char *verdict = eco_json_get(finding, "verdict");
            if ((strcmp(verdict, "won") == 0) == winners) {
                eco_job_print(job, "  %-*s  %-7s  %s", width, eco_json_get(finding, "subject"),
                              verdict, eco_finding_text(job, finding));
            }
        }
    }
}

static void print_result(eco_job *job, const eco_world_info *world, const json_t *findings) {
    const char *biome = eco_json_get(job->result, "biome");
    eco_job_print(job, "%s, seed %s, at %.15g,%.15g%s%s", world->name, world->seed,
                  job->position[0], job->position[1], *biome ? ": " : "", biome);
    print_layers(job);
    for (size_t first = 0, end = 0; first < json_array_size(findings); first = end) {
        const json_t *head = json_array_get(findings, first);
        while (end < json_array_size(findings) &&
               agree(head, json_array_get(findings, end), "stage") &&
               agree(head, json_array_get(findings, end), "layer")) {
            end++;
        }
        print_step(job, findings, first, end);
    }
}

static void run(eco_job *job) {
    if (!job->positioned) {
        eco_job_misuse(job, "explain needs a position: --at X,Z");
        return;
    }
    eco_world *world = eco_job_world(job, job->operands[0]);
    if (!world) {
        return;
    }
    eco_name_world(job, eco_world_describe(world));
    json_object_set_new(job->result, "x", eco_json_number(job->position[0]));
    json_object_set_new(job->result, "z", eco_json_number(job->position[1]));
    json_t *findings = json_array();
    eco_question question = {eco_batch_points(1, &job->position[0], &job->position[1]), hear,
                             findings};
    eco_listener listener = eco_progress_begin(job);
    bool answered = read_layers(job, world, &question.batch, &listener) &&
                    eco_world_explain(world, &question, &listener);
    eco_progress_end(&listener);
    if (answered && !job->json) {
        print_result(job, eco_world_describe(world), findings);
    }
    json_object_set_new(job->result, "findings", findings);
    eco_world_close(world);
}

const eco_command eco_explain_command = {
    .name = "explain",
    .operands = "[WORLD] --at X,Z",
    .most_operands = 1,
    .summary = "Show the layers at a place, and why its biome and trees are so",
    .details = "Each biome that could have been there is listed with the condition by which it\n"
               "won or lost, and each species with its chance or the rule that it fails.",
    .options = ECO_OPTIONS(&eco_at_option),
    .run = run};
