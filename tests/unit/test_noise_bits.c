/* A value depends on the settings and the position alone: not on the batch or the vector width. */
#include "base/digest.h"
#include "noise/plan.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <string.h>

/* More than a block each way, and no multiple of any vector. */
#define COLUMNS 163
#define ROWS 77
#define COUNT ((size_t)COLUMNS * ROWS)
/* Every kind and fractal; with and without warp and periods; near and far. */
#define VARIANTS 72

typedef struct field {
    double column_x[COLUMNS];
    double row_z[ROWS];
    double x[COUNT];
    double z[COUNT];
    eco_batch grid;
    eco_batch points;
} field;

static field place;
static float expected[COUNT];
static float actual[COUNT + 1];

/* Uneven, so that a step may stay in a lattice row, enter the next, or skip many. */
static void fill_axis(double *axis, size_t count, double position) {
    for (size_t i = 0; i < count; i++) {
        double random = eco_hash_unit(eco_hash(count, i));
        position += random * random * random * 30;
        axis[i] = position;
    }
}

static eco_noise set_up(int variant) {
    fill_axis(place.column_x, COLUMNS, variant < VARIANTS / 2 ? -300 : 1e9);
    fill_axis(place.row_z, ROWS, variant < VARIANTS / 2 ? -200 : -ECO_MAX_COORDINATE);
    place.grid = eco_batch_grid(COLUMNS, place.column_x, ROWS, place.row_z);
    for (size_t i = 0; i < COUNT; i++) {
        place.x[i] = eco_batch_x(&place.grid, i);
        place.z[i] = eco_batch_z(&place.grid, i);
    }
    place.points = eco_batch_points(COUNT, place.x, place.z);

    eco_noise noise = eco_noise_defaults();
    noise.kind = (eco_noise_kind)(variant % 3);
    noise.fractal = (eco_noise_fractal)(variant / 3 % 3);
    noise.stream = (uint64_t)variant;
    noise.wavelength = 90;
    noise.octaves = 1 + variant % 5;
    noise.lacunarity = 2.9;
    noise.warp = variant / 9 % 2 ? 25 : 0;
    noise.warp_wavelength = 70;
    noise.warp_octaves = 2;
    noise.period_x = variant / 18 % 2 ? 333.3 : 0;
    noise.period_z = variant / 18 % 2 ? 100 : 0;
    return noise;
}

static void every_level_and_batch_gives_the_golden_bits(void **state) {
    eco_digest digest = {0};
    for (int variant = 0; variant < VARIANTS; variant++) {
        eco_noise noise = set_up(variant);
        eco_noise_sample(&noise, &place.grid, expected);
        eco_digest_bytes(&digest, expected, sizeof expected);
        for (int i = 0; i < 2 * ((int)eco_simd_level() + 1); i++) {
            memset(actual, 0, sizeof actual);
            eco_noise_sample_at((eco_simd)(i / 2), &noise, i % 2 ? &place.grid : &place.points,
                                actual);
            assert_memory_equal(actual, expected, sizeof expected);
        }
    }
    assert_int_equal(digest.low, 0x4abf48e8084c1924U);
}

/* Also checks that nothing is written past the end. */
static void check_part(eco_simd level, const eco_noise *noise, const eco_batch *part,
                       size_t first) {
    actual[part->count] = 7;
    eco_noise_sample_at(level, noise, part, actual);
    assert_true(actual[part->count] == 7);
    size_t width = part->columns > 0 ? part->columns : part->count;
    for (size_t row = 0; row * width < part->count; row++) {
        assert_memory_equal(actual + row * width, expected + first + row * COLUMNS,
                            width * sizeof(float));
    }
}

static void parts_match_the_whole(void **state) {
    for (int variant = 0; variant < VARIANTS; variant++) {
        eco_noise noise = set_up(variant);
        eco_noise_sample(&noise, &place.grid, expected);
        for (size_t size = 0; size <= 34; size++) {
            eco_simd level = (eco_simd)((size + (size_t)variant / 3) % (eco_simd_level() + 1));
            size_t first = size * COLUMNS + 3;
            eco_batch points = eco_batch_points(size, place.x + first, place.z + first);
            eco_batch grid =
                eco_batch_grid(size, place.column_x + 3, 35 - size, place.row_z + size);
            check_part(level, &noise, &points, first);
            check_part(level, &noise, &grid, first);
        }
    }
}

static void cells_match_at_every_level_and_batch(void **state) {
    static float expected_random[COUNT];
    static float random[COUNT];
    set_up(VARIANTS - 1);
    eco_noise_cells(&(eco_noise){.stream = 3, .wavelength = 2.5}, &place.grid, expected,
                    expected_random);
    for (int i = 0; i < 2 * ((int)eco_simd_level() + 1); i++) {
        const eco_batch *batch = i % 2 ? &place.grid : &place.points;
        memset(actual, 0, sizeof actual);
        memset(random, 0, sizeof random);
        ECO_SIMD_AT(i / 2, eco_noise_run_cells)
        (&(eco_noise){.stream = 3, .wavelength = 2.5}, batch, actual, random);
        assert_memory_equal(actual, expected, sizeof expected);
        assert_memory_equal(random, expected_random, sizeof random);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_and_batch_gives_the_golden_bits),
        cmocka_unit_test(parts_match_the_whole),
        cmocka_unit_test(cells_match_at_every_level_and_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
