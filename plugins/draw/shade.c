/* Hill shading, and water coloured by its depth. */
#include "draw.h"

enum { HEIGHT, COLOR, WATER, WATER_KIND, WATER_LEVEL, RIVERS, ICE };

typedef struct state {
    eco_sun sun;
    float exaggeration;
    float strength;
    eco_rgb shadow; /* each channel's share that is left in full shadow */
    eco_rgb ice;
    const eco_gradient *tint;
    const eco_gradient *sea;
    const eco_gradient *fresh;
    int sea_label;
    int river_label;
} state;

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_value *with = setup->with;
    const eco_layer *kinds = eco_setup_layer(setup, WATER_KIND);
    const eco_layer *rivers = eco_setup_layer(setup, RIVERS);
    int width = rivers ? eco_attribute_find(rivers, "width") : -1;
    if (rivers && (width < 0 || rivers->attributes[width].type != ECO_FIELD)) {
        return eco_error(setup->report, setup->place,
                         "the lines of \"%s\" cannot be drawn without a \"width\"", rivers->name);
    }
    setup->margin = 1;
    *self =
        (state){.sun = eco_sun_of(with),
                .exaggeration = (float)eco_number(with, "exaggeration"),
                .strength = (float)eco_number(with, "strength"),
                .shadow = eco_rgb_scale(eco_rgb_load(&eco_get(with, "shadow")->color), 1 / 255.0F),
                .ice = eco_rgb_load(&eco_get(with, "ice")->color),
                .tint = eco_setup_gradient(setup, eco_get(with, "tint")),
                .sea = eco_setup_gradient(setup, eco_get(with, "sea")),
                .fresh = eco_setup_gradient(setup, eco_get(with, "fresh")),
                .sea_label = kinds ? eco_label_find(&kinds->labels, "sea") : -1,
                .river_label = rivers && kinds ? eco_label_find(&kinds->labels, "river") : -1};
    return self->tint && self->sea && self->fresh;
}

/* Copies an input of 4-byte values without its margin. */
static void *trim(const eco_call *call, const void *padded, void *out) {
    size_t columns = call->batch.columns;
    for (size_t row = 0; out && row < call->batch.rows; row++) {
        memcpy((char *)out + row * columns * 4,
               (const char *)padded + ((row + 1) * (columns + 2) + 1) * 4, columns * 4);
    }
    return out;
}

static float *trimmed(const eco_call *call, int input) {
    return trim(call, call->in[input], ECO_TAKE(call->scratch, float, call->batch.count));
}

typedef struct lighting {
    state look;
    float per_column; /* from a difference of two pixels' heights to a slope */
    float per_row;
} lighting;

ECO_KERNEL(light_row,
           (lighting at, const float *height, size_t columns, eco_color *restrict colors),
           (at, height, columns, colors)) {
    const float *north = height + 1;
    const float *middle = height + columns + 2;
    const float *south = middle + columns + 3;
    eco_sun sun = at.look.sun;
    for (size_t i = 0; i < columns; i++) {
        float east_slope = (middle[i + 2] - middle[i]) * at.per_column;
        float south_slope = (south[i] - north[i]) * at.per_row;
        float slope = sqrtf(east_slope * east_slope + south_slope * south_slope);
        /* Gentle slopes are exaggerated most, so that plains show their swells and cliffs do not
         * turn black. */
        float lift = 0.9F + at.look.exaggeration / (1 + 8 * slope);
        float upright = 1 / sqrtf(1 + lift * lift * slope * slope);
        float facing =
            (sun.up - lift * (east_slope * sun.east + south_slope * sun.south)) * upright;
        /* 0 on level ground. The sky lights steep faces less, whichever way they turn. */
        float light = (0.8F * (facing - sun.up) / sun.up + 0.2F * (upright - 1)) * at.look.strength;
        /* Shadows deepen ever more slowly, and so keep their detail. */
        float dark = eco_max(-light, 0);
        dark = dark / sqrtf(0.6F + dark * dark);
        float bright = eco_max(light, 0);
        eco_rgb ground = eco_rgb_load(&colors[i]);
        eco_rgb lit = {ground.red * eco_mix(1, at.look.shadow.red, dark),
                       ground.green * eco_mix(1, at.look.shadow.green, dark),
                       ground.blue * eco_mix(1, at.look.shadow.blue, dark)};
        lit = eco_rgb_mix(eco_rgb_scale(lit, 1 + 0.3F * bright), (eco_rgb){255, 246, 220},
                          0.36F * bright);
        eco_rgb_store(&colors[i], lit);
    }
}

static bool draw_ground(eco_call *call, const state *self) {
    eco_color *out = call->out[0];
    if (call->in[COLOR]) {
        trim(call, call->in[COLOR], out);
    } else {
        const float *height = trimmed(call, HEIGHT);
        if (!height) {
            return false;
        }
        eco_gradient_colors(self->tint, height, call->batch.count, out);
    }
    size_t columns = call->batch.columns;
    lighting at = {*self, (float)(0.5 / call->pixel_width), (float)(0.5 / call->pixel_depth)};
    for (size_t row = 0; self->strength > 0 && row < call->batch.rows; row++) {
        light_row(at, (const float *)call->in[HEIGHT] + row * (columns + 2), columns,
                  out + row * columns);
    }
    return true;
}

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

/* Whether a pixel's water is the sea's: its own, or for a dry one that beside it. */
ECO_KERNEL(find_salt_row, (const eco_label *kinds, int sea, size_t columns, uint8_t *restrict salt),
           (kinds, sea, columns, salt)) {
    const eco_label *north = kinds + 1;
    const eco_label *middle = kinds + columns + 2;
    const eco_label *south = middle + columns + 3;
    for (size_t i = 0; i < columns; i++) {
        salt[i] = (uint8_t)((north[i] == sea) | (south[i] == sea) | (middle[i] == sea) |
                            (middle[i + 1] == sea) | (middle[i + 2] == sea));
    }
}

typedef struct flood {
    const float *cover;
    const uint8_t *salt;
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

ECO_KERNEL(freeze,
           (const float *cover, const float *frozen, eco_rgb ice, size_t count,
            eco_color *restrict out),
           (cover, frozen, ice, count, out)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&out[i], eco_rgb_mix(eco_rgb_load(&out[i]), ice,
                                           cover[i] * eco_clamp(frozen[i], 0, 1)));
    }
}

static bool draw_water(eco_call *call, const state *self) {
    /* A river less than a few pixels wide would break into beads, so strokes stand in for it. */
    const double finest_stroked = 2.5;
    size_t columns = call->batch.columns;
    size_t count = call->batch.count;
    size_t padded = (columns + 2) * (call->batch.rows + 2);
    float *depths = ECO_TAKE(call->scratch, float, padded);
    float *cover = ECO_TAKE(call->scratch, float, count);
    uint8_t *salt = ECO_TAKE(call->scratch, uint8_t, count);
    eco_color *colors = ECO_TAKE(call->scratch, eco_color, 2 * count);
    const float *water = trimmed(call, WATER);
    const float *frozen = call->in[ICE] ? trimmed(call, ICE) : NULL;
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    sign_depths(call, eco_pixel_size(call) > finest_stroked ? self->river_label : -1, padded,
                depths);
    memset(salt, 1, count);
    for (size_t row = 0; row < call->batch.rows; row++) {
        cover_row(depths + row * (columns + 2), columns, cover + row * columns);
        if (call->in[WATER_KIND]) {
            find_salt_row((const eco_label *)call->in[WATER_KIND] + row * (columns + 2),
                          self->sea_label, columns, salt + row * columns);
        }
    }
    if (eco_call_layer(call, RIVERS) && !eco_stroke_lines(call, RIVERS, cover)) {
        return false;
    }
    flood poured = {cover, salt, colors, colors};
    if (memchr(salt, 1, count)) {
        eco_gradient_colors(self->sea, water, count, colors);
    } else {
        poured.sea = colors + count;
    }
    if (memchr(salt, 0, count)) {
        eco_gradient_colors(self->fresh, water, count, colors + count);
        poured.fresh = colors + count;
    }
    pour(poured, count, call->out[0]);
    if (frozen) {
        freeze(cover, frozen, self->ice, count, call->out[0]);
    }
    return true;
}

static bool run(eco_call *call, const void *context) {
    return draw_ground(call, context) && (!call->in[WATER] || draw_water(call, context));
}

const eco_stage eco_shade_step = {
    .name = "shade",
    .help = "Draws the map: shaded ground, water by its depth, rivers and, close up, trees",
    .kind = ECO_STAGE_DRAW,
    .inputs =
        ECO_PORTS({"height", ECO_FIELD, "Metres"},
                  {"color", ECO_COLORS, "The ground; without it, `tint`", ECO_OPTIONAL},
                  {"water", ECO_FIELD, "Its depth", ECO_OPTIONAL},
                  {"water_kind", ECO_LABELS, "Without it, all water is sea", ECO_OPTIONAL},
                  {"water_level", ECO_FIELD, "For smooth shores", ECO_OPTIONAL},
                  {"rivers", ECO_LINES, "Drawn however thin they are", ECO_OPTIONAL},
                  {"ice", ECO_FIELD, "How much of the water is frozen, from 0 to 1", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"ground", ECO_COLORS, "The map without its marks", ECO_PRIVATE}),
    .params = ECO_PARAMS(
        {"sun", ECO_NUMBER, "Where the light comes from, clockwise from north", "315",
         "[-360, 360]", "°"},
        {"sun_height", ECO_NUMBER, "How high it stands", "42", "[5, 90]", "°"},
        {"strength", ECO_NUMBER, "Of the hill shading; 0 for flat colours", "1", "[0, 4]"},
        {"exaggeration", ECO_NUMBER, "How much steeper than they are gentle slopes look", "2",
         "[0, 1000]"},
        {"shadow", ECO_COLOR, "What white looks like in full shadow", "\"#4d5674\""},
        {"tint", ECO_REFERENCE, "The ground by its height, if there is no `color`", "height_tint",
         .flags = ECO_IN_PLACE, .kind = "gradients"},
        {"sea", ECO_REFERENCE, "The sea by its depth", "sea_water", .flags = ECO_IN_PLACE,
         .kind = "gradients"},
        {"fresh", ECO_REFERENCE, "Lakes and rivers by their depth", "fresh_water",
         .flags = ECO_IN_PLACE, .kind = "gradients"},
        {"ice", ECO_COLOR, "Frozen water", "\"#dfe9f0\""},
        {"marks_below", ECO_NUMBER, "Trees fade in as pixels get smaller than this", "4",
         "[0, 1e6]", "m"},
        {"undergrowth", ECO_LIST, "Further layers of points, drawn in order under the trees", "[]",
         "[0, 16]", .item = ECO_ITEM(ECO_TEXT)}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
    .next = &eco_marks_step,
};
