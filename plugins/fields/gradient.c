/* A field looked up in a gradient, for numbers or for colours. */
#include "fields.h"

static bool prepare(eco_setup *setup, void *state) {
    const eco_gradient **gradient = state;
    *gradient = eco_setup_gradient(setup, eco_get(setup->with, "gradient"));
    return *gradient != NULL;
}

static bool run_curve(eco_call *call, const void *state) {
    const eco_gradient *const *gradient = state;
    eco_gradient_numbers(*gradient, call->in[0], call->batch.count, call->out[0]);
    return true;
}

static bool run_ramp(eco_call *call, const void *state) {
    const eco_gradient *const *gradient = state;
    eco_gradient_colors(*gradient, call->in[0], call->batch.count, call->out[0]);
    return true;
}

static const eco_port inputs[] = {{"value", ECO_FIELD, "Where to look in the gradient"}, {0}};
static const eco_param params[] = {{"gradient", ECO_REFERENCE, "A gradient, or its name",
                                    .flags = ECO_REQUIRED | ECO_IN_PLACE, .kind = "gradients"},
                                   {0}};

const eco_stage eco_curve_stage = {
    .name = "curve",
    .help = "Reshapes a field by a gradient of numbers",
    .kind = ECO_STAGE_FIELD,
    .inputs = inputs,
    .outputs = ECO_PORTS({"value", ECO_FIELD, "The gradient's number there"}),
    .params = params,
    .state_size = sizeof(const eco_gradient *),
    .prepare = prepare,
    .run = run_curve,
};

const eco_stage eco_ramp_stage = {
    .name = "ramp",
    .help = "Colours a field by a gradient",
    .kind = ECO_STAGE_FIELD,
    .inputs = inputs,
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The gradient's colour there"}),
    .params = params,
    .state_size = sizeof(const eco_gradient *),
    .prepare = prepare,
    .run = run_ramp,
};
