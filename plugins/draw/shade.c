/* Hill shading. */
#include "shade.h"

#include "common/season.h"

static eco_noise texture(const eco_setup *setup, double wavelength, int octaves) {
    eco_noise noise = eco_noise_defaults();
    noise.kind = ECO_NOISE_SIMPLEX; /* Perlin's lattice would beat with the pixels, as a weave */
    noise.stream = setup->stream;
    noise.wavelength = wavelength;
    noise.octaves = octaves;
    noise.gain = 0.8;
    noise.period_x = setup->extent.wraps ? setup->extent.area.width : 0;
    noise.period_z = setup->extent.wraps ? setup->extent.area.depth : 0;
    return noise;
}

static bool prepare(eco_setup *setup, void *context) {
    eco_shading *self = context;
    const eco_value *with = setup->with;
    const eco_layer *kinds = eco_setup_layer(setup, WATER_KIND);
    const eco_layer *rivers = eco_setup_layer(setup, RIVERS);
    if (!eco_check_strokes(setup, RIVERS)) {
        return false;
    }
    setup->margin = 1;
    *self = (eco_shading){.light = eco_light_of(with),
                          .clarity = (float)eco_number(with, "clarity"),
                          .surf = (float)eco_number(with, "surf"),
                          .grain = (float)eco_number(with, "grain"),
                          .ripples = texture(setup, 30, 5),
                          .specks = texture(setup, 3.7, 4),
                          .ice = eco_rgb_load(&eco_get(with, "ice")->color),
                          .tint = eco_setup_gradient(setup, eco_get(with, "tint")),
                          .sea = eco_setup_gradient(setup, eco_get(with, "sea")),
                          .fresh = eco_setup_gradient(setup, eco_get(with, "fresh")),
                          .river_label =
                              rivers && kinds ? eco_label_find(&kinds->labels, "river") : -1};
    return self->tint && self->sea && self->fresh && eco_plan_canopies(setup, self);
}

/* Every input is of 4-byte values but the labels, which are never trimmed. */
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
    eco_light light;
    float per_column; /* from a difference of two pixels' heights to a slope */
    float per_row;
} lighting;

ECO_KERNEL(light_row,
           (lighting at, const float *height, size_t columns, eco_color *restrict colors),
           (at, height, columns, colors)) {
    const float *north = height + 1;
    const float *middle = height + columns + 2;
    const float *south = middle + columns + 3;
    for (size_t i = 0; i < columns; i++) {
        eco_rgb gain = eco_hill_gain(&at.light, (middle[i + 2] - middle[i]) * at.per_column,
                                     (south[i] - north[i]) * at.per_row);
        eco_rgb_store(&colors[i], eco_rgb_times(eco_rgb_load(&colors[i]), gain));
    }
}

/* What is nearly white is smoother, or snow would look like gravel. */
ECO_KERNEL(speckle, (const float *specks, float grain, size_t count, eco_color *restrict colors),
           (specks, grain, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb color = eco_rgb_load(&colors[i]);
        float rough = 1 - 0.75F * eco_smoothstep(130, 220, color.blue);
        eco_rgb_store(&colors[i], eco_rgb_scale(color, 1 + grain * rough * specks[i]));
    }
}

/* It fades out on pixels that are too large to show it as anything but static. */
static bool draw_grain(eco_call *call, const eco_shading *self) {
    float grain = self->grain * eco_smoothstep(3, 0.3F, (float)eco_pixel_size(call));
    if (grain == 0) {
        return true;
    }
    float *specks = ECO_TAKE(call->scratch, float, call->batch.count);
    if (specks) {
        eco_noise_sample(&self->specks, &call->batch, specks);
        speckle(specks, grain, call->batch.count, call->out[0]);
    }
    return specks != NULL;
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
    if (!draw_grain(call, self) || !eco_draw_canopy(call, self)) {
        return false;
    }
    size_t columns = call->batch.columns;
    lighting at = {self->light, (float)(0.5 / call->pixel_width), (float)(0.5 / call->pixel_depth)};
    for (size_t row = 0; self->light.strength > 0 && row < call->batch.rows; row++) {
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
                  {"ice", ECO_FIELD, "How much of the water is frozen, from 0 to 1", ECO_OPTIONAL},
                  {"biome", ECO_LABELS, "For the canopy", ECO_OPTIONAL}),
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
        {"grain", ECO_NUMBER, "Close up, how much the ground's brightness varies from tuft to tuft",
         "0", "[0, 1]"},
        {"clarity", ECO_NUMBER, "Close up, the bed shows through water of about this depth", "0",
         "[0, 1000]", "m"},
        {"surf", ECO_NUMBER,
         "Close up, water has ripples, and the sea breaks in less than this depth", "0",
         "[0, 1000]", "m"},
        {"ice", ECO_COLOR, "Frozen water, foam, and snow on trees", "\"#dfe9f0\""},
        ECO_SEASON_PARAM,
        {"canopy", ECO_BOOLEAN, "Until single trees fade in, draw each biome's `trees` as a canopy",
         "false"},
        {"groves", ECO_TEXT, "The stage that scatters `trees`: the canopy shows its groves",
         "trees"},
        {"marks_below", ECO_NUMBER, "Trees fade in as pixels get smaller than this", "4",
         "[0, 1e6]", "m"},
        {"undergrowth", ECO_LIST, "Further layers of points, drawn in order under the trees", "[]",
         "[0, 16]", .item = ECO_ITEM(ECO_TEXT)}),
    .state_size = sizeof(eco_shading),
    .prepare = prepare,
    .run = run,
    .next = &eco_marks_step,
};
