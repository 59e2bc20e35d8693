/* Lloyd, "Least squares quantization in PCM" (1982). */
#include <ecotone/mesh.h>

#include <string.h>

static eco_mesh_status relax_once(eco_positions points, eco_area bounds, eco_arena *scratch,
                                  const eco_parallel *parallel) {
    eco_mesh mesh;
    eco_mesh_status status = eco_triangulate(points, &mesh, scratch, scratch);
    if (status) {
        return status;
    }
    eco_cell_measures measures = {.centroid_x = ECO_TAKE(scratch, double, points.count),
                                  .centroid_z = ECO_TAKE(scratch, double, points.count)};
    if (!measures.centroid_x || !measures.centroid_z) {
        return ECO_MESH_NO_MEMORY;
    }
    status = eco_measure_cells(&mesh, bounds, &measures, scratch, parallel);
    if (!status && points.count > 0) {
        memcpy(points.x, measures.centroid_x, points.count * sizeof *points.x);
        memcpy(points.z, measures.centroid_z, points.count * sizeof *points.z);
    }
    return status;
}

eco_mesh_status eco_relax(eco_positions points, eco_area bounds, size_t rounds, eco_arena *scratch,
                          const eco_parallel *parallel) {
    eco_mesh_status status = ECO_MESH_OK;
    for (size_t round = 0; round < rounds && !status; round++) {
        eco_mark mark = eco_arena_mark(scratch);
        status = relax_once(points, bounds, scratch, parallel);
        eco_arena_rewind(scratch, mark);
    }
    return status;
}
