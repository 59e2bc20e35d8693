#ifndef TILING_H
#define TILING_H

#include <ecotone/plugin.h>

extern const eco_stage eco_hops_stage;
extern const eco_stage eco_pools_stage;
extern const eco_stage eco_shores_stage;
extern const eco_stage eco_polygons_stage;
extern const eco_stage eco_prisms_stage;

/* The second step of the stage "pools". */
extern const eco_stage eco_waterline_step;

/* The cells of a region stage's sites, in scratch: on a grid its squares, on a mesh Voronoi's. */
bool eco_find_cells(eco_call *call, eco_cells *cells);

/* The same, but a grid's have no `x` and `z`, which would be three quarters of their memory. */
bool eco_find_sides(eco_call *call, eco_cells *cells);
/* Where a side of a grid's squares starts. */
void eco_place_corner(const eco_grid *grid, uint32_t side, double *x, double *z);

/* A side has the number of the vertex that it starts at. */
ECO_INLINE uint32_t eco_next_side(const eco_cells *cells, uint32_t cell, uint32_t side) {
    return side + 1 < cells->first[cell + 1] ? side + 1 : cells->first[cell];
}

/* The side of `cell` that has `other` beyond it, or ECO_MESH_NONE. */
ECO_INLINE uint32_t eco_side_facing(const eco_cells *cells, uint32_t cell, uint32_t other) {
    for (uint32_t side = cells->first[cell]; side < cells->first[cell + 1]; side++) {
        if (cells->across[side] == other) {
            return side;
        }
    }
    return ECO_MESH_NONE;
}

/* Gives the first output an attribute for each of the parameter "layers". `inputs` has room for
 * ECO_MAX_ATTRIBUTES, and gets the input that each attribute is to copy. */
bool eco_carry_layers(eco_setup *setup, eco_domain domain, int *inputs);

#endif
