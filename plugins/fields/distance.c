/* Shortest paths from many sources at once. Sites are settled in bands of rising distance, as in
 * Meyer and Sanders's delta-stepping, which needs no heap and visits few of them twice. */
#include "fields.h"

#include <ecotone/rivers.h>

typedef struct search {
    eco_ring ring;
    uint64_t stream;
    float jitter;
    float *distances;
    uint8_t *listed;
    uint32_t *waiting; /* the sites whose neighbours have not heard of their distance */
    size_t waiting_count;
} search;

ECO_INLINE void offer(search *work, uint32_t site, float distance) {
    if (distance < work->distances[site]) {
        work->distances[site] = distance;
        work->waiting[work->waiting_count] = site;
        work->waiting_count += !work->listed[site];
        work->listed[site] = true;
    }
}

ECO_INLINE void spread_from(search *work, uint32_t site) {
    float own = work->distances[site];
    work->listed[site] = false;
    eco_ring_move(&work->ring, site);
    for (size_t k = 0; k < work->ring.count; k++) {
        uint32_t other = work->ring.sites[k];
        float length = work->ring.lengths[k];
        if (work->jitter > 0 && own < work->distances[other]) {
            /* Sum and product name an edge from either end. */
            uint64_t bits = eco_hash(work->stream + site + other, (uint64_t)site * other);
            length *= 1 + work->jitter * (float)(2 * eco_hash_unit(bits) - 1);
        }
        offer(work, other, own + length);
    }
}

ECO_INLINE void look_ahead(const search *work, const uint32_t *sites, size_t count) {
    enum { SOON = 8, LATER = 16 };
    if (count > LATER) {
        eco_graph_prefetch(work->ring.graph, sites[SOON], sites[LATER]);
        __builtin_prefetch(&work->distances[sites[SOON]]);
        __builtin_prefetch(&work->listed[sites[SOON]]);
    }
}

/* Spreads from the waiting sites up to `limit`. `band` is room for them. */
static void settle_band(search *work, float limit, uint32_t *band) {
    size_t count = 0;
    size_t left = 0;
    for (size_t i = 0; i < work->waiting_count; i++) {
        uint32_t site = work->waiting[i];
        bool within = work->distances[site] <= limit;
        band[count] = work->waiting[left] = site;
        count += within;
        left += !within;
    }
    work->waiting_count = left;
    for (size_t i = 0; i < count; i++) {
        look_ahead(work, band + i, count - i);
        spread_from(work, band[i]);
    }
}

static bool offer_sources(eco_call *call, search *work) {
    const eco_shapes *points = eco_call_shapes(call, 0, call->area);
    if (!points || points->count == 0) {
        return points != NULL;
    }
    eco_batch batch = eco_batch_points(points->count, points->x, points->z);
    const uint32_t *sites = eco_call_nearest_sites(call, &batch);
    for (size_t i = 0; sites && i < points->count; i++) {
        offer(work, sites[i], 0);
    }
    return sites != NULL;
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    size_t count = call->sites->count;
    search work = {.ring = eco_ring_of(call->sites),
                   .stream = call->stream,
                   .jitter = (float)eco_number(call->with, "jitter"),
                   .distances = call->out[0],
                   .listed = ECO_CLEAR(call->scratch, uint8_t, count),
                   .waiting = ECO_TAKE(call->scratch, uint32_t, count + 1)};
    uint32_t *band = ECO_TAKE(call->scratch, uint32_t, count);
    float reach = (float)eco_number(call->with, "reach");
    for (size_t site = 0; site < count; site++) {
        work.distances[site] = reach;
    }
    if (eco_arena_failed(call->scratch) || !offer_sources(call, &work)) {
        return false;
    }
    float spacing = eco_site_spacing(call->sites);
    for (size_t round = 0; work.waiting_count > 0; round++) {
        settle_band(&work, (float)round * spacing, band);
    }
    return true;
}

const eco_stage eco_distance_stage = {
    .name = "distance",
    .help = "The way from site to site to the nearest of some points",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"points", ECO_POINTS, "Each counts as the site that is nearest to it"}),
    .outputs =
        ECO_PORTS({"distance", ECO_FIELD, "Metres, at most the reach", .reading = ECO_LINEAR}),
    .params = ECO_PARAMS(
        {"jitter", ECO_NUMBER, "The share by which chance lengthens or shortens each step", "0",
         "[0, 1]"},
        {"reach", ECO_NUMBER, "No way is followed farther", "1000000", "(0, 1e12]", "m"}),
    .run = run,
};
