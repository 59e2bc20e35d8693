/* Sites and their neighbours: one interface to grids and meshes, so that an algorithm is written
 * once. */
#ifndef ECOTONE_GRAPH_H
#define ECOTONE_GRAPH_H

#include <ecotone/space.h>
#include <math.h>

/* Sites are numbered in 32 bits, with room to spare for marks. */
#define ECO_MAX_SITES ((size_t)1 << 28)

enum {
    ECO_SITE_OUTLET = 1, /* water that reaches it leaves the region */
    /* In an endless world, it lies on the region's border or beyond. A stage that changes a layer
     * should leave it as it came, so that regions agree, and emit nothing there. */
    ECO_SITE_FIXED = 2
};

typedef struct eco_graph {
    size_t count;
    const uint8_t *flags; /* ECO_SITE_ bits for each site */

    /* The region's bounds. With columns above 0, the sites are its cells, row by row, each the
     * neighbour of the eight around it, and the arrays below are NULL. */
    eco_grid grid;

    const double *x;
    const double *z;
    const float *areas;         /* m², of the ground that is nearest to each site */
    const uint32_t *first;      /* count + 1: site i's neighbours are first[i] up to first[i + 1] */
    const uint32_t *neighbours; /* sites */
    const float *lengths;       /* m, to each of them */
} eco_graph;

/* Describes a grid whose border cells are outlets. `flags` has room for a byte a cell. */
ECO_API eco_graph eco_graph_of_grid(eco_grid grid, uint8_t *flags);

ECO_INLINE bool eco_graph_is_grid(const eco_graph *graph) {
    return graph->grid.columns > 0;
}

ECO_INLINE double eco_site_x(const eco_graph *graph, size_t site) {
    return eco_graph_is_grid(graph)
               ? eco_grid_x(&graph->grid, (int64_t)(site % graph->grid.columns))
               : graph->x[site];
}

ECO_INLINE double eco_site_z(const eco_graph *graph, size_t site) {
    return eco_graph_is_grid(graph)
               ? eco_grid_z(&graph->grid, (int64_t)(site / graph->grid.columns))
               : graph->z[site];
}

/* m² of ground for each site: exact on a grid, the mean on a mesh. */
ECO_INLINE double eco_graph_mean_area(const eco_graph *graph) {
    return graph->grid.area.width * graph->grid.area.depth / (double)graph->count;
}

ECO_INLINE float eco_site_area(const eco_graph *graph, size_t site) {
    return graph->areas ? graph->areas[site] : (float)eco_graph_mean_area(graph);
}

/* For a queue that leaps all over a mesh: starts to fetch the neighbours of a site whose turn is
 * soon, and the way to those of one whose turn is later. */
ECO_INLINE void eco_graph_prefetch(const eco_graph *graph, uint32_t soon, uint32_t later) {
    if (!eco_graph_is_grid(graph)) {
        __builtin_prefetch(&graph->first[later]);
        __builtin_prefetch(&graph->neighbours[graph->first[soon]]);
        __builtin_prefetch(&graph->lengths[graph->first[soon]]);
    }
}

/* The neighbours of one site at a time. It points into itself, so do not copy it once moved:
 *
 *     eco_ring ring = eco_ring_of(graph);
 *     for (uint32_t site = 0; site < graph->count; site++) {
 *         eco_ring_move(&ring, site);
 *         for (size_t k = 0; k < ring.count; k++) { use(ring.sites[k], ring.lengths[k]); }
 *     }
 */
typedef struct eco_ring {
    size_t count;
    const uint32_t *sites; /* on a grid, in rising order */
    const float *lengths;  /* m */

    const eco_graph *graph;
    /* On a grid, the way to each neighbour of an inner cell: for loops over whole rows. */
    int32_t offsets[8];
    float steps[8];
    uint32_t own_sites[8];
    float own_lengths[8];
} eco_ring;

ECO_API eco_ring eco_ring_of(const eco_graph *graph);
/* The part of eco_ring_move that serves a grid's border. */
ECO_API void eco_ring_move_to_border(eco_ring *ring, uint32_t site);

ECO_INLINE void eco_ring_move(eco_ring *ring, uint32_t site) {
    const eco_graph *graph = ring->graph;
    if (!eco_graph_is_grid(graph)) {
        uint32_t first = graph->first[site];
        ring->count = graph->first[site + 1] - first;
        ring->sites = graph->neighbours + first;
        ring->lengths = graph->lengths + first;
        return;
    }
    uint32_t columns = (uint32_t)graph->grid.columns;
    uint32_t column = site % columns;
    if (column == 0 || column + 1 == columns || site < columns || site + columns >= graph->count) {
        eco_ring_move_to_border(ring, site);
        return;
    }
    for (size_t k = 0; k < 8; k++) {
        ring->own_sites[k] = site + (uint32_t)ring->offsets[k];
    }
    ring->count = 8;
    ring->sites = ring->own_sites;
    ring->lengths = ring->steps;
}

#endif
