/* The owners of each square's cells are worked out together, as a chart, and cached. */
#include "engine/catchments.h"

#include "engine/evaluate.h"
#include "engine/holding.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIDE = ECO_CHART_SIDE,
    LEAP = 10, /* cells: how far water looks for a way out of a hollow */
    MARGIN = SIDE + LEAP,
    WINDOW = SIDE + 2 * MARGIN,
    /* Windows overlap ninefold, so their ground is cached, in patches of this many cells a side. */
    PATCH = SIDE / 2,
    PATCHES = 3 * SIDE / PATCH + 2, /* across a window */
};

/* In squares, from a chart's own to that of a cell's owner. */
typedef struct offset {
    int8_t east;
    int8_t south;
} offset;

/* Where water goes from a cell. */
typedef struct step {
    int8_t east;
    int8_t south;
    bool known;
} step;

static bool is_end(step way) {
    return way.east == 0 && way.south == 0;
}

typedef struct window {
    uint64_t stream;
    int64_t column; /* of its first cell, in the lattice */
    int64_t row;
    float *ground;
    step *steps;
} window;

/* The steepest way down within `reach` cells. Chance weakens each, so that watersheds wander. */
static step steepest(const window *view, int column, int row, int reach) {
    const float *own = view->ground + (ptrdiff_t)row * WINDOW + column;
    uint64_t dice = eco_hash_cell(view->stream, view->column + column, view->row + row);
    step best = {.known = true};
    double most = 0;
    for (int south = -reach; south <= reach; south++) {
        for (int east = -reach; east <= reach; east++) {
            double fall = (double)*own - own[south * WINDOW + east];
            if (fall <= 0) {
                continue;
            }
            double luck = eco_hash_unit(eco_hash_cell(dice, east, south));
            double slope = fall * (0.15 + luck) / sqrt(east * east + south * south);
            if (slope > most) {
                most = slope;
                best = (step){(int8_t)east, (int8_t)south, true};
            }
        }
    }
    return best;
}

static step step_from(const window *view, int column, int row) {
    size_t cell = (size_t)row * WINDOW + (size_t)column;
    step *way = &view->steps[cell];
    if (!way->known && view->ground[cell] > 0) {
        *way = steepest(view, column, row, 1);
        *way = is_end(*way) ? steepest(view, column, row, LEAP) : *way;
    }
    return *way;
}

static offset follow(const window *view, int column, int row) {
    int east = 0;
    int south = 0;
    step way = step_from(view, column, row);
    while (!is_end(way) && abs(east + way.east) <= SIDE && abs(south + way.south) <= SIDE) {
        east += way.east;
        south += way.south;
        way = step_from(view, column + east, row + south);
    }
    return (offset){(int8_t)((column + east - LEAP) / SIDE - 1),
                    (int8_t)((row + south - LEAP) / SIDE - 1)};
}

static const void *sample_patch(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    const eco_plan *plan = worker->request->plan;
    void *ground = ECO_TAKE(arena, float, (size_t)PATCH *PATCH);
    if (!ground) {
        eco_worker_starved(worker);
        return NULL;
    }
    double x[PATCH];
    double z[PATCH];
    for (int i = 0; i < PATCH; i++) {
        x[i] = ((double)(cell->column * PATCH + i) + 0.5) * eco_chart_pitch(plan);
        z[i] = ((double)(cell->row * PATCH + i) + 0.5) * eco_chart_pitch(plan);
    }
    eco_batch batch = eco_batch_grid(PATCH, x, PATCH, z);
    eco_demand demand = {1, &plan->charts->inputs[0].source, &ground, plan->charts->rank};
    return eco_evaluate(worker, &demand, &batch, NULL) ? ground : NULL;
}

static void copy_patch(eco_worker *worker, const void *context, size_t index) {
    const window *view = context;
    /* The patch's first cell, in the window. */
    int left = (int)(index % PATCHES) * PATCH + LEAP - PATCH;
    int top = (int)(index / PATCHES) * PATCH + LEAP - PATCH;
    const eco_node *charts = worker->request->plan->charts;
    eco_cell cell = {charts->inputs[0].source->node, charts->digest, (view->column + left) / PATCH,
                     (view->row + top) / PATCH, .minor = true};
    eco_entry *entry = eco_worker_obtain(worker, &cell, sample_patch);
    int first = left < 0 ? 0 : left;
    int count = (left + PATCH < WINDOW ? left + PATCH : WINDOW) - first;
    for (int row = top < 0 ? 0 : top; entry && row < top + PATCH && row < WINDOW; row++) {
        memcpy(view->ground + (ptrdiff_t)row * WINDOW + first,
               (const float *)entry->value + (ptrdiff_t)(row - top) * PATCH + (first - left),
               (size_t)count * sizeof(float));
    }
    eco_cache_unpin(worker->request->world->cache, entry);
}

static const void *draw_chart(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    float *ground = ECO_TAKE(worker->scratch, float, (size_t)WINDOW *WINDOW);
    window view = {cell->node->stream, cell->column * SIDE - MARGIN, cell->row * SIDE - MARGIN,
                   ground, ECO_CLEAR(worker->scratch, step, (size_t)WINDOW * WINDOW)};
    offset *chart = ECO_TAKE(arena, offset, (size_t)SIDE * SIDE);
    if (!ground || !view.steps || !chart) {
        eco_worker_starved(worker);
        return NULL;
    }
    if (!eco_worker_loop(worker, cell->node->rank, NULL, (size_t)PATCHES * PATCHES, copy_patch,
                         &view)) {
        return NULL;
    }
    const eco_node *charged = eco_worker_charge(worker, cell->node);
    for (int i = 0; i < SIDE * SIDE; i++) {
        chart[i] = follow(&view, MARGIN + i % SIDE, MARGIN + i / SIDE);
    }
    eco_worker_charge(worker, charged);
    return chart;
}

/* The lattice's cells that stand for the owners' own, along one axis. */
typedef struct axis {
    int64_t first;
    int64_t stride;
    size_t count;
} axis;

static int64_t square_at(axis along, size_t index) {
    int64_t line = (along.first + (int64_t)index) * along.stride;
    return line / SIDE - (line % SIDE < 0);
}

static size_t within_square(axis along, size_t index, int64_t square) {
    return (size_t)((along.first + (int64_t)index) * along.stride - square * SIDE);
}

static size_t end_of_square(axis along, size_t index) {
    size_t stride = (size_t)along.stride;
    size_t left = SIDE - within_square(along, index, square_at(along, index));
    return eco_min_size(along.count, index + (left + stride - 1) / stride);
}

/* The squares whose regions may own a cell. Until they are numbered, cells hold places in it. */
typedef struct candidates {
    axis across;
    axis down;
    eco_region_id first;
    size_t columns;
    size_t count;
    uint32_t *numbers; /* at first, 1 for each that owns a cell */
} candidates;

static bool copy_chart(eco_worker *worker, const candidates *all, size_t left, size_t top,
                       uint32_t *cells) {
    eco_cell square = {worker->request->plan->charts, .column = square_at(all->across, left),
                       .row = square_at(all->down, top)};
    eco_entry *entry = eco_obtain_held(worker, &square, draw_chart);
    size_t right = end_of_square(all->across, left);
    size_t bottom = end_of_square(all->down, top);
    for (size_t row = top; entry && row < bottom; row++) {
        const offset *line =
            (const offset *)entry->value + within_square(all->down, row, square.row) * SIDE;
        for (size_t column = left; column < right; column++) {
            offset owner = line[within_square(all->across, column, square.column)];
            size_t place = (size_t)(square.row + owner.south - all->first.row) * all->columns +
                           (size_t)(square.column + owner.east - all->first.column);
            cells[row * all->across.count + column] = (uint32_t)place;
            all->numbers[place] = 1;
        }
    }
    eco_cache_unpin(worker->request->world->cache, entry);
    return entry != NULL;
}

static void number_regions(const candidates *all, eco_owners *owners) {
    for (size_t place = 0; place < all->count; place++) {
        if (all->numbers[place]) {
            all->numbers[place] = (uint32_t)owners->count;
            owners->regions[owners->count++] =
                (eco_region_id){all->first.column + (int64_t)(place % all->columns),
                                all->first.row + (int64_t)(place / all->columns)};
        }
    }
    for (size_t cell = 0; cell < owners->columns * owners->rows; cell++) {
        owners->cells[cell] = all->numbers[owners->cells[cell]];
    }
}

static axis axis_over(double start, double span, double pitch, size_t stride) {
    double first = floor(start / pitch) - 1;
    /* `span` is a difference of positions, and may have been rounded down. */
    double last = floor((start + span) / pitch + 1e-3) + 1;
    return (axis){(int64_t)first, (int64_t)stride, (size_t)(last - first) + 1};
}

bool eco_find_owners(eco_worker *worker, eco_area area, size_t stride, eco_owners *owners) {
    double pitch = eco_chart_pitch(worker->request->plan) * (double)stride;
    axis across = axis_over(area.x, area.width, pitch, stride);
    axis down = axis_over(area.z, area.depth, pitch, stride);
    candidates all = {across, down, {square_at(across, 0) - 1, square_at(down, 0) - 1}};
    all.columns = (size_t)(square_at(across, across.count - 1) + 2 - all.first.column);
    all.count = all.columns * (size_t)(square_at(down, down.count - 1) + 2 - all.first.row);
    all.numbers = ECO_CLEAR(worker->values, uint32_t, all.count);
    *owners = (eco_owners){.pitch = pitch,
                           .column = across.first,
                           .row = down.first,
                           .columns = across.count,
                           .rows = down.count,
                           .cells = ECO_TAKE(worker->values, uint32_t, across.count * down.count),
                           .regions = ECO_TAKE(worker->values, eco_region_id, all.count)};
    if (!all.numbers || !owners->cells || !owners->regions) {
        return eco_worker_starved(worker);
    }
    for (size_t row = 0; row < down.count; row = end_of_square(down, row)) {
        for (size_t column = 0; column < across.count; column = end_of_square(across, column)) {
            if (!copy_chart(worker, &all, column, row, owners->cells)) {
                return false;
            }
        }
    }
    number_regions(&all, owners);
    return true;
}

size_t eco_owner_index(const eco_owners *owners, eco_region_id region) {
    size_t index = 0;
    while (index < owners->count && (owners->regions[index].column != region.column ||
                                     owners->regions[index].row != region.row)) {
        index++;
    }
    return index;
}
