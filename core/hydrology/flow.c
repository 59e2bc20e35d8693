/* Ordering and accumulation. A site joins a queue once all its donors have passed their water on.
 * Each band does what it can alone, which leaves only the streams that cross between bands. */
#include "hydrology/drain.h"

#include <ecotone/simd.h>
#include <string.h>

/* A site's tally, which takes the place of its label, is SOURCE if it has no donors, and otherwise
 * READY plus those that it still waits for. An outlet waits for itself, so it is never queued. */
enum { SOURCE = 0, READY = 1 };

/* Sources are fed to the queue this many sites at a time, so that its work stays in cache. */
enum { FEED = 1024 };

typedef struct queue {
    uint32_t *sites;
    size_t head;
    size_t tail;
    const uint32_t *receivers;
    uint32_t *tallies;
    float *flow; /* may be NULL */
} queue;

ECO_INLINE uint32_t tally_of(uint32_t donors) {
    return donors ? READY + donors : SOURCE;
}

ECO_KERNEL(tally_inner,
           (const int32_t *restrict offsets, uint32_t begin, uint32_t count,
            const uint32_t *restrict receivers, uint32_t *restrict tallies),
           (offsets, begin, count, receivers, tallies)) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t donors = receivers[i] == begin + i;
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            donors += (receivers + offsets[k])[i] == begin + i;
        }
        tallies[i] = tally_of(donors);
    }
}

static void tally_band(const eco_drain_job *job, const eco_band *band) {
    const eco_graph *graph = job->graph;
    const uint32_t *receivers = job->out.receivers;
    eco_ring ring = eco_ring_of(graph);
    uint32_t begin = band->inner_begin;
    if (begin < band->inner_end) {
        tally_inner(ring.offsets, begin, band->inner_end - begin, receivers + begin,
                    job->labels + begin);
    }
    for (uint32_t site = band->begin; site < band->end;
         site = eco_next_irregular(graph, band, site)) {
        uint32_t donors = receivers[site] == site;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            donors += receivers[ring.sites[k]] == site;
        }
        job->labels[site] = tally_of(donors);
    }
}

/* NULL where whole cells are counted, which is exact, and turned into areas at the end. */
static const float *weights_of(const eco_drain_job *job) {
    return job->routing->weights ? job->routing->weights : job->graph->areas;
}

static void start_flow(const eco_drain_job *job, const eco_band *band) {
    const float *weights = weights_of(job);
    float *flow = job->out.flow;
    if (weights) {
        memcpy(flow + band->begin, weights + band->begin, (band->end - band->begin) * sizeof *flow);
        return;
    }
    for (size_t site = band->begin, end = band->end; site < end; site++) {
        flow[site] = 1;
    }
}

/* It writes past the tail before it knows whether to, since a branch there is a coin toss. There is
 * always room: the receiver itself is not yet in the queue. */
ECO_INLINE void pass_on(queue *line, uint32_t site, uint32_t receiver) {
    if (line->flow) {
        line->flow[receiver] += line->flow[site];
    }
    uint32_t tally = --line->tallies[receiver];
    line->sites[line->tail] = receiver;
    line->tail += tally == READY;
}

static queue queue_at(const eco_drain_job *job, size_t start) {
    return (queue){job->lists, start, start, job->out.receivers, job->labels, job->out.flow};
}

ECO_KERNEL(count_outlets, (const uint32_t *receivers, eco_band *restrict band), (receivers, band)) {
    uint32_t count = 0;
    for (size_t site = band->begin, end = band->end; site < end; site++) {
        count += receivers[site] == (uint32_t)site;
    }
    band->outlet_count = count;
}

/* The sites whose water leaves the band are listed where its slots were. */
void eco_flow_in_band(const eco_drain_job *job, eco_band *band) {
    tally_band(job, band);
    if (job->out.order) {
        count_outlets(job->out.receivers, band);
    }
    if (job->out.flow) {
        start_flow(job, band);
    }
    size_t begin = band->begin;
    size_t end = band->end;
    queue line = queue_at(job, begin);
    uint32_t *leaving = job->labels + band->first_slot;
    uint32_t leaving_count = 0;
    for (size_t fed = begin; fed < end || line.head < line.tail;) {
        for (size_t stop = fed + FEED < end ? fed + FEED : end; fed < stop && line.tail < end;
             fed++) {
            line.sites[line.tail] = (uint32_t)fed;
            line.tail += line.tallies[fed] == SOURCE;
        }
        fed = line.tail < end ? fed : end;
        /* One step of each stream at a time: the steps of a round do not wait for each other. */
        for (size_t stop = line.tail; line.head < stop; line.head++) {
            uint32_t site = line.sites[line.head];
            uint32_t receiver = line.receivers[site];
            if (receiver - begin < end - begin) {
                pass_on(&line, site, receiver);
            } else {
                leaving[leaving_count++] = site;
            }
        }
    }
    band->ordered_count = (uint32_t)(line.tail - begin);
    band->leaving_count = leaving_count;
}

/* Closes the gaps between the bands' parts of the order, and returns its length so far. */
static size_t join_orders(const eco_drain_job *job) {
    size_t length = 0;
    for (size_t i = 0; i < job->band_count; i++) {
        const eco_band *band = &job->bands[i];
        memmove(job->lists + length, job->lists + band->begin,
                band->ordered_count * sizeof(uint32_t));
        length += band->ordered_count;
    }
    return length;
}

/* Outlets come last in the order, from `length` on. */
static void place_outlets(const eco_drain_job *job, size_t length) {
    eco_order_parts *parts = job->parts;
    if (parts) {
        parts->first_outlet = length;
        parts->starts[0] = 0;
    }
    for (size_t i = 0; i < job->band_count; i++) {
        job->bands[i].first_outlet = length;
        length += job->bands[i].outlet_count;
        if (parts) {
            parts->starts[i + 1] = parts->starts[i] + job->bands[i].ordered_count;
        }
    }
}

static void close_band(void *context, size_t index) {
    const eco_drain_job *job = context;
    const eco_band *band = &job->bands[index];
    const uint32_t *receivers = job->out.receivers;
    uint32_t *outlets = job->lists + band->first_outlet;
    for (uint32_t site = band->begin, listed = 0, count = band->outlet_count; listed < count;
         site++) {
        outlets[listed] = site;
        listed += receivers[site] == site;
    }
    float *flow = job->out.flow;
    if (flow && !weights_of(job)) {
        float area = eco_site_area(job->graph, 0);
        for (size_t site = band->begin, end = band->end; site < end; site++) {
            flow[site] *= area;
        }
    }
}

void eco_flow_between_bands(eco_drain_job *job) {
    queue line = queue_at(job, job->out.order ? join_orders(job) : 0);
    for (size_t i = 0; i < job->band_count; i++) {
        const uint32_t *leaving = job->labels + job->bands[i].first_slot;
        for (size_t k = 0; k < job->bands[i].leaving_count; k++) {
            pass_on(&line, leaving[k], line.receivers[leaving[k]]);
        }
        for (; line.head < line.tail; line.head++) {
            uint32_t site = line.sites[line.head];
            pass_on(&line, site, line.receivers[site]);
        }
    }
    place_outlets(job, line.tail);
    eco_parallel_for(job->parallel, job->band_count, close_band, job);
}

void eco_accumulate(size_t count, const uint32_t *receivers, const uint32_t *order, float *values) {
    for (size_t i = 0; i < count; i++) {
        uint32_t site = order[i];
        if (receivers[site] != site) {
            values[receivers[site]] += values[site];
        }
    }
}
