/* The face that holds each position, and the weights of its corners there. A position well inside a
 * face takes plain arithmetic, and any other is settled exactly; which it is does not depend on the
 * way there. The areas that give the weights also steer the walk (see walk.h). */
#include "rows.h"

/* A bit for each lane. */
typedef struct verdict {
    uint32_t inside;    /* well inside the face */
    uint32_t beyond[3]; /* well beyond each of its half-edges */
} verdict;

ECO_INLINE wide magnitude(wide values) {
    return (wide)((wide_bits)values & INT64_MAX);
}

/* Writes the face and its weights for a vector of positions, whether or not they are in it. */
ECO_INLINE verdict weigh(const eco_mesh *mesh, const eco_located *out, size_t index, uint32_t face,
                         wide x, double z) {
    uint32_t sites[3];
    wide east[3];
    double south[3];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        sites[k] = mesh->corners[3 * (size_t)face + k];
        east[k] = mesh->sites.x[sites[k]] - x;
        south[k] = mesh->sites.z[sites[k]] - z;
    }
    wide doubt = (magnitude(east[0]) + magnitude(east[1]) + magnitude(east[2])) *
                     (ECO_CLEAR_SHARE * (fabs(south[0]) + fabs(south[1]) + fabs(south[2]))) +
                 ECO_UNDERFLOW;
    verdict found = {UINT32_MAX};
    wide areas[3]; /* between the position and each half-edge */
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        areas[k] = south[k] * east[(k + 1) % 3] - east[k] * south[(k + 1) % 3];
        found.inside &= lanes_below(doubt, areas[k]);
        found.beyond[k] = lanes_below(areas[k], -doubt);
    }
    wide scale = 1 / (areas[0] + areas[1] + areas[2]);
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        narrow weights = __builtin_convertvector(areas[(k + 1) % 3] * scale, narrow);
        memcpy(out->weights[k] + index, &weights, sizeof weights);
        store_copies(out->corners[k] + index, sites[k]);
    }
    store_copies(out->faces + index, face);
    return found;
}

/* Walks exactly from a half-edge, and returns one that is near the point. */
ECO_INLINE uint32_t settle(const eco_mesh *mesh, const eco_located *out, size_t index,
                           uint32_t edge, eco_xz point) {
    if (!eco_walk(mesh, point, &edge)) {
        return eco_settle_outside(mesh, out, index, edge, point);
    }
    if (!weigh(mesh, out, index, edge / 3, point.x - (wide){0}, point.z).inside) {
        eco_settle_inside(mesh, out, index, edge / 3, point);
    }
    return edge;
}

/* Each verdict settles a run of positions and names the next face, with no branch to mispredict. */
ECO_INLINE void scan_faces(const eco_mesh *mesh, const eco_located *out, row line) {
    uint32_t edge = mesh->spokes[line.site];
    for (size_t i = 0; i < line.count;) {
        uint32_t face = edge / 3;
        __builtin_prefetch(mesh->twins + edge);
        verdict found = weigh(mesh, out, line.index + i, face, load_wide(line.x + i), line.z);
        uint32_t run = (uint32_t)__builtin_ctz(~found.inside);
        uint32_t second = found.beyond[1] >> run & 1;
        uint32_t third = found.beyond[2] >> run & 1;
        uint32_t twin = mesh->twins[3 * face + second + 2 * (third & ~second)];
        uint32_t leaves = (found.beyond[0] >> run | second | third) & (twin != ECO_MESH_NONE);
        edge ^= -leaves & (twin ^ edge);
        i += run;
        if ((run | leaves) == 0) {
            edge = settle(mesh, out, line.index + i, edge, (eco_xz){line.x[i], line.z});
            i++;
        }
    }
}

ECO_INLINE void scan_line(const eco_mesh *mesh, const eco_located *out, row line) {
    for (size_t i = 0; i < line.count; i++) {
        eco_settle_on_line(mesh, out, line.index + i, (eco_xz){line.x[i], line.z});
    }
}

void ECO_SIMD_NAME(eco_find_faces)(const eco_locator *locator, const eco_batch *batch,
                                   const eco_located *located) {
    if (locator->mesh.face_count > 0) {
        scan_rows(locator, batch, located, scan_faces);
    } else {
        scan_rows(locator, batch, located, scan_line);
    }
}
