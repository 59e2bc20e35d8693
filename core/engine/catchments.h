/* Which region of an endless world owns which ground.
 *
 * Water runs down the world's `ground` layer, on a coarse lattice, until it is at or below 0. The
 * square in which it stops names the region of all the ground that it came from. So borders are
 * watersheds, and no river wants to cross one. Each step depends only on the ground close by, and
 * the way is limited, so that regions agree without asking each other. */
#ifndef ECO_ENGINE_CATCHMENTS_H
#define ECO_ENGINE_CATCHMENTS_H

#include "engine/request.h"

/* The lattice's cells along a square's side. No ground is farther than this from its square. */
#define ECO_CHART_SIDE 96

/* The owners of a rectangle of cells, each of which is `stride` of the lattice's wide. */
typedef struct eco_owners {
    double pitch;   /* m */
    int64_t column; /* of the first cell, whose corner is at column * pitch */
    int64_t row;
    size_t columns;
    size_t rows;
    uint32_t *cells; /* row by row, into `regions` */
    size_t count;
    eco_region_id *regions; /* north to south, and then west to east */
} eco_owners;

/* The cells that `area` touches, and one more on each side. It lies in the worker's `values`. False
 * if the request fails. */
bool eco_find_owners(eco_worker *worker, eco_area area, size_t stride, eco_owners *owners);

/* The place of a region in `regions`, or `count` if it owns none of the cells. */
size_t eco_owner_index(const eco_owners *owners, eco_region_id region);

/* m: the width of a cell of the lattice. */
ECO_INLINE double eco_chart_pitch(const eco_plan *plan) {
    return plan->extent.region_size / ECO_CHART_SIDE;
}

#endif
