/* A small world needs a steep climate. Measured from the sea, that would bury a surveyed plateau
 * in ice, so climate goes by the height above the world's lowest ground. */
#include "climate.h"

static bool find_base(eco_call *call, const void *state) {
    (void)state;
    const float *height = call->in[0];
    float *base = call->out[0];
    float lowest = height[0];
    for (size_t site = 0; site < call->sites->count; site++) {
        lowest = eco_min(lowest, height[site]);
    }
    for (size_t site = 0; site < call->sites->count; site++) {
        base[site] = eco_max(lowest, 0);
    }
    return true;
}

ECO_KERNEL(subtract, (const float *height, const float *base, size_t count, float *restrict out),
           (height, base, count, out)) {
    for (size_t i = 0; i < count; i++) {
        out[i] = eco_max(height[i] - base[i], 0);
    }
}

static bool measure(eco_call *call, const void *state) {
    (void)state;
    subtract(call->in[0], call->in[1], call->batch.count, call->out[0]);
    return true;
}

static const eco_stage measuring_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}, {"base", ECO_FIELD, "The lowest ground"}),
    .outputs = ECO_PORTS({"altitude", ECO_FIELD, "Metres above that; never below 0"}),
    .run = measure,
};

const eco_stage eco_altitude_stage = {
    .name = "altitude",
    .help = "The height above the sea or, in a world with none, above its lowest site",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"base", ECO_FIELD, "The lowest ground", ECO_PRIVATE, ECO_NEAREST}),
    .run = find_base,
    .next = &measuring_step,
};
