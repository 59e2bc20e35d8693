/* Colours from fields, and from other colours. */
#include "fields.h"

/* ---- rgb ------------------------------------------------------------------------------------- */

ECO_KERNEL(pack,
           (const float *red, const float *green, const float *blue, size_t count,
            eco_color *restrict out),
           (red, green, blue, count, out)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&out[i], (eco_rgb){floorf(red[i]), floorf(green[i]), floorf(blue[i])});
    }
}

static bool run_rgb(eco_call *call, const void *state) {
    (void)state;
    pack(call->in[0], call->in[1], call->in[2], call->batch.count, call->out[0]);
    return true;
}

const eco_stage eco_rgb_stage = {
    .name = "rgb",
    .help = "A colour from three fields, each truncated to a byte",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"red", ECO_FIELD, "From 0 to 255"}, {"green", ECO_FIELD, "From 0 to 255"},
                        {"blue", ECO_FIELD, "From 0 to 255"}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "Opaque"}),
    .run = run_rgb,
};

/* ---- mix ------------------------------------------------------------------------------------- */

enum { UNDER, OVER, SHARE };

ECO_KERNEL(lay_over,
           (const eco_color *under, const eco_color *over, const float *share, bool multiplies,
            size_t count, eco_color *restrict out),
           (under, over, share, multiplies, count, out)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb below = eco_rgb_load(&under[i]);
        eco_rgb above = eco_rgb_load(&over[i]);
        above =
            eco_rgb_mix(above, eco_rgb_scale(eco_rgb_times(below, above), 1 / 255.0F), multiplies);
        eco_rgb_store(&out[i], eco_rgb_mix(below, above, eco_clamp(share[i], 0, 1)));
    }
}

static bool run_mix(eco_call *call, const void *state) {
    (void)state;
    lay_over(call->in[UNDER], call->in[OVER], call->in[SHARE],
             eco_number(call->with, "multiply") != 0, call->batch.count, call->out[0]);
    return true;
}

const eco_stage eco_mix_stage = {
    .name = "mix",
    .help = "Lays one layer of colours over another",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"color", ECO_COLORS, "What lies under"},
                        {"over", ECO_COLORS, "What is laid on it"},
                        {"share", ECO_FIELD, "How much that shows, from 0 to 1"}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The two together"}),
    .params =
        ECO_PARAMS({"multiply", ECO_BOOLEAN, "It darkens what lies under, as ink does", "false"}),
    .run = run_mix,
};
