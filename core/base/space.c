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
