/* Wind carries humidity from site to site. The sea adds to it, land takes from it, and high ground
 * wrings it out and leaves a shadow. The idea is from Amit Patel's mapgen4; here every rate is per
 * metre, so the result does not depend on the number of sites. */
#include "climate.h"

#include <ecotone/sort.h>

typedef struct state {
    double east; /* where the wind blows to */
    double south;
    float raininess;
    float uplift_rain;
    float ceiling;
    float rain_shadow;
    float evaporation_length;
    float drying_length;
    float fall_length;
} state;

static bool prepare(eco_setup *setup, void *context) {
    const eco_value *with = setup->with;
    setup->overlap = 0.75 * setup->extent.region_size;
    double from = eco_number(with, "wind") * ECO_PI / 180;
    *(state *)context = (state){-eco_sin(from),
                                eco_cos(from),
                                (float)eco_number(with, "raininess"),
                                (float)eco_number(with, "uplift_rain"),
                                (float)eco_number(with, "ceiling"),
                                (float)eco_number(with, "rain_shadow"),
                                (float)eco_number(with, "evaporation"),
                                (float)eco_number(with, "drying"),
                                (float)eco_number(with, "fall")};
    return true;
}

typedef struct air {
    float humidity; /* 1 is saturated at sea level */
    float travelled;
} air;

/* The mean of the upwind neighbours, each by how squarely it lies in the wind. */
static air arriving(const eco_ring *ring, uint32_t site, const float *downwind,
                    const float *humidity) {
    air sum = {0, 0};
    float total = 0;
    for (size_t k = 0; k < ring->count; k++) {
        /* Which neighbours are upwind cannot be predicted, so the others are added as zeros. */
        float distance = eco_max(downwind[site] - downwind[ring->sites[k]], 0);
        float weight = distance / ring->lengths[k];
        sum.humidity += weight * humidity[ring->sites[k]];
        sum.travelled += weight * distance;
        total += weight;
    }
    return total > 0 ? (air){sum.humidity / total, sum.travelled / total} : (air){1, 0};
}

/* The share of a change that takes `length` metres which is done after `travelled`. */
static float share_done(float travelled, float length) {
    return travelled / (travelled + length);
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    const eco_graph *sites = call->sites;
    const float *height = call->in[0];
    float *rain = call->out[0];
    float *humidity = memset(call->out[1], 0, sites->count * sizeof(float));
    float *downwind = ECO_TAKE(call->scratch, float, sites->count);
    if (!downwind) {
        return false;
    }
    for (size_t site = 0; site < sites->count; site++) {
        downwind[site] = (float)((eco_site_x(sites, site) - call->area.x) * self->east +
                                 (eco_site_z(sites, site) - call->area.z) * self->south);
    }
    const uint32_t *order = eco_order_by(downwind, sites->count, call->scratch);
    if (!order) {
        return false;
    }
    eco_ring ring = eco_ring_of(sites);
    for (size_t i = 0; i < sites->count; i++) {
        uint32_t site = order[i];
        eco_ring_move(&ring, site);
        air here = arriving(&ring, site, downwind, humidity);
        float room = eco_clamp(1 - height[site] / self->ceiling, 0, 1);
        float excess = eco_max(here.humidity - room, 0);
        rain[site] = self->raininess * here.humidity + self->uplift_rain * excess;
        if (height[site] > 0) {
            here.humidity -=
                self->rain_shadow * excess * share_done(here.travelled, self->fall_length);
            here.humidity -= here.humidity * share_done(here.travelled, self->drying_length);
        } else {
            here.humidity +=
                (1 - here.humidity) * share_done(here.travelled, self->evaporation_length);
        }
        humidity[site] = here.humidity;
    }
    return true;
}

const eco_stage eco_rain_stage = {
    .name = "rain",
    .help = "Wind carries rain inland, and leaves a shadow behind high ground",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres; at 0 and below is sea"}),
    .outputs = ECO_PORTS({"rain", ECO_FIELD, "mm a year", .reading = ECO_LINEAR},
                         {"humidity", ECO_FIELD, "From 0 to 1", .reading = ECO_LINEAR}),
    .params = ECO_PARAMS(
        {"wind", ECO_NUMBER, "Where it blows from, clockwise from north", "270", "[-360, 360]",
         "°"},
        {"raininess", ECO_NUMBER, "The rain from saturated air on low ground", "1200", "[0, 1e6]",
         "mm"},
        {"uplift_rain", ECO_NUMBER, "The further rain if all of saturated air had to fall", "2500",
         "[0, 1e6]", "mm"},
        {"ceiling", ECO_NUMBER, "The height at which air holds nothing", "1500", "(0, 1e6]", "m"},
        {"rain_shadow", ECO_NUMBER, "How much of what high ground wrings out is lost to the air",
         "1", "[0, 1]"},
        {"evaporation", ECO_NUMBER, "The stretch of sea in which air regains 63% of what it lacks",
         "2000", "(0, 1e12]", "m"},
        {"drying", ECO_NUMBER, "The stretch of land in which air loses 63% of what it holds",
         "30000", "(0, 1e12]", "m"},
        {"fall", ECO_NUMBER, "The stretch in which 63% of what air cannot hold falls", "500",
         "(0, 1e12]", "m"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
