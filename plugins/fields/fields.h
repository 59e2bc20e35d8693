#ifndef FIELDS_H
#define FIELDS_H

#include <ecotone/plugin.h>

extern const eco_stage eco_noise_stage;
extern const eco_stage eco_formula_stage;
extern const eco_stage eco_slope_stage;
extern const eco_stage eco_resample_stage;
extern const eco_stage eco_curve_stage;
extern const eco_stage eco_ramp_stage;
extern const eco_stage eco_distance_stage;
extern const eco_stage eco_rgb_stage;
extern const eco_stage eco_mix_stage;

#endif
