/* Point location by jumping to a bucket and walking from there: Mücke, Saias and Zhu, "Fast
 * randomized point location without preprocessing in two- and three-dimensional Delaunay
 * triangulations" (1996), with a grid in the place of their random sample. */
#include "locator.h"

#include <string.h>

/* Gives each empty bucket along a line the site of the nearest full one, if there is one. */
static void fill_gaps(uint32_t *starts, size_t count, size_t stride) {
    size_t gap = 0;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && starts[i * stride] == ECO_MESH_NONE) {
            continue;
        }
        for (size_t k = gap; k < i && (gap > 0 || i < count); k++) {
            bool before = gap > 0 && (i == count || k - gap < i - k);
            starts[k * stride] = starts[(before ? gap - 1 : i) * stride];
        }
        gap = i + 1;
    }
}

const eco_locator *eco_locator_create(const eco_mesh *mesh, eco_arena *arena) {
    eco_batch sites = eco_batch_points(mesh->sites.count, mesh->sites.x, mesh->sites.z);
    eco_area bounds = eco_batch_bounds(&sites);
    /* About one bucket a site, however narrow the bounds are. */
    double count = (double)sites.count;
    double side = eco_greater(sqrt(bounds.width * bounds.depth / count),
                              (bounds.width + bounds.depth) / count + ECO_UNDERFLOW);
    size_t columns = (size_t)(bounds.width / side) + 1;
    size_t rows = (size_t)(bounds.depth / side) + 1;
    eco_locator *locator = ECO_TAKE(arena, eco_locator, 1);
    uint32_t *starts = ECO_TAKE(arena, uint32_t, columns * rows);
    if (!locator || !starts) {
        return NULL;
    }
    *locator = (eco_locator){*mesh, {bounds.x, bounds.z}, 1 / side, columns, rows, starts};
    memset(starts, 0xff, columns * rows * sizeof *starts);
    for (size_t site = 0; site < sites.count; site++) {
        starts[eco_bucket_of(locator, eco_xz_at(mesh->sites, site))] = mesh->originals[site];
    }
    for (size_t row = 0; row < rows; row++) {
        fill_gaps(starts + row * columns, columns, 1);
    }
    for (size_t column = 0; column < columns; column++) {
        fill_gaps(starts + column, rows, columns);
    }
    return locator;
}

/* A copy that is in range and padded. */
static const double *take_axis(eco_arena *arena, const double *from, size_t count) {
    double *axis = ECO_TAKE(arena, double, count + ECO_LOCATE_LANES);
    if (axis) {
        for (size_t i = 0; i < count; i++) {
            axis[i] = eco_between(from[i], -ECO_MESH_MAX_COORDINATE, ECO_MESH_MAX_COORDINATE);
        }
        memset(axis + count, 0, ECO_LOCATE_LANES * sizeof *axis);
    }
    return axis;
}

static bool take_results(eco_located *located, unsigned wanted, eco_arena *arena) {
    size_t room = located->count + ECO_LOCATE_LANES;
    bool taken = true;
    if (wanted & ECO_LOCATE_NEAREST) {
        located->nearest = ECO_TAKE(arena, uint32_t, room);
        taken = located->nearest;
    }
    if (wanted & (ECO_LOCATE_FACES | ECO_LOCATE_SMOOTH)) {
        located->faces = ECO_TAKE(arena, uint32_t, room);
        for (size_t k = 0; k < 3; k++) {
            located->corners[k] = ECO_TAKE(arena, uint32_t, room);
            located->weights[k] = ECO_TAKE(arena, float, room);
            taken = taken && located->faces && located->corners[k] && located->weights[k];
        }
    }
    if (wanted & ECO_LOCATE_SMOOTH) {
        located->bends = ECO_TAKE(arena, float, ECO_BENDS *room);
        taken = taken && located->bends;
    }
    return taken;
}

bool eco_locate(const eco_locator *locator, const eco_batch *batch, unsigned wanted,
                eco_located *located, eco_arena *arena) {
    *located = (eco_located){.count = batch->count};
    if (!take_results(located, wanted, arena)) {
        return false;
    }
    eco_mark mark = eco_arena_mark(arena);
    bool grid = batch->columns > 0;
    const double *x =
        take_axis(arena, grid ? batch->column_x : batch->x, grid ? batch->columns : batch->count);
    const double *z =
        take_axis(arena, grid ? batch->row_z : batch->z, grid ? batch->rows : batch->count);
    eco_batch safe = grid ? eco_batch_grid(batch->columns, x, batch->rows, z)
                          : eco_batch_points(batch->count, x, z);
    if (x && z) {
        if (located->nearest) {
            ECO_SIMD_PICK(eco_find_nearest)(locator, &safe, located);
        }
        if (located->faces) {
            ECO_SIMD_PICK(eco_find_faces)(locator, &safe, located);
        }
        if (located->bends) {
            eco_find_bends(&locator->mesh, located);
        }
    }
    eco_arena_rewind(arena, mark);
    return x && z;
}
