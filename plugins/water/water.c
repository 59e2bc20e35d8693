/* The sea, drainage, and lakes and rivers. */
#include <ecotone/hydrology.h>
#include <ecotone/plugin.h>
#include <ecotone/rivers.h>
#include <string.h>

#define GROUND \
    { "height", ECO_FIELD, "The ground, in metres" }
#define WATER_PORTS \
    {"water", ECO_FIELD, "Depth in metres; 0 on dry ground"}, \
        {"water_kind", ECO_LABELS, "What the water is", .labels = ECO_WATER_KINDS}, { \
        "water_level", ECO_FIELD, "The surface of the nearest water within reach, else 0" \
    }

/* ---- sea ------------------------------------------------------------------------------------- */

static bool run_sea(eco_call *call, const void *state) {
    (void)state;
    eco_flood(call->batch.count, call->in[0], call->out[0], call->out[1]);
    memset(call->out[2], 0, call->batch.count * sizeof(float));
    return true;
}

static const eco_stage sea = {.name = "sea",
                              .help = "The water layers, for a world whose only water is the sea",
                              .kind = ECO_STAGE_FIELD,
                              .inputs = ECO_PORTS(GROUND),
                              .outputs = ECO_PORTS(WATER_PORTS),
                              .run = run_sea};

/* ---- drainage -------------------------------------------------------------------------------- */

static bool run_drainage(eco_call *call, const void *state) {
    (void)state;
    eco_routing routing = {.height = call->in[0], .sea = true};
    eco_drainage results = {.filled = call->out[0], .flow = call->out[1]};
    return eco_drain(call->sites, &routing, &results, call->scratch, call->parallel);
}

static const eco_stage drainage = {
    .name = "drainage",
    .help = "Fills depressions, and sums the ground that drains through each site",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS(GROUND),
    .outputs = ECO_PORTS({"filled", ECO_FIELD, "The height with depressions filled to their passes",
                          .reading = ECO_LINEAR},
                         {"area", ECO_FIELD, "Square metres upstream, the site's own included",
                          .reading = ECO_NEAREST}),
    .run = run_drainage};

/* ---- carve ----------------------------------------------------------------------------------- */

static bool run_carve(eco_call *call, const void *state) {
    /* A fall in proportion never reaches the sea, and is large enough to survive being scaled. */
    const float kept = 1 - 0x1p-19F;
    (void)state;
    size_t count = call->sites->count;
    eco_routing routing = {.height = call->in[0], .sea = true};
    eco_drainage routes = {.receivers = ECO_TAKE(call->scratch, uint32_t, count),
                           .order = ECO_TAKE(call->scratch, uint32_t, count)};
    if (eco_arena_failed(call->scratch) ||
        !eco_drain(call->sites, &routing, &routes, call->scratch, call->parallel)) {
        return false;
    }
    const uint8_t *flags = call->sites->flags;
    float *height = memcpy(call->out[0], call->in[0], count * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        uint32_t site = routes.order[i];
        uint32_t receiver = routes.receivers[site];
        if (receiver != site && !((flags[site] | flags[receiver]) & ECO_SITE_FIXED)) {
            height[receiver] = eco_min(height[receiver], kept * height[site]);
        }
    }
    return true;
}

static const eco_stage carve = {
    .name = "carve",
    .help = "Cuts a valley out of every depression, so that water only falls and no lake forms",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "In any unit; at 0 and below is sea"}),
    .outputs =
        ECO_PORTS({"height", ECO_FIELD, "Nowhere higher than before, and with the same coast",
                   .reading = ECO_LINEAR}),
    .run = run_carve};

/* ---- rivers ---------------------------------------------------------------------------------- */

/* The first step's outputs and the second's inputs. The fields are in the order of rivers.h. */
enum { LINES, SPACING, FIELDS, HEIGHT = FIELDS + ECO_WATER_FIELDS };

static bool prepare_rivers(eco_setup *setup, void *state) {
    const eco_value *with = setup->with;
    *(eco_water_rules *)state =
        (eco_water_rules){.stream = setup->stream,
                          .period_x = setup->extent.wraps ? setup->extent.area.width : 0,
                          .period_z = setup->extent.wraps ? setup->extent.area.depth : 0,
                          .source_area = (float)eco_number(with, "source_area"),
                          .source_sites = (float)eco_number(with, "source_sites"),
                          .width = (float)eco_number(with, "width"),
                          .widening = (float)eco_number(with, "widening"),
                          .max_width = (float)eco_number(with, "max_width"),
                          .meander = (float)eco_number(with, "meander"),
                          .lake_area = (float)eco_number(with, "lake_area"),
                          .lake_depth = (float)eco_number(with, "lake_depth"),
                          .reach = (float)eco_number(with, "reach"),
                          .along_edges = eco_number(with, "along_edges") != 0};
    return true;
}

static bool prepare_lines(eco_setup *setup, void *state) {
    static const eco_port flow = {"flow", ECO_FIELD};
    const eco_water_rules *rules = state;
    return prepare_rivers(setup, state) &&
           (!rules->along_edges || eco_setup_attribute(setup, LINES, &flow) >= 0);
}

static const float *sample_height(void *call, const eco_batch *batch) {
    return eco_call_sample_one(call, batch, 0);
}

static bool emit_lines(eco_call *call, const eco_shapes *found) {
    size_t count = found->count;
    eco_shapes *lines = eco_call_emit(call, LINES, count, found->line_count);
    if (!lines) {
        return false;
    }
    memcpy(lines->x, found->x, count * sizeof *lines->x);
    memcpy(lines->z, found->z, count * sizeof *lines->z);
    memcpy(lines->height, found->height, count * sizeof *lines->height);
    for (size_t i = 0; i <= ECO_RIVER_FLOW && found->attributes[i]; i++) {
        memcpy(lines->attributes[i], found->attributes[i],
               count * (i == ECO_RIVER_END ? sizeof(eco_label) : sizeof(float)));
    }
    memcpy(lines->first, found->first, (found->line_count + 1) * sizeof *lines->first);
    return true;
}

static bool find_waters(eco_call *call, const void *state) {
    float *fields[ECO_WATER_FIELDS];
    for (size_t i = 0; i < ECO_WATER_FIELDS; i++) {
        fields[i] = call->out[FIELDS + i];
    }
    float *spacings = call->out[SPACING];
    float spacing = eco_site_spacing(call->sites);
    for (size_t site = 0; site < call->sites->count; site++) {
        spacings[site] = spacing;
    }
    eco_land land = {call->in[0], call->in[1], call->in[2], sample_height, call};
    const eco_shapes *found =
        eco_find_waters(call->sites, state, &land, fields, call->scratch, call->parallel);
    return found && (found->line_count == 0 || emit_lines(call, found));
}

static bool cut_channels(eco_call *call, const void *state) {
    /* The spacing is the same everywhere, so any position will do. */
    eco_batch anywhere = eco_batch_points(1, call->batch.x, call->batch.z);
    const float *spacing = eco_call_sample_one(call, &anywhere, SPACING);
    if (!spacing) {
        return false;
    }
    const float *fields[ECO_WATER_FIELDS];
    for (size_t i = 0; i < ECO_WATER_FIELDS; i++) {
        fields[i] = call->in[FIELDS + i];
    }
    eco_area area =
        eco_area_grown(eco_batch_bounds(&call->batch), eco_channel_margin(state, *spacing));
    eco_channels channels = {state, *spacing, eco_call_stretches(call, LINES, area),
                             call->in[HEIGHT], fields};
    eco_water_layers layers = {call->out[0], call->out[1], call->out[2], call->out[3],
                               call->out[4]};
    return channels.rivers && eco_cut_channels(&channels, &call->batch, &layers, call->scratch);
}

#define SITE_FIELDS(flags) \
    {"lake_shore", ECO_FIELD, "Site spacings from a lake", flags, ECO_LINEAR}, \
        {"lake_level", ECO_FIELD, "That lake's surface", flags, ECO_LINEAR}, \
        {"near_distance", ECO_FIELD, "Metres to the nearest water, roughly", flags, ECO_LINEAR}, { \
        "near_level", ECO_FIELD, "That water's surface", flags, ECO_LINEAR \
    }

static const eco_stage channels = {
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"rivers", ECO_LINES, "The rivers"},
                        {"site_spacing", ECO_FIELD, "Metres between sites", ECO_ON_DEMAND},
                        SITE_FIELDS(0), GROUND),
    .outputs =
        ECO_PORTS({"height", ECO_FIELD, "The ground with its channels and banks"}, WATER_PORTS,
                  {"water_distance", ECO_FIELD, "Metres to the nearest water, at most the reach"}),
    .state_size = sizeof(eco_water_rules),
    .prepare = prepare_rivers,
    .run = cut_channels};

static const eco_stage rivers = {
    .name = "rivers",
    .help = "Fills lakes, traces rivers and cuts their channels",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS(
        GROUND,
        {"rain", ECO_FIELD, "Millimetres a year; without it, 1000 everywhere", ECO_OPTIONAL},
        {"springs", ECO_FIELD, "If given, rivers start only at the sites where it is above 0",
         ECO_OPTIONAL}),
    .outputs = ECO_PORTS(
        {"rivers", ECO_LINES, "From source to mouth, at the water's surface",
         .attributes = ECO_PORTS(
             {"width", ECO_FIELD, "Metres"},
             {"ends", ECO_LABELS, "What the river runs into", .labels = ECO_RIVER_ENDS},
             {"bend", ECO_FIELD, "The width over the radius of the turn; below 0 to the left"})},
        {"site_spacing", ECO_FIELD, "Metres between sites", ECO_PRIVATE, ECO_NEAREST},
        SITE_FIELDS(ECO_PRIVATE)),
    .params = ECO_PARAMS(
        {"source_area", ECO_NUMBER, "The ground that feeds a river's source, at 1000 mm of rain",
         "250000", "(0, 1e15]", "m²"},
        {"source_sites", ECO_NUMBER,
         "Adds the ground of this many sites to that, so that no large one is a river alone", "0",
         "[0, 1000]"},
        {"width", ECO_NUMBER, "Of a river that drains 1 km²", "6", "[0.01, 10000]", "m"},
        {"widening", ECO_NUMBER, "Width grows as the area drained to this power", "0.48", "[0, 1]"},
        {"max_width", ECO_NUMBER, "No river is wider", "150", "[0.01, 10000]", "m"},
        {"meander", ECO_NUMBER, "How far rivers swing on level ground", "1", "[0, 2]"},
        {"along_edges", ECO_BOOLEAN,
         "Rivers run straight from site to site, and carry their `flow`: the m² drained, by rain",
         "false"},
        {"lake_area", ECO_NUMBER, "A smaller depression holds no lake", "20000", "[0, 1e15]", "m²"},
        {"lake_depth", ECO_NUMBER, "Nor does a shallower one", "1", "[0, 1e6]", "m"},
        {"reach", ECO_NUMBER, "How far from water its distance and level are known", "256",
         "[1, 1e6]", "m"}),
    .state_size = sizeof(eco_water_rules),
    .prepare = prepare_lines,
    .run = find_waters,
    .next = &channels};

ECO_PLUGIN("water", .stages = ECO_STAGES(&sea, &drainage, &carve, &rivers));
