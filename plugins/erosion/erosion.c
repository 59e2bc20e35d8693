#include "stages.h"

#include <ecotone/erosion.h>
#include <string.h>

static bool report_progress(void *call, double done) {
    return eco_call_progress(call, done);
}

static bool erode(eco_call *call, const void *state) {
    (void)state;
    const eco_value *with = call->with;
    eco_erosion erosion = {.stream = call->stream,
                           .base_level = (float)eco_number(with, "base_level"),
                           .steepness = (float)eco_number(with, "steepness"),
                           .hillslope_area = (float)eco_number(with, "hillslope_area"),
                           .least_slope = (float)eco_number(with, "least_slope"),
                           .max_slope = (float)eco_number(with, "max_slope"),
                           .creep = (float)eco_number(with, "creep"),
                           .floodplain = (float)eco_number(with, "floodplain"),
                           .beds = (float)eco_number(with, "beds"),
                           .roughness = (float)eco_number(with, "roughness"),
                           .effort = (float)eco_number(with, "effort"),
                           .progress = report_progress,
                           .context = call};
    float *height = memcpy(call->out[0], call->in[0], call->sites->count * sizeof(float));
    return eco_erode(call->sites, &erosion, call->in[1], height, call->scratch, call->parallel);
}

const eco_stage eco_erosion_stage = {
    .name = "erosion",
    .help = "Raises the land and lets rivers cut it, until the two balance in ridges and valleys",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS(
        {"height", ECO_FIELD, "Metres. It decides the coast, and guides the largest rivers"},
        {"uplift", ECO_FIELD, "How fast the ground rises: 1 for mountains, 0.02 for plains"}),
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres; the sea floor is as it was"}),
    .params = ECO_PARAMS(
        {"base_level", ECO_NUMBER, "What rivers cut down to. Below 0, the sea drowns their valleys",
         "0", "[-10000, 10000]", "m"},
        {"steepness", ECO_NUMBER,
         "Slope times the square root of the drained area, where the uplift is 1", "340",
         "[0, 100000]", "m"},
        {"hillslope_area", ECO_NUMBER,
         "The ground that must drain to a place for a valley to start", "1500", "[1, 1e9]", "m²"},
        {"least_slope", ECO_NUMBER, "The fall of the largest rivers, where the uplift is 1", "0.23",
         "[0, 100]"},
        {"max_slope", ECO_NUMBER, "What the steepest faces tend to", "1.8", "[0.01, 100]"},
        {"creep", ECO_NUMBER, "How wide a bump the soil rounds off", "60", "[0, 100000]", "m"},
        {"floodplain", ECO_NUMBER, "Half the width of the flat beside a river that drains 1 km²",
         "45", "[0, 10000]", "m"},
        {"beds", ECO_NUMBER, "The height from one bench on a mountainside to the next; 0 for none",
         "0", "[0, 100000]", "m"},
        {"roughness", ECO_NUMBER, "How much chance bends valleys and starts new ones, on a grid",
         "1", "[0, 4]"},
        {"effort", ECO_NUMBER, "Multiplies the number of rounds, and the time", "1", "[0.1, 100]"}),
    .run = erode};
