/* Irregular meshes. Usable alone, and results depend on neither threads nor vector width.
 *
 * Results are taken from `arena`. `scratch` is another arena, and is left as it was found.
 * `parallel` may be NULL. "Counter-clockwise" is as seen from above, with north up: faces in that
 * order point upward in glTF. */
#ifndef ECOTONE_MESH_H
#define ECOTONE_MESH_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>
#include <ecotone/parallel.h>

typedef enum eco_mesh_status {
    ECO_MESH_OK,
    ECO_MESH_NO_MEMORY,
    ECO_MESH_TOO_MANY,     /* more than ECO_MAX_SITES points */
    ECO_MESH_BAD_POSITION, /* not finite, or beyond ECO_MESH_MAX_COORDINATE */
    ECO_MESH_BAD_AREA,
    ECO_MESH_BAD_SPACING
} eco_mesh_status;

#define ECO_MESH_MAX_COORDINATE 1e15

/* The cause and the cure, as a message. */
ECO_API const char *eco_mesh_problem(eco_mesh_status status);

typedef struct eco_positions {
    size_t count;
    double *x;
    double *z;
} eco_positions;

/* Random points that keep their distance: about 0.88 of them for each spacing² of area. */
typedef struct eco_poisson {
    eco_area area;
    double spacing; /* no new point is nearer than this to any other point */
    uint64_t stream;
    bool periodic;       /* distances wrap round the area, which is at least `spacing` each way */
    eco_positions given; /* already there, at any spacing, in the area or not; may be empty */
} eco_poisson;

/* Fills the area. The result is the given points, in their order, and then the new ones. */
ECO_API eco_mesh_status eco_poisson_sample(const eco_poisson *poisson, eco_positions *points,
                                           eco_arena *arena, eco_arena *scratch);

/* Sorts points along a Hilbert curve, so that near ones have near numbers and every pass over a
 * mesh of them stays in cache. `order`, which may be NULL, gets the number that each one had. */
ECO_API eco_mesh_status eco_sort_positions(eco_positions points, uint32_t *order,
                                           eco_arena *scratch);

/* No site, half-edge or face. */
#define ECO_MESH_NONE UINT32_MAX

/* A Delaunay triangulation. Face f has half-edges 3f, 3f + 1 and 3f + 2, counter-clockwise. Of
 * several sites at one position the first is the original, and the others are in no face. If all
 * sites lie on one line there are no faces, and `hull` holds the originals in order along it. */
typedef struct eco_mesh {
    eco_positions sites; /* the caller's arrays */
    size_t face_count;
    uint32_t *corners; /* for each half-edge, the site that it leaves */
    uint32_t *twins;   /* for each half-edge, the one that runs back; ECO_MESH_NONE on the hull */
    /* For each site, a half-edge that leaves it: along the hull, if one does. ECO_MESH_NONE for a
     * copy. With no faces, an original's place in `hull` instead. */
    uint32_t *spokes;
    uint32_t *originals; /* for each site, the first at its position: usually itself */
    size_t hull_count;
    uint32_t *hull; /* sites, counter-clockwise, with those along straight stretches */
} eco_mesh;

ECO_INLINE uint32_t eco_next_edge(uint32_t edge) {
    return edge + 1 - 3 * (uint32_t)(edge % 3 == 2);
}

ECO_INLINE uint32_t eco_previous_edge(uint32_t edge) {
    return edge - 1 + 3 * (uint32_t)(edge % 3 == 0);
}

/* The next half-edge that leaves the same site, counter-clockwise; ECO_MESH_NONE at the hull. */
ECO_INLINE uint32_t eco_next_spoke(const eco_mesh *mesh, uint32_t edge) {
    return mesh->twins[eco_previous_edge(edge)];
}

/* Exact for any points in range: no site lies inside the circle through a face's corners. */
ECO_API eco_mesh_status eco_triangulate(eco_positions sites, eco_mesh *mesh, eco_arena *arena,
                                        eco_arena *scratch);

/* A site's cell is the part of the bounds that is nearest to it. Cells are convex and tile the
 * bounds. A copy's is empty, as may be that of a site outside them. */
typedef struct eco_cells {
    size_t count;
    uint32_t *first; /* count + 1: cell i's vertices are first[i] up to first[i + 1] */
    double *x;       /* counter-clockwise; cells agree to the bit on the vertices that they share */
    double *z;
    /* The site beyond the side from each vertex to the next; ECO_MESH_NONE along the bounds. */
    uint32_t *across;
} eco_cells;

ECO_API eco_mesh_status eco_voronoi(const eco_mesh *mesh, eco_area bounds, eco_cells *cells,
                                    eco_arena *arena, eco_arena *scratch);

/* Room for one entry a site, which the caller provides. Any may be NULL. */
typedef struct eco_cell_measures {
    float *areas;
    double *centroid_x; /* the site's own position, if its cell is empty */
    double *centroid_z;
    uint8_t *flags; /* ECO_SITE_OUTLET if the cell is empty or touches the bounds, else 0 */
} eco_cell_measures;

ECO_API eco_mesh_status eco_measure_cells(const eco_mesh *mesh, eco_area bounds,
                                          const eco_cell_measures *measures, eco_arena *scratch,
                                          const eco_parallel *parallel);

/* Lloyd's relaxation: each round moves every point to the centroid of its cell. */
ECO_API eco_mesh_status eco_relax(eco_positions points, eco_area bounds, size_t rounds,
                                  eco_arena *scratch, const eco_parallel *parallel);

/* Neighbours are the sites that share an edge, counter-clockwise; a copy has none. Areas and flags
 * are those of eco_measure_cells. The graph points to the mesh's positions. */
ECO_API eco_mesh_status eco_graph_of_mesh(const eco_mesh *mesh, eco_area bounds, eco_graph *graph,
                                          eco_arena *arena, eco_arena *scratch,
                                          const eco_parallel *parallel);

/* Reading between sites: make a locator once for a mesh, locate each batch once, and then read any
 * number of arrays. An answer depends only on the mesh and the position. Any number of threads may
 * share a locator. */
typedef struct eco_locator eco_locator;

/* The mesh has at least one site, and its arrays outlive the locator. NULL when out of memory. */
ECO_API const eco_locator *eco_locator_create(const eco_mesh *mesh, eco_arena *arena);

/* What to find. */
enum {
    ECO_LOCATE_NEAREST = 1, /* `nearest` */
    ECO_LOCATE_FACES = 2,   /* `faces`, `corners` and `weights`, for linear reading */
    ECO_LOCATE_SMOOTH = 4   /* those, and `bends`, for smooth reading */
};

/* One entry for each position of a batch, in the arrays that were asked for. A position outside the
 * hull has the face and weights of the nearest point on the hull. */
typedef struct eco_located {
    size_t count;
    uint32_t *nearest; /* the lowest of equally near sites */
    uint32_t *faces;   /* the lowest that holds the position; ECO_MESH_NONE if the mesh has none */
    uint32_t *corners[3]; /* sites */
    float *weights[3];    /* of the corners: from 0 to 1, and 1 in all */
    float *bends;         /* for eco_read_smooth alone */
} eco_located;

/* False when out of memory. It keeps up to 64 bytes a position: batches of a few thousand stay in
 * cache. */
ECO_API bool eco_locate(const eco_locator *locator, const eco_batch *batch, unsigned wanted,
                        eco_located *located, eco_arena *arena);

/* Copies the values, of 1, 2 or 4 bytes, at `indices`: `nearest` for values of sites, or `faces`
 * for values of faces, if there are any. */
ECO_API void eco_read_picked(size_t count, const uint32_t *indices, const void *values,
                             size_t value_size, void *out);

/* Flat over each face, exact at the sites, and never beyond the values at the face's corners. */
ECO_API void eco_read_linear(const eco_located *located, const float *values, float *out);

/* A value's rise for each metre. */
typedef struct eco_tilt {
    float east;
    float south;
} eco_tilt;

/* Fits a plane through each site's value to those of its neighbours, and flattens one that a
 * sliver has made far steeper than they call for. Do it once for an array. */
ECO_API void eco_fit_tilts(const eco_mesh *mesh, const float *values, eco_tilt *tilts,
                           const eco_parallel *parallel);

/* Has each site's value and tilt, and no creases inside the hull, but it can overshoot. */
ECO_API void eco_read_smooth(const eco_located *located, const float *values, const eco_tilt *tilts,
                             float *out);

#endif
