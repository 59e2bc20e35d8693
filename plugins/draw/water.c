/* Water, coloured by its depth. */
#include "shade.h"

/* Fresh water takes on the sea's colour as its surface comes within this of the sea's. */
static const float BRACKISH = 0.6F;
/* On coarser pixels a river would break into beads, so strokes stand in for it. */
static const double FINEST_STROKED = 2.5;

/* The depth of water where there is some, and elsewhere minus the ground's height above it. */
ECO_KERNEL(sign_depths, (const eco_call *call, int stroked, size_t count, float *restrict depths),
           (call, stroked, count, depths)) {
    const float *water = call->in[WATER];
    const float *height = call->in[HEIGHT];
    const float *level = call->in[WATER_LEVEL] ? call->in[WATER_LEVEL] : height;
    for (size_t i = 0; i < count; i++) {
        float dry = eco_min(level[i] - height[i], -1e-3F);
        depths[i] = water[i] > 0 ? water[i] : dry;
    }
    const eco_label *kinds = call->in[WATER_KIND];
    for (size_t i = 0; stroked >= 0 && i < count; i++) {
        depths[i] = kinds[i] == stroked ? -1e-3F : depths[i];
    }
}

/* How much of the way from a pixel's centre to its neighbour's is wet, counting only its own half.
 */
ECO_INLINE float wet_share(float own, float other) {
    float crossing = eco_min(2 * own / (own - other), 1);
    float same = (own > 0) == (other > 0) ? 1 : crossing;
    return own > 0 ? same : 1 - same;
}

/* Shores are smoothed by finding where the depth passes 0 between pixels. */
ECO_KERNEL(cover_row, (const float *depths, size_t columns, float *restrict cover),
           (depths, columns, cover)) {
    const float *north = depths + 1;
    const float *middle = depths + columns + 2;
    const float *south = middle + columns + 3;
    for (size_t i = 0; i < columns; i++) {
        float own = middle[i + 1];
        float across = (wet_share(own, middle[i]) + wet_share(own, middle[i + 2])) / 2;
        float down = (wet_share(own, north[i]) + wet_share(own, south[i])) / 2;
        cover[i] = own > 0 ? eco_min(across, down) : eco_max(across, down);
    }
}

/* What the water of a tile is like. */
enum { ANY_WATER = 1, ANY_SALT = 2, ANY_FRESH = 4 };

/* Turns each water level into how salty the water there is. */
ECO_KERNEL(find_salt, (const float *cover, size_t count, float *restrict level, uint32_t *found),
           (cover, count, level, found)) {
    uint32_t kinds = 0;
    for (size_t i = 0; i < count; i++) {
        float salt = eco_smoothstep(BRACKISH, 0, level[i]);
        uint32_t kind = ANY_WATER | (salt > 0 ? ANY_SALT : 0U) | (salt < 1 ? ANY_FRESH : 0U);
        kinds |= cover[i] > 0 ? kind : 0;
        level[i] = salt;
    }
    *found = kinds;
}

typedef struct flood {
    const float *cover;
    const float *salt;
    const eco_color *sea;
    const eco_color *fresh;
} flood;

ECO_KERNEL(pour, (flood water, size_t count, eco_color *restrict out), (water, count, out)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb color =
            eco_rgb_mix(eco_rgb_load(&water.fresh[i]), eco_rgb_load(&water.sea[i]), water.salt[i]);
        eco_rgb_store(&out[i], eco_rgb_mix(eco_rgb_load(&out[i]), color, water.cover[i]));
    }
}

ECO_KERNEL(freeze, (const float *frozen, eco_rgb ice, size_t count, eco_color *restrict water),
           (frozen, ice, count, water)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&water[i],
                      eco_rgb_mix(eco_rgb_load(&water[i]), ice, eco_clamp(frozen[i], 0, 1)));
    }
}

/* Even the shallowest water hides some of its bed, or it would have no shore. */
ECO_KERNEL(show_bed,
           (const float *depths, float clarity, float close, size_t count, float *restrict cover),
           (depths, clarity, close, count, cover)) {
    for (size_t i = 0; i < count; i++) {
        float murk = 1 + depths[i] / clarity;
        cover[i] *= 1 - 0.65F * close / (murk * murk);
    }
}

typedef struct swell {
    const float *depths;
    const float *salt;
    const float *ripples;
    eco_rgb foam;
    float surf;
    float close;
} swell;

/* Breakers follow the depth's contours, torn by the ripples. */
ECO_KERNEL(stir, (swell waves, size_t count, eco_color *restrict out), (waves, count, out)) {
    for (size_t i = 0; i < count; i++) {
        float ripple = waves.ripples[i];
        float out_to_sea = sqrtf(eco_min(waves.depths[i] / waves.surf, 1));
        float phase = 3 * out_to_sea + 0.3F * ripple + 1;
        float behind = phase - (float)(int32_t)phase;
        float crest =
            eco_smoothstep(0, 0.06F, behind) * eco_smoothstep(0.6F + 0.9F * ripple, -0.5F, behind);
        float foam = eco_min(4 * crest * (1 - out_to_sea), 0.85F) * waves.salt[i];
        float strength = waves.depths[i] > 0 ? waves.close : 0;
        eco_rgb water = eco_rgb_scale(eco_rgb_load(&out[i]), 1 + 0.07F * strength * ripple);
        eco_rgb_store(&out[i], eco_rgb_mix(water, waves.foam, strength * foam));
    }
}

static bool draw_surf(eco_call *call, const eco_shading *self, const float *depths,
                      const float *salt, float close) {
    float *ripples = ECO_TAKE(call->scratch, float, call->batch.count);
    if (ripples) {
        eco_noise_sample(&self->ripples, &call->batch, ripples);
        stir((swell){depths, salt, ripples, self->ice, self->surf, close}, call->batch.count,
             call->out[0]);
    }
    return ripples != NULL;
}

static float *find_cover(eco_call *call, const eco_shading *self) {
    size_t columns = call->batch.columns;
    size_t padded = (columns + 2) * (call->batch.rows + 2);
    float *depths = ECO_TAKE(call->scratch, float, padded);
    float *cover = ECO_TAKE(call->scratch, float, call->batch.count);
    if (!depths || !cover) {
        return NULL;
    }
    sign_depths(call, eco_pixel_size(call) > FINEST_STROKED ? self->river_label : -1, padded,
                depths);
    for (size_t row = 0; row < call->batch.rows; row++) {
        cover_row(depths + row * (columns + 2), columns, cover + row * columns);
    }
    return !eco_call_layer(call, RIVERS) || eco_stroke_lines(call, RIVERS, cover) ? cover : NULL;
}

bool eco_draw_water(eco_call *call, const eco_shading *self) {
    size_t count = call->batch.count;
    float *cover = find_cover(call, self);
    float *salt = call->in[WATER_LEVEL] ? eco_trimmed(call, WATER_LEVEL)
                                        : ECO_CLEAR(call->scratch, float, count);
    if (!cover || !salt) {
        return false;
    }
    uint32_t found = 0;
    find_salt(cover, count, salt, &found);
    if (!found) {
        return true;
    }
    const float *depths = eco_trimmed(call, WATER);
    const float *frozen = call->in[ICE] ? eco_trimmed(call, ICE) : NULL;
    eco_color *sea = ECO_TAKE(call->scratch, eco_color, 2 * count);
    if (!depths || !sea || (call->in[ICE] && !frozen)) {
        return false;
    }
    eco_color *fresh = (found & ANY_SALT) && (found & ANY_FRESH) ? sea + count : sea;
    if (found & ANY_SALT) {
        eco_gradient_colors(self->sea, depths, count, sea);
    }
    if (found & ANY_FRESH) {
        eco_gradient_colors(self->fresh, depths, count, fresh);
    }
    bool icy = frozen && eco_span_of_field(frozen, count).max > 0;
    if (icy) {
        freeze(frozen, self->ice, count, sea);
    }
    if (icy && fresh != sea) {
        freeze(frozen, self->ice, count, fresh);
    }
    /* Strokes have no depth, so the bed is hidden by the time that they stand in for rivers. */
    float close = eco_smoothstep((float)FINEST_STROKED, 1, (float)eco_pixel_size(call));
    if (self->clarity > 0 && close > 0) {
        show_bed(depths, self->clarity, close, count, cover);
    }
    pour((flood){cover, salt, sea, fresh}, count, call->out[0]);
    return self->surf == 0 || close == 0 || draw_surf(call, self, depths, salt, close);
}
