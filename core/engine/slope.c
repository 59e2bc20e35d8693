/* The one definition of slope, which the `slope` layer and the rules for trees share. */
#include <ecotone/plugin.h>

#include <math.h>

ECO_KERNEL(shift, (const double *positions, size_t count, double by, double *restrict moved),
           (positions, count, by, moved)) {
    for (size_t i = 0; i < count; i++) {
        moved[i] = positions[i] + by;
    }
}

static const double *shifted(eco_arena *arena, const double *positions, size_t count, double by) {
    double *moved = by == 0 ? NULL : ECO_TAKE(arena, double, count);
    if (moved) {
        shift(positions, count, by, moved);
    }
    return by == 0 ? positions : moved;
}

const float *eco_call_sample_beside(eco_call *call, const eco_batch *batch, int input, double east,
                                    double south) {
    eco_arena *scratch = call->scratch;
    eco_batch beside =
        batch->columns > 0
            ? eco_batch_grid(batch->columns,
                             shifted(scratch, batch->column_x, batch->columns, east), batch->rows,
                             shifted(scratch, batch->row_z, batch->rows, south))
            : eco_batch_points(batch->count, shifted(scratch, batch->x, batch->count, east),
                               shifted(scratch, batch->z, batch->count, south));
    return eco_arena_failed(scratch) ? NULL : eco_call_sample_one(call, &beside, input);
}

ECO_KERNEL(measure, (const float *const *sides, double run, size_t count, float *restrict slope),
           (sides, run, count, slope)) {
    const float *west = sides[0];
    const float *east = sides[1];
    const float *north = sides[2];
    const float *south = sides[3];
    for (size_t i = 0; i < count; i++) {
        double across = (double)east[i] - west[i];
        double down = (double)south[i] - north[i];
        slope[i] = (float)(sqrt(across * across + down * down) / run);
    }
}

bool eco_call_slope(eco_call *call, const eco_batch *batch, int input, double step, float *slope) {
    static const double directions[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    eco_mark mark = eco_arena_mark(call->scratch);
    const float *sides[4];
    for (size_t i = 0; i < 4; i++) {
        sides[i] = eco_call_sample_beside(call, batch, input, directions[i][0] * step,
                                          directions[i][1] * step);
        if (!sides[i]) {
            return false;
        }
    }
    measure(sides, 2 * step, batch->count, slope);
    eco_arena_rewind(call->scratch, mark);
    return true;
}
