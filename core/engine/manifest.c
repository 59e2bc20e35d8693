#include "engine/manifest.h"

#include "engine/call.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

/* Takes `value`, which is NULL if it could not be made. */
static bool set_entry(eco_call *call, const char *key, json_t *value) {
    eco_running *running = (eco_running *)call;
    if (!running->entries) {
        json_decref(value);
        return eco_running_misuse(running, "is not an export, and has no entry in the manifest");
    }
    const char *name = running->node->use.name;
    if (!json_object_get(running->entries, name)) {
        (void)json_object_set_new(running->entries, name, json_object());
    }
    return json_object_set_new(json_object_get(running->entries, name), key, value) == 0 ||
           eco_error(call->report, call->place,
                     "export \"%s\" cannot put \"%s\" in the manifest: it is neither a finite "
                     "number nor UTF-8 text, or the process is out of memory",
                     name, key);
}

static json_t *plain_number(double number) {
    bool whole = fabs(number) < 0x1p53 && number == floor(number);
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

/* Takes both. NULL if either is, or the list cannot grow. */
static json_t *appended(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) {
        return list;
    }
    json_decref(list);
    return NULL;
}

bool eco_manifest_number(eco_call *call, const char *key, double number) {
    return set_entry(call, key, plain_number(number));
}

bool eco_manifest_text(eco_call *call, const char *key, const char *text) {
    return set_entry(call, key, json_string(text));
}

bool eco_manifest_numbers(eco_call *call, const char *key, const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        list = appended(list, plain_number(numbers[i]));
    }
    return set_entry(call, key, list);
}

json_t *eco_json_texts(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        list = appended(list, json_string(texts[i]));
    }
    return list;
}

bool eco_manifest_texts(eco_call *call, const char *key, const char *const *texts, size_t count) {
    return set_entry(call, key, eco_json_texts(texts, count));
}

/* These return 0 on success, as jansson's calls do. */
static int add_labels(json_t *all, const char *name, const eco_layer *layer) {
    if (layer->type != ECO_LABELS) {
        return 0;
    }
    return json_object_set_new(all, name, eco_json_texts(layer->labels.names, layer->labels.count));
}

static int add_all_labels(json_t *all, const eco_plan *plan, const eco_order *order) {
    int faults = 0;
    for (size_t i = 0; i < plan->layer_count; i++) {
        faults |= add_labels(all, plan->layers[i]->layer.name, &plan->layers[i]->layer);
    }
    for (size_t i = 0; i < order->layer_count; i++) {
        faults |= add_labels(all, order->layers[i], &eco_plan_find(plan, order->layers[i])->layer);
    }
    return faults;
}

static int add_timings(json_t *timings, const eco_request *request) {
    int faults = 0;
    for (size_t i = 0; i < request->plan->node_count; i++) {
        const char *name = request->plan->nodes[i]->use.name;
        double nanoseconds = (double)request->ledgers[i].nanoseconds;
        if (nanoseconds > 0) {
            /* Sixty-fourths of a millisecond print short, and no stage that ran shows as 0. */
            double milliseconds = ceil(nanoseconds * 64e-6) / 64;
            milliseconds += json_number_value(json_object_get(timings, name));
            faults |= json_object_set_new(timings, name, json_real(milliseconds));
        }
    }
    return faults;
}

json_t *eco_manifest_heading(const eco_world_info *info, int format, eco_area area,
                             const eco_grid *pixels, eco_report *report) {
    json_error_t error;
    json_t *heading = json_pack_ex(
        &error, 0, "{s:i, s:s, s:s, s:[ffff], s:[II], s:s, s:[ff]}", "format", format, "world",
        info->name, "seed", info->seed, "area", area.x, area.z, area.width, area.depth, "pixels",
        (json_int_t)pixels->columns, (json_int_t)pixels->rows, "fingerprint", info->fingerprint,
        "height_range", info->height_range[0], info->height_range[1]);
    if (!heading && json_error_code(&error) == json_error_invalid_utf8) {
        eco_error(report, ECO_NOWHERE, "the seed must be UTF-8 text");
    } else if (!heading) {
        eco_out_of_memory(report);
    }
    return heading;
}

json_t *eco_manifest(const eco_request *request, const eco_order *order, json_t *entries,
                     eco_report *report) {
    json_t *manifest =
        eco_manifest_heading(&request->world->info, FORMAT, order->grid.area, &order->grid, report);
    if (manifest &&
        (json_object_set_new(manifest, "labels", json_object()) ||
         json_object_set_new(manifest, "timings", json_object()) ||
         add_all_labels(json_object_get(manifest, "labels"), request->plan, order) ||
         add_timings(json_object_get(manifest, "timings"), request) ||
         (json_object_size(entries) > 0 && json_object_set(manifest, "exports", entries)))) {
        json_decref(manifest);
        eco_out_of_memory(report);
        return NULL;
    }
    return manifest;
}

/* Measured first, since json_dumps leaves out a key when its buffer cannot grow, and succeeds. */
char *eco_json_spell(const json_t *value, eco_arena *arena, eco_report *report) {
    size_t size = json_dumpb(value, NULL, 0, JSON_INDENT(2));
    char *text = size > 0 ? eco_arena_take(arena, size + sizeof "\n", 1) : NULL;
    if (!text || json_dumpb(value, text, size, JSON_INDENT(2)) != size) {
        eco_out_of_memory(report);
        return NULL;
    }
    memcpy(text + size, "\n", sizeof "\n");
    return text;
}
