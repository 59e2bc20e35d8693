/* Colours the ground by its biome. */
#include "biomes.h"
#include "blend.h"

#include "common/season.h"

enum { CHANNELS = 3 };

typedef struct patches {
    size_t count;
    eco_coat *coats;
} patches;

typedef struct state {
    eco_color *colors; /* by label; alpha holds the biome's `edge` */
    patches *patches;  /* by label */
    eco_pitch pitch;
    bool sharp; /* some biome has an edge or patches, so each site's own biome counts */
} state;

static bool read_patches(eco_setup *setup, const char *biome, patches *own) {
    const eco_value *written = eco_setup_key(setup, "biomes", biome, "patches");
    *own = (patches){eco_count(written), ECO_TAKE(setup->arena, eco_coat, eco_count(written))};
    bool sound = own->coats != NULL;
    for (size_t i = 0; own->coats && i < own->count; i++) {
        sound &=
            eco_coat_read(setup, written->items[i], eco_biome_stream(setup, biome), &own->coats[i]);
    }
    return sound;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_labels *biomes = &eco_setup_layer(setup, 0)->labels;
    *self = (state){ECO_TAKE(setup->arena, eco_color, biomes->count),
                    ECO_TAKE(setup->arena, patches, biomes->count), eco_blend_pitch(setup)};
    if (!self->colors || !self->patches) {
        return false;
    }
    bool sound = true;
    for (size_t i = 0; i < biomes->count; i++) {
        const eco_value *edge = eco_setup_key(setup, "biomes", biomes->names[i], "edge");
        edge = edge ? edge : eco_get(setup->with, "edge");
        self->colors[i] = eco_ground_in_season(setup, biomes->names[i]);
        self->colors[i].alpha = (uint8_t)eco_channel_byte(255 * (float)edge->number);
        sound &= read_patches(setup, biomes->names[i], &self->patches[i]);
        self->sharp |= self->colors[i].alpha > 0 || self->patches[i].count > 0;
    }
    eco_blend_declare(setup, 0, self->pitch);
    return sound;
}

/* `colors` comes holding each site's own biome's. */
ECO_KERNEL(mix_channels, (const float *channels, size_t count, eco_color *restrict colors),
           (channels, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb blended = {channels[i], channels[count + i], channels[2 * count + i]};
        eco_rgb_store(&colors[i],
                      eco_rgb_mix(blended, eco_rgb_load(&colors[i]), eco_alpha_load(&colors[i])));
    }
}

ECO_KERNEL(fill, (eco_rgb color, size_t count, eco_color *restrict colors),
           (color, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&colors[i], color);
    }
}

ECO_KERNEL(mark_biome,
           (const eco_label *own, eco_label biome, size_t count, uint8_t *restrict mask),
           (own, biome, count, mask)) {
    for (size_t i = 0; i < count; i++) {
        mask[i] = own[i] == biome;
    }
}

/* `own` is NULL unless the state is sharp. */
static bool blend_colors(eco_call *call, const state *self, const eco_blend *blend,
                         const eco_label *own) {
    size_t count = call->batch.count;
    eco_color *out = call->out[0];
    float *values = ECO_TAKE(call->scratch, float, blend->biome_count);
    float *channels = ECO_TAKE(call->scratch, float, CHANNELS *count);
    if (!values || !channels) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = self->colors[own ? own[i] : 0];
    }
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        for (size_t i = 0; i < blend->biome_count; i++) {
            values[i] = ((const uint8_t *)&self->colors[blend->biomes[i]])[channel];
        }
        eco_blend_values(blend, values, channels + channel * count);
    }
    mix_channels(channels, count, out);
    return true;
}

/* `span` holds every label in `own`. */
static bool lay_patches(eco_call *call, const state *self, const eco_label *own, eco_span span) {
    uint8_t *mask = ECO_TAKE(call->scratch, uint8_t, call->batch.count);
    bool sound = mask != NULL;
    for (size_t biome = (size_t)span.min; sound && biome <= (size_t)span.max; biome++) {
        const patches *own_patches = &self->patches[biome];
        if (own_patches->count > 0) {
            mark_biome(own, (eco_label)biome, call->batch.count, mask);
        }
        for (size_t i = 0; sound && i < own_patches->count; i++) {
            sound = eco_coat_lay(call, &own_patches->coats[i], mask);
        }
    }
    return sound;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    eco_blend blend;
    if (!eco_blend_begin(&blend, call, 0, self->pitch)) {
        return false;
    }
    const eco_label *own = self->sharp ? eco_call_input(call, 0) : NULL;
    if (self->sharp && !own) {
        return false;
    }
    eco_label first = blend.biomes[0];
    eco_span span = own ? eco_span_of_labels(own, call->batch.count) : (eco_span){first, first};
    if (blend.biome_count == 1 && span.min == (float)first && span.max == (float)first) {
        fill(eco_rgb_load(&self->colors[first]), call->batch.count, call->out[0]);
    } else if (!blend_colors(call, self, &blend, own)) {
        return false;
    }
    return !own || lay_patches(call, self, own, span);
}

const eco_stage eco_palette_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"biome", ECO_LABELS, "The biome", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The biomes' colours, unshaded"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
