/* A grid of positions is searched as it is; scattered ones are sorted into cells first. */
#include "hydrology/canvas.h"

#include <math.h>

enum { MOST_LANES = 16, POSITIONS_A_CELL = 4 };

static size_t count_below(const double *rising, size_t count, double value) {
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        low += (count - half) * (rising[low + half] < value);
        count = half;
    }
    return low;
}

static size_t cell_of(double value, double start, double span, size_t count) {
    double cell = span > 0 ? (value - start) / span * (double)count : 0;
    return cell < 0 ? 0 : cell < (double)count ? (size_t)cell : count - 1;
}

static bool narrow(const eco_canvas *canvas, size_t axis, const double *ends, double margin,
                   eco_window *window) {
    double low = (ends[0] < ends[1] ? ends[0] : ends[1]) - margin;
    double high = (ends[0] < ends[1] ? ends[1] : ends[0]) + margin;
    double start = axis ? canvas->bounds.z : canvas->bounds.x;
    double span = axis ? canvas->bounds.depth : canvas->bounds.width;
    size_t count = axis ? canvas->rows : canvas->columns;
    if (high < start || low > start + span) {
        return false;
    }
    if (canvas->starts) {
        window->first[axis] = cell_of(low, start, span, count);
        window->end[axis] = cell_of(high, start, span, count) + 1;
        return true;
    }
    const double *lines = axis ? canvas->batch->row_z : canvas->batch->column_x;
    window->first[axis] = count_below(lines, count, low);
    window->end[axis] = count_below(lines, count, high);
    return window->first[axis] < window->end[axis];
}

bool eco_canvas_window(const eco_canvas *canvas, const double *x, const double *z, double margin,
                       eco_window *window) {
    return narrow(canvas, 0, x, margin, window) && narrow(canvas, 1, z, margin, window);
}

/* A counting sort. */
static bool sort_into_cells(eco_canvas *canvas, double *x, double *z, eco_arena *scratch) {
    const eco_batch *batch = canvas->batch;
    const eco_area *bounds = &canvas->bounds;
    size_t side = (size_t)sqrt((double)batch->count / POSITIONS_A_CELL) + 1;
    uint32_t *starts = ECO_CLEAR(scratch, uint32_t, side * side + 2);
    uint32_t *places = ECO_TAKE(scratch, uint32_t, batch->count);
    if (!starts || !places) {
        return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        places[i] = (uint32_t)(cell_of(batch->z[i], bounds->z, bounds->depth, side) * side +
                               cell_of(batch->x[i], bounds->x, bounds->width, side));
        starts[places[i] + 2]++;
    }
    for (size_t cell = 2; cell < side * side + 2; cell++) {
        starts[cell] += starts[cell - 1];
    }
    for (size_t i = 0; i < batch->count; i++) {
        places[i] = starts[places[i] + 1]++;
        x[places[i]] = batch->x[i];
        z[places[i]] = batch->z[i];
    }
    canvas->columns = side;
    canvas->rows = side;
    canvas->starts = starts;
    canvas->places = places;
    return true;
}

bool eco_canvas_lay_out(eco_canvas *canvas, const eco_batch *batch, eco_arena *scratch) {
    *canvas = (eco_canvas){batch,   eco_batch_bounds(batch), batch->columns, batch->rows, batch->x,
                           batch->z};
    size_t padded = (batch->count + MOST_LANES - 1) / MOST_LANES * MOST_LANES;
    if (batch->columns > 0 && padded == batch->count) {
        return true;
    }
    double *x = eco_arena_copy(scratch, batch->x, batch->count, padded, sizeof *x);
    double *z = eco_arena_copy(scratch, batch->z, batch->count, padded, sizeof *z);
    if (!x || !z) {
        return false;
    }
    for (size_t i = batch->count; i < padded; i++) {
        x[i] = x[0];
        z[i] = z[0];
    }
    canvas->x = x;
    canvas->z = z;
    return batch->columns > 0 || sort_into_cells(canvas, x, z, scratch);
}
