#include "noise/plan.h"

#include <ecotone/hash.h>
#include <math.h>

/* Octaves seldom peak together, so their weighted mean huddles in the middle of its range. It is
 * stretched to at least this standard deviation, which leaves few values beyond -1..1. */
#define LEAST_DEVIATION 0.3
/* Stretched values up to this size stay distinct. */
#define GREATEST_LIMIT 1.25

typedef struct moments {
    double mean;
    double deviation;
} moments;

/* Of one octave in -1..1, by kind: as it is, and folded into hollows. Found by sampling. */
static const moments octave_moments[][2] = {
    [ECO_NOISE_PERLIN] = {{0, 0.213}, {-0.656, 0.251}},
    [ECO_NOISE_SIMPLEX] = {{0, 0.539}, {-0.065, 0.538}},
    [ECO_NOISE_CELLULAR] = {{-0.141, 0.379}, {-0.335, 0.461}},
};

/* The greatest size of the values that kinds.h gives. Perlin's is in the middle of a cell: the
 * root of a half from the ramps, and a quarter of the twist. */
static const double octave_peaks[] = {
    [ECO_NOISE_PERLIN] = 0.70710678 + ECO_PERLIN_TWIST / 4,
    [ECO_NOISE_SIMPLEX] = 1.0 / 16,
    [ECO_NOISE_CELLULAR] = 0.5,
};

eco_noise_axis eco_noise_plan_axis(uint64_t bits, double frequency, double period, double step) {
    eco_noise_axis axis = {frequency, (double)(int32_t)(bits >> 48) * 0x1p-16 - 0.5,
                           (uint32_t)bits};
    if (period > 0) {
        double wanted = period * frequency;
        /* Cell numbers have 32 bits, so any multiple of 2^32 repeats without help. */
        bool countable = wanted > 0 && wanted < 0x1p32 - step;
        double unit = countable ? step : 0x1p32;
        double repeats = floor(wanted / unit + 0.5);
        double cells = unit * (repeats > 1 ? repeats : 1);
        axis.frequency = cells / period;
        axis.cells = countable ? (uint32_t)cells : 0;
    }
    return axis;
}

/* For values that go as far as `reach`, which is 1 or more. Where it is 1, as it mostly is on the
 * side of a fold's creases, nothing is bent and they stay sharp. */
static eco_noise_end plan_end(double reach) {
    float limit = (float)(reach < GREATEST_LIMIT ? reach : GREATEST_LIMIT);
    return (eco_noise_end){2 - limit, limit, limit > 1 ? 0.25F / (limit - 1) : 0};
}

/* `total` is the sum of the octaves' weights, and `squares` the sum of their squares. */
static eco_noise_fit plan_fit(const eco_noise *noise, double total, double squares) {
    bool folded = noise->fractal != ECO_FRACTAL_SUM;
    moments octave = octave_moments[noise->kind][folded];
    double stretch = LEAST_DEVIATION * total / (octave.deviation * sqrt(squares));
    stretch = stretch > 1 ? stretch : 1;

    /* The mean moves toward 0 as far as it can while both ends of the range stay within reach. */
    double slack = stretch - 1;
    double lift = -octave.mean * stretch < slack ? -octave.mean * stretch : slack;
    double sign = noise->fractal == ECO_FRACTAL_RIDGED ? -1 : 1;
    return (eco_noise_fit){
        .scale = (float)(sign * (folded ? 2 : 1) * stretch / (total * octave_peaks[noise->kind])),
        .shift = (float)(sign * (folded ? lift - stretch : lift)),
        .low = plan_end(stretch - sign * lift),
        .high = plan_end(stretch + sign * lift),
    };
}

void eco_noise_make_plan(const eco_noise *noise, eco_noise_plan *plan) {
    int count = noise->octaves < ECO_NOISE_MAX_OCTAVES ? noise->octaves : ECO_NOISE_MAX_OCTAVES;
    plan->octave_count = count > 1 ? count : 1;
    plan->kind = noise->kind;
    plan->folded = noise->fractal != ECO_FRACTAL_SUM;
    plan->period_x = noise->period_x;
    plan->period_z = noise->period_z;

    /* Every other row of the simplex lattice is shifted, so it takes two to repeat. */
    bool simplex = noise->kind == ECO_NOISE_SIMPLEX;
    double rows_per_column = simplex ? 1 / ECO_SIMPLEX_ROW_PITCH : 1;
    double frequency = 1 / noise->wavelength;
    double weight = 1;
    double total = 0;
    double squares = 0;
    for (int i = 0; i < plan->octave_count; i++) {
        eco_noise_octave *octave = &plan->octaves[i];
        uint64_t first = 2 * (uint64_t)i;
        octave->x =
            eco_noise_plan_axis(eco_hash(noise->stream, first), frequency, noise->period_x, 1);
        octave->z =
            eco_noise_plan_axis(eco_hash(noise->stream, first + 1), frequency * rows_per_column,
                                noise->period_z, simplex ? 2 : 1);
        octave->weight = (float)weight;
        total += weight;
        squares += weight * weight;
        frequency *= noise->lacunarity;
        weight *= fabs(noise->gain);
    }
    plan->fit = plan_fit(noise, total, squares);
}
