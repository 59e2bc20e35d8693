/* Drainage without a priority queue, after Cordonnier, Bovy and Braun (2019): water runs down to
 * pits, a spanning tree over the passes between their basins says where each one spills, and the
 * path from that pass to the pit is reversed. All work on single sites is done band by band. */
#include "hydrology/drain.h"

#include "hydrology/border.h"

#include <ecotone/maths.h>

/* Taller bands leave less to join up afterwards; more of them keep more threads busy. */
enum { BAND_ROWS = 128, WANTED_BANDS = 8, LEAST_BAND_CELLS = 1 << 12, BAND_SITES = 1 << 15 };
enum { MOST_LANES = 16 };

static size_t band_size(const eco_graph *graph) {
    size_t columns = graph->grid.columns;
    if (!eco_graph_is_grid(graph)) {
        return BAND_SITES;
    }
    size_t rows = eco_min_size((graph->grid.rows + WANTED_BANDS - 1) / WANTED_BANDS, BAND_ROWS);
    size_t least = (LEAST_BAND_CELLS + columns - 1) / columns;
    return columns * (rows > least ? rows : least);
}

static size_t count_bands(const eco_graph *graph) {
    return (graph->count - 1) / band_size(graph) + 1;
}

static eco_band band_of(const eco_graph *graph, size_t index) {
    size_t begin = index * band_size(graph);
    size_t end = begin + band_size(graph) < graph->count ? begin + band_size(graph) : graph->count;
    eco_band band = {.begin = (uint32_t)begin,
                     .end = (uint32_t)end,
                     .first_slot = (uint32_t)(graph->count + 1 + begin + index)};
    size_t margin = graph->grid.columns + 1;
    size_t inner_begin = begin > margin ? begin : margin;
    size_t inner_end = end + margin < graph->count ? end : graph->count - margin;
    if (graph->grid.columns > 2 && graph->grid.rows > 2 && inner_begin + MOST_LANES <= inner_end) {
        band.inner_begin = (uint32_t)inner_begin;
        band.inner_end = (uint32_t)inner_end;
    }
    return band;
}

static bool allocate(eco_drain_job *job) {
    size_t count = job->graph->count;
    job->band_count = count_bands(job->graph);
    job->bands = ECO_TAKE(job->scratch, eco_band, job->band_count);
    job->marks = ECO_TAKE(job->scratch, uint8_t, count);
    job->labels = ECO_TAKE(job->scratch, uint32_t, 2 * count + 1 + job->band_count);
    job->lists = job->out.order ? job->out.order : ECO_TAKE(job->scratch, uint32_t, count);
    if (!job->out.receivers) {
        job->out.receivers = ECO_TAKE(job->scratch, uint32_t, count);
    }
    if (!job->bands || !job->marks || !job->labels || !job->lists || !job->out.receivers) {
        return false;
    }
    for (size_t i = 0; i < job->band_count; i++) {
        job->bands[i] = band_of(job->graph, i);
    }
    return true;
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

static void measure_band(const eco_drain_job *job, const eco_band *band) {
    const eco_graph *graph = job->graph;
    eco_ring ring = eco_ring_of(graph);
    uint32_t begin = band->inner_begin;
    if (begin < band->inner_end) {
        measure_inner(&ring, begin, band->inner_end - begin, job->out.receivers + begin,
                      job->out.lengths + begin);
    }
    for (uint32_t site = band->begin; site < band->end;
         site = eco_next_irregular(graph, band, site)) {
        float length = 0;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            length = ring.sites[k] == job->out.receivers[site] ? ring.lengths[k] : length;
        }
        job->out.lengths[site] = length;
    }
}

static void start_band(void *context, size_t index) {
    const eco_drain_job *job = context;
    ECO_SIMD_PICK(eco_descend)(job, &job->bands[index]);
    eco_label_band(job, &job->bands[index]);
}

static void finish_band(void *context, size_t index) {
    const eco_drain_job *job = context;
    if (job->out.filled) {
        eco_fill_band(job, &job->bands[index]);
    }
    if (job->out.lengths) {
        measure_band(job, &job->bands[index]);
    }
    if (job->out.flow || job->out.order) {
        eco_flow_in_band(job, &job->bands[index]);
    }
}

static bool run(eco_drain_job *job) {
    eco_parallel_for(job->parallel, job->band_count, start_band, job);
    if (!eco_number_basins(job) || !eco_spill_basins(job)) {
        return false;
    }
    eco_parallel_for(job->parallel, job->band_count, finish_band, job);
    if (job->out.flow || job->out.order) {
        eco_flow_between_bands(job);
    }
    return true;
}

static bool run_within_walls(eco_drain_job *job) {
    const eco_routing *given = job->routing;
    const eco_graph *graph = job->graph;
    float *walled = ECO_TAKE(job->scratch, float, graph->count);
    if (!walled) {
        return false;
    }
    eco_raise_walls(graph, given->height, walled, job->parallel);
    eco_routing routing = *given;
    routing.height = walled;
    job->routing = &routing;
    bool done = run(job);
    job->routing = given;
    for (size_t site = 0; done && job->out.filled && site < graph->count; site++) {
        bool fixed = graph->flags[site] & ECO_SITE_FIXED;
        job->out.filled[site] = fixed ? given->height[site] : job->out.filled[site];
    }
    return done;
}

eco_order_parts eco_take_order_parts(const eco_graph *graph, eco_arena *arena) {
    size_t bands = count_bands(graph);
    return (eco_order_parts){bands, ECO_TAKE(arena, size_t, bands + 1), .count = graph->count};
}

bool eco_drain_in_parts(const eco_graph *graph, const eco_routing *routing,
                        const eco_drainage *drainage, eco_order_parts *parts, eco_arena *scratch,
                        const eco_parallel *parallel) {
    eco_drain_job job = {.graph = graph,
                         .routing = routing,
                         .out = *drainage,
                         .parts = parts,
                         .parallel = parallel,
                         .scratch = scratch};
    eco_mark mark = eco_arena_mark(scratch);
    bool done = allocate(&job) && (eco_has_border(graph) ? run_within_walls(&job) : run(&job));
    eco_arena_rewind(scratch, mark);
    return done;
}

bool eco_drain(const eco_graph *graph, const eco_routing *routing, const eco_drainage *drainage,
               eco_arena *scratch, const eco_parallel *parallel) {
    return eco_drain_in_parts(graph, routing, drainage, NULL, scratch, parallel);
}
