/* Each region's weight is a quadratic B-spline over the cells that it owns, which rounds their
 * corners. Cells count by chance more or less, so that no border runs straight. A narrow fade drops
 * all weights that are not close to the greatest. */
#include "engine/shares.h"

#include "engine/cost.h"

#include <string.h>

enum {
    MARGIN_CELLS = 3, /* beyond the spline, for stages that look for the water nearby */
    MARGIN_SITES = 3, /* for smooth reading */
    SITES_MULTIPLE = 16
};

eco_fade eco_fade_of(const eco_plan *plan, const eco_node *node) {
    size_t stride = (size_t)(node->overlap / 6 / eco_chart_pitch(plan));
    size_t sites = eco_min_size(node->sites.columns, node->sites.rows);
    return stride > 0 ? (eco_fade){stride, 0}
                      : (eco_fade){1, eco_max(1 - 1.6F * ECO_CHART_SIDE / (float)sites, 0)};
}

/* The three cells around a position, along one axis. */
typedef struct stencil {
    size_t first;
    float weights[3];
} stencil;

static stencil stencil_at(double position, double pitch, int64_t first_cell) {
    double cell = floor(position / pitch);
    float t = (float)(position / pitch - cell);
    return (stencil){(size_t)((int64_t)cell - 1 - first_cell),
                     {0.5F * (1 - t) * (1 - t), 0.5F + t * (1 - t), 0.5F * t * t}};
}

/* What each cell counts for. NULL when out of memory. */
static const float *draw_strengths(const eco_owners *owners, eco_arena *arena) {
    float *strengths = ECO_TAKE(arena, float, owners->columns * owners->rows);
    for (size_t i = 0; strengths && i < owners->columns * owners->rows; i++) {
        float luck =
            (float)eco_hash_unit(eco_hash_cell(0, owners->column + (int64_t)(i % owners->columns),
                                               owners->row + (int64_t)(i / owners->columns)));
        strengths[i] = 0.08F + luck * luck;
    }
    return strengths;
}

/* Adds each region's weight at a position to weights[region * stride]. */
ECO_INLINE void weigh(const eco_owners *owners, const float *strengths, const stencil *across,
                      const stencil *down, float *weights, size_t stride) {
    for (size_t row = 0; row < 3; row++) {
        size_t first = (down->first + row) * owners->columns + across->first;
        for (size_t column = 0; column < 3; column++) {
            weights[owners->cells[first + column] * stride] +=
                down->weights[row] * across->weights[column] * strengths[first + column];
        }
    }
}

static bool weigh_batch(const eco_owners *owners, const eco_batch *batch, float *weights,
                        eco_arena *arena) {
    size_t columns = batch->columns > 0 ? batch->columns : batch->count;
    const float *strengths = draw_strengths(owners, arena);
    stencil *across = strengths ? ECO_TAKE(arena, stencil, columns) : NULL;
    for (size_t i = 0; across && i < columns; i++) {
        across[i] = stencil_at(eco_batch_x(batch, i), owners->pitch, owners->column);
    }
    for (size_t i = 0; across && i < batch->count;) {
        stencil down = stencil_at(eco_batch_z(batch, i), owners->pitch, owners->row);
        size_t column = batch->columns > 0 ? 0 : i;
        for (size_t end = batch->columns > 0 ? i + columns : i + 1; i < end; i++) {
            weigh(owners, strengths, &across[column++], &down, weights + i, batch->count);
        }
    }
    return across != NULL;
}

ECO_KERNEL(find_leaders,
           (const float *weights, uint32_t region, size_t count, float *restrict greatest,
            uint32_t *restrict leaders),
           (weights, region, count, greatest, leaders)) {
    for (size_t i = 0; i < count; i++) {
        leaders[i] = weights[i] > greatest[i] ? region : leaders[i];
        greatest[i] = eco_max(weights[i], greatest[i]);
    }
}

ECO_KERNEL(turn_into_pulls,
           (float close, const float *greatest, size_t count, float *restrict weights,
            float *restrict totals),
           (close, greatest, count, weights, totals)) {
    for (size_t i = 0; i < count; i++) {
        float share = eco_max(weights[i] - close * greatest[i], 0);
        totals[i] += share;
        weights[i] = share / (totals[i] > 0 ? totals[i] : 1);
    }
}

bool eco_find_shares(eco_worker *worker, const eco_batch *batch, eco_fade fade,
                     eco_shares *shares) {
    *shares = (eco_shares){0};
    const eco_owners *owners = &shares->owners;
    if (!eco_find_owners(worker, eco_batch_bounds(batch), fade.stride, &shares->owners)) {
        return false;
    }
    if (owners->count == 1) {
        return true;
    }
    size_t count = batch->count;
    eco_arena *arena = worker->values;
    shares->leaders = ECO_CLEAR(arena, uint32_t, count);
    shares->pulls = ECO_CLEAR(arena, float, owners->count *count);
    float *greatest = ECO_CLEAR(arena, float, count);
    float *totals = ECO_CLEAR(arena, float, count);
    if (eco_arena_failed(arena) || !weigh_batch(owners, batch, shares->pulls, arena)) {
        return eco_worker_starved(worker);
    }
    for (uint32_t i = 0; i < owners->count; i++) {
        find_leaders(shares->pulls + i * count, i, count, greatest, shares->leaders);
    }
    for (size_t i = 0; i < owners->count; i++) {
        turn_into_pulls(fade.close, greatest, count, shares->pulls + i * count, totals);
    }
    return true;
}

/* ---- A region's sites ------------------------------------------------------------------------ */

/* Of a region's cells, and of its square's middle, so that even one that owns nothing has sites. */
static eco_area bounds_of(const eco_owners *owners, size_t own, eco_area square) {
    double west = square.x + square.width / 2;
    double north = square.z + square.depth / 2;
    double east = west;
    double south = north;
    for (size_t row = 0; row < owners->rows; row++) {
        for (size_t column = 0; column < owners->columns; column++) {
            if (owners->cells[row * owners->columns + column] == own) {
                double x = (double)(owners->column + (int64_t)column) * owners->pitch;
                double z = (double)(owners->row + (int64_t)row) * owners->pitch;
                west = fmin(west, x);
                north = fmin(north, z);
                east = fmax(east, x + owners->pitch);
                south = fmax(south, z + owners->pitch);
            }
        }
    }
    return (eco_area){west, north, east - west, south - north};
}

/* Widens a span to whole sites of a world-wide grid, and returns their number. Erosion halves it
 * several times. */
static size_t snap(double *start, double *span, double spacing) {
    double first = floor(*start / spacing) - MARGIN_SITES;
    double count = ceil((*start + *span) / spacing) + MARGIN_SITES - first;
    count = ceil(count / SITES_MULTIPLE) * SITES_MULTIPLE;
    *start = first * spacing;
    *span = count * spacing;
    return (size_t)count;
}

typedef struct flagging {
    const eco_owners *owners;
    const float *strengths;
    uint32_t own;
    eco_grid grid;
    const stencil *across;
    const stencil *down;
    uint8_t *flags;
    float close;
} flagging;

static size_t count_own(const flagging *job, const stencil *across, const stencil *down) {
    const eco_owners *owners = job->owners;
    size_t count = 0;
    for (size_t k = 0; k < 9; k++) {
        size_t row = down->first + k / 3;
        size_t column = across->first + k % 3;
        /* The margin may reach beyond the owners. Before their first, an index wraps round. */
        count += row < owners->rows && column < owners->columns &&
                 owners->cells[row * owners->columns + column] == job->own;
    }
    return count;
}

static bool is_own_alone(const flagging *job, const stencil *across, const stencil *down) {
    /* A region lies within one square of its own, its margin two, and the owners of that three. */
    enum { MOST_OWNERS = 7 * 7 };
    float weights[MOST_OWNERS];
    memset(weights, 0, job->owners->count * sizeof *weights);
    weigh(job->owners, job->strengths, across, down, weights, 1);
    bool alone = true;
    for (size_t i = 0; i < job->owners->count; i++) {
        alone &= i == job->own || weights[i] <= job->close * weights[job->own];
    }
    return alone;
}

/* The end of the run of sites from `first` on that have the same cells around them. */
static size_t end_of_run(const stencil *along, size_t first, size_t count) {
    size_t end = first;
    while (end < count && along[end].first == along[first].first) {
        end++;
    }
    return end;
}

/* Does nothing unless `top` is the first of a run of rows, and then flags them all. */
static void flag_rows(void *context, size_t top) {
    const flagging *job = context;
    const stencil *across = job->across;
    const stencil *down = job->down;
    size_t columns = job->grid.columns;
    if (top > 0 && down[top].first == down[top - 1].first) {
        return;
    }
    size_t bottom = end_of_run(down, top, job->grid.rows);
    memset(job->flags + top * columns, ECO_SITE_FIXED, (bottom - top) * columns);
    for (size_t left = 0, right = 0; left < columns; left = right) {
        right = end_of_run(across, left, columns);
        size_t own = count_own(job, &across[left], &down[top]);
        for (size_t row = top; own > 0 && row < bottom; row++) {
            uint8_t *flags = job->flags + row * columns;
            memset(flags + left, 0, right - left);
            for (size_t column = left; own < 9 && column < right; column++) {
                flags[column] = is_own_alone(job, &across[column], &down[row]) ? 0 : ECO_SITE_FIXED;
            }
        }
    }
}

static bool lay_out(eco_worker *worker, const eco_node *node, eco_region_id region,
                    eco_graph *graph) {
    double size = worker->request->plan->extent.region_size;
    double pitch = eco_chart_pitch(worker->request->plan);
    eco_area square = {(double)region.column * size, (double)region.row * size, size, size};
    eco_owners near;
    if (!eco_find_owners(worker, eco_area_grown(square, size - 1.5 * pitch), 1, &near)) {
        return false;
    }
    eco_area bounds = bounds_of(&near, eco_owner_index(&near, region), square);
    eco_owners owners;
    if (!eco_find_owners(worker, eco_area_grown(bounds, 1.5 * pitch), 1, &owners)) {
        return false;
    }
    eco_grid grid = {eco_area_grown(bounds, fmax(MARGIN_CELLS * pitch, node->overlap))};
    grid.columns = snap(&grid.area.x, &grid.area.width, size / (double)node->sites.columns);
    grid.rows = snap(&grid.area.z, &grid.area.depth, size / (double)node->sites.rows);
    double scale = bounds.width * bounds.depth / (size * size);
    if (!eco_check_region_memory(worker->request->plan, node, fmax(scale, 1), worker->report)) {
        return eco_worker_fail(worker);
    }
    if (grid.columns * grid.rows > ECO_MAX_SITES) {
        eco_error(worker->report, node->use.place,
                  "a region of stage \"%s\" would have more than %zu sites: use fewer",
                  node->use.name, ECO_MAX_SITES);
        return eco_worker_fail(worker);
    }
    stencil *across = ECO_TAKE(worker->values, stencil, grid.columns);
    stencil *down = ECO_TAKE(worker->values, stencil, grid.rows);
    uint8_t *flags = ECO_TAKE(worker->scratch, uint8_t, grid.columns * grid.rows);
    const float *strengths = draw_strengths(&owners, worker->values);
    if (!across || !down || !flags || !strengths) {
        return eco_worker_starved(worker);
    }
    for (size_t column = 0; column < grid.columns; column++) {
        across[column] = stencil_at(eco_grid_x(&grid, (int64_t)column), pitch, owners.column);
    }
    for (size_t row = 0; row < grid.rows; row++) {
        down[row] = stencil_at(eco_grid_z(&grid, (int64_t)row), pitch, owners.row);
    }
    flagging job = {&owners, strengths, (uint32_t)eco_owner_index(&owners, region),    grid, across,
                    down,    flags,     eco_fade_of(worker->request->plan, node).close};
    eco_worker_plain_loop(worker, grid.rows, flag_rows, &job);
    *graph = (eco_graph){.count = grid.columns * grid.rows, .flags = flags, .grid = grid};
    return true;
}

bool eco_region_graph(eco_worker *worker, const eco_node *node, eco_region_id region,
                      eco_graph *graph) {
    eco_mark mark = eco_arena_mark(worker->values);
    bool sound = lay_out(worker, node, region, graph);
    eco_arena_rewind(worker->values, mark);
    return sound;
}
