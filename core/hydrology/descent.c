/* The steepest way down from each site, and the sites at which basins can first meet. */
#include "hydrology/drain.h"

#include <ecotone/simd.h>

typedef struct rules {
    float sea_level; /* minus infinity where there is no sea */
    float jitter_step;
    uint32_t keys[2];
    uint32_t band_begin;
    uint32_t band_size;
    uint32_t outlet_slot;
    int32_t offsets[8];
    float inverse_steps[8];
} rules;

/* One site's search among its neighbours. */
typedef struct search {
    float height;
    uint32_t dice; /* four random bits for each neighbour */
    float slope;
    uint32_t receiver;
} search;

/* The hash has 32-bit arithmetic only, which every vector unit has. */
ECO_INLINE search start_search(const rules *with, uint32_t site, float height) {
    uint32_t dice = (site ^ with->keys[0]) * 0x9e3779b1U;
    dice = ((dice ^ (dice >> 15)) + with->keys[1]) * 0x85ebca77U;
    dice = (dice ^ (dice >> 13)) * 0xc2b2ae3dU;
    return (search){height, dice ^ (dice >> 16), -1, site};
}

/* Returns 1 if neighbour number `k` is lower, else 0. */
ECO_INLINE uint32_t consider(search *best, const rules *with, bool jittered, size_t k,
                             uint32_t neighbour, bool earlier, float height, float inverse_length) {
    bool lower = eco_is_lower(height, best->height, earlier);
    float slope = (best->height - height) * inverse_length;
    if (jittered) {
        slope *= 1 - with->jitter_step * (float)(int32_t)((best->dice >> (4 * (k % 8))) & 15);
    }
    slope = lower ? slope : -1;
    best->receiver = slope > best->slope ? neighbour : best->receiver;
    best->slope = slope > best->slope ? slope : best->slope;
    return lower;
}

/* Records a search, and returns the site's marks. A flagged outlet is a way out for any lower
 * neighbour, but all that is lower than the sea is sea. */
ECO_INLINE uint8_t conclude(const search *best, const rules *with, uint32_t site, uint32_t flags,
                            uint32_t parts, uint32_t *receiver, uint32_t *label) {
    uint32_t land = best->height > with->sea_level;
    uint32_t flagged = (flags & ECO_SITE_OUTLET) != 0;
    uint32_t drains = land & (flagged ^ 1);
    uint32_t ends =
        (best->receiver == site) | (uint32_t)(best->receiver - with->band_begin >= with->band_size);
    *receiver = drains ? best->receiver : site;
    *label = drains ? best->receiver : with->outlet_slot;
    return (uint8_t)((drains & ends) * ECO_DRAIN_END +
                     (land & (flagged | parts)) * ECO_DRAIN_SADDLE);
}

/* 1 if a cell's lower neighbours form several groups that do not touch. Where they form one, they
 * are already joined below it, so it cannot be the lowest pass between anything. */
ECO_INLINE uint32_t parts_lower_ground(const uint32_t *lower) {
    uint32_t groups = (~lower[1] & (lower[2] | lower[4])) + (~lower[4] & (lower[7] | lower[6])) +
                      (~lower[6] & (lower[5] | lower[3])) + (~lower[3] & (lower[0] | lower[1]));
    return groups > 1;
}

ECO_INLINE void descend_cells(rules with, bool jittered, uint32_t begin, uint32_t count,
                              const float *restrict height, const uint8_t *restrict flags,
                              uint32_t *restrict receivers, uint32_t *restrict labels,
                              uint8_t *restrict marks) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t site = begin + i;
        search best = start_search(&with, site, height[i]);
        uint32_t lower[8];
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            lower[k] = consider(&best, &with, jittered, k, site + (uint32_t)with.offsets[k], k < 4,
                                (height + with.offsets[k])[i], with.inverse_steps[k]);
        }
        marks[i] = conclude(&best, &with, site, flags[i], parts_lower_ground(lower), &receivers[i],
                            &labels[i]);
    }
}

ECO_KERNEL(descend_inner,
           (const rules *with, uint32_t begin, uint32_t count, const float *restrict height,
            const uint8_t *restrict flags, uint32_t *restrict receivers, uint32_t *restrict labels,
            uint8_t *restrict marks),
           (with, begin, count, height, flags, receivers, labels, marks)) {
    if (with->jitter_step > 0) {
        descend_cells(*with, true, begin, count, height, flags, receivers, labels, marks);
    } else {
        descend_cells(*with, false, begin, count, height, flags, receivers, labels, marks);
    }
}

/* A ring does not say which neighbours touch, so each of these sites counts as a saddle. */
static void descend_irregular(const eco_drain_job *job, const eco_band *band, const rules *with,
                              eco_ring *ring) {
    const eco_graph *graph = job->graph;
    const float *height = job->routing->height;
    for (uint32_t site = band->begin; site < band->end; site = eco_next_irregular(graph, site)) {
        search best = start_search(with, site, height[site]);
        eco_ring_move(ring, site);
        for (size_t k = 0; k < ring->count; k++) {
            uint32_t other = ring->sites[k];
            consider(&best, with, true, k, other, other < site, height[other],
                     1 / ring->lengths[k]);
        }
        job->marks[site] = conclude(&best, with, site, graph->flags[site], 1,
                                    &job->out.receivers[site], &job->labels[site]);
    }
}

void eco_descend(const eco_drain_job *job, const eco_band *band) {
    const eco_routing *routing = job->routing;
    eco_ring ring = eco_ring_of(job->graph);
    rules with = {.sea_level = routing->sea ? 0 : -INFINITY,
                  .jitter_step = routing->jitter / 15,
                  .keys = {(uint32_t)routing->stream, (uint32_t)(routing->stream >> 32)},
                  .band_begin = band->begin,
                  .band_size = band->end - band->begin,
                  .outlet_slot = band->first_slot};
    uint32_t begin = band->inner_begin;
    if (begin < band->inner_end) {
        for (size_t k = 0; k < 8; k++) {
            with.offsets[k] = ring.offsets[k];
            with.inverse_steps[k] = 1 / ring.steps[k];
        }
        descend_inner(&with, begin, band->inner_end - begin, routing->height + begin,
                      job->graph->flags + begin, job->out.receivers + begin, job->labels + begin,
                      job->marks + begin);
    }
    descend_irregular(job, band, &with, &ring);
}

ECO_KERNEL(measure_inner,
           (const eco_ring *ring, uint32_t begin, uint32_t count,
            const uint32_t *restrict receivers, float *restrict lengths),
           (ring, begin, count, receivers, lengths)) {
    float east = ring->steps[4];
    float south = ring->steps[6];
    float diagonal = ring->steps[7];
    int32_t columns = ring->offsets[6];
    for (uint32_t i = 0; i < count; i++) {
        int32_t offset = (int32_t)(receivers[i] - (begin + i));
        int32_t apart = offset < 0 ? -offset : offset;
        float length = apart == columns ? south : diagonal;
        length = apart == 1 ? east : length;
        lengths[i] = apart == 0 ? 0 : length;
    }
}

void eco_measure_band(const eco_drain_job *job, const eco_band *band) {
    const eco_graph *graph = job->graph;
    eco_ring ring = eco_ring_of(graph);
    uint32_t begin = band->inner_begin;
    if (begin < band->inner_end) {
        measure_inner(&ring, begin, band->inner_end - begin, job->out.receivers + begin,
                      job->out.lengths + begin);
    }
    for (uint32_t site = band->begin; site < band->end; site = eco_next_irregular(graph, site)) {
        float length = 0;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            length = ring.sites[k] == job->out.receivers[site] ? ring.lengths[k] : length;
        }
        job->out.lengths[site] = length;
    }
}
