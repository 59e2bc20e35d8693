/* Noise at positions that two further noises have moved. On a grid those two take the fast path. */
#include "base/lanes.h"
#include "noise/plan.h"

#include <ecotone/hash.h>

#define PART_COLUMNS 128
#define PART_ROWS 16
#define PART_POINTS (PART_COLUMNS * PART_ROWS)

typedef struct warp {
    eco_noise_plan along_x;
    eco_noise_plan along_z;
    eco_noise_plan noise;
    double distance;
} warp;

static void plan_warp(const eco_noise *noise, warp *plans) {
    eco_noise mover = eco_noise_defaults();
    mover.wavelength = noise->warp_wavelength;
    mover.octaves = noise->warp_octaves;
    mover.period_x = noise->period_x;
    mover.period_z = noise->period_z;
    /* The octaves take their streams from the small numbers. */
    mover.stream = eco_hash(noise->stream, UINT32_MAX);
    eco_noise_make_plan(&mover, &plans->along_x);
    mover.stream = eco_hash(noise->stream, UINT32_MAX - 1);
    eco_noise_make_plan(&mover, &plans->along_z);
    eco_noise_make_plan(noise, &plans->noise);
    plans->distance = noise->warp;
}

/* A grid's rows are `stride` apart in `out`. Scattered positions are cut into rows as well. */
static void run_part(const warp *plans, const eco_batch *part, float *out, size_t stride) {
    float move_x[PART_POINTS];
    float move_z[PART_POINTS];
    ECO_SIMD_NAME(eco_noise_run)(&plans->along_x, part, move_x);
    ECO_SIMD_NAME(eco_noise_run)(&plans->along_z, part, move_z);

    bool grid = part->columns > 0;
    size_t width = grid ? part->columns : PART_COLUMNS;
    for (size_t row = 0; row * width < part->count; row++) {
        size_t first = row * width;
        size_t count = eco_min_size(part->count - first, width);
        const double *from_x = grid ? part->column_x : part->x + first;
        double x[PART_COLUMNS];
        double z[PART_COLUMNS];
        for (size_t i = 0; i < count; i++) {
            x[i] = from_x[i] + plans->distance * move_x[first + i];
            z[i] = (grid ? part->row_z[row] : part->z[first + i]) +
                   plans->distance * move_z[first + i];
        }
        eco_batch moved = eco_batch_points(count, x, z);
        ECO_SIMD_NAME(eco_noise_run)(&plans->noise, &moved, out + row * stride);
    }
}

void ECO_SIMD_NAME(eco_noise_run_warped)(const eco_noise *noise, const eco_batch *batch,
                                         float *out) {
    warp plans;
    plan_warp(noise, &plans);
    if (batch->columns == 0) {
        for (size_t first = 0; first < batch->count; first += PART_POINTS) {
            eco_batch part = eco_batch_points(eco_min_size(batch->count - first, PART_POINTS),
                                              batch->x + first, batch->z + first);
            run_part(&plans, &part, out + first, PART_COLUMNS);
        }
        return;
    }
    for (size_t row = 0; row < batch->rows; row += PART_ROWS) {
        for (size_t column = 0; column < batch->columns; column += PART_COLUMNS) {
            eco_batch part = eco_batch_grid(
                eco_min_size(batch->columns - column, PART_COLUMNS), batch->column_x + column,
                eco_min_size(batch->rows - row, PART_ROWS), batch->row_z + row);
            run_part(&plans, &part, out + row * batch->columns + column, batch->columns);
        }
    }
}
