#include "stages.h"

#include <ecotone/erosion.h>
#include <string.h>

/* The two numbers of a parameter that is a range, in rising order. */
static bool read_range(eco_setup *setup, const char *key, double range[2]) {
    const eco_value *value = eco_get(setup->with, key);
    range[0] = value->items[0]->number;
    range[1] = value->items[1]->number;
    return range[0] <= range[1] ||
           eco_error(setup->report, value->place,
                     "\"%s\" runs from %g down to %g: put the smaller number first", key, range[0],
                     range[1]);
}

static bool prepare_basins(eco_setup *setup, void *state) {
    eco_basins *basins = state;
    basins->share = eco_number(setup->with, "share");
    bool areas = read_range(setup, "areas", basins->areas);
    bool depths = read_range(setup, "depths", basins->depths);
    return read_range(setup, "surfaces", basins->surfaces) && areas && depths;
}

static bool sink_basins(eco_call *call, const void *state) {
    eco_basins basins = *(const eco_basins *)state;
    basins.stream = call->stream;
    float *height = memcpy(call->out[0], call->in[0], call->sites->count * sizeof(float));
    return eco_sink_basins(call->sites, &basins, height, call->scratch, call->parallel);
}

const eco_stage eco_basins_stage = {
    .name = "basins",
    .help = "Sinks stretches of river valley, for lakes to fill",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .params = ECO_PARAMS(
        {"share", ECO_NUMBER, "The part of the land to put under lakes, if enough valleys fit",
         "0.02", "[0, 0.2]"},
        {"areas", ECO_LIST, "The smallest and the largest lake", "[30000, 1200000]", "[2, 2]", "m²",
         .item = ECO_ITEM(ECO_NUMBER, .range = "[1, 1e12]")},
        {"depths", ECO_LIST, "The least and the most by which a valley may sink", "[5, 60]",
         "[2, 2]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[0.01, 10000]")},
        {"surfaces", ECO_LIST, "The lowest and the highest lake level", "[3, 600]", "[2, 2]", "m",
         .item = ECO_ITEM(ECO_NUMBER, .range = "[0, 100000]")}),
    .state_size = sizeof(eco_basins),
    .prepare = prepare_basins,
    .run = sink_basins};
