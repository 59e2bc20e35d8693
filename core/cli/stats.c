/* `ecotone stats`: area by biome, what never appears, and what became of each layer's points. */
#include "stats.h"

#include <ecotone/sort.h>

enum { DEFAULT_PIXELS = 1024 };

void eco_json_rank(eco_job *job, json_t *entries, const char *key) {
    size_t count = json_array_size(entries);
    float *keys = eco_need(ECO_TAKE(job->arena, float, count));
    for (size_t i = 0; i < count; i++) {
        keys[i] = (float)-eco_json_real(json_array_get(entries, i), key);
    }
    const uint32_t *order = eco_need((void *)eco_order_by(keys, count, job->arena));
    json_t *before = json_copy(entries);
    for (size_t i = 0; i < count; i++) {
        json_array_set(entries, i, json_array_get(before, order[i]));
    }
    json_decref(before);
}

static bool map_biomes(eco_census *census) {
    eco_arena *arena = census->job->arena;
    const char *layer = ECO_BIOME_LAYER;
    size_t count = census->grid.columns * census->grid.rows;
    void *map = eco_need(ECO_TAKE(arena, eco_label, count));
    if (!eco_world_sample_grid(census->world, &census->grid, 1, &layer, &map, census->listener)) {
        return false;
    }
    census->map = map;
    census->pixels = eco_need(ECO_CLEAR(arena, size_t, census->biomes->count));
    for (size_t i = 0; i < count; i++) {
        census->pixels[census->map[i]]++;
    }
    return true;
}

static json_t *list_biomes(const eco_census *census) {
    json_t *biomes = json_array();
    for (size_t i = 0; i < census->biomes->count; i++) {
        double pixels = (double)census->pixels[i];
        json_array_append_new(biomes, json_pack("{s:o, s:I, s:f, s:f}", "name",
                                                eco_json_text(census->biomes->names[i]), "pixels",
                                                (json_int_t)pixels, "share",
                                                eco_census_share(census, pixels), "hectares",
                                                eco_census_hectares(census, pixels)));
    }
    eco_json_rank(census->job, biomes, "pixels");
    return biomes;
}

static bool take_census(eco_census *census) {
    json_t *scattered =
        map_biomes(census) && eco_gather_findings(census) ? eco_count_scattered(census) : NULL;
    if (!scattered) {
        return false;
    }
    const eco_area *area = &census->grid.area;
    eco_name_world(census->job, eco_world_describe(census->world));
    json_object_update_new(census->job->result,
                           json_pack("{s:[f, f, f, f], s:[i, i], s:o, s:o, s:o}", "area", area->x,
                                     area->z, area->width, area->depth, "pixels",
                                     (int)census->grid.columns, (int)census->grid.rows, "biomes",
                                     list_biomes(census), "absent", eco_list_absences(census),
                                     "scattered", scattered));
    return true;
}

static void run(eco_job *job) {
    eco_world *world = eco_job_world(job, job->operands[0]);
    const eco_layer *biomes = world ? eco_biome_layer(world, job->report) : NULL;
    if (biomes) {
        eco_job_default_pixels(job, DEFAULT_PIXELS);
        eco_listener listener = eco_progress_begin(job);
        eco_census census = {job,
                             world,
                             &listener,
                             eco_job_grid(job, eco_world_describe(world)),
                             &biomes->labels,
                             .findings = json_object(),
                             .absences = json_object()};
        bool taken = eco_check_grid(&census.grid, job->report) && take_census(&census);
        eco_progress_end(&listener);
        json_decref(census.findings);
        json_decref(census.absences);
        if (taken && !job->json) {
            eco_print_stats(job);
        }
    }
    eco_world_close(world);
}

const eco_command eco_stats_command = {
    .name = "stats",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Measure biomes and trees, and say what is missing and why",
    .details = "Biomes are measured on a grid of pixels. Trees, and every other scattered\n"
               "layer, are counted one by one.",
    .options = ECO_OPTIONS(&eco_census_pixels_option, &eco_area_option),
    .run = run};
