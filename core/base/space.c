#include <ecotone/space.h>

static void find_span(const double *values, size_t count, double *start, double *span) {
    double low = values[0];
    double high = values[0];
    for (size_t i = 1; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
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
