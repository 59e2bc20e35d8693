/* How much each region of an endless world has to say at a position. Away from borders one has it
 * all; across a border their results are faded into each other, so no stage can leave a step. */
#ifndef ECO_ENGINE_SHARES_H
#define ECO_ENGINE_SHARES_H

#include "engine/catchments.h"

typedef struct eco_shares {
    eco_owners owners;
    /* The arrays are NULL if there is only one region. */
    uint32_t *leaders; /* at each position, the region with the largest share */
    /* For each region and then position, how far to move the value of the regions before it toward
     * its own: 1 for the first with any share, and 0 for those with none. */
    float *pulls;
} eco_shares;

/* How a step's regions give way to each other. */
typedef struct eco_fade {
    size_t stride; /* of the owners' cells */
    float close;   /* the part of the greatest weight that another must reach to count */
} eco_fade;

/* It is about a site wide, but no wider than a few cells; or else a third of the step's overlap. */
eco_fade eco_fade_of(const eco_plan *plan, const eco_node *node);

/* The result lies in the worker's `values`. False if the request fails. */
bool eco_find_shares(eco_worker *worker, const eco_batch *batch, eco_fade fade, eco_shares *shares);

/* The part of a step's world-wide grid that a region simulates: all where it has a share, and a
 * margin. Sites that are not the region's alone are ECO_SITE_FIXED. The flags lie in scratch. */
bool eco_region_graph(eco_worker *worker, const eco_node *node, eco_region_id region,
                      eco_graph *graph);

#endif
