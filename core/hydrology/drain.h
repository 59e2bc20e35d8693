/* What the steps of eco_drain share. */
#ifndef ECO_HYDROLOGY_DRAIN_H
#define ECO_HYDROLOGY_DRAIN_H

#include "base/levels.h"
#include "hydrology/upstream.h"

#include <ecotone/hydrology.h>

/* What descent learns about a site. */
enum {
    ECO_DRAIN_END = 1,   /* it is a pit, or its water leaves its band */
    ECO_DRAIN_SADDLE = 2 /* two basins may first meet here */
};

/* A run of sites that one thread works on. Bands depend on the graph alone, so sums do too. */
typedef struct eco_band {
    uint32_t begin;
    uint32_t end;
    /* The sites whose eight neighbours can be read at fixed offsets: none on a mesh. That includes
     * the west and east borders, whose results are wrong and are then redone with a ring. */
    uint32_t inner_begin;
    uint32_t inner_end;

    uint32_t first_slot; /* in `labels`: for its outlets, and then one for each of its ends */
    uint32_t end_count;
    uint32_t saddle_count;
    size_t first_pass;
    size_t pass_count;
    uint32_t ordered_count;
    uint32_t leaving_count;
    uint32_t outlet_count;
    size_t first_outlet; /* in the order */
} eco_band;

typedef struct eco_drain_job {
    const eco_graph *graph;
    const eco_routing *routing;
    eco_drainage out;       /* `receivers` is never NULL */
    eco_order_parts *parts; /* may be NULL */
    const eco_parallel *parallel;
    eco_arena *scratch;
    size_t band_count;
    eco_band *bands;

    uint8_t *marks;
    /* An entry for each site, which leads to a slot; the slots follow, and hold basins. Basin 0 is
     * everything that runs down to an outlet, and each pit has one of its own. */
    uint32_t *labels;
    uint32_t *lists; /* each band lists sites in its own part */
    size_t basin_count;
    float *floors; /* the height of each basin's pit */
    float *levels; /* the height to which each basin fills */
} eco_drain_job;

/* Of a band's sites that need a ring, the one after `site`. The band's first site is one. */
ECO_INLINE uint32_t eco_next_irregular(const eco_graph *graph, const eco_band *band,
                                       uint32_t site) {
    uint32_t columns = (uint32_t)graph->grid.columns;
    bool crosses =
        site + 1 >= band->inner_begin && site + 1 < band->inner_end && site % columns == 0;
    return crosses ? site + columns - 1 : site + 1;
}

/* Of sites at one height the earlier counts as lower, so no ground is flat. */
ECO_INLINE bool eco_is_lower(float other, float height, bool other_is_earlier) {
    return (other < height) | ((other == height) & other_is_earlier);
}

/* Lists the band's sites that have `mark` in its part of `lists`, and returns how many. */
uint32_t eco_list_marked(const eco_drain_job *job, const eco_band *band, uint8_t mark);

/* The steps, in order. Those that allocate return false when out of memory. */
ECO_SIMD_DECLARE(void, eco_descend, (const eco_drain_job *job, const eco_band *band));
void eco_label_band(const eco_drain_job *job, eco_band *band);
bool eco_number_basins(eco_drain_job *job);
bool eco_spill_basins(eco_drain_job *job);
void eco_fill_band(const eco_drain_job *job, const eco_band *band);
void eco_flow_in_band(const eco_drain_job *job, eco_band *band);
void eco_flow_between_bands(eco_drain_job *job);

#endif
