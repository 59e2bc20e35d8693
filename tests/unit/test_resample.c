#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/resample.h>
#include <math.h>

/* The batch is more than one of the resampler's runs each way. */
enum { MOST_CELLS = 150 * 140, COLUMNS = 139, ROWS = 131, COUNT = COLUMNS * ROWS };

static const eco_reading readings[] = {ECO_SMOOTH, ECO_LINEAR, ECO_NEAREST};
static const eco_grid grids[] = {
    {{0, 0, 1000, 700}, 150, 140}, {{-33.3, 7.1, 100.7, 0.9}, 7, 9}, {{0, 0, 10, 10}, 1, 1},
    {{5, 5, 30, 20}, 3, 2},        {{0, 0, 64, 1}, 64, 1},
};

static float cells[MOST_CELLS];
static float results[COUNT];

static eco_raster random_raster(eco_grid grid, bool wraps) {
    for (size_t i = 0; i < MOST_CELLS; i++) {
        cells[i] = (float)(200 * eco_hash_unit(eco_hash(1, i)) - 100);
    }
    return (eco_raster){grid, wraps, cells};
}

/* A grid of positions that are also listed one by one. */
static eco_batch batch_of(eco_grid grid) {
    static double column_x[COLUMNS + 20];
    static double row_z[ROWS + 20];
    static double x[MOST_CELLS];
    static double z[MOST_CELLS];
    eco_batch batch = eco_batch_grid(grid.columns, column_x, grid.rows, row_z);
    for (size_t i = 0; i < batch.count; i++) {
        x[i] = column_x[i % grid.columns] = eco_grid_x(&grid, (int64_t)(i % grid.columns));
        z[i] = row_z[i / grid.columns] = eco_grid_z(&grid, (int64_t)(i / grid.columns));
    }
    batch.x = x;
    batch.z = z;
    return batch;
}

/* The textbook kernels, by distance in cells. */
static double kernel(eco_reading reading, double offset) {
    double d = fabs(offset);
    if (reading == ECO_NEAREST) {
        return offset >= -0.5 - 1e-7 && offset < 0.5 - 1e-7;
    }
    if (reading == ECO_LINEAR) {
        return fmax(0, 1 - d);
    }
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
}

static double bring_in(double cell, size_t count, bool wraps) {
    double n = (double)count;
    return wraps ? cell - n * floor(cell / n) : fmin(fmax(cell, 0), n - 1);
}

static double reference(const eco_raster *raster, eco_reading reading, double x, double z) {
    eco_grid grid = raster->grid;
    double u = (x - grid.area.x) / grid.area.width * (double)grid.columns - 0.5;
    double v = (z - grid.area.z) / grid.area.depth * (double)grid.rows - 0.5;
    u = bring_in(u, grid.columns, raster->wraps);
    v = bring_in(v, grid.rows, raster->wraps);
    double sum = 0;
    for (int j = (int)v - 1; j <= (int)v + 2; j++) {
        for (int i = (int)u - 1; i <= (int)u + 2; i++) {
            size_t cell = (size_t)bring_in(j, grid.rows, raster->wraps) * grid.columns +
                          (size_t)bring_in(i, grid.columns, raster->wraps);
            sum += kernel(reading, u - i) * kernel(reading, v - j) * cells[cell];
        }
    }
    return sum;
}

static void check_area(const eco_raster *raster, eco_area area, double tolerance) {
    static float scattered[COUNT];
    eco_batch batch = batch_of((eco_grid){area, COLUMNS, ROWS});
    eco_batch points = eco_batch_points(COUNT, batch.x, batch.z);
    for (size_t r = 0; r < ECO_COUNT(readings); r++) {
        eco_raster_sample(raster, readings[r], &batch, results);
        eco_raster_sample(raster, readings[r], &points, scattered);
        assert_memory_equal(results, scattered, sizeof results);
        for (size_t i = 0; i < COUNT; i += 13) {
            double want = reference(raster, readings[r], batch.x[i], batch.z[i]);
            assert_true(fabs(results[i] - want) < tolerance);
        }
    }
}

static void grids_and_points_agree_with_the_kernels(void **state) {
    for (size_t i = 0; i < 2 * ECO_COUNT(grids); i++) {
        eco_raster raster = random_raster(grids[i / 2], i % 2);
        eco_area own = raster.grid.area;
        check_area(&raster, own, 1e-3);
        check_area(&raster, eco_area_grown(own, 1.37 * own.width), 1e-3);
        check_area(&raster, (eco_area){own.x + own.width / 3, own.z + own.depth / 3, 9.1, 0.3},
                   1e-3);
        check_area(&raster, (eco_area){-1e10, 1e10 - 777, 555, 777}, 1e-2);
    }
}

static void every_reading_is_exact_at_the_centres(void **state) {
    static float got[MOST_CELLS];
    static const eco_area areas[] = {
        {0, 0, 1000, 700}, {-0.1, 0.7, 1.0 / 3, 1e-3}, {1e10 - 100.3, -1e10, 100.3, 33.1}};
    for (size_t i = 0; i < 2 * ECO_COUNT(areas); i++) {
        eco_raster raster = random_raster((eco_grid){areas[i / 2], 150, 140}, i % 2);
        eco_batch batch = batch_of(raster.grid);
        for (size_t r = 0; r < ECO_COUNT(readings); r++) {
            eco_raster_sample(&raster, readings[r], &batch, got);
            assert_memory_equal(got, cells, sizeof got);
        }
    }
}

static void level_ground_stays_level(void **state) {
    eco_raster raster = random_raster(grids[1], false);
    for (size_t i = 0; i < MOST_CELLS; i++) {
        cells[i] = 123.456F;
    }
    eco_batch batch = batch_of((eco_grid){raster.grid.area, COLUMNS, ROWS});
    for (size_t r = 0; r < ECO_COUNT(readings); r++) {
        eco_raster_sample(&raster, readings[r], &batch, results);
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(results[i] == 123.456F);
        }
    }
}

static void picking_gives_a_border_to_the_cell_after_it(void **state) {
    const uint8_t bytes[] = {1, 2, 3};
    const uint16_t labels[] = {1000, 2000, 3000};
    const double x[] = {-0.01, 0, 0.0999, 0.1, 0.2, 0.3};
    const double z[ECO_COUNT(x)] = {0};
    eco_batch points = eco_batch_points(ECO_COUNT(x), x, z);
    eco_batch grid = eco_batch_grid(ECO_COUNT(x), x, 1, z);
    uint8_t held[ECO_COUNT(x)];
    uint16_t wrapped[ECO_COUNT(x)];
    eco_raster_pick(&(eco_raster){{{0, 0, 0.3, 1}, 3, 1}, false, bytes}, 1, &points, held);
    eco_raster_pick(&(eco_raster){{{0, 0, 0.3, 1}, 3, 1}, true, labels}, 2, &grid, wrapped);
    assert_memory_equal(held, ((uint8_t[]){1, 1, 1, 2, 3, 3}), sizeof held);
    assert_memory_equal(wrapped, ((uint16_t[]){3000, 1000, 1000, 2000, 3000, 1000}),
                        sizeof wrapped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_and_points_agree_with_the_kernels),
        cmocka_unit_test(every_reading_is_exact_at_the_centres),
        cmocka_unit_test(level_ground_stays_level),
        cmocka_unit_test(picking_gives_a_border_to_the_cell_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
