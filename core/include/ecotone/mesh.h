/* Irregular meshes. Usable alone, and results depend on neither threads nor vector width.
 *
 * Results are taken from `arena`. `scratch` is another arena, and is left as it was found. */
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

#endif
