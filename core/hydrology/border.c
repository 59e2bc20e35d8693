#include "hydrology/border.h"

#include <ecotone/maths.h>
#include <ecotone/simd.h>
#include <string.h>

/* m: added to both heights of a ratio, so that the shore does not make it wild. */
#define CUSHION 3.0F

enum { BAND_ROWS = 16 };

static size_t count_bands(size_t rows) {
    return (rows + BAND_ROWS - 1) / BAND_ROWS;
}

static size_t band_end(size_t band, size_t rows) {
    return eco_min_size((band + 1) * BAND_ROWS, rows);
}

bool eco_has_border(const eco_graph *graph) {
    uint8_t all = 0;
    for (size_t site = 0, count = graph->count; site < count; site++) {
        all |= graph->flags[site];
    }
    return all & ECO_SITE_FIXED;
}

/* ---- Walls ----------------------------------------------------------------------------------- */

typedef struct walling {
    const eco_graph *graph;
    const float *height;
    float *walled;
} walling;

/* The flags that all the neighbours of an inner cell have, and those that any of them has. */
typedef struct surroundings {
    uint8_t all;
    uint8_t any;
} surroundings;

ECO_INLINE surroundings look_around(const uint8_t *own, size_t columns) {
    const uint8_t *north = own - columns;
    const uint8_t *south = own + columns;
    return (surroundings){
        north[-1] & north[0] & north[1] & own[-1] & own[1] & south[-1] & south[0] & south[1],
        north[-1] | north[0] | north[1] | own[-1] | own[1] | south[-1] | south[0] | south[1]};
}

ECO_INLINE float as_wall(uint8_t own, uint8_t around, float height) {
    float fixed = around & ECO_SITE_FIXED ? -INFINITY : height > 0 ? ECO_WALL : height;
    return own & ECO_SITE_FIXED ? fixed : height;
}

ECO_KERNEL(wall_cells,
           (const uint8_t *flags, size_t columns, const float *height, size_t count,
            float *restrict walled),
           (flags, columns, height, count, walled)) {
    for (size_t i = 0; i < count; i++) {
        walled[i] = as_wall(flags[i], look_around(flags + i, columns).all, height[i]);
    }
}

static void wall_sites(const walling *job, eco_ring *ring, size_t first, size_t end) {
    for (size_t site = first; site < end; site++) {
        uint8_t around = ECO_SITE_FIXED;
        eco_ring_move(ring, (uint32_t)site);
        for (size_t k = 0; k < ring->count; k++) {
            around &= job->graph->flags[ring->sites[k]];
        }
        job->walled[site] = as_wall(job->graph->flags[site], around, job->height[site]);
    }
}

static void wall_band(void *context, size_t band) {
    const walling *job = context;
    const eco_grid *grid = &job->graph->grid;
    eco_ring ring = eco_ring_of(job->graph);
    for (size_t row = band * BAND_ROWS; row < band_end(band, grid->rows); row++) {
        size_t first = row * grid->columns;
        size_t end = first + grid->columns;
        if (row == 0 || row + 1 == grid->rows || grid->columns < 3) {
            wall_sites(job, &ring, first, end);
            continue;
        }
        wall_sites(job, &ring, first, first + 1);
        wall_cells(job->graph->flags + first + 1, grid->columns, job->height + first + 1,
                   grid->columns - 2, job->walled + first + 1);
        wall_sites(job, &ring, end - 1, end);
    }
}

void eco_raise_walls(const eco_graph *graph, const float *height, float *walled,
                     const eco_parallel *parallel) {
    walling job = {graph, height, walled};
    if (eco_graph_is_grid(graph)) {
        eco_parallel_for(parallel, count_bands(graph->grid.rows), wall_band, &job);
    } else {
        eco_ring ring = eco_ring_of(graph);
        wall_sites(&job, &ring, 0, graph->count);
    }
}

/* ---- Meeting the border ---------------------------------------------------------------------- */

/* A quick test that spares most of a grid's sites the search for fixed land. */
ECO_INLINE bool is_far_from_border(const eco_graph *graph, size_t site) {
    size_t margin = graph->grid.columns + 1;
    return eco_graph_is_grid(graph) && site >= margin && site + margin < graph->count &&
           !(look_around(graph->flags + site, graph->grid.columns).any & ECO_SITE_FIXED);
}

void eco_list_agreed(const eco_graph *graph, const float *relief, float *agreed) {
    eco_ring ring = eco_ring_of(graph);
    for (size_t site = 0, count = graph->count; site < count; site++) {
        agreed[site] = INFINITY;
    }
    const uint8_t *flags = graph->flags;
    for (uint32_t site = 0, count = (uint32_t)graph->count; site < count; site++) {
        if (flags[site] || relief[site] <= 0 || is_far_from_border(graph, site)) {
            continue;
        }
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            uint32_t other = ring.sites[k];
            if ((graph->flags[other] & ECO_SITE_FIXED) && relief[other] > 0) {
                agreed[site] = eco_min(agreed[site], relief[other]);
            }
        }
    }
}

/* Each site by the border knows its height and the agreed one. Every other takes means of those, by
 * weights that fall with distance as a membrane's do. A pyramid sums them in linear time, after
 * Farbman, Fattal and Lischinski (2011). */
typedef struct sum {
    float own;
    float agreed;
    float weight;
} sum;

typedef struct level {
    size_t columns;
    size_t rows;
    sum *sums;
} level;

typedef struct pair {
    const level *fine;
    const level *coarse;
} pair;

ECO_INLINE sum add(sum total, sum part, float share) {
    return (sum){total.own + share * part.own, total.agreed + share * part.agreed,
                 total.weight + share * part.weight};
}

/* The cell `index - 1` of `count`, held at the ends. */
ECO_INLINE size_t before(size_t index, size_t count) {
    return eco_min_size(index - (index > 0), count - 1);
}

/* A cell of a level sums four by four of the next finer one's, and counts half as much. */
ECO_INLINE float share_of(size_t down, size_t across) {
    static const float taps[] = {0.125F, 0.375F, 0.375F, 0.125F};
    return 0.5F * taps[down] * taps[across];
}

static void reduce_row(void *context, size_t row) {
    const level *fine = ((const pair *)context)->fine;
    const level *coarse = ((const pair *)context)->coarse;
    sum *out = memset(coarse->sums + row * coarse->columns, 0, coarse->columns * sizeof(sum));
    for (size_t down = 0; down < 4; down++) {
        const sum *line = fine->sums + before(2 * row + down, fine->rows) * fine->columns;
        for (size_t column = 0; column < coarse->columns; column++) {
            for (size_t k = 0; k < 4; k++) {
                out[column] = add(out[column], line[before(2 * column + k, fine->columns)],
                                  share_of(down, k));
            }
        }
    }
}

/* Adds what a level holds around one cell of the next finer one. */
ECO_INLINE sum expand(sum total, const level *coarse, size_t row, size_t column) {
    const sum *near = coarse->sums + row / 2 * coarse->columns;
    const sum *far = coarse->sums + before(row / 2 + row % 2 * 2, coarse->rows) * coarse->columns;
    size_t own = column / 2;
    size_t other = before(own + column % 2 * 2, coarse->columns);
    total = add(add(total, near[own], 0.5625F), near[other], 0.1875F);
    return add(add(total, far[own], 0.1875F), far[other], 0.0625F);
}

static void expand_row(void *context, size_t row) {
    const level *fine = ((const pair *)context)->fine;
    const level coarse = *((const pair *)context)->coarse;
    sum *out = fine->sums + row * fine->columns;
    for (size_t column = 0; column < fine->columns; column++) {
        out[column] = expand(out[column], &coarse, row, column);
    }
}

static bool spread(const level *fine, int levels, eco_arena *scratch,
                   const eco_parallel *parallel) {
    level coarse = {(fine->columns + 1) / 2, (fine->rows + 1) / 2};
    coarse.sums = ECO_TAKE(scratch, sum, coarse.columns * coarse.rows);
    if (!coarse.sums) {
        return false;
    }
    pair both = {fine, &coarse};
    eco_parallel_for(parallel, coarse.rows, reduce_row, &both);
    if (levels > 1 && !spread(&coarse, levels - 1, scratch, parallel)) {
        return false;
    }
    eco_parallel_for(parallel, fine->rows, expand_row, &both);
    return true;
}

/* The pyramid starts at half the grid's size: of the sites themselves, few know anything. */
typedef struct meeting {
    const eco_graph *graph;
    const float *agreed;
    float *relief;
    level top;
    float stiffness; /* the weight of leaving the ground as it is */
    size_t known_count;
    uint32_t *known; /* the sites that have an agreed height */
} meeting;

ECO_INLINE sum known_at(const meeting *job, size_t site) {
    return job->agreed[site] < INFINITY
               ? (sum){job->relief[site] + CUSHION, job->agreed[site] + CUSHION, 1}
               : (sum){0};
}

static bool list_known(meeting *job, eco_arena *scratch) {
    for (uint32_t site = 0, count = (uint32_t)job->graph->count; site < count; site++) {
        if (job->agreed[site] < INFINITY) {
            job->known = eco_arena_grow(scratch, job->known, job->known_count, sizeof site);
            if (!job->known) {
                return false;
            }
            job->known[job->known_count++] = site;
        }
    }
    return true;
}

static void sum_known(const meeting *job) {
    const level *top = &job->top;
    for (size_t i = 0; i < job->known_count; i++) {
        size_t row = job->known[i] / job->graph->grid.columns + 1;
        size_t column = job->known[i] % job->graph->grid.columns + 1;
        for (size_t k = 0; k < 4; k++) {
            /* Before the first cell, these wrap round. */
            size_t down = row / 2 - k / 2;
            size_t across = column / 2 - k % 2;
            if (down < top->rows && across < top->columns) {
                sum *cell = &top->sums[down * top->columns + across];
                *cell = add(*cell, known_at(job, job->known[i]),
                            share_of(row - 2 * down, column - 2 * across));
            }
        }
    }
}

static void stretch_row(void *context, size_t row) {
    const meeting job = *(const meeting *)context;
    size_t columns = job.graph->grid.columns;
    const uint8_t *flags = job.graph->flags;
    for (size_t column = 0, site = row * columns; column < columns; column++, site++) {
        float relief = job.relief[site];
        if (flags[site] != 0 || relief <= 0) {
            continue;
        }
        sum total = expand(known_at(&job, site), &job.top, row, column);
        if (total.weight > 0) {
            /* Low ground moves in proportion, and so keeps its coast. No ground rises by more than
             * the border's own does. */
            float gain = total.agreed / total.own - 1;
            float moved = gain > 0 ? eco_min(relief, total.own / total.weight) : relief;
            job.relief[site] += gain * moved * total.weight / (total.weight + job.stiffness);
        }
    }
}

/* Stretching leaves the detail of the ground beside the border as it was. That would show the
 * border's steps from site to site, so the sites along it are eased toward their neighbours. */
static void ease(const meeting *job) {
    enum { ROUNDS = 3 };
    eco_ring ring = eco_ring_of(job->graph);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < job->known_count; i++) {
            uint32_t site = job->known[i];
            float total = 0;
            eco_ring_move(&ring, site);
            for (size_t k = 0; k < ring.count; k++) {
                total += eco_max(job->relief[ring.sites[k]], 0);
            }
            job->relief[site] = total / (float)ring.count;
        }
    }
}

bool eco_meet_border(const eco_graph *graph, const float *agreed, double reach, float *relief,
                     eco_arena *scratch, const eco_parallel *parallel) {
    eco_mark mark = eco_arena_mark(scratch);
    level top = {(graph->grid.columns + 1) / 2, (graph->grid.rows + 1) / 2};
    top.sums = ECO_CLEAR(scratch, sum, top.columns * top.rows);
    double cells = fmax(reach / sqrt(eco_graph_mean_area(graph)), 1);
    meeting job = {graph, agreed, relief, top, (float)(1 / (cells * cells))};
    bool room = top.sums && list_known(&job, scratch);
    if (room) {
        sum_known(&job);
    }
    room = room && spread(&top, ilogb(cells) + 1, scratch, parallel);
    if (room) {
        eco_parallel_for(parallel, graph->grid.rows, stretch_row, &job);
        ease(&job);
    }
    eco_arena_rewind(scratch, mark);
    return room;
}
