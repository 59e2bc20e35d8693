#include "noise/plan.h"

eco_noise eco_noise_defaults(void) {
    return (eco_noise){
        .kind = ECO_NOISE_PERLIN,
        .fractal = ECO_FRACTAL_SUM,
        .wavelength = 1,
        .octaves = 1,
        .lacunarity = 2,
        .gain = 0.5,
        .warp_wavelength = 1,
        .warp_octaves = 1,
    };
}

void eco_noise_sample_at(eco_simd level, const eco_noise *noise, const eco_batch *batch,
                         float *out) {
    if (noise->warp != 0) {
        ECO_SIMD_AT(level, eco_noise_run_warped)(noise, batch, out);
        return;
    }
    eco_noise_plan plan;
    eco_noise_make_plan(noise, &plan);
    ECO_SIMD_AT(level, eco_noise_run)(&plan, batch, out);
}

void eco_noise_sample(const eco_noise *noise, const eco_batch *batch, float *out) {
    eco_noise_sample_at(eco_simd_level(), noise, batch, out);
}

void eco_noise_cells(const eco_noise *noise, const eco_batch *batch, float *distance,
                     float *random) {
    ECO_SIMD_PICK(eco_noise_run_cells)(noise, batch, distance, random);
}
