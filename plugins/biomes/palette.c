/* Colours the ground by its biome. */
#include "biomes.h"
#include "blend.h"

enum { CHANNELS = 3 };

typedef struct state {
    eco_color *colors; /* by label */
    eco_pitch pitch;
    float edge;
} state;

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_labels *biomes = &eco_setup_layer(setup, 0)->labels;
    self->colors = ECO_TAKE(setup->arena, eco_color, biomes->count);
    for (size_t i = 0; self->colors && i < biomes->count; i++) {
        /* An earlier stage may have written a label that no biome defines. */
        const eco_value *color = eco_setup_key(setup, "biomes", biomes->names[i], "color");
        self->colors[i] = color ? color->color : (eco_color){128, 128, 128, 255};
        self->colors[i].alpha = 255;
    }
    self->pitch = eco_blend_pitch(setup);
    eco_blend_declare(setup, 0, self->pitch);
    self->edge = (float)eco_number(setup->with, "edge");
    return self->colors != NULL;
}

/* `colors` comes holding each site's own biome's. */
ECO_KERNEL(mix_channels,
           (const float *channels, float edge, size_t count, eco_color *restrict colors),
           (channels, edge, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb blended = {channels[i], channels[count + i], channels[2 * count + i]};
        eco_rgb_store(&colors[i], eco_rgb_mix(blended, eco_rgb_load(&colors[i]), edge));
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    eco_color *out = call->out[0];
    eco_blend blend;
    if (!eco_blend_begin(&blend, call, 0, self->pitch)) {
        return false;
    }
    const eco_label *own = self->edge > 0 ? eco_call_input(call, 0) : NULL;
    float *values = ECO_TAKE(call->scratch, float, blend.biome_count);
    float *channels = ECO_TAKE(call->scratch, float, CHANNELS *count);
    if (!values || !channels || (self->edge > 0 && !own)) {
        return false;
    }
    bool plain = blend.biome_count == 1;
    for (size_t i = 0; i < count; i++) {
        eco_label label = own ? own[i] : blend.biomes[0];
        out[i] = self->colors[label];
        plain &= label == blend.biomes[0];
    }
    if (plain) {
        return true;
    }
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        for (size_t i = 0; i < blend.biome_count; i++) {
            values[i] = ((const uint8_t *)&self->colors[blend.biomes[i]])[channel];
        }
        eco_blend_values(&blend, values, channels + channel * count);
    }
    mix_channels(channels, self->edge, count, out);
    return true;
}

const eco_stage eco_palette_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"biome", ECO_LABELS, "The biome", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The biomes' colours, unshaded"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
