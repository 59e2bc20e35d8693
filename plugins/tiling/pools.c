/* Still water that fills whole cells. */
#include "tiling.h"

#include <ecotone/rivers.h>

enum { DEPTH, GROUND };
enum { HEIGHT, WATER, KIND, SURFACE };

typedef struct flood {
    const eco_graph *graph;
    const float *depth;
    const float *ground; /* of dry cells */
    eco_label *kinds;    /* a wet cell's is ECO_WATER_NONE until it has been gathered */
    uint32_t *members;
} flood;

typedef struct pool {
    size_t count;
    bool open; /* it reaches the map's edge */
    float lowest_bank;
} pool;

static pool gather(const flood *self, eco_ring *ring, uint32_t start) {
    pool found = {1, false, INFINITY};
    self->members[0] = start;
    self->kinds[start] = ECO_WATER_SEA;
    for (size_t i = 0; i < found.count; i++) {
        found.open |= (self->graph->flags[self->members[i]] & ECO_SITE_OUTLET) != 0;
        eco_ring_move(ring, self->members[i]);
        for (size_t k = 0; k < ring->count; k++) {
            uint32_t other = ring->sites[k];
            if (self->depth[other] <= 0) {
                found.lowest_bank = eco_min(found.lowest_bank, self->ground[other]);
            } else if (self->kinds[other] == ECO_WATER_NONE) {
                self->kinds[other] = ECO_WATER_SEA;
                self->members[found.count++] = other;
            }
        }
    }
    return found;
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    size_t count = call->sites->count;
    const float *ground = call->in[GROUND];
    float *height = call->out[HEIGHT];
    float *water = call->out[WATER];
    float *surface = call->out[SURFACE];
    float bank = (float)eco_number(call->with, "bank");
    flood self = {call->sites, call->in[DEPTH], height, call->out[KIND],
                  ECO_TAKE(call->scratch, uint32_t, count)};
    if (!self.members) {
        return false;
    }
    for (size_t site = 0; site < count; site++) {
        height[site] = eco_max(ground[site], bank);
        water[site] = eco_max(self.depth[site], 0);
        surface[site] = 0;
        self.kinds[site] = ECO_WATER_NONE;
    }
    eco_ring ring = eco_ring_of(call->sites);
    for (uint32_t site = 0; site < count; site++) {
        if (water[site] == 0 || self.kinds[site] != ECO_WATER_NONE) {
            continue;
        }
        pool found = gather(&self, &ring, site);
        float level = found.open ? 0 : found.lowest_bank - bank;
        for (size_t i = 0; i < found.count; i++) {
            uint32_t member = self.members[i];
            self.kinds[member] = found.open ? ECO_WATER_SEA : ECO_WATER_LAKE;
            surface[member] = level;
            height[member] = level - water[member];
        }
    }
    return true;
}

const eco_stage eco_pools_stage = {
    .name = "pools",
    .help = "Floods whole cells: water that reaches the map's edge is sea, the rest level lakes",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"depth", ECO_FIELD, "Metres of water; a cell is dry at 0 and below"},
                        {"height", ECO_FIELD, "Of the dry ground, in metres"}),
    .outputs = ECO_PORTS(
        {"height", ECO_FIELD, "The ground and the beds, level over a cell", .reading = ECO_NEAREST},
        {"water", ECO_FIELD, "Depth in metres; 0 on dry ground", .reading = ECO_NEAREST},
        {"water_kind", ECO_LABELS, "What the water is", .labels = ECO_WATER_KINDS},
        {"surface", ECO_FIELD, "Of a wet cell's water", ECO_PRIVATE, ECO_NEAREST}),
    .params =
        ECO_PARAMS({"bank", ECO_NUMBER, "Dry ground is at least this far above water beside it",
                    "1", "[0.01, 1000]", "m"},
                   {"reach", ECO_NUMBER, "How far from water its distance and level are known",
                    "256", "[1, 1e6]", "m"}),
    .run = run,
    .next = &eco_waterline_step,
};
