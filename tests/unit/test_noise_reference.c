/* Noise against its definition, worked out in double by visiting every lattice point nearby. Only
 * the hash and the plan are shared with the library. */
#include "noise/plan.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <math.h>

#define COUNT 20000

/* A lattice point, and the way from it to the position, in cells. */
typedef struct corner {
    uint32_t column_key;
    uint32_t row_key;
    double x;
    double z;
} corner;

static corner find_corner(const eco_noise_octave *octave, double x, double z, int east, int south) {
    double across = x * octave->x.frequency + octave->x.offset + 0.5;
    double down = z * octave->z.frequency + octave->z.offset + 0.5;
    int64_t column = (int64_t)floor(across) + east;
    int64_t row = (int64_t)floor(down) + south;
    return (corner){(uint32_t)column * 0x9e3779b1U + octave->x.salt,
                    (uint32_t)row * 0x6c8e9cf5U + octave->z.salt, across - (double)column,
                    down - (double)row};
}

static uint32_t gradient_bits(corner at) {
    return (at.column_key ^ at.row_key) * (at.column_key ^ at.row_key);
}

static double ramp(corner at) {
    double angle = ((gradient_bits(at) >> 27 & 15) + 0.5) * ECO_PI / 8;
    return cos(angle) * at.x + sin(angle) * at.z;
}

static double fade(double way) {
    double t = fmin(fabs(way), 1);
    return 1 - (6 * pow(t, 5) - 15 * pow(t, 4) + 10 * pow(t, 3));
}

static double perlin_part(corner at) {
    double twist = gradient_bits(at) >> 31 ? -1.6 : 1.6;
    return fade(at.x) * fade(at.z) * (ramp(at) + twist * at.x * at.z);
}

/* A corner lies one cell west of where its keys would put it, or half a cell in odd rows. */
static double simplex_part(corner at) {
    at.x += at.row_key % 2 ? 0.5 : 1;
    at.z *= sqrt(3) / 2;
    return pow(fmax(0, 0.75 - at.x * at.x - at.z * at.z), 4) * ramp(at);
}

static double centre_distance(corner at) {
    uint32_t bits = at.column_key ^ at.row_key;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return hypot(at.x - (bits >> 16) / 65536.0, at.z - (bits & 0xffff) / 65536.0);
}

/* Cellular noise gives each centre the keys of the cell to its south-east. */
static double octave_value(eco_noise_kind kind, const eco_noise_octave *octave, double x,
                           double z) {
    double sum = 0;
    double nearest = 1;
    for (int i = 0; i < 25; i++) {
        corner at = find_corner(octave, x, z, i % 5 - 1, i / 5 - 1);
        if (kind == ECO_NOISE_CELLULAR) {
            at.x += 1;
            at.z += 1;
            nearest = fmin(nearest, centre_distance(at));
        } else {
            sum += kind == ECO_NOISE_PERLIN ? perlin_part(at) : simplex_part(at);
        }
    }
    return kind == ECO_NOISE_CELLULAR ? nearest - 0.5 : sum;
}

static double reference(const eco_noise *noise, double x, double z) {
    eco_noise_plan plan;
    eco_noise_make_plan(noise, &plan);
    double sum = 0;
    for (int i = 0; i < noise->octaves; i++) {
        eco_noise_octave octave = plan.octaves[i];
        octave.x.frequency = pow(noise->lacunarity, i) / noise->wavelength;
        octave.z.frequency =
            octave.x.frequency / (noise->kind == ECO_NOISE_SIMPLEX ? sqrt(0.75) : 1);
        double value = octave_value(noise->kind, &octave, x, z);
        sum += pow(noise->gain, i) * (noise->fractal == ECO_FRACTAL_SUM ? value : fabs(value));
    }
    double value = sum * plan.fit.scale + plan.fit.shift;
    double limit = value < 0 ? plan.fit.low.limit : plan.fit.high.limit;
    if (fabs(value) <= 2 - limit) {
        return value;
    }
    double short_of_limit = limit - fabs(value);
    return copysign(short_of_limit > 0 ? 1 - pow(short_of_limit, 2) / (4 * (limit - 1)) : 1, value);
}

static double x[COUNT];
static double z[COUNT];

static eco_batch scatter(size_t count, double span) {
    for (size_t i = 0; i < count; i++) {
        x[i] = span * (eco_hash_unit(eco_hash(3, i)) - 0.5);
        z[i] = span * (eco_hash_unit(eco_hash(4, i)) - 0.5);
    }
    return eco_batch_points(count, x, z);
}

static void noise_matches_its_definition(void **state) {
    static float values[COUNT];
    for (int variant = 0; variant < 18; variant++) {
        eco_batch batch = scatter(500, variant < 9 ? 1000 : 2e9);
        eco_noise noise = eco_noise_defaults();
        noise.kind = (eco_noise_kind)(variant % 3);
        noise.fractal = (eco_noise_fractal)(variant / 3 % 3);
        noise.stream = (uint64_t)variant;
        noise.wavelength = 37;
        noise.octaves = 1 + variant % 4;
        noise.lacunarity = 1.9;
        noise.gain = 0.6;
        eco_noise_sample(&noise, &batch, values);
        for (size_t i = 0; i < batch.count; i++) {
            assert_float_equal(values[i], reference(&noise, x[i], z[i]), 2e-5);
        }
    }
}

static void cells_find_the_nearest_centre(void **state) {
    static float distance[COUNT];
    static float random[COUNT];
    eco_batch batch = scatter(COUNT, 1e6);
    eco_noise_cells(&(eco_noise){.stream = 9, .wavelength = 40}, &batch, distance, random);
    eco_noise_octave lattice = {{1 / 40.0, -0.5, (uint32_t)eco_hash(9, 0)},
                                {1 / 40.0, -0.5, (uint32_t)eco_hash(9, 1)}};
    size_t beyond_a_cell = 0;
    size_t tenths[10] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        double nearest = INFINITY;
        for (int cell = 0; cell < 49; cell++) {
            corner at = find_corner(&lattice, x[i], z[i], cell % 7 - 3, cell / 7 - 3);
            nearest = fmin(nearest, centre_distance(at));
        }
        assert_float_equal(distance[i], nearest * 40, 1e-4);
        assert_true(random[i] > 0 && random[i] < 1);
        beyond_a_cell += nearest > 1;
        tenths[(size_t)(random[i] * 10.0)]++;
    }
    assert_true(beyond_a_cell > 0);
    for (size_t i = 0; i < 10; i++) {
        assert_in_range(tenths[i], 1850, 2150);
    }
}

/* Steps of 5 cm along 1 km cross from one centre to the next a little more than once a spacing. */
static void a_number_belongs_to_its_centre(void **state) {
    static float distance[COUNT];
    static float random[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = 1e9 + (double)i * 0.05;
        z[i] = 3;
    }
    eco_batch batch = eco_batch_points(COUNT, x, z);
    eco_noise_cells(&(eco_noise){.stream = 9, .wavelength = 10}, &batch, distance, random);
    size_t changes = 0;
    for (size_t i = 1; i < COUNT; i++) {
        assert_float_equal(distance[i], distance[i - 1], 0.0501);
        changes += random[i] != random[i - 1];
    }
    assert_in_range(changes, 100, 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_matches_its_definition),
        cmocka_unit_test(cells_find_the_nearest_centre),
        cmocka_unit_test(a_number_belongs_to_its_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
