/* Counts the points of each layer that has a twin of rejected ones. */
#include "stats.h"

#include <string.h>

/* Counts by biome, and within that by another attribute. */
typedef struct tally {
    const eco_labels *biomes;
    const eco_labels *kinds;
    size_t *counts;
} tally;

static bool can_tally(const eco_layer *layer, const char *attribute) {
    return layer->type == ECO_POINTS &&
           eco_attribute_typed(layer, ECO_BIOME_LAYER, ECO_LABELS) >= 0 &&
           eco_attribute_typed(layer, attribute, ECO_LABELS) >= 0;
}

static bool count_points(const eco_census *census, const eco_layer *layer, const char *attribute,
                         tally *sums) {
    eco_arena *arena = census->job->arena;
    int by_biome = eco_attribute_typed(layer, ECO_BIOME_LAYER, ECO_LABELS);
    int by_kind = eco_attribute_typed(layer, attribute, ECO_LABELS);
    sums->biomes = &layer->attributes[by_biome].labels;
    sums->kinds = &layer->attributes[by_kind].labels;
    sums->counts = eco_need(ECO_CLEAR(arena, size_t, sums->biomes->count * sums->kinds->count));
    eco_mark mark = eco_arena_mark(arena);
    const eco_shapes *points =
        eco_world_shapes(census->world, layer->name, census->grid.area, arena, census->listener);
    for (size_t i = 0; points && i < points->count; i++) {
        const eco_label *biomes = points->attributes[by_biome];
        const eco_label *kinds = points->attributes[by_kind];
        sums->counts[biomes[i] * sums->kinds->count + kinds[i]]++;
    }
    eco_arena_rewind(arena, mark);
    return points != NULL;
}

static json_t *new_account(const char *key, const char *name) {
    return json_pack("{s:o, s:f, s:i, s:i, s:{}, s:{}}", key, eco_json_text(name), "nominal", 0.0,
                     "asked", 0, "placed", 0, "rejected", "species");
}

static json_t *account_of(json_t *accounts, const char *biome) {
    if (!json_object_get(accounts, biome)) {
        json_object_set_new(accounts, biome, new_account("name", biome));
    }
    return json_object_get(accounts, biome);
}

static void enter(json_t *account, bool placed, const char *kind, size_t count) {
    eco_json_add(account, "asked", count);
    eco_json_add(account, "placed", placed ? count : 0);
    eco_json_add(json_object_get(account, placed ? "species" : "rejected"), kind, count);
}

/* A species that is never placed is listed too, with 0. */
static void enter_all(json_t *total, json_t *accounts, const tally *sums, bool placed) {
    for (size_t kind = 0; kind < sums->kinds->count; kind++) {
        const char *name = sums->kinds->names[kind];
        if (placed) {
            enter(total, placed, name, 0);
        }
        for (size_t biome = 0; biome < sums->biomes->count; biome++) {
            size_t count = sums->counts[biome * sums->kinds->count + kind];
            if (count > 0) {
                enter(total, placed, name, count);
                enter(account_of(accounts, sums->biomes->names[biome]), placed, name, count);
            }
        }
    }
}

/* What each table's density comes to on its biomes' area. Returns whether there is any table. */
static bool enter_densities(const eco_census *census, json_t *total, json_t *accounts) {
    json_t *densities = eco_findings_about(census, "density", eco_json_get(total, "layer"));
    size_t count = json_array_size(densities);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const char *biome = eco_json_get(json_array_get(densities, i), "subject");
        json_t *values = json_object_get(json_array_get(densities, i), "values");
        int label = eco_label_find(census->biomes, biome);
        double pixels = label >= 0 ? (double)census->pixels[label] : 0;
        if (pixels > 0 || json_object_get(accounts, biome)) {
            double nominal = eco_json_real(values, "density") * eco_census_hectares(census, pixels);
            json_object_update(account_of(accounts, biome), values);
            json_object_set_new(account_of(accounts, biome), "nominal", json_real(nominal));
            sum += nominal;
        }
    }
    json_object_set_new(total, "nominal", json_real(sum));
    json_decref(densities);
    return count > 0;
}

static json_t *count_layer(const eco_census *census, const eco_layer *layer,
                           const eco_layer *twin) {
    tally placed;
    tally rejected;
    if (!count_points(census, layer, "species", &placed) ||
        !count_points(census, twin, "cause", &rejected)) {
        return NULL;
    }
    json_t *total = new_account("layer", layer->name);
    json_t *accounts = json_object();
    enter_all(total, accounts, &placed, true);
    enter_all(total, accounts, &rejected, false);
    if (!enter_densities(census, total, accounts) && eco_json_real(total, "asked") == 0) {
        json_object_clear(json_object_get(total, "species"));
    }
    json_t *biomes = json_array();
    const char *name = NULL;
    json_t *account = NULL;
    json_object_foreach(accounts, name, account) {
        json_array_append(biomes, account);
    }
    json_decref(accounts);
    eco_json_rank(census->job, biomes, "asked");
    json_object_set_new(total, "biomes", biomes);
    json_object_set_new(total, "gaps", eco_findings_about(census, "gap", layer->name));
    return total;
}

static const eco_layer *find_twin(const eco_census *census, const eco_layer *layer) {
    const eco_world_info *info = eco_world_describe(census->world);
    const char *name = eco_job_format(census->job, "%s_rejected", layer->name);
    for (size_t i = 0; i < info->layer_count; i++) {
        if (strcmp(info->layers[i]->name, name) == 0 && can_tally(info->layers[i], "cause")) {
            return info->layers[i];
        }
    }
    return NULL;
}

json_t *eco_count_scattered(const eco_census *census) {
    const eco_world_info *info = eco_world_describe(census->world);
    json_t *layers = json_array();
    for (size_t i = 0; i < info->layer_count; i++) {
        const eco_layer *layer = info->layers[i];
        const eco_layer *twin = can_tally(layer, "species") ? find_twin(census, layer) : NULL;
        if (twin && json_array_append_new(layers, count_layer(census, layer, twin)) != 0) {
            json_decref(layers);
            return NULL;
        }
    }
    return layers;
}
