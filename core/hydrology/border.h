/* Ground beside a region's border, where the sites are fixed. */
#ifndef ECO_HYDROLOGY_BORDER_H
#define ECO_HYDROLOGY_BORDER_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>
#include <ecotone/parallel.h>

/* The height that routing gives fixed land, so that no water runs onto it. */
#define ECO_WALL 1e30F

bool eco_has_border(const eco_graph *graph);

/* Whether a site is fixed, or any of the eight that lie `steps` from it on a grid. */
ECO_INLINE bool eco_border_within(const eco_graph *graph, size_t site, size_t steps) {
    unsigned flags = 0;
    for (size_t k = 0; k < 9; k++) {
        /* Before the first site, this wraps round. */
        size_t other = site + steps * ((k / 3 - 1) * graph->grid.columns + k % 3 - 1);
        flags |= other < graph->count ? graph->flags[other] : 0;
    }
    return flags & ECO_SITE_FIXED;
}

/* Copies heights with fixed land as walls, and what lies behind the walls as bottomless sea, which
 * costs routing nothing. */
void eco_raise_walls(const eco_graph *graph, const float *height, float *walled,
                     const eco_parallel *parallel);

/* For each site, the height of the lowest fixed land beside it; infinity if there is none, and at
 * fixed sites. */
void eco_list_agreed(const eco_graph *graph, const float *relief, float *agreed);

/* Stretches a grid's `relief`, which is land above 0, so that it meets those heights,
 * and by less and less over about `reach` metres inward. False when out of memory. */
bool eco_meet_border(const eco_graph *graph, const float *agreed, double reach, float *relief,
                     eco_arena *scratch, const eco_parallel *parallel);

#endif
