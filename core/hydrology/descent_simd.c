/* The steepest way down from each site, and the sites at which basins can first meet. */
#include "hydrology/drain.h"
#include "hydrology/vectors.h"

/* Flags and marks change width through buffers of this many sites. */
enum { RUN = 512 };

typedef struct rules {
    float sea_level; /* minus infinity where there is no sea */
    float jitter_step;
    uint32_t keys[2];
    eco_band band;
} rules;

/* The search of a site in each lane among its neighbours. */
typedef struct search {
    words site;
    floats height;
    words dice; /* four random bits for each neighbour */
    floats slope;
    words receiver;
    words label;
    words marks;
} search;

/* The hash has 32-bit arithmetic only, which every vector unit has. */
ECO_INLINE search start_search(const rules *with, words site, floats height) {
    words dice = (site ^ with->keys[0]) * 0x9e3779b1U;
    dice = ((dice ^ (dice >> 15)) + with->keys[1]) * 0x85ebca77U;
    dice = (dice ^ (dice >> 13)) * 0xc2b2ae3dU;
    return (search){site, height, dice ^ (dice >> 16), spread(-1), site};
}

/* Returns where neighbour number `k` is lower, in the sense of eco_is_lower. */
ECO_INLINE integers consider(search *best, const rules *with, bool jittered, size_t k,
                             int32_t offset, floats height, float inverse_length, bool earlier) {
    integers lower = earlier ? height <= best->height : height < best->height;
    floats slope = (best->height - height) * inverse_length;
    if (jittered) {
        slope *= 1 - with->jitter_step * to_floats((best->dice >> (4 * (k % 8))) & 15);
    }
    slope = pick(lower, slope, spread(-1));
    best->receiver = choose(slope > best->slope, best->site + (uint32_t)offset, best->receiver);
    best->slope = greater(slope, best->slope);
    return lower;
}

/* A flagged outlet is a way out for any lower neighbour, but all that is lower than sea is sea. */
ECO_INLINE void conclude(search *best, const rules *with, words flags, integers parts) {
    const eco_band *band = &with->band;
    integers land = best->height > with->sea_level;
    integers flagged = (flags & ECO_SITE_OUTLET) != 0;
    integers drains = land & ~flagged;
    integers leaves = best->receiver - band->begin >= band->end - band->begin;
    integers ends = drains & (leaves | (best->receiver == best->site));
    best->marks = (words)((ends & ECO_DRAIN_END) | (land & (flagged | parts) & ECO_DRAIN_SADDLE));
    best->label = choose(drains, best->receiver, spread_word(band->first_slot));
    best->receiver = choose(drains, best->receiver, best->site);
}

/* Where a cell's lower neighbours form several groups that do not touch. If they form one, they are
 * already joined below the cell, so it cannot be the lowest pass between anything. */
ECO_INLINE integers parts_lower_ground(const integers *lower) {
    integers minus_groups =
        (~lower[1] & (lower[2] | lower[4])) + (~lower[4] & (lower[7] | lower[6])) +
        (~lower[6] & (lower[5] | lower[3])) + (~lower[3] & (lower[0] | lower[1]));
    return minus_groups < -1;
}

/* `count` is from LANES to RUN. The last vector may overlap the one before it. */
ECO_INLINE void descend_run(const eco_drain_job *job, rules with, const eco_ring *ring,
                            bool jittered, uint32_t begin, size_t count) {
    const float *height = job->routing->height + begin;
    const uint8_t *flags = job->graph->flags + begin;
    uint32_t *receivers = job->out.receivers + begin;
    uint32_t *labels = job->labels + begin;
    uint8_t *marks = job->marks + begin;
    uint32_t wide_flags[RUN];
    uint32_t wide_marks[RUN];
    float inverse_steps[8];
    words sites;
    for (size_t i = 0; i < count; i++) {
        wide_flags[i] = flags[i];
    }
    for (size_t k = 0; k < 8; k++) {
        inverse_steps[k] = 1 / ring->steps[k];
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sites[lane] = begin + (uint32_t)lane;
    }
    for (size_t next = 0; next < count; next += LANES) {
        size_t i = eco_min_size(next, count - LANES);
        search best = start_search(&with, sites + (uint32_t)i, load(height + i, LANES));
        integers lower[8];
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            floats other = load(height + i + ring->offsets[k], LANES);
            lower[k] = consider(&best, &with, jittered, k, ring->offsets[k], other,
                                inverse_steps[k], k < 4);
        }
        words own_flags;
        memcpy(&own_flags, wide_flags + i, sizeof own_flags);
        conclude(&best, &with, own_flags, parts_lower_ground(lower));
        memcpy(receivers + i, &best.receiver, sizeof(words));
        memcpy(labels + i, &best.label, sizeof(words));
        memcpy(wide_marks + i, &best.marks, sizeof(words));
    }
    for (size_t i = 0; i < count; i++) {
        marks[i] = (uint8_t)wide_marks[i];
    }
}

static void descend_inner(const eco_drain_job *job, const rules *with, const eco_ring *ring) {
    size_t end = with->band.inner_end;
    for (size_t next = with->band.inner_begin; next < end; next += RUN) {
        uint32_t begin = (uint32_t)eco_min_size(next, end - LANES);
        if (with->jitter_step > 0) {
            descend_run(job, *with, ring, true, begin, eco_min_size(end - begin, RUN));
        } else {
            descend_run(job, *with, ring, false, begin, eco_min_size(end - begin, RUN));
        }
    }
}

/* One site at a time, the same in every lane. A ring does not say which neighbours touch, so each
 * of these sites counts as a saddle. */
static void descend_irregular(const eco_drain_job *job, const rules *with, eco_ring *ring) {
    const eco_graph *graph = job->graph;
    const eco_band *band = &with->band;
    const float *height = job->routing->height;
    for (uint32_t site = band->begin; site < band->end;
         site = eco_next_irregular(graph, band, site)) {
        search best = start_search(with, spread_word(site), spread(height[site]));
        eco_ring_move(ring, site);
        size_t ways = height[site] > with->sea_level ? ring->count : 0;
        for (size_t k = 0; k < ways; k++) {
            uint32_t other = ring->sites[k];
            consider(&best, with, true, k, (int32_t)other - (int32_t)site, spread(height[other]),
                     1 / ring->lengths[k], other < site);
        }
        conclude(&best, with, spread_word(graph->flags[site]), (integers)spread_word(UINT32_MAX));
        job->out.receivers[site] = best.receiver[0];
        job->labels[site] = best.label[0];
        job->marks[site] = (uint8_t)best.marks[0];
    }
}

void ECO_SIMD_NAME(eco_descend)(const eco_drain_job *job, const eco_band *band) {
    const eco_routing *routing = job->routing;
    eco_ring ring = eco_ring_of(job->graph);
    rules with = {.sea_level = routing->sea ? 0 : -INFINITY,
                  .jitter_step = routing->jitter / 15,
                  .keys = {(uint32_t)routing->stream, (uint32_t)(routing->stream >> 32)},
                  .band = *band};
    descend_inner(job, &with, &ring);
    descend_irregular(job, &with, &ring);
}
