#include "engine/manifest.h"

#include <math.h>

enum { FORMAT = 1 };

/* These return 0 on success, as jansson's calls do. */
static int add_labels(json_t *all, const char *name, const eco_layer *layer) {
    if (layer->type != ECO_LABELS) {
        return 0;
    }
    json_t *names = json_array();
    int faults = 0;
    for (size_t i = 0; i < layer->labels.count; i++) {
        faults |= json_array_append_new(names, json_string(layer->labels.names[i]));
    }
    return faults | json_object_set_new(all, name, names);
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

json_t *eco_manifest(const eco_request *request, const eco_order *order, eco_report *report) {
    const eco_world_info *info = &request->world->info;
    const eco_area *area = &order->grid.area;
    json_error_t error;
    json_t *manifest =
        json_pack_ex(&error, 0, "{s:i, s:s, s:s, s:[ffff], s:[II], s:s, s:[ff], s:{}, s:{}}",
                     "format", FORMAT, "world", info->name, "seed", info->seed, "area", area->x,
                     area->z, area->width, area->depth, "pixels", (json_int_t)order->grid.columns,
                     (json_int_t)order->grid.rows, "fingerprint", info->fingerprint, "height_range",
                     info->height_range[0], info->height_range[1], "labels", "timings");
    if (!manifest && json_error_code(&error) == json_error_invalid_utf8) {
        eco_error(report, ECO_NOWHERE, "the seed must be UTF-8 text");
        return NULL;
    }
    if (!manifest || add_all_labels(json_object_get(manifest, "labels"), request->plan, order) ||
        add_timings(json_object_get(manifest, "timings"), request)) {
        json_decref(manifest);
        eco_out_of_memory(report);
        return NULL;
    }
    return manifest;
}
