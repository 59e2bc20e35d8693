#include "fields.h"

static bool prepare(eco_setup *setup, void *state) {
    (void)state;
    eco_setup_samples(setup, 0, 4);
    return true;
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    return eco_call_slope(call, &call->batch, 0, eco_number(call->with, "step"), call->out[0]);
}

const eco_stage eco_slope_stage = {
    .name = "slope",
    .help = "The length of the height's gradient, by central differences",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"slope", ECO_FIELD, "Rise over run"}),
    .params = ECO_PARAMS(
        {"step", ECO_NUMBER, "How far to each side the height is taken", "1", "[0.001, 1e6]", "m"}),
    .prepare = prepare,
    .run = run,
};
