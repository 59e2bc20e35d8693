#include "checks.h"

const char *eco_mesh_problem(eco_mesh_status status) {
    static const char *const problems[] = {
        [ECO_MESH_OK] = "no problem",
        [ECO_MESH_NO_MEMORY] = "out of memory for the mesh; use fewer points",
        [ECO_MESH_TOO_MANY] = "the mesh would have over 268 million points; space them more widely",
        [ECO_MESH_BAD_POSITION] = "a point is out of range; keep coordinates within 1e15 of 0",
        [ECO_MESH_BAD_AREA] = "the area must have a width and a depth, and lie within 1e15 of 0",
        [ECO_MESH_BAD_SPACING] = ("the spacing must be from 1e-11 of the largest coordinate to "
                                  "1e15, and no more than either side of an area that wraps"),
    };
    return problems[status];
}

/* False for NaN too. */
static bool in_range(double x, double z) {
    return fabs(x) <= ECO_MESH_MAX_COORDINATE && fabs(z) <= ECO_MESH_MAX_COORDINATE;
}

eco_mesh_status eco_check_positions(eco_positions points) {
    if (points.count > ECO_MAX_SITES) {
        return ECO_MESH_TOO_MANY;
    }
    for (size_t i = 0; i < points.count; i++) {
        if (!in_range(points.x[i], points.z[i])) {
            return ECO_MESH_BAD_POSITION;
        }
    }
    return ECO_MESH_OK;
}

eco_mesh_status eco_check_area(eco_area area) {
    double east = area.x + area.width;
    double south = area.z + area.depth;
    bool good =
        in_range(area.x, area.z) && in_range(east, south) && east > area.x && south > area.z;
    return good ? ECO_MESH_OK : ECO_MESH_BAD_AREA;
}
