/* The parts of eco_locate. */
#ifndef ECO_MESH_LOCATOR_H
#define ECO_MESH_LOCATOR_H

#include "walk.h"

/* Positions are worked on this many at a time. Each array of eco_located, and a grid's `column_x`,
 * has room for that many past its end. */
enum { ECO_LOCATE_LANES = 8 };

/* Floats in eco_located's `bends` for each position. */
enum { ECO_BENDS = 8 };

/* Square buckets over the sites, each with a site in or near it from which to start walking. */
struct eco_locator {
    eco_mesh mesh;
    eco_xz corner;
    double density; /* buckets a metre */
    size_t columns;
    size_t rows;
    uint32_t *starts;
};

ECO_INLINE size_t eco_bucket_of(const eco_locator *locator, eco_xz point) {
    double column = eco_between((point.x - locator->corner.x) * locator->density, 0,
                                (double)locator->columns - 1);
    double row =
        eco_between((point.z - locator->corner.z) * locator->density, 0, (double)locator->rows - 1);
    return (size_t)(int32_t)row * locator->columns + (size_t)(int32_t)column;
}

ECO_INLINE uint32_t eco_site_near(const eco_locator *locator, eco_xz point) {
    return locator->starts[eco_bucket_of(locator, point)];
}

/* Whether a walk along a row would be longer than one from a bucket. */
ECO_INLINE bool eco_is_leap(const eco_locator *locator, const double *column_x, size_t column) {
    return column == 0 || (column_x[column] - column_x[column - 1]) * locator->density > 1;
}

/* These take batches whose positions are in range. */
void eco_find_nearest(const eco_locator *locator, const eco_batch *batch, uint32_t *nearest);
void eco_find_faces(const eco_locator *locator, const eco_batch *batch, const eco_located *located);
void eco_find_bends(const eco_mesh *mesh, const eco_located *located);

#endif
