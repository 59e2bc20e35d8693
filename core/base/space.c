#include <ecotone/simd.h>
#include <ecotone/space.h>

enum { LANES = 32 };

/* Each lane keeps extremes of its own, since a compiler may not reorder one running comparison. */
ECO_KERNEL(find_span, (const double *values, size_t count, double *start, double *span),
           (values, count, start, span)) {
    double low = values[0];
    double high = values[0];
    size_t done = 0;
    if (count >= (size_t)4 * LANES) {
        double lows[LANES];
        double highs[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            lows[lane] = highs[lane] = low;
        }
        for (; done + LANES <= count; done += LANES) {
            for (size_t lane = 0; lane < LANES; lane++) {
                double value = values[done + lane];
                lows[lane] = value < lows[lane] ? value : lows[lane];
                highs[lane] = value > highs[lane] ? value : highs[lane];
            }
        }
        for (size_t lane = 0; lane < LANES; lane++) {
            low = lows[lane] < low ? lows[lane] : low;
            high = highs[lane] > high ? highs[lane] : high;
        }
    }
    for (; done < count; done++) {
        low = values[done] < low ? values[done] : low;
        high = values[done] > high ? values[done] : high;
    }
    *start = low;
    *span = high - low;
}

eco_area eco_batch_bounds(const eco_batch *batch) {
    eco_area bounds;
    bool grid = batch->columns > 0;
    find_span(grid ? batch->column_x : batch->x, grid ? batch->columns : batch->count, &bounds.x,
              &bounds.width);
    find_span(grid ? batch->row_z : batch->z, grid ? batch->rows : batch->count, &bounds.z,
              &bounds.depth);
    return bounds;
}

static double *cell_centres(eco_arena *arena, double start, double span, size_t cells,
                            int64_t first, size_t count) {
    double *centres = ECO_TAKE(arena, double, count);
    for (size_t i = 0; centres && i < count; i++) {
        centres[i] = eco_cell_centre(start, span, cells, first + (int64_t)i);
    }
    return centres;
}

bool eco_window_batch(const eco_grid *grid, int64_t column, int64_t row, size_t columns,
                      size_t rows, eco_arena *arena, eco_batch *batch) {
    const eco_area *area = &grid->area;
    *batch = eco_batch_grid(
        columns, cell_centres(arena, area->x, area->width, grid->columns, column, columns), rows,
        cell_centres(arena, area->z, area->depth, grid->rows, row, rows));
    return batch->column_x && batch->row_z;
}

bool eco_grid_batch(const eco_grid *grid, eco_arena *arena, eco_batch *batch) {
    return eco_window_batch(grid, 0, 0, grid->columns, grid->rows, arena, batch);
}
