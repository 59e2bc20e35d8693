/* Finds positions. Each table has a world-wide pattern of its own, of which the points that fall in
 * its biomes count. Where two tables' points crowd each other, the lower priority gives way. */
#include "survey.h"

#include <ecotone/sort.h>
#include <math.h>

bool eco_sites_batch(const eco_site *sites, size_t count, eco_arena *arena, eco_batch *batch) {
    double *x = ECO_TAKE(arena, double, count);
    double *z = ECO_TAKE(arena, double, count);
    for (size_t i = 0; x && z && i < count; i++) {
        x[i] = sites[i].spot.x / 1000;
        z[i] = sites[i].spot.z / 1000;
    }
    *batch = eco_batch_points(count, x, z);
    return x && z;
}

typedef struct site_list {
    size_t count;
    size_t capacity;
    eco_site *sites;
} site_list;

static bool make_room(site_list *list, size_t more, eco_arena *arena) {
    if (list->count + more > list->capacity) {
        list->capacity = 2 * list->count + more;
        list->sites =
            eco_arena_copy(arena, list->sites, list->count, list->capacity, sizeof *list->sites);
    }
    return list->sites != NULL;
}

/* The pattern is 1 + clustering times too dense; noise that is as often high as low thins it. */
static bool thin_to_groves(const eco_table *table, site_list *list, size_t first,
                           eco_arena *arena) {
    eco_batch batch;
    eco_site *sites = list->sites + first;
    float *noise = ECO_TAKE(arena, float, list->count - first);
    if (!noise || !eco_sites_batch(sites, list->count - first, arena, &batch)) {
        return false;
    }
    eco_noise_sample(&table->groves, &batch, noise);
    list->count = first;
    for (size_t i = 0; i < batch.count; i++) {
        double grove = eco_clamp(4 * noise[i], -1, 1);
        bool kept = eco_draw(&sites[i].spot, ECO_DRAW_GROVE) * (1 + table->clustering) <
                    1 + table->clustering * grove;
        list->sites[list->count] = sites[i];
        list->count += kept;
    }
    return true;
}

/* `survey` may be NULL. */
static bool add_pattern(eco_call *call, const eco_table *table, eco_area area,
                        const eco_survey *survey, site_list *list) {
    size_t count = 0;
    const eco_spot *spots = eco_pattern_find(
        &table->pattern, area, survey ? eco_survey_wants : NULL, survey, call->scratch, &count);
    if (!spots || !make_room(list, count, call->scratch)) {
        return false;
    }
    size_t first = list->count;
    for (size_t i = 0; i < count; i++) {
        list->sites[list->count++] = (eco_site){spots[i], table, .cause = ECO_PLACED};
    }
    return count == 0 || table->clustering == 0 ||
           thin_to_groves(table, list, first, call->scratch);
}

static void keep_within(site_list *list, eco_area area) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        eco_site site = list->sites[i];
        list->sites[count] = site;
        count += eco_area_holds(area, site.spot.x / 1000, site.spot.z / 1000);
    }
    list->count = count;
}

static bool keep_in_own_biomes(eco_call *call, const eco_scatter *scatter, site_list *list) {
    eco_batch batch;
    const eco_label *biomes = eco_sites_batch(list->sites, list->count, call->scratch, &batch)
                                  ? eco_call_sample_one(call, &batch, BIOME)
                                  : NULL;
    size_t count = 0;
    for (size_t i = 0; biomes && i < batch.count; i++) {
        eco_site site = list->sites[i];
        site.biome = biomes[i];
        list->sites[count] = site;
        count += scatter->table_of[site.biome] == site.table - scatter->tables;
    }
    list->count = count;
    return biomes != NULL;
}

/* A point loses to any rival of higher priority, even one that loses in turn or stays empty, so
 * that no position depends on anything beyond its spacing. */
static bool settle_borders(site_list *list, double reach, eco_arena *arena) {
    eco_site *sites = list->sites;
    size_t count = list->count;
    /* A tile and its margins are few enough millimetres deep for a float to hold exactly. */
    float *depths = ECO_TAKE(arena, float, count);
    for (size_t i = 0; depths && i < count; i++) {
        depths[i] = (float)(sites[i].spot.z - sites[0].spot.z);
    }
    const uint32_t *order = depths ? eco_order_by(depths, count, arena) : NULL;
    for (size_t i = 0; order && i < count; i++) {
        eco_site *north = &sites[order[i]];
        double spacing = north->table->pattern.spacing;
        double end = north->spot.z + fmin(spacing, reach);
        for (size_t k = i + 1; k < count && sites[order[k]].spot.z <= end; k++) {
            eco_site *south = &sites[order[k]];
            if (eco_too_close(&north->spot, &south->spot, spacing) &&
                eco_too_close(&north->spot, &south->spot, south->table->pattern.spacing) &&
                spacing > 0 && south->table->pattern.spacing > 0) {
                (north->spot.bits < south->spot.bits ? north : south)->cause = ECO_SPACING;
            }
        }
    }
    return order != NULL;
}

/* The second greatest spacing among the tables that a survey found, or with NULL among all: no
 * points of two different tables can conflict beyond it. */
static double conflict_reach(const eco_scatter *scatter, const eco_survey *survey) {
    double greatest = 0;
    double second = 0;
    for (size_t i = 0; i < scatter->table_count; i++) {
        if (!survey || survey->spans[i].count > 0) {
            double spacing = scatter->tables[i].pattern.spacing;
            second = fmax(second, fmin(spacing, greatest));
            greatest = fmax(greatest, spacing);
        }
    }
    return second;
}

/* Rounding cannot hide a rival that lies exactly at the reach. */
static eco_area with_margin(eco_area area, double millimetres) {
    return eco_area_grown(area, (millimetres + 2) / 1000);
}

eco_site *eco_find_sites(eco_call *call, const eco_scatter *scatter, size_t *count) {
    eco_survey taken;
    eco_survey *survey = scatter->pitch[0] > 0 ? &taken : NULL;
    if (survey && !eco_survey_take(survey, call, scatter,
                                   with_margin(call->area, conflict_reach(scatter, NULL)))) {
        return NULL;
    }
    double reach = conflict_reach(scatter, survey);
    site_list list = {.sites = ECO_TAKE(call->scratch, eco_site, 0)};
    for (size_t i = 0; i < scatter->table_count; i++) {
        const eco_table *table = &scatter->tables[i];
        if (survey && survey->spans[i].count == 0) {
            continue;
        }
        eco_area area = with_margin(call->area, fmin(reach, table->pattern.spacing));
        if ((!survey || eco_survey_focus(survey, i, &area)) &&
            !add_pattern(call, table, area, survey, &list)) {
            return NULL;
        }
    }
    if (eco_planted_bounds(scatter)) {
        keep_within(&list, scatter->extent.area);
    }
    if (!list.sites || !keep_in_own_biomes(call, scatter, &list)) {
        return NULL;
    }
    bool mixed = list.count > 0 && list.sites[0].table != list.sites[list.count - 1].table;
    if (mixed && !settle_borders(&list, reach, call->scratch)) {
        return NULL;
    }
    keep_within(&list, call->area);
    *count = list.count;
    return list.sites;
}
