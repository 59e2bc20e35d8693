/* The parts of eco_locate. */
#ifndef ECO_MESH_LOCATOR_H
#define ECO_MESH_LOCATOR_H

#include "base/levels.h"
#include "walk.h"

/* Up to this many positions are worked on at a time. Each array of eco_located, and of the batch
 * that it is found from, has room for that many past its end. */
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

/* An area above this share of the terms that it came from is as accurate as a float. */
#define ECO_CLEAR_SHARE 1e-8

/* These take batches whose positions are in range. */
ECO_SIMD_DECLARE(void, eco_find_nearest,
                 (const eco_locator *locator, const eco_batch *batch, const eco_located *located));
ECO_SIMD_DECLARE(void, eco_find_faces,
                 (const eco_locator *locator, const eco_batch *batch, const eco_located *located));
void eco_find_bends(const eco_mesh *mesh, const eco_located *located);

/* Walks from any site that is an original. */
uint32_t eco_settle_nearest(const eco_mesh *mesh, uint32_t site, eco_xz point);

/* Each writes the face and weights of one position: in a mesh with no faces; in or on a face; or
 * beyond a half-edge of the hull, when it returns the nearest one. */
void eco_settle_on_line(const eco_mesh *mesh, const eco_located *out, size_t index, eco_xz point);
void eco_settle_inside(const eco_mesh *mesh, const eco_located *out, size_t index, uint32_t face,
                       eco_xz point);
uint32_t eco_settle_outside(const eco_mesh *mesh, const eco_located *out, size_t index,
                            uint32_t edge, eco_xz point);

#endif
