/* Snow on the ground and ice on fresh water, down to the season's snow line. */
#include "climate.h"

enum { TEMPERATURE, SLOPE, SCOUR, WATER_KIND };
enum { SNOW, ICE };

/* In °C. Snow goes from none to whole over MELT; water freezes only this much below the snow line,
 * and is solid at twice that. */
static const float MELT = 0.5F;
static const float FREEZE = 1;
static const float MOST_SCOUR = 3;
/* The slope that each degree of scour adds, and that over which snow slides off. */
static const float SCOUR_SLOPE = 0.3F;
static const float SLIDE = 0.13F;

typedef struct state {
    float line;
    float steepest;
    eco_label dry;
    eco_label sea;
} state;

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_value *season = eco_setup_resolve(setup, "seasons", eco_get(setup->with, "season"));
    const eco_labels *kinds = &eco_setup_layer(setup, WATER_KIND)->labels;
    *self =
        (state){season ? (float)eco_number(season, "snow_line") : 0,
                (float)eco_number(setup->with, "steepest"),
                (eco_label)eco_label_find(kinds, "none"), (eco_label)eco_label_find(kinds, "sea")};
    return season != NULL;
}

typedef struct ground {
    const float *temperature;
    const float *slope;
    const float *scour;
    const eco_label *kinds;
} ground;

ECO_KERNEL(settle, (state with, ground at, size_t count, float *restrict snow, float *restrict ice),
           (with, at, count, snow, ice)) {
    for (size_t i = 0; i < count; i++) {
        float cold = with.line - at.temperature[i];
        float scour = eco_clamp(at.scour[i], -MOST_SCOUR, MOST_SCOUR);
        float lying = eco_smoothstep(0, MELT, cold - scour) *
                      eco_smoothstep(0, SLIDE, with.steepest - at.slope[i] - SCOUR_SLOPE * scour);
        float frozen = eco_smoothstep(FREEZE, 2 * FREEZE, cold);
        snow[i] = at.kinds[i] == with.dry ? lying : 0;
        /* Banks count, since the map draws thin rivers wider than they are. */
        ice[i] = at.kinds[i] == with.sea ? 0 : 0.85F * frozen;
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    memset(call->out[SNOW], 0, count * sizeof(float));
    memset(call->out[ICE], 0, count * sizeof(float));
    ground at = {.kinds = call->in[WATER_KIND]};
    eco_span kinds = eco_span_of_labels(at.kinds, count);
    if (kinds.min == (float)self->sea && kinds.max == kinds.min) {
        return true;
    }
    at.temperature = eco_call_input(call, TEMPERATURE);
    if (!at.temperature ||
        self->line - eco_span_of_field(at.temperature, count).min < -MOST_SCOUR) {
        return at.temperature != NULL;
    }
    at.slope = eco_call_input(call, SLOPE);
    at.scour = eco_call_layer(call, SCOUR) ? eco_call_input(call, SCOUR)
                                           : ECO_CLEAR(call->scratch, float, count);
    if (!at.slope || !at.scour) {
        return false;
    }
    settle(*self, at, count, call->out[SNOW], call->out[ICE]);
    return true;
}

ECO_KERNEL(whiten, (const float *snow, eco_rgb white, size_t count, eco_color *restrict colors),
           (snow, white, count, colors)) {
    for (size_t i = 0; i < count; i++) {
        eco_rgb_store(&colors[i], eco_rgb_mix(eco_rgb_load(&colors[i]), white, snow[i]));
    }
}

static bool cover(eco_call *call, const void *context) {
    (void)context;
    size_t count = call->batch.count;
    memcpy(call->out[0], call->in[0], count * sizeof(eco_color));
    if (eco_span_of_field(call->in[1], count).max > 0) {
        whiten(call->in[1], eco_rgb_load(&eco_get(call->with, "color")->color), count,
               call->out[0]);
    }
    return true;
}

static const eco_stage covering_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"color", ECO_COLORS, "The bare ground"}, {"snow", ECO_FIELD, "Its cover"}),
    .outputs = ECO_PORTS({"color", ECO_COLORS, "The ground with its snow"}),
    .run = cover,
};

const eco_stage eco_snow_stage = {
    .name = "snow",
    .help = "Snow and ice, down to the season's snow line",
    .kind = ECO_STAGE_FIELD,
    .inputs =
        ECO_PORTS({"temperature", ECO_FIELD, "The year's mean, in °C", ECO_ON_DEMAND},
                  {"slope", ECO_FIELD, "Rise over run", ECO_ON_DEMAND},
                  {"scour", ECO_FIELD,
                   "From -3 where snow drifts to 3 where it blows off; it counts as so many °C",
                   ECO_OPTIONAL | ECO_ON_DEMAND},
                  {"water_kind", ECO_LABELS, "Snow lies on dry ground, and the sea stays open"}),
    .outputs = ECO_PORTS({"snow", ECO_FIELD, "How much of the ground it covers, from 0 to 1"},
                         {"ice", ECO_FIELD, "How frozen any fresh water is, likewise"}),
    .params = ECO_PARAMS(
        {"season", ECO_REFERENCE, "Its `snow_line` counts", .flags = ECO_REQUIRED,
         .kind = "seasons"},
        {"color", ECO_COLOR, "Of snow, with room for sunlight to brighten it", "\"#dfe4ea\""},
        {"steepest", ECO_NUMBER, "The slope that holds no snow", "1.55", "[0, 1e6]"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
    .next = &covering_step,
};
