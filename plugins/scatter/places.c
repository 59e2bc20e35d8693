/* Finds positions. Each table has a world-wide pattern, of which the points that fall in its biomes
 * count. Where two tables' points crowd each other, the later gives way.
 *
 * All patterns draw on the same candidates, so the biome is read once at each, and only the pattern
 * of the table found there is asked about it. The work is set by the densest table, however many
 * there are. */
#include "scatter.h"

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
    eco_site *sites;
} site_list;

typedef struct candidate {
    eco_spot spot;
    int64_t column;
    int64_t row;
} candidate;

typedef struct candidate_list {
    size_t count;
    candidate *candidates;
} candidate_list;

/* Adds those that arrive on one level, and that could stand in the area or crowd what does. */
static void add_arrivals(const eco_scatter *scatter, eco_window window, size_t level, eco_area area,
                         candidate_list *list) {
    double margin = fmin(scatter->spacings[level], scatter->conflict_reach);
    eco_block block = eco_block_around(&window, area, margin);
    eco_spot middle = {(area.x + area.width / 2) * 1000, (area.z + area.depth / 2) * 1000};
    /* Rounding cannot hide a rival that lies exactly at the margin. */
    double reach = fmax(area.width, area.depth) * 500 + margin + 1;
    uint64_t start = level * ECO_LEVEL_TIME;
    uint64_t duration = scatter->end - start;
    candidate *next = list->candidates + list->count;
    for (int64_t row = block.north; row <= block.south; row++) {
        for (int64_t column = block.west; column <= block.east; column++) {
            eco_spot spot = eco_window_spot(&window, eco_window_slot(&window, column, row));
            int arrives = spot.time - start < duration;
            int near_across = fabs(spot.x - middle.x) <= reach;
            int near_down = fabs(spot.z - middle.z) <= reach;
            *next = (candidate){spot, column, row};
            next += arrives & near_across & near_down;
        }
    }
    list->count = (size_t)(next - list->candidates);
}

static bool list_candidates(eco_call *call, const eco_scatter *scatter, eco_pyramid *pyramid,
                            candidate_list *list) {
    size_t level_count = eco_level_at(scatter->end) + 1;
    double margins[ECO_MOST_LEVELS];
    for (size_t level = 0; level < level_count; level++) {
        /* Chains that go further than this are rare, and are worked out each time. */
        double spacing = scatter->spacings[level];
        margins[level] = fmin(spacing, scatter->conflict_reach) + 2 * spacing;
    }
    if (!eco_pyramid_build(pyramid, &scatter->supply, call->area, level_count, margins,
                           call->scratch)) {
        return false;
    }
    size_t most = 0;
    for (size_t level = 0; level < level_count; level++) {
        most += (size_t)(pyramid->levels[level].columns * pyramid->levels[level].rows);
    }
    *list = (candidate_list){0, ECO_TAKE(call->scratch, candidate, most)};
    for (size_t level = 0; list->candidates && level < level_count; level++) {
        add_arrivals(scatter, pyramid->levels[level], level, call->area, list);
    }
    return list->candidates != NULL;
}

static const eco_label *read_biomes(eco_call *call, const candidate_list *list) {
    double *x = ECO_TAKE(call->scratch, double, list->count);
    double *z = ECO_TAKE(call->scratch, double, list->count);
    if (!x || !z) {
        return NULL;
    }
    for (size_t i = 0; i < list->count; i++) {
        x[i] = list->candidates[i].spot.x / 1000;
        z[i] = list->candidates[i].spot.z / 1000;
    }
    eco_batch batch = eco_batch_points(list->count, x, z);
    return eco_call_sample_one(call, &batch, BIOME);
}

/* Drops the candidates that are too late for the table where they fall. Returns the biomes of the
 * rest, and sets `*order` to their indices, table by table. */
static const eco_label *deal_to_tables(eco_call *call, const eco_scatter *scatter,
                                       candidate_list *list, const uint32_t **order) {
    const eco_label *found = read_biomes(call, list);
    eco_label *biomes = ECO_TAKE(call->scratch, eco_label, list->count);
    float *tables = ECO_TAKE(call->scratch, float, list->count);
    if (!found || !biomes || !tables) {
        return NULL;
    }
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        int table = scatter->table_of[found[i]];
        candidate next = list->candidates[count] = list->candidates[i];
        biomes[count] = found[i];
        tables[count] = (float)table;
        count += table >= 0 && next.spot.time < scatter->tables[table].pattern.end;
    }
    list->count = count;
    *order = eco_order_by(tables, count, call->scratch);
    return *order ? biomes : NULL;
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
        double grove = eco_grove_strength(noise[i]);
        bool kept = eco_draw(&sites[i].spot, ECO_DRAW_GROVE) * (1 + table->clustering) <
                    1 + table->clustering * grove;
        list->sites[list->count] = sites[i];
        list->count += kept;
    }
    return true;
}

/* Each table's points in its own biomes, in the area and around it. */
static bool find_points(eco_call *call, const eco_scatter *scatter, site_list *list) {
    eco_pyramid pyramid;
    candidate_list all;
    const uint32_t *order = NULL;
    const eco_label *biomes = list_candidates(call, scatter, &pyramid, &all)
                                  ? deal_to_tables(call, scatter, &all, &order)
                                  : NULL;
    list->sites = biomes ? ECO_TAKE(call->scratch, eco_site, all.count) : NULL;
    bool sound = list->sites != NULL;
    for (size_t i = 0; sound && i < all.count;) {
        int index = scatter->table_of[biomes[order[i]]];
        const eco_table *table = &scatter->tables[index];
        size_t first = list->count;
        for (; i < all.count && scatter->table_of[biomes[order[i]]] == index; i++) {
            const candidate *next = &all.candidates[order[i]];
            list->sites[list->count] = (eco_site){next->spot, table, biomes[order[i]], ECO_PLACED};
            list->count +=
                eco_pattern_keeps(&table->pattern, &pyramid, &next->spot, next->column, next->row);
        }
        sound = table->clustering == 0 || thin_to_groves(table, list, first, call->scratch);
    }
    return sound;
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

/* A point loses to any earlier rival, even one that loses in turn or stays empty, so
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
                (north->spot.time > south->spot.time ? north : south)->cause = ECO_SPACING;
            }
        }
    }
    return order != NULL;
}

eco_site *eco_find_sites(eco_call *call, const eco_scatter *scatter, size_t *count) {
    site_list list = {0};
    if (!find_points(call, scatter, &list)) {
        return NULL;
    }
    if (eco_planted_bounds(scatter)) {
        keep_within(&list, scatter->extent.area);
    }
    bool mixed = list.count > 0 && list.sites[0].table != list.sites[list.count - 1].table;
    if (mixed && !settle_borders(&list, scatter->conflict_reach, call->scratch)) {
        return NULL;
    }
    keep_within(&list, call->area);
    *count = list.count;
    return list.sites;
}
