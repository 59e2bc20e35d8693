/* Reading across the regions of an endless world. While a region is being simulated, its worker has
 * a home, and sees that region alone: none of this is then used. */
#ifndef ECO_ENGINE_ENDLESS_H
#define ECO_ENGINE_ENDLESS_H

#include "engine/shapes.h"

/* Whether a step's results must be gathered from several regions, as this worker sees them. */
ECO_INLINE bool eco_sees_regions(const eco_worker *worker, const eco_node *node) {
    return node->regional && !worker->home;
}

/* m: the most that the positions of one frame should span, so that it needs few regions at once. */
ECO_INLINE double eco_frame_span(const eco_plan *plan) {
    return plan->extent.region_size / 4;
}

/* A region step's values at a frame's positions. */
bool eco_read_regions(eco_frame *frame, const eco_version *version, void *values);
/* A region step's points or lines, region by region. */
const eco_shapes *eco_find_in_regions(eco_worker *worker, const eco_shape_query *query);
/* The region with the largest share of each position. */
bool eco_name_regions(eco_worker *worker, const eco_batch *batch, eco_region_id *regions);

/* False, with an error, if a request would reach into more squares than it may have regions. */
bool eco_check_squares(eco_worker *worker, double squares);
bool eco_check_squares_in(eco_worker *worker, eco_area area);

#endif
