/* Hill shading. */
#include "shade.h"

static bool prepare(eco_setup *setup, void *context) {
    eco_shading *self = context;
    const eco_value *with = setup->with;
    const eco_layer *kinds = eco_setup_layer(setup, WATER_KIND);
    const eco_layer *rivers = eco_setup_layer(setup, RIVERS);
    if (!eco_check_strokes(setup, RIVERS)) {
        return false;
    }
    setup->margin = 1;
    *self = (eco_shading){
        .sun = eco_sun_of(with),
        .exaggeration = (float)eco_number(with, "exaggeration"),
        .strength = (float)eco_number(with, "strength"),
        .shadow = eco_rgb_scale(eco_rgb_load(&eco_get(with, "shadow")->color), 1 / 255.0F),
        .ice = eco_rgb_load(&eco_get(with, "ice")->color),
        .tint = eco_setup_gradient(setup, eco_get(with, "tint")),
        .sea = eco_setup_gradient(setup, eco_get(with, "sea")),
        .fresh = eco_setup_gradient(setup, eco_get(with, "fresh")),
        .river_label = rivers && kinds ? eco_label_find(&kinds->labels, "river") : -1};
    return self->tint && self->sea && self->fresh;
}

/* Every input is of 4-byte values but the kind of water, which is never trimmed. */
void *eco_trim(const eco_call *call, int input, void *out) {
    size_t length = call->batch.columns * sizeof(float);
    size_t stride = length + 2 * sizeof(float);
    const char *first = (const char *)call->in[input] + stride + sizeof(float);
    for (size_t row = 0; out && row < call->batch.rows; row++) {
        memcpy((char *)out + row * length, first + row * stride, length);
    }
    return out;
}

typedef struct lighting {
    eco_shading look;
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

static bool draw_ground(eco_call *call, const eco_shading *self) {
    eco_color *out = call->out[0];
    if (call->in[COLOR]) {
        eco_trim(call, COLOR, out);
    } else {
        const float *height = eco_trimmed(call, HEIGHT);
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

static bool run(eco_call *call, const void *context) {
    return draw_ground(call, context) && (!call->in[WATER] || eco_draw_water(call, context));
}

const eco_stage eco_shade_step = {
    .name = "shade",
    .help = "Draws the map: shaded ground, water by its depth, rivers and, close up, trees",
    .kind = ECO_STAGE_DRAW,
    .inputs =
        ECO_PORTS({"height", ECO_FIELD, "Metres"},
                  {"color", ECO_COLORS, "The ground; without it, `tint`", ECO_OPTIONAL},
                  {"water", ECO_FIELD, "Its depth", ECO_OPTIONAL},
                  {"water_kind", ECO_LABELS, "Tells rivers from other water", ECO_OPTIONAL},
                  {"water_level", ECO_FIELD, "Without it, all water is sea", ECO_OPTIONAL},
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
    .state_size = sizeof(eco_shading),
    .prepare = prepare,
    .run = run,
    .next = &eco_marks_step,
};
