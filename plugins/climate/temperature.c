#include "climate.h"

enum { HEIGHT, LATITUDE, ANOMALY };

typedef struct state {
    const eco_gradient *curve;
    float lapse; /* per metre */
} state;

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    self->curve = eco_setup_gradient(setup, eco_get(setup->with, "curve"));
    self->lapse = (float)(eco_number(setup->with, "lapse") / 1000);
    return self->curve != NULL;
}

ECO_KERNEL(cool,
           (const float *height, const float *anomaly, float lapse, size_t count,
            float *restrict temperature),
           (height, anomaly, lapse, count, temperature)) {
    for (size_t i = 0; i < count; i++) {
        temperature[i] -= lapse * eco_max(height[i], 0);
    }
    if (anomaly) {
        for (size_t i = 0; i < count; i++) {
            temperature[i] += anomaly[i];
        }
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    eco_gradient_numbers(self->curve, call->in[LATITUDE], call->batch.count, call->out[0]);
    cool(call->in[HEIGHT], call->in[ANOMALY], self->lapse, call->batch.count, call->out[0]);
    return true;
}

const eco_stage eco_temperature_stage = {
    .name = "temperature",
    .help = "Temperature from latitude, falling with height",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres; below 0 counts as 0"},
                        {"latitude", ECO_FIELD, "In the units of `curve`"},
                        {"anomaly", ECO_FIELD, "°C to add, such as noise", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"temperature", ECO_FIELD, "°C"}),
    .params = ECO_PARAMS(
        {"curve", ECO_REFERENCE, "From latitude to °C at sea level",
         .flags = ECO_REQUIRED | ECO_IN_PLACE, .kind = "gradients"},
        {"lapse", ECO_NUMBER, "How fast it cools with height", "6.5", "[-1000, 1000]", "°C/km"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
