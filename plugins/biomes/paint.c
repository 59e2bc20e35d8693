/* Coats of colour over the ground: the mottling of turf, or a biome's own patches. */
#include "biomes.h"

enum { COLOR, WATER };

const eco_param eco_coat_params[] = {
    {"color", ECO_COLOR, "Of the coat", .flags = ECO_REQUIRED},
    {"share", ECO_FUNCTION, "How much it shows, from 0 to 1", .flags = ECO_REQUIRED},
    {"tint", ECO_BOOLEAN,
     "Multiply by the colour, with #808080 as 1. A share down to -1 then does the opposite",
     "false"},
    {0}};

bool eco_coat_read(eco_setup *setup, const eco_value *written, uint64_t stream, eco_coat *coat) {
    *coat = (eco_coat){
        eco_setup_function(setup, eco_get(written, "share"), ECO_RESULT_SCORE, stream),
        eco_rgb_load(&eco_get(written, "color")->color), eco_number(written, "tint") != 0};
    return coat->share != NULL;
}

ECO_KERNEL(mask_shares,
           (const double *results, const uint8_t *mask, size_t count, float *restrict shares),
           (results, mask, count, shares)) {
    for (size_t i = 0; i < count; i++) {
        float share = eco_clamp((float)results[i], -1, 1);
        shares[i] = mask[i] ? share : 0;
    }
}

ECO_KERNEL(cover, (eco_rgb coat, const float *shares, size_t count, eco_color *restrict colors),
           (coat, shares, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&colors[i],
                      eco_rgb_mix(eco_rgb_load(&colors[i]), coat, eco_max(shares[i], 0)));
    }
}

ECO_KERNEL(tint, (eco_rgb coat, const float *shares, size_t count, eco_color *restrict colors),
           (coat, shares, count, colors)) {
    eco_rgb full = eco_rgb_scale(coat, 1 / 128.0F);
    for (size_t i = 0; i < count; i++) {
        eco_rgb gain = eco_rgb_mix((eco_rgb){1, 1, 1}, full, shares[i]);
        eco_rgb_store(&colors[i], eco_rgb_times(eco_rgb_load(&colors[i]), gain));
    }
}

bool eco_coat_lay(eco_call *call, const eco_coat *coat, const uint8_t *mask) {
    size_t count = call->batch.count;
    if (!memchr(mask, 1, count)) {
        return true;
    }
    eco_mark mark = eco_arena_mark(call->scratch);
    const double *results = eco_call_function(call, coat->share, mask);
    float *shares = ECO_TAKE(call->scratch, float, count);
    if (!results || !shares) {
        return false;
    }
    mask_shares(results, mask, count, shares);
    if (coat->tints) {
        tint(coat->color, shares, count, call->out[0]);
    } else {
        cover(coat->color, shares, count, call->out[0]);
    }
    eco_arena_rewind(call->scratch, mark);
    return true;
}

static bool prepare(eco_setup *setup, void *state) {
    return eco_coat_read(setup, setup->with, setup->stream, state);
}

ECO_KERNEL(mark_dry, (const float *water, size_t count, uint8_t *restrict mask),
           (water, count, mask)) {
    for (size_t i = 0; i < count; i++) {
        mask[i] = water[i] <= 0;
    }
}

static bool run(eco_call *call, const void *state) {
    size_t count = call->batch.count;
    uint8_t *mask = ECO_TAKE(call->scratch, uint8_t, count);
    if (!mask) {
        return false;
    }
    if (call->in[WATER]) {
        mark_dry(call->in[WATER], count, mask);
    } else {
        memset(mask, 1, count);
    }
    memcpy(call->out[0], call->in[COLOR], count * sizeof(eco_color));
    return eco_coat_lay(call, state, mask);
}

const eco_stage eco_paint_stage = {
    .name = "paint",
    .help = "Lays a colour over dry ground, or tints it, as far as a Lua expression says",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"color", ECO_COLORS, "The ground"},
                        {"water", ECO_FIELD, "What lies under it is left alone", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The ground with its coat"}),
    .params = eco_coat_params,
    .state_size = sizeof(eco_coat),
    .prepare = prepare,
    .run = run,
};
