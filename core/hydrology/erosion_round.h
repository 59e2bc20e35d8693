/* One round of erosion on one set of sites. */
#ifndef ECO_HYDROLOGY_EROSION_ROUND_H
#define ECO_HYDROLOGY_EROSION_ROUND_H

#include "hydrology/upstream.h"

#include <ecotone/erosion.h>
#include <ecotone/hydrology.h>
#include <ecotone/maths.h>

/* m: how far land stays above its receiver, and so above the sea. */
#define ECO_LEAST_DROP 0.002F

/* The site by the border, upstream of some other, that would overtop it by most. */
typedef struct eco_limit {
    float agreed; /* m: the border's height there; infinite if there is no such site */
    float steady; /* m: the height that it would have in the steady state */
} eco_limit;

typedef struct eco_terrain {
    const eco_graph *graph;
    const eco_erosion *erosion;
    const float *uplift;
    float *relief; /* m above the base level */
    const eco_parallel *parallel;
    bool bordered; /* some sites are fixed */

    /* What rounds work in. */
    eco_drainage drainage;
    eco_order_parts parts;
    float *drops;  /* m: how far above its receiver each site would be in the steady state */
    float *shares; /* how much of the way there it goes in this round */
    float *plains; /* m of floodplain left, going away from the river */
    /* Only with a border. */
    float *agreed; /* m: the lowest fixed land beside each site, or infinity */
    float *steady; /* m: each site's height in the steady state, were there no border */
    eco_limit *limits;
} eco_terrain;

/* Whether erosion may change a site. */
ECO_INLINE bool eco_is_erodible(uint8_t flags, float relief) {
    return ((flags & (ECO_SITE_OUTLET | ECO_SITE_FIXED)) == 0) & (relief > 0);
}

/* The law of eco_erosion. `root_area` counts the hillslope's. Capping uplift keeps it finite. */
ECO_INLINE float eco_steady_slope(const eco_erosion *law, float uplift, float root_area) {
    float slope = eco_clamp(uplift, 0, 1e6F) * (law->least_slope + law->steepness / root_area);
    return slope * law->max_slope / (slope + law->max_slope);
}

/* 0 on plains, where the ground is soil, and 1 in mountains, where it is rock. */
ECO_INLINE float eco_ruggedness(float uplift) {
    return eco_clamp(3 * uplift, 0, 1);
}

/* Takes the arrays that rounds work in. Like the next, false when out of memory. */
bool eco_terrain_prepare(eco_terrain *terrain, eco_arena *scratch);
/* May move `relief` to another array. */
bool eco_terrain_round(eco_terrain *terrain, uint64_t stream, eco_arena *scratch);
/* Exposes the beds of rock, and fills the pits that they and creep left in the valleys. */
void eco_terrain_finish(eco_terrain *terrain);

#endif
