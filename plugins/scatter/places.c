/* Finds positions. Each table has a world-wide pattern of its own, of which the points that fall in
 * its biomes count. Where two tables' points crowd each other, the lower priority gives way. */
#include "scatter.h"

#include <math.h>
#include <stdlib.h>

/* Trying every table everywhere would cost as much as there are tables. So a table is tried only
 * where one of the 4 x 4 nearest nodes of this lattice lies in one of its biomes. Only a patch that
 * is both narrower than the pitch and alone can go bare. */
static const double PITCH = 16;
enum { BEFORE = 1, AROUND = 4 };

/* The tables at the lattice's nodes around a call's area. */
typedef struct survey {
    int64_t column;
    int64_t row;
    size_t columns;
    size_t rows;
    int *tables;
    int wanted; /* the table being tried */
    eco_extent extent;
} survey;

static int64_t first_line(double position) {
    return (int64_t)floor(position / PITCH) - BEFORE;
}

static const int64_t *lines_from(int64_t first, size_t count, eco_arena *arena) {
    int64_t *lines = ECO_TAKE(arena, int64_t, count);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = first + (int64_t)i;
    }
    return lines;
}

static bool take_survey(eco_call *call, const eco_scatter *scatter, eco_area area, survey *near) {
    *near = (survey){first_line(area.x), first_line(area.z), .extent = scatter->extent};
    near->columns = (size_t)(first_line(area.x + area.width) - near->column) + AROUND;
    near->rows = (size_t)(first_line(area.z + area.depth) - near->row) + AROUND;
    near->tables = ECO_TAKE(call->scratch, int, near->columns * near->rows);
    eco_lattice lattice = {PITCH,         PITCH,
                           near->columns, lines_from(near->column, near->columns, call->scratch),
                           near->rows,    lines_from(near->row, near->rows, call->scratch)};
    const eco_label *biomes =
        eco_arena_failed(call->scratch) ? NULL : eco_call_lattice(call, BIOME, &lattice);
    for (size_t i = 0; biomes && i < near->columns * near->rows; i++) {
        near->tables[i] = scatter->table_of[biomes[i]];
    }
    return biomes != NULL;
}

static bool is_near_its_biome(const void *context, const eco_spot *spot) {
    const survey *near = context;
    double x = spot->x / 1000;
    double z = spot->z / 1000;
    if (near->extent.bounded && !near->extent.wraps && !eco_area_holds(near->extent.area, x, z)) {
        return false;
    }
    const int *corner = near->tables + (size_t)(first_line(z) - near->row) * near->columns +
                        (size_t)(first_line(x) - near->column);
    bool found = false;
    for (size_t row = 0; row < AROUND; row++) {
        for (size_t column = 0; column < AROUND; column++) {
            found |= corner[row * near->columns + column] == near->wanted;
        }
    }
    return found;
}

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

/* The pattern is 1 + clustering times too dense, and noise that is as often high as low thins it.
 */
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
        if (eco_draw(&sites[i].spot, ECO_DRAW_GROVE) * (1 + table->clustering) <
            1 + table->clustering * grove) {
            list->sites[list->count++] = sites[i];
        }
    }
    return true;
}

static bool add_pattern(eco_call *call, const eco_table *table, eco_area area, const survey *near,
                        site_list *list) {
    size_t count = 0;
    const eco_spot *spots =
        eco_pattern_find(&table->pattern, area, is_near_its_biome, near, call->scratch, &count);
    size_t first = list->count;
    for (size_t i = 0; spots && i < count; i++) {
        list->sites = eco_arena_grow(call->scratch, list->sites, list->count, sizeof(eco_site));
        if (!list->sites) {
            return false;
        }
        list->sites[list->count++] = (eco_site){spots[i], table, .cause = ECO_PLACED};
    }
    return spots && (count == 0 || table->clustering == 0 ||
                     thin_to_groves(table, list, first, call->scratch));
}

static bool keep_in_own_biomes(eco_call *call, const eco_scatter *scatter, site_list *list) {
    eco_batch batch;
    const eco_label *biomes = eco_sites_batch(list->sites, list->count, call->scratch, &batch)
                                  ? eco_call_sample_one(call, &batch, BIOME)
                                  : NULL;
    list->count = 0;
    for (size_t i = 0; biomes && i < batch.count; i++) {
        if (scatter->table_of[biomes[i]] == list->sites[i].table - scatter->tables) {
            list->sites[i].biome = biomes[i];
            list->sites[list->count++] = list->sites[i];
        }
    }
    return biomes != NULL;
}

static int compare_rows(const void *left, const void *right) {
    double a = ((const eco_site *)left)->spot.z;
    double b = ((const eco_site *)right)->spot.z;
    return (a > b) - (a < b);
}

/* A point loses to any rival of higher priority, even one that loses in turn or stays empty, so
 * that no position depends on anything beyond its spacing. */
static void settle_borders(site_list *list) {
    qsort(list->sites, list->count, sizeof *list->sites, compare_rows);
    for (size_t i = 0; i < list->count; i++) {
        eco_site *north = &list->sites[i];
        double spacing = north->table->pattern.spacing;
        for (eco_site *south = north + 1;
             south < list->sites + list->count && south->spot.z - north->spot.z <= spacing;
             south++) {
            if (south->table != north->table &&
                eco_too_close(&north->spot, &south->spot,
                              fmin(spacing, south->table->pattern.spacing))) {
                (north->spot.bits < south->spot.bits ? north : south)->cause = ECO_SPACING;
            }
        }
    }
}

/* The second greatest spacing among the tables that `present` marks, or among all, in metres: no
 * points of two different tables can conflict beyond it. */
static double conflict_reach(const eco_scatter *scatter, const bool *present) {
    double greatest = 0;
    double second = 0;
    for (size_t i = 0; i < scatter->table_count; i++) {
        double spacing = !present || present[i] ? scatter->tables[i].pattern.spacing : 0;
        second = fmax(second, fmin(spacing, greatest));
        greatest = fmax(greatest, spacing);
    }
    return second / 1000;
}

eco_site *eco_find_sites(eco_call *call, const eco_scatter *scatter, size_t *count) {
    /* Rounding cannot hide a rival that lies exactly at the reach. */
    const double slack = 0.002;
    survey near;
    bool *present = ECO_CLEAR(call->scratch, bool, scatter->table_count);
    eco_area widest = eco_area_grown(call->area, conflict_reach(scatter, NULL) + 2 * slack);
    if (!present || !take_survey(call, scatter, widest, &near)) {
        return NULL;
    }
    for (size_t i = 0; i < near.columns * near.rows; i++) {
        if (near.tables[i] >= 0) {
            present[near.tables[i]] = true;
        }
    }
    double reach = conflict_reach(scatter, present);
    site_list list = {0, ECO_TAKE(call->scratch, eco_site, 0)};
    for (near.wanted = 0; (size_t)near.wanted < scatter->table_count; near.wanted++) {
        const eco_table *table = &scatter->tables[near.wanted];
        eco_area area =
            eco_area_grown(call->area, fmin(reach, table->pattern.spacing / 1000) + slack);
        if (present[near.wanted] && !add_pattern(call, table, area, &near, &list)) {
            return NULL;
        }
    }
    if (!list.sites || !keep_in_own_biomes(call, scatter, &list)) {
        return NULL;
    }
    if (reach > 0) {
        settle_borders(&list);
    }
    *count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (eco_area_holds(call->area, list.sites[i].spot.x / 1000, list.sites[i].spot.z / 1000)) {
            list.sites[(*count)++] = list.sites[i];
        }
    }
    return list.sites;
}
