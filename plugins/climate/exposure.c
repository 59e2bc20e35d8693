/* The lie of the land, as plants feel it: which way a slope faces, and whether it is sheltered. */
#include "climate.h"

enum { WEST, EAST, NORTH, SOUTH, SIDES };

static bool prepare(eco_setup *setup, void *state) {
    (void)state;
    eco_setup_samples(setup, 0, SIDES);
    return true;
}

ECO_KERNEL(compare,
           (const float *height, const float *const *sides, float step, size_t count,
            float *restrict sunward, float *restrict hollow),
           (height, sides, step, count, sunward, hollow)) {
    const float *west = sides[WEST];
    const float *east = sides[EAST];
    const float *north = sides[NORTH];
    const float *south = sides[SOUTH];
    for (size_t i = 0; i < count; i++) {
        float fall = (north[i] - south[i]) / (2 * step);
        float rise = ((west[i] + east[i] + north[i] + south[i]) / SIDES - height[i]) / step;
        sunward[i] = fall / (0.3F + fabsf(fall));
        hollow[i] = rise / (0.1F + fabsf(rise));
    }
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    static const double offsets[SIDES][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    double step = eco_number(call->with, "step");
    const float *sides[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        sides[i] = eco_call_sample_beside(call, &call->batch, 0, step * offsets[i][0],
                                          step * offsets[i][1]);
        if (!sides[i]) {
            return false;
        }
    }
    compare(call->in[0], sides, (float)step, call->batch.count, call->out[0], call->out[1]);
    return true;
}

const eco_stage eco_exposure_stage = {
    .name = "exposure",
    .help = "Tells sunny slopes from shady ones, and hollows from ridges",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS(
        {"sunward", ECO_FIELD, "From -1 facing north to 1 facing south; 0.5 at a slope of 0.3"},
        {"hollow", ECO_FIELD,
         "From -1 on a peak to 1 in a pit; 0.5 where the ground around rises by 0.1"}),
    .params = ECO_PARAMS({"step", ECO_NUMBER, "How far to each side the height is taken", "50",
                          "[0.001, 1e6]", "m"}),
    .prepare = prepare,
    .run = run,
};
