/* Meshes of the ground, from any field. Usable alone. Faces are counter-clockwise from above. */
#ifndef ECOTONE_TERRAIN_H
#define ECOTONE_TERRAIN_H

#include <ecotone/arena.h>
#include <ecotone/space.h>

/* Metres east, up and south of some origin, which keeps floats precise anywhere in a world. */
typedef struct eco_vector {
    float x;
    float y;
    float z;
} eco_vector;

typedef struct eco_triangles {
    size_t vertex_count;
    eco_vector *positions;
    eco_vector *normals; /* of length 1 */
    size_t face_count;
    uint32_t *corners; /* three vertices for each face */
} eco_triangles;

/* A block of a grid's cells, with fewer than 2³¹ corners. */
typedef struct eco_chunk {
    eco_grid grid;
    size_t column; /* its first */
    size_t row;
    size_t columns;
    size_t rows;
} eco_chunk;

/* Where a chunk needs heights: the corners of its cells, and one more on every side for normals.
 * That is a grid of columns + 3 by rows + 3. False when out of memory. */
ECO_API bool eco_chunk_batch(const eco_chunk *chunk, eco_batch *batch, eco_arena *arena);

/* A vertex at each corner, row by row, and two faces for each cell, which meet along its diagonal
 * from north-east to south-west. The origin is the north-west corner of the grid's area, at height
 * 0. `heights` are those at eco_chunk_batch, with rows `stride` values apart.
 *
 * Chunks of a grid agree to the bit on the positions and normals that they share. So do those of
 * neighbouring grids with cells of one size, if their areas are in whole metres. False when out of
 * memory. */
ECO_API bool eco_terrain_mesh(const eco_chunk *chunk, const float *heights, size_t stride,
                              eco_triangles *mesh, eco_arena *arena);

/* For each edge of a square chunk, how many of its cells make one of the neighbour's. */
typedef struct eco_edge_steps {
    uint32_t north;
    uint32_t east;
    uint32_t south;
    uint32_t west;
} eco_edge_steps;

/* Changes the faces of an eco_terrain_mesh with `cells` a side, at least 4, so that each edge uses
 * only every step'th vertex. Each step divides `cells`. The vertices stay as they are. */
ECO_API void eco_terrain_stitch(eco_triangles *mesh, uint32_t cells, const eco_edge_steps *steps);

ECO_INLINE eco_vector eco_cross(eco_vector a, eco_vector b) {
    eco_vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

/* A unit vector. One with no length, or no finite one, becomes straight up. */
ECO_API eco_vector eco_direction(double x, double y, double z);

/* Stands points on meshes, in a time that grows with the points plus the faces. */
typedef struct eco_drape eco_drape;

/* `points` stay the caller's, and there are fewer than 2³². NULL when out of memory. */
ECO_API const eco_drape *eco_drape_create(eco_vector *points, size_t count, eco_arena *arena);
/* Gives each point that lies over or under a face, or its edge, the height of the face there. */
ECO_API void eco_drape_over(const eco_drape *drape, const eco_triangles *mesh);

/* Drops the vertices that no face uses, in place, and keeps the others in order. Returns the number
 * that each of those had, or NULL when out of memory. */
ECO_API uint32_t *eco_terrain_compact(eco_triangles *mesh, eco_arena *arena);

/* Twice a triangle's area on the map: above 0 if it is counter-clockwise from above. */
ECO_INLINE double eco_upward_area(eco_vector a, eco_vector b, eco_vector c) {
    return ((double)b.z - a.z) * ((double)c.x - a.x) - ((double)b.x - a.x) * ((double)c.z - a.z);
}

/* ---- In libecotone_simplify, which alone needs meshoptimizer and the C++ runtime ------------- */

typedef struct eco_simplifying {
    /* The error in height to aim for, above 0. It is a mean over the faces that are merged, so
     * single vertices can be off by several times as much. */
    float tolerance;
    const uint8_t *kept; /* may be NULL; for each face, whether it must stay as it is */
} eco_simplifying;

/* Replaces a mesh's faces, in place, with fewer that use some of the same vertices. Its border
 * stays as it is, so that it still fits its neighbours, and no face turns past upright. The result
 * depends on meshoptimizer's version. False when out of memory; `scratch` is left as it was found.
 * meshoptimizer's own work, about 200 bytes a vertex, comes from `new`: simplify chunk by chunk. */
ECO_API bool eco_terrain_simplify(eco_triangles *mesh, const eco_simplifying *rules,
                                  eco_arena *scratch);

#endif
