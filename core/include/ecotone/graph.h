/* Sites and their neighbours: one interface to grids and meshes, so that an algorithm is written
 * once. */
#ifndef ECOTONE_GRAPH_H
#define ECOTONE_GRAPH_H

#include <ecotone/space.h>

enum {
    ECO_SITE_OUTLET = 1, /* water that reaches it leaves the region */
    ECO_SITE_FIXED = 2   /* its height is agreed with a neighbouring region, and must not change */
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

#endif
