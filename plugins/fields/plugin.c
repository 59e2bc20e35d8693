/* General stages that make and reshape fields. */
#include "fields.h"

ECO_PLUGIN("fields", .stages = ECO_STAGES(&eco_noise_stage, &eco_formula_stage, &eco_slope_stage,
                                          &eco_resample_stage, &eco_curve_stage, &eco_ramp_stage,
                                          &eco_distance_stage, &eco_rgb_stage, &eco_mix_stage));
