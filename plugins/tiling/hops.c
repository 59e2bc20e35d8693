/* A breadth-first search from some of the sites. */
#include "tiling.h"

static bool run(eco_call *call, const void *state) {
    (void)state;
    const eco_graph *graph = call->sites;
    const float *from = call->in[0];
    float *hops = call->out[0];
    float most = (float)eco_number(call->with, "most");
    uint32_t *queue = ECO_TAKE(call->scratch, uint32_t, graph->count);
    if (!queue) {
        return false;
    }
    size_t count = 0;
    for (uint32_t site = 0; site < graph->count; site++) {
        bool starts = from ? from[site] > 0 : (graph->flags[site] & ECO_SITE_OUTLET) != 0;
        hops[site] = starts ? 0 : most;
        queue[count] = site;
        count += starts;
    }
    eco_ring ring = eco_ring_of(graph);
    for (size_t i = 0; i < count && hops[queue[i]] + 1 < most; i++) {
        eco_ring_move(&ring, queue[i]);
        for (size_t k = 0; k < ring.count; k++) {
            if (hops[ring.sites[k]] == most) {
                hops[ring.sites[k]] = hops[queue[i]] + 1;
                queue[count++] = ring.sites[k];
            }
        }
    }
    return true;
}

const eco_stage eco_hops_stage = {
    .name = "hops",
    .help = "Counts the hops, from cell to neighbouring cell, to the map's edge or to some sites",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"from", ECO_FIELD,
                         "Counting starts where it is above 0; without it, at the outermost cells",
                         ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"hops", ECO_FIELD, "0 where counting starts, 1 beside that, and so on",
                          .reading = ECO_NEAREST}),
    .params = ECO_PARAMS({"most", ECO_INTEGER, "Cells that are farther, or cut off, get this",
                          "100000", "[1, 16000000]"}),
    .run = run,
};
