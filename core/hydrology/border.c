#include "hydrology/border.h"

#include <ecotone/maths.h>
#include <ecotone/simd.h>
#include <string.h>

/* m: added to both heights of a ratio, so that the shore does not make it wild. */
#define CUSHION 3.0F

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

ECO_INLINE float as_wall(uint8_t own, uint8_t around, float height) {
    float fixed = around & ECO_SITE_FIXED ? -INFINITY : height > 0 ? ECO_WALL : height;
    return own & ECO_SITE_FIXED ? fixed : height;
}

ECO_KERNEL(wall_cells,
           (const uint8_t *flags, size_t columns, const float *height, size_t count,
            float *restrict walled),
           (flags, columns, height, count, walled)) {
    const uint8_t *north = flags - columns;
    const uint8_t *south = flags + columns;
    for (size_t i = 0; i < count; i++) {
        uint8_t around = north[i - 1] & north[i] & north[i + 1] & flags[i - 1] & flags[i + 1] &
                         south[i - 1] & south[i] & south[i + 1];
        walled[i] = as_wall(flags[i], around, height[i]);
    }
}

static void wall_sites(const walling *job, size_t first, size_t end) {
    eco_ring ring = eco_ring_of(job->graph);
    for (size_t site = first; site < end; site++) {
        uint8_t around = ECO_SITE_FIXED;
        eco_ring_move(&ring, (uint32_t)site);
        for (size_t k = 0; k < ring.count; k++) {
            around &= job->graph->flags[ring.sites[k]];
        }
        job->walled[site] = as_wall(job->graph->flags[site], around, job->height[site]);
    }
}

static void wall_row(void *context, size_t row) {
    const walling *job = context;
    const eco_grid *grid = &job->graph->grid;
    size_t first = row * grid->columns;
    size_t end = first + grid->columns;
    if (row == 0 || row + 1 == grid->rows || grid->columns < 3) {
        wall_sites(job, first, end);
        return;
    }
    wall_sites(job, first, first + 1);
    wall_cells(job->graph->flags + first + 1, grid->columns, job->height + first + 1,
               grid->columns - 2, job->walled + first + 1);
    wall_sites(job, end - 1, end);
}

void eco_raise_walls(const eco_graph *graph, const float *height, float *walled,
                     const eco_parallel *parallel) {
    walling job = {graph, height, walled};
    if (eco_graph_is_grid(graph)) {
        eco_parallel_for(parallel, graph->grid.rows, wall_row, &job);
    } else {
        wall_sites(&job, 0, graph->count);
    }
}

/* ---- Meeting the border ---------------------------------------------------------------------- */

void eco_list_agreed(const eco_graph *graph, const float *relief, float *agreed) {
    eco_ring ring = eco_ring_of(graph);
    for (uint32_t site = 0; site < graph->count; site++) {
        agreed[site] = INFINITY;
        if (graph->flags[site] || relief[site] <= 0) {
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

/* Each coarser level counts half as much. */
static void reduce_row(void *context, size_t row) {
    static const float taps[] = {0.125F, 0.375F, 0.375F, 0.125F};
    const level *fine = ((const pair *)context)->fine;
    const level *coarse = ((const pair *)context)->coarse;
    sum *out = memset(coarse->sums + row * coarse->columns, 0, coarse->columns * sizeof(sum));
    for (size_t down = 0; down < 4; down++) {
        const sum *line = fine->sums + before(2 * row + down, fine->rows) * fine->columns;
        for (size_t column = 0; column < coarse->columns; column++) {
            for (size_t k = 0; k < 4; k++) {
                out[column] = add(out[column], line[before(2 * column + k, fine->columns)],
                                  0.5F * taps[down] * taps[k]);
            }
        }
    }
}

static void expand_row(void *context, size_t row) {
    const level *fine = ((const pair *)context)->fine;
    const level *coarse = ((const pair *)context)->coarse;
    const sum *near = coarse->sums + row / 2 * coarse->columns;
    const sum *far = coarse->sums + before(row / 2 + row % 2 * 2, coarse->rows) * coarse->columns;
    sum *out = fine->sums + row * fine->columns;
    for (size_t column = 0; column < fine->columns; column++) {
        size_t own = column / 2;
        size_t other = before(own + column % 2 * 2, coarse->columns);
        sum total = add(add(out[column], near[own], 0.5625F), near[other], 0.1875F);
        out[column] = add(add(total, far[own], 0.1875F), far[other], 0.0625F);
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

typedef struct meeting {
    const eco_graph *graph;
    const float *agreed;
    float *relief;
    level top;
    float stiffness; /* the weight of leaving the ground as it is */
} meeting;

ECO_INLINE bool is_free_land(const meeting *job, size_t site) {
    return job->graph->flags[site] == 0 && job->relief[site] > 0;
}

static void measure_row(void *context, size_t row) {
    const meeting *job = context;
    for (size_t site = row * job->top.columns; site < (row + 1) * job->top.columns; site++) {
        bool known = job->agreed[site] < INFINITY;
        job->top.sums[site] =
            known ? (sum){job->relief[site] + CUSHION, job->agreed[site] + CUSHION, 1} : (sum){0};
    }
}

static void stretch_row(void *context, size_t row) {
    const meeting *job = context;
    for (size_t site = row * job->top.columns; site < (row + 1) * job->top.columns; site++) {
        sum total = job->top.sums[site];
        float relief = job->relief[site];
        if (total.weight > 0 && is_free_land(job, site)) {
            /* Low ground moves in proportion, and so keeps its coast. No ground rises by more than
             * the border's own does. */
            float gain = total.agreed / total.own - 1;
            float moved = gain > 0 ? eco_min(relief, total.own / total.weight) : relief;
            job->relief[site] += gain * moved * total.weight / (total.weight + job->stiffness);
        }
    }
}

/* Stretching leaves the detail of the ground beside the border as it was. That would show the
 * border's steps from site to site, so the sites along it are eased toward their neighbours. */
static void ease(const meeting *job) {
    enum { ROUNDS = 3 };
    eco_ring ring = eco_ring_of(job->graph);
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t site = 0; site < job->graph->count; site++) {
            if (job->agreed[site] == INFINITY) {
                continue;
            }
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
    level top = {graph->grid.columns, graph->grid.rows, ECO_TAKE(scratch, sum, graph->count)};
    double cells = fmax(reach / sqrt(eco_graph_mean_area(graph)), 1);
    meeting job = {graph, agreed, relief, top, (float)(1 / (cells * cells))};
    if (top.sums) {
        eco_parallel_for(parallel, top.rows, measure_row, &job);
    }
    bool room = top.sums && spread(&top, ilogb(cells) + 2, scratch, parallel);
    if (room) {
        eco_parallel_for(parallel, top.rows, stretch_row, &job);
        ease(&job);
    }
    eco_arena_rewind(scratch, mark);
    return room;
}
