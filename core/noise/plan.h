/* Noise settings, worked out into the numbers that the vector code needs. */
#ifndef ECO_NOISE_PLAN_H
#define ECO_NOISE_PLAN_H

#include "base/levels.h"

#include <ecotone/noise.h>

/* The distance between rows of the simplex lattice, whose triangles have sides of 1. */
#define ECO_SIMPLEX_ROW_PITCH 0.86602540378443865

/* Ramps alone, in however many directions, weave a plaid along the axes that hill shading shows.
 * So each Perlin corner also has a saddle, +-twist * x * z, whose waves run along the diagonals.
 * At this strength slopes face every way equally often, to within 2%. */
#define ECO_PERLIN_TWIST 1.6F

/* The lattice along x or z. Cell n is centred where position * frequency + offset is n. */
typedef struct eco_noise_axis {
    double frequency;
    double offset;  /* from -0.5, and below 0.5 */
    uint32_t salt;  /* random bits for the hash */
    uint32_t cells; /* after which it repeats; 0 stands for 2^32 */
} eco_noise_axis;

typedef struct eco_noise_octave {
    eco_noise_axis x;
    eco_noise_axis z;
    float weight; /* never negative, so that folding may come after it */
} eco_noise_octave;

/* One end of the range. Sizes up to `knee` are kept as they are; from there they bend along a
 * parabola that levels out at 1 when they reach `limit`. */
typedef struct eco_noise_end {
    float knee;
    float limit;
    float bend;
} eco_noise_end;

/* Takes the sum of the octaves to -1..1: sum * scale + shift, and then the ends. */
typedef struct eco_noise_fit {
    float scale;
    float shift;
    eco_noise_end low;
    eco_noise_end high;
} eco_noise_fit;

typedef struct eco_noise_plan {
    eco_noise_kind kind;
    bool folded; /* each octave counts by its absolute value */
    double period_x;
    double period_z;
    eco_noise_fit fit;
    int octave_count;
    eco_noise_octave octaves[ECO_NOISE_MAX_OCTAVES];
} eco_noise_plan;

/* A period must hold a whole number of the lattice's own repeats, each `step` cells long. */
eco_noise_axis eco_noise_plan_axis(uint64_t bits, double frequency, double period, double step);
/* Leaves out the warp. */
void eco_noise_make_plan(const eco_noise *noise, eco_noise_plan *plan);

/* For a grid, these read the axes alone. */
ECO_SIMD_DECLARE(void, eco_noise_run,
                 (const eco_noise_plan *plan, const eco_batch *batch, float *out));
ECO_SIMD_DECLARE(void, eco_noise_run_warped,
                 (const eco_noise *noise, const eco_batch *batch, float *out));
ECO_SIMD_DECLARE(void, eco_noise_run_cells,
                 (const eco_noise *noise, const eco_batch *batch, float *distance, float *random));

/* eco_noise_sample, at a level that the processor has. */
void eco_noise_sample_at(eco_simd level, const eco_noise *noise, const eco_batch *batch,
                         float *out);

#endif
