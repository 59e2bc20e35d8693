/* Findings as JSON, and JSON as columns of text. */
#include "findings.h"

#include <math.h>
#include <string.h>

json_t *eco_json_number(double number) {
    if (!isfinite(number)) {
        return json_null();
    }
    if (number == floor(number) && fabs(number) < 1e15) {
        return json_integer((json_int_t)number);
    }
    return json_real(number);
}

json_t *eco_json_finding(const eco_finding *finding) {
    json_t *entry = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "stage", eco_json_text(finding->stage), "layer",
        eco_json_text(finding->layer), "topic", eco_json_text(finding->topic), "subject",
        eco_json_text(finding->subject), "verdict", eco_json_text(finding->verdict), "rule",
        eco_json_text(finding->rule), "reason", eco_json_text(finding->reason));
    json_object_update_new(entry, eco_json_place(finding->place));
    json_t *values = json_object();
    for (size_t i = 0; i < ECO_MAX_FACTS && finding->facts[i].name; i++) {
        const eco_fact *fact = &finding->facts[i];
        json_object_set_new(values, fact->name,
                            fact->text ? eco_json_text(fact->text) : eco_json_number(fact->number));
    }
    json_object_set_new(entry, "values", values);
    return entry;
}

double eco_json_real(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *eco_finding_text(eco_job *job, const json_t *finding) {
    const char *file = eco_json_get(finding, "file");
    const char *reason = eco_json_get(finding, "reason");
    double line = eco_json_real(finding, "line");
    return line > 0 ? eco_job_format(job, "%s (%s:%.0f)", reason, file, line)
           : *file  ? eco_job_format(job, "%s (%s)", reason, file)
                    : reason;
}

int eco_widest(const json_t *entries, const char *key, int least) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        int width = (int)strlen(eco_json_get(json_array_get(entries, i), key));
        least = width > least ? width : least;
    }
    return least;
}

void eco_name_world(eco_job *job, const eco_world_info *world) {
    json_object_set_new(job->result, "world", eco_json_text(world->name));
    json_object_set_new(job->result, "seed", eco_json_text(world->seed));
}

const eco_layer *eco_biome_layer(eco_job *job, const eco_world *world) {
    const eco_layer *layer = eco_world_layer(world, ECO_BIOME_LAYER, job->report);
    if (layer && layer->type != ECO_LABELS) {
        eco_error(job->report, ECO_NOWHERE, "\"%s\" must be a layer of labels, but is of type %s",
                  layer->name, eco_layer_type_name(layer->type));
        return NULL;
    }
    return layer;
}
