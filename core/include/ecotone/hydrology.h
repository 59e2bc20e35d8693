/* Where water goes, on a grid or a mesh. Usable alone: arrays have one entry for each site of the
 * graph, and results depend on neither threads nor vector width. */
#ifndef ECOTONE_HYDROLOGY_H
#define ECOTONE_HYDROLOGY_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>
#include <ecotone/parallel.h>

/* The ground to drain. Water leaves at outlets: the sites flagged ECO_SITE_OUTLET, and the sea. A
 * part of the graph with no outlet drains to its lowest site, which then counts as one. Land that
 * is ECO_SITE_FIXED is a wall: no water runs onto it, or spills over it. */
typedef struct eco_routing {
    const float *height; /* m, finite */
    bool sea;            /* every site at or below 0 is an outlet */
    /* From 0 to below 1. Each slope from a site to a neighbour is multiplied by a random factor
     * between 1 - jitter and 1, drawn from `stream`, so that routes favour no grid direction. */
    float jitter;
    uint64_t stream;
    const float *weights; /* what each site adds to `flow`; NULL for its area in m² */
} eco_routing;

/* Room for the results, which the caller provides. Any may be NULL, which saves its work. */
typedef struct eco_drainage {
    /* The neighbour that takes each site's water; an outlet's is itself. It is the steepest way
     * down, except from the bottom of a depression, where it climbs to the lowest pass. */
    uint32_t *receivers;
    float *lengths; /* m, to the receiver; 0 at an outlet */
    /* The height with each depression filled to its pass. It never rises toward a receiver. */
    float *filled;
    /* Every site once, each before its receiver: read it backwards to go upstream. */
    uint32_t *order;
    float *flow; /* the weights of each site and of all upstream of it */
} eco_drainage;

/* False when out of memory. `scratch` is left as it was found; `parallel` may be NULL. The graph
 * has from 1 to ECO_MAX_SITES sites. */
ECO_API bool eco_drain(const eco_graph *graph, const eco_routing *routing,
                       const eco_drainage *drainage, eco_arena *scratch,
                       const eco_parallel *parallel);

/* Adds to each of `values` those of all sites upstream of it, along routes found earlier. */
ECO_API void eco_accumulate(size_t count, const uint32_t *receivers, const uint32_t *order,
                            float *values);

#endif
