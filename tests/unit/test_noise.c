/* What noise is like: its range, spread, smoothness, directions and periods. */
#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/noise.h>
#include <math.h>

#define COUNT 20000
#define KINDS 3
#define FRACTALS 3

typedef struct cloud {
    double x[COUNT];
    double z[COUNT];
} cloud;

typedef struct summary {
    double mean;
    double deviation;
    double low;
    double high;
} summary;

#define assert_between(value, low, high) \
    do { \
        double value_ = (value); \
        if (!(value_ >= (low) && value_ <= (high))) { \
            fail_msg("%s is %g, outside %g..%g", #value, value_, (double)(low), (double)(high)); \
        } \
    } while (0)

static eco_noise make_noise(int kind, int fractal, int octaves) {
    eco_noise noise = eco_noise_defaults();
    noise.kind = (eco_noise_kind)kind;
    noise.fractal = (eco_noise_fractal)fractal;
    noise.octaves = octaves;
    noise.stream = 5;
    return noise;
}

static void scatter(cloud *at, double x, double z, double span) {
    for (size_t i = 0; i < COUNT; i++) {
        at->x[i] = x + span * (eco_hash_unit(eco_hash(1, i)) - 0.5);
        at->z[i] = z + span * (eco_hash_unit(eco_hash(2, i)) - 0.5);
    }
}

static void sample(const eco_noise *noise, const cloud *at, double east, double south, float *out) {
    static cloud moved;
    for (size_t i = 0; i < COUNT; i++) {
        moved.x[i] = at->x[i] + east;
        moved.z[i] = at->z[i] + south;
    }
    eco_batch batch = eco_batch_points(COUNT, moved.x, moved.z);
    eco_noise_sample(noise, &batch, out);
}

static summary summarise(const float *values) {
    summary found = {0, 0, values[0], values[0]};
    for (size_t i = 0; i < COUNT; i++) {
        found.mean += (double)values[i] / COUNT;
        found.deviation += (double)values[i] * values[i] / COUNT;
        found.low = fmin(found.low, values[i]);
        found.high = fmax(found.high, values[i]);
    }
    found.deviation = sqrt(found.deviation - found.mean * found.mean);
    return found;
}

static summary summarise_noise(const eco_noise *noise, const cloud *at) {
    static float values[COUNT];
    sample(noise, at, 0, 0, values);
    return summarise(values);
}

static summary summarise_change(const eco_noise *noise, const cloud *at, double east,
                                double south) {
    static float before[COUNT];
    static float after[COUNT];
    sample(noise, at, 0, 0, before);
    sample(noise, at, east, south, after);
    for (size_t i = 0; i < COUNT; i++) {
        after[i] -= before[i];
    }
    return summarise(after);
}

static double greatest_change(const eco_noise *noise, const cloud *at, double east, double south) {
    summary change = summarise_change(noise, at, east, south);
    return fmax(-change.low, change.high);
}

static cloud points;

static void fills_its_range(void **state) {
    static const int octaves[] = {1, 2, 6, ECO_NOISE_MAX_OCTAVES};
    scatter(&points, 0, 0, 1000);
    for (int i = 0; i < KINDS * FRACTALS * (int)ECO_COUNT(octaves); i++) {
        eco_noise noise =
            make_noise(i % KINDS, i / KINDS % FRACTALS, octaves[i / KINDS / FRACTALS]);
        summary found = summarise_noise(&noise, &points);
        assert_between(found.low, -1, -0.75);
        assert_between(found.high, 0.75, 1);
        assert_between(found.deviation, 0.285, noise.octaves < 6 ? 0.55 : 0.325);
        if (noise.fractal == ECO_FRACTAL_SUM && noise.kind != ECO_NOISE_CELLULAR) {
            assert_between(found.mean, -0.012, 0.012);
        }
    }
}

static void stays_in_range_whatever_the_settings(void **state) {
    static const double numbers[] = {0, -3, 1e-300, 1e300, INFINITY, NAN};
    static float values[COUNT];
    scatter(&points, 0, 0, 2 * ECO_MAX_COORDINATE);
    eco_batch batches[] = {eco_batch_points(50, points.x, points.z),
                           eco_batch_grid(10, points.x, 5, points.z)};
    eco_noise noise;
    double *settings[] = {&noise.wavelength, &noise.lacunarity,      &noise.gain,    &noise.warp,
                          &noise.period_x,   &noise.warp_wavelength, &noise.period_z};
    for (size_t setting = 0; setting < ECO_COUNT(settings); setting++) {
        for (size_t i = 0; i < ECO_COUNT(numbers) * KINDS * 2; i++) {
            noise = make_noise((int)(i / 2 % KINDS), ECO_FRACTAL_SUM, i % 4 == 0 ? -1 : 1000);
            noise.period_z = 100;
            noise.warp = (double)(setting % 2);
            *settings[setting] = numbers[i / 2 / KINDS];
            eco_noise_sample(&noise, &batches[i % 2], values);
            for (size_t point = 0; point < 50; point++) {
                assert_between(values[point], -1, 1);
            }
        }
    }
}

static void is_as_good_far_away(void **state) {
    static const double distances[] = {1e9, ECO_MAX_COORDINATE - 100};
    for (int kind = 0; kind < KINDS; kind++) {
        eco_noise noise = make_noise(kind, ECO_FRACTAL_SUM, 3);
        noise.wavelength = 0.04;
        scatter(&points, 0, 0, 100);
        summary near = summarise_noise(&noise, &points);
        double roughness = summarise_change(&noise, &points, 0x1p-13, 0x1p-13).deviation;
        for (size_t i = 0; i < ECO_COUNT(distances); i++) {
            scatter(&points, distances[i], -distances[i], 100);
            summary far = summarise_noise(&noise, &points);
            assert_between(far.mean - near.mean, -0.015, 0.015);
            assert_between(far.deviation / near.deviation, 0.97, 1.03);
            summary change = summarise_change(&noise, &points, 0x1p-13, 0x1p-13);
            assert_between(change.deviation / roughness, 0.97, 1.03);
        }
    }
}

/* The steps are long enough that hundreds cross a cell's edge. In the last place, cell numbers
 * outgrow 32 bits. */
static void is_continuous(void **state) {
    static const double places[] = {0, -1e9, 0x1p32};
    for (size_t place = 0; place < ECO_COUNT(places); place++) {
        scatter(&points, places[place], places[place], 20);
        for (int i = 0; i < KINDS * 2; i++) {
            eco_noise noise = make_noise(i % KINDS, ECO_FRACTAL_SUM, 1);
            noise.period_x = i < KINDS ? 0 : 4;
            noise.period_z = i < KINDS ? 0 : 5;
            assert_between(greatest_change(&noise, &points, 0.01, 0), 0.005, 0.06);
            assert_between(greatest_change(&noise, &points, 0, 0.01), 0.005, 0.06);
        }
    }
}

static void repeats_at_its_period(void **state) {
    scatter(&points, 0, 0, 3000);
    for (int i = 0; i < KINDS * 2; i++) {
        eco_noise noise = make_noise(i % KINDS, ECO_FRACTAL_RIDGED, 4);
        noise.wavelength = 130;
        noise.lacunarity = 2.3;
        noise.warp = i < KINDS ? 0 : 40;
        noise.warp_wavelength = 2000;
        noise.warp_octaves = 3;
        noise.period_x = 1000;
        noise.period_z = 700.5;
        assert_between(greatest_change(&noise, &points, 1000, 0), 0, 1e-5);
        assert_between(greatest_change(&noise, &points, -5e6, 3 * 700.5), 0, 1e-5);
        assert_between(greatest_change(&noise, &points, 500, 0), 0.5, 2);
        assert_between(greatest_change(&noise, &points, 0.5, 0.5), 0.001, 0.25);
        noise.period_z = 0;
        assert_between(greatest_change(&noise, &points, 1000, 0), 0, 1e-5);
        assert_between(greatest_change(&noise, &points, 0, 700.5), 0.5, 2);
    }
}

static void keeps_its_wavelength_when_periodic(void **state) {
    static const double periods[] = {1, 1e4, 1e9};
    for (int i = 0; i < KINDS * (int)ECO_COUNT(periods); i++) {
        eco_noise noise = make_noise(i % KINDS, ECO_FRACTAL_SUM, 1);
        noise.wavelength = 0.01;
        scatter(&points, 0, 0, 10);
        double roughness = summarise_change(&noise, &points, 1e-4, 1e-4).deviation;
        noise.period_x = noise.period_z = periods[i / KINDS];
        summary change = summarise_change(&noise, &points, 1e-4, 1e-4);
        assert_between(change.deviation / roughness, 0.95, 1.05);
        scatter(&points, 0, 0, 1e-4);
        assert_between(greatest_change(&noise, &points, 2e-5, 2e-5), 0, 0.02);
    }
}

/* A bias toward the axes or the diagonals shows as a mean of cos 2a, 4a or 8a, where a is the
 * direction of the slope. Plain Perlin noise has -0.055 for 4a. */
static void slopes_face_every_way(void **state) {
    static float here[COUNT];
    static float east[COUNT];
    static float south[COUNT];
    scatter(&points, 0, 0, 1000);
    for (int kind = 0; kind < KINDS; kind++) {
        eco_noise noise = make_noise(kind, ECO_FRACTAL_RIDGED, 1);
        sample(&noise, &points, 0, 0, here);
        sample(&noise, &points, 0.001, 0, east);
        sample(&noise, &points, 0, 0.001, south);
        for (int turns = 2; turns <= 8; turns *= 2) {
            double bias = 0;
            for (size_t i = 0; i < COUNT; i++) {
                double direction = atan2f(south[i] - here[i], east[i] - here[i]);
                bias += cos(turns * direction) / COUNT;
            }
            assert_between(bias, -0.03, 0.03);
        }
    }
}

/* Over many streams, so that a value that is always 0, or always the same, would show. */
static void the_origin_is_like_anywhere(void **state) {
    static float values[COUNT];
    for (int i = 0; i < KINDS * 2; i++) {
        eco_noise noise = make_noise(i % KINDS, ECO_FRACTAL_SUM, 6);
        double position = i < KINDS ? 0 : 8;
        eco_batch batch = eco_batch_points(1, &position, &position);
        for (size_t stream = 0; stream < COUNT; stream++) {
            noise.stream = stream;
            eco_noise_sample(&noise, &batch, &values[stream]);
        }
        summary found = summarise(values);
        assert_between(found.mean, -0.012, 0.012);
        assert_between(found.deviation, 0.29, 0.325);
    }
}

static void billows_are_ridges_upside_down(void **state) {
    static float plain[COUNT];
    static float ridged[COUNT];
    static float billow[COUNT];
    float *outputs[] = {plain, ridged, billow};
    scatter(&points, 0, 0, 100);
    for (int fractal = 0; fractal < FRACTALS; fractal++) {
        eco_noise noise = make_noise(ECO_NOISE_SIMPLEX, fractal, 1);
        sample(&noise, &points, 0, 0, outputs[fractal]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_between(ridged[i] - (1 - 2 * fabsf(plain[i])), -1e-6, 1e-6);
        assert_true(billow[i] == -ridged[i]);
    }
}

/* Crests are not rounded off with the rest of the range: as many values lie in the top hundredth
 * as in the next. */
static void ridges_are_sharp(void **state) {
    static float values[COUNT];
    eco_noise noise = make_noise(ECO_NOISE_PERLIN, ECO_FRACTAL_RIDGED, 1);
    scatter(&points, 0, 0, 1000);
    sample(&noise, &points, 0, 0, values);
    double top = 0;
    double next = 0;
    for (size_t i = 0; i < COUNT; i++) {
        top += values[i] > 0.98;
        next += values[i] > 0.96 && values[i] <= 0.98;
    }
    assert_between(top / next, 0.85, 1.2);
}

/* Cellular noise of one octave rises by at most 2 in a wavelength. */
static void warp_moves_positions_by_its_distance(void **state) {
    static float plain[COUNT];
    static float warped[COUNT];
    eco_noise noise = make_noise(ECO_NOISE_CELLULAR, ECO_FRACTAL_SUM, 1);
    scatter(&points, 0, 0, 1000);
    sample(&noise, &points, 0, 0, plain);
    noise.warp = 0.01;
    sample(&noise, &points, 0, 0, warped);
    for (size_t i = 0; i < COUNT; i++) {
        warped[i] = (warped[i] - plain[i]) / 2;
    }
    summary moved = summarise(warped);
    assert_between(moved.deviation, 0.0028, 0.0032);
    assert_between(fmax(-moved.low, moved.high), 0.008, 0.01 * sqrt(2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_its_range),
        cmocka_unit_test(stays_in_range_whatever_the_settings),
        cmocka_unit_test(is_as_good_far_away),
        cmocka_unit_test(is_continuous),
        cmocka_unit_test(repeats_at_its_period),
        cmocka_unit_test(keeps_its_wavelength_when_periodic),
        cmocka_unit_test(slopes_face_every_way),
        cmocka_unit_test(the_origin_is_like_anywhere),
        cmocka_unit_test(billows_are_ridges_upside_down),
        cmocka_unit_test(ridges_are_sharp),
        cmocka_unit_test(warp_moves_positions_by_its_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
