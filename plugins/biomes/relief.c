/* Adds each biome's relief to the height, by its weight. */
#include "biomes.h"
#include "blend.h"

#include <ecotone/rivers.h>
#include <string.h>

enum { BIOME, HEIGHT, WATER_DISTANCE, WATER_LEVEL };

/* Relief leaves dry ground at least this far above the water, if it was so before. */
static const float FREEBOARD = 0.05F;

typedef struct state {
    const eco_program **reliefs; /* by label; NULL if no biome has one */
    eco_place *places;           /* of the reliefs, by label */
    eco_pitch pitch;
    float shore;
    bool has_shores;
    bool floods;
} state;

/* Where the sea is a world's only water, relief moves the coast, so the water must follow. */
static bool prepare_flooding(eco_setup *setup, state *self) {
    static const eco_port water = {"water", ECO_FIELD};
    static const eco_port kind = {"water_kind", ECO_LABELS, .labels = ECO_WATER_KINDS};
    self->floods = eco_setup_find(setup, kind.name) != NULL;
    return !self->floods ||
           (eco_setup_output(setup, &water) >= 0 && eco_setup_output(setup, &kind) >= 0);
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_labels *biomes = &eco_setup_layer(setup, BIOME)->labels;
    const eco_program **reliefs = ECO_CLEAR(setup->arena, const eco_program *, biomes->count);
    self->places = ECO_CLEAR(setup->arena, eco_place, biomes->count);
    bool sound = reliefs != NULL;
    for (size_t i = 0; reliefs && self->places && i < biomes->count; i++) {
        const eco_value *relief = eco_setup_key(setup, "biomes", biomes->names[i], "relief");
        if (relief) {
            reliefs[i] = eco_setup_function(setup, relief, ECO_RESULT_NUMBER,
                                            eco_biome_stream(setup, biomes->names[i]));
            self->places[i] = relief->place;
            sound &= reliefs[i] != NULL;
            self->reliefs = reliefs;
        }
    }
    self->pitch = eco_blend_pitch(setup);
    if (self->reliefs) {
        eco_blend_declare(setup, BIOME, self->pitch);
    }
    self->shore = (float)eco_number(setup->with, "shore");
    self->has_shores =
        eco_setup_layer(setup, WATER_DISTANCE) && eco_setup_layer(setup, WATER_LEVEL);
    return sound && (!self->reliefs || self->has_shores || prepare_flooding(setup, self));
}

ECO_KERNEL(mark_weighted, (const float *weights, size_t count, uint8_t *restrict mask),
           (weights, count, mask)) {
    for (size_t i = 0; i < count; i++) {
        mask[i] = weights[i] > 0;
    }
}

ECO_KERNEL(add_weighted,
           (const double *relief, const float *weights, size_t count, float *restrict sum),
           (relief, weights, count, sum)) {
    for (size_t i = 0; i < count; i++) {
        float term = weights[i] * (float)relief[i];
        sum[i] += weights[i] > 0 ? term : 0;
    }
}

/* `chosen` has a 0 for each of the blend's biomes, and is left so. */
static void find_weights(const eco_blend *blend, size_t biome, float *chosen, float *weights) {
    if (blend->biome_count == 1) {
        for (size_t i = 0; i < blend->batch->count; i++) {
            weights[i] = 1;
        }
        return;
    }
    chosen[biome] = 1;
    eco_blend_values(blend, chosen, weights);
    chosen[biome] = 0;
}

/* `metres` is NULL for a biome with no relief. */
static bool tell_weights(eco_call *call, const state *self, eco_label biome, const float *weights,
                         const double *metres) {
    const char *name = eco_call_layer(call, BIOME)->labels.names[biome];
    bool sound = true;
    for (size_t i = 0; sound && i < call->batch.count; i++) {
        eco_finding finding = {
            "relief",
            name,
            "blends",
            "blend",
            self->places[biome],
            i,
            .facts = {{"weight", weights[i]}, {"relief", metres ? metres[i] : 0}}};
        if (weights[i] > 0) {
            sound = metres ? eco_call_tell(call, finding, "a weight of %.3g, on a relief of %.5g m",
                                           weights[i], metres[i])
                           : eco_call_tell(call, finding, "a weight of %.3g, and no relief",
                                           weights[i]);
        }
    }
    return sound;
}

/* Lua's numbers reach far beyond a float's, and the relief that has just been added is to blame. */
static bool check_range(const eco_call *call, eco_place relief, const float *sum) {
    return eco_all_finite(sum, call->batch.count) ||
           eco_error(call->report, relief, "\"relief\" gave a number too large for a height");
}

/* Sets `*any` if it adds anything to `sum`. In `explain` it also tells of each biome. */
static bool add_reliefs(eco_call *call, const state *self, float *sum, bool *any) {
    size_t count = call->batch.count;
    eco_blend blend;
    if (!eco_blend_begin(&blend, call, BIOME, self->pitch)) {
        return false;
    }
    float *chosen = ECO_CLEAR(call->scratch, float, blend.biome_count);
    float *weights = ECO_TAKE(call->scratch, float, count);
    uint8_t *mask = ECO_TAKE(call->scratch, uint8_t, count);
    if (!chosen || !weights || !mask) {
        return false;
    }
    bool telling = eco_call_asks(call, "relief");
    for (size_t i = 0; i < blend.biome_count; i++) {
        const eco_program *relief = self->reliefs ? self->reliefs[blend.biomes[i]] : NULL;
        if (!relief && !telling) {
            continue;
        }
        find_weights(&blend, i, chosen, weights);
        mark_weighted(weights, count, mask);
        eco_mark mark = eco_arena_mark(call->scratch);
        const double *metres = relief ? eco_call_function(call, relief, mask) : NULL;
        if ((relief && !metres) ||
            (telling && !tell_weights(call, self, blend.biomes[i], weights, metres))) {
            return false;
        }
        if (metres) {
            add_weighted(metres, weights, count, sum);
            if (!check_range(call, self->places[blend.biomes[i]], sum)) {
                return false;
            }
            *any = true;
        }
        eco_arena_rewind(call->scratch, mark);
    }
    return true;
}

typedef struct ground {
    const float *height;
    const float *water_distance;
    const float *water_level;
    float shore;
} ground;

ECO_KERNEL(raise_by_shores, (ground at, size_t count, float *restrict relief),
           (at, count, relief)) {
    for (size_t i = 0; i < count; i++) {
        float faded = relief[i] * eco_smoothstep(0, at.shore, at.water_distance[i]);
        float lowest = eco_min(at.height[i], at.water_level[i] + FREEBOARD);
        relief[i] = eco_max(at.height[i] + faded, lowest);
    }
}

ECO_KERNEL(raise_plainly, (const float *height, size_t count, float *restrict relief),
           (height, count, relief)) {
    for (size_t i = 0; i < count; i++) {
        relief[i] += height[i];
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    float *out = memset(call->out[0], 0, count * sizeof(float));
    bool any = false;
    if (self->reliefs && !add_reliefs(call, self, out, &any)) {
        return false;
    }
    ground at = {call->in[HEIGHT], .shore = self->shore};
    if (at.height && any && self->has_shores) {
        at.water_distance = eco_call_input(call, WATER_DISTANCE);
        at.water_level = eco_call_input(call, WATER_LEVEL);
        if (!at.water_distance || !at.water_level) {
            return false;
        }
        raise_by_shores(at, count, out);
    } else if (at.height) {
        raise_plainly(at.height, count, out);
    }
    if (self->floods) {
        eco_flood(count, out, call->out[1], call->out[2]);
    }
    return true;
}

static bool explain(eco_call *call, const void *context) {
    if (!eco_call_asks(call, "relief")) {
        return true;
    }
    float *sum = ECO_CLEAR(call->scratch, float, call->batch.count);
    const float *before = call->in[HEIGHT];
    const float *after = call->out[0];
    bool any = false;
    bool sound = sum && add_reliefs(call, context, sum, &any);
    for (size_t i = 0; sound && any && i < call->batch.count; i++) {
        float start = before ? before[i] : 0;
        bool faded = start + sum[i] != after[i];
        eco_finding finding = {
            "relief",
            "all",
            "adds",
            faded ? "shore" : "sum",
            call->place,
            i,
            .facts = {{"relief", sum[i]}, {"before", start}, {"after", after[i]}}};
        sound = eco_call_tell(call, finding, "%.5g m%s: the height goes from %.5g to %.5g m",
                              sum[i], faded ? ", held back near water" : "", start, after[i]);
    }
    return sound;
}

const eco_stage eco_relief_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs =
        ECO_PORTS({"biome", ECO_LABELS, "The biome", ECO_ON_DEMAND},
                  {"height", ECO_FIELD, "Metres; without it, the ground starts flat", ECO_OPTIONAL},
                  {"water_distance", ECO_FIELD, "Relief fades out toward water",
                   ECO_OPTIONAL | ECO_ON_DEMAND},
                  {"water_level", ECO_FIELD, "Relief sinks no dry ground below this",
                   ECO_OPTIONAL | ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"height", ECO_FIELD,
                          "With the biomes' relief. If the sea is the only water, `water` and "
                          "`water_kind` are written again to match"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
    .explain = explain,
    .next = &eco_palette_step,
};
