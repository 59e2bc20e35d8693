/* A field stage. <ecotone/plugin.h> and <ecotone/stage.h> describe the other kinds. */
#include <ecotone/plugin.h>

#include <math.h>

/* Runs on many threads at once. Each value may depend on its own position and inputs alone. */
static bool run(eco_call *call, const void *state) {
    (void)state;
    const float *in = call->in[0];
    float *out = call->out[0];
    float step = (float)eco_number(call->with, "step");
    for (size_t i = 0; i < call->batch.count; i++) {
        out[i] = in[i] > 0 ? ceilf(in[i] / step) * step : in[i];
    }
    return true;
}

/* The host checks users' parameters against this table, and `ecotone list` shows it. */
static const eco_stage terraces = {
    .name = "terraces",
    .help = "Cuts the land into steps",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .params = ECO_PARAMS({"step", ECO_NUMBER, "The height of a step", "40", "[0.01, 10000]", "m"}),
    .run = run,
};

ECO_PLUGIN("terraces", .stages = ECO_STAGES(&terraces));
