/* Reading values at located positions. The smooth reading is the singular triangle of Bazeley,
 * Cheung, Irons and Zienkiewicz, "Triangular elements in plate bending" (1965): a cubic through the
 * corners' values and tilts, and for each side a rational term that makes the slope across it vary
 * linearly. That slope then depends on the side's ends alone, so the faces on both sides agree. */
#include "locator.h"

#include <ecotone/maths.h>
#include <ecotone/simd.h>
#include <string.h>

/* Keeps 0 / 0 away at a corner, and on a side with no length. */
#define TINY 1e-30F

/* On a sliver the exact surface swings without limit. So a face's apex counts as at most this many
 * lengths beyond the ends of its side, and no tilt rises, on the way to a neighbour, by more than
 * this many times the largest change to any. Planes are kept; only slivers get a crease. */
#define MOST_SWING 8.0F

ECO_INLINE void pick(size_t count, const uint32_t *indices, const char *values, size_t size,
                     char *restrict out) {
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * size, values + indices[i] * size, size);
    }
}

void eco_read_picked(size_t count, const uint32_t *indices, const void *values, size_t value_size,
                     void *out) {
    if (value_size == 4) {
        pick(count, indices, values, 4, out);
    } else if (value_size == 2) {
        pick(count, indices, values, 2, out);
    } else {
        pick(count, indices, values, 1, out);
    }
}

/* Sites fit in 31 bits, and signed indices are what vector instructions gather by. */
ECO_INLINE int32_t corner_of(const eco_located *at, size_t corner, size_t i) {
    return (int32_t)at->corners[corner][i];
}

/* The clamp keeps level ground level, though the weights' sum is rounded. */
ECO_INLINE float blend(const eco_located *at, size_t i, float a, float b, float c) {
    float sum = at->weights[0][i] * a + at->weights[1][i] * b + at->weights[2][i] * c;
    return eco_clamp(sum, eco_min(a, eco_min(b, c)), eco_max(a, eco_max(b, c)));
}

ECO_KERNEL(read_linear, (eco_located at, const float *values, float *restrict out),
           (at, values, out)) {
    for (size_t i = 0; i < at.count; i++) {
        out[i] = blend(&at, i, values[corner_of(&at, 0, i)], values[corner_of(&at, 1, i)],
                       values[corner_of(&at, 2, i)]);
    }
}

void eco_read_linear(const eco_located *located, const float *values, float *out) {
    read_linear(*located, values, out);
}

/* `bends` is ECO_BENDS arrays: the weights of each corner's tilt east, then south, and then of the
 * rise from corner 0 to corners 1 and 2. The padding keeps them off the same cache sets. */
enum { BEND_EAST = 0, BEND_SOUTH = 3, BEND_RISE = 6 };

ECO_INLINE float *bend(const eco_located *at, size_t which, size_t i) {
    return at->bends + which * (at->count + ECO_LOCATE_LANES) + i;
}

/* Side k runs from corner k to the next. Its term has a slope across that side alone. */
ECO_INLINE float side_term(const float *weights, size_t k) {
    float from = weights[k];
    float to = weights[(k + 1) % 3];
    float apex = weights[(k + 2) % 3];
    return apex * (from * to) * (from * to) / ((apex + from) * (apex + to) + TINY);
}

ECO_KERNEL(find_bends, (eco_positions sites, eco_located at), (sites, at)) {
    ECO_INDEPENDENT
    for (size_t i = 0; i < at.count; i++) {
        float weights[3] = {at.weights[0][i], at.weights[1][i], at.weights[2][i]};
        float east[3];
        float south[3];
        float terms[3];
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            int32_t from = corner_of(&at, k, i);
            int32_t to = corner_of(&at, (k + 1) % 3, i);
            east[k] = (float)(sites.x[to] - sites.x[from]);
            south[k] = (float)(sites.z[to] - sites.z[from]);
            terms[k] = side_term(weights, k);
        }
        /* The weights of how far each end's tilt departs from the side's own rise. */
        float forward[3];
        float backward[3];
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            size_t next = (k + 1) % 3;
            size_t last = (k + 2) % 3;
            float foot = -(east[last] * east[k] + south[last] * south[k]) /
                         (east[k] * east[k] + south[k] * south[k] + TINY);
            foot = eco_clamp(foot, -MOST_SWING, 1 + MOST_SWING);
            float lean = terms[k] * (1.5F - 3 * foot) + 0.5F * (terms[last] - terms[next]);
            float both = weights[k] * weights[next];
            forward[k] = both * (weights[k] + 0.5F * weights[last]) + lean;
            backward[k] = both * (weights[next] + 0.5F * weights[last]) - lean;
        }
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            size_t last = (k + 2) % 3;
            *bend(&at, BEND_EAST + k, i) = forward[k] * east[k] - backward[last] * east[last];
            *bend(&at, BEND_SOUTH + k, i) = forward[k] * south[k] - backward[last] * south[last];
        }
        *bend(&at, BEND_RISE, i) = (forward[1] - backward[1]) - (forward[0] - backward[0]);
        *bend(&at, BEND_RISE + 1, i) = (forward[2] - backward[2]) - (forward[1] - backward[1]);
    }
}

void eco_find_bends(const eco_mesh *mesh, const eco_located *located) {
    find_bends(mesh->sites, *located);
}

ECO_KERNEL(read_smooth,
           (eco_located at, const float *values, const eco_tilt *tilts, float *restrict out),
           (at, values, tilts, out)) {
    for (size_t i = 0; i < at.count; i++) {
        float a = values[corner_of(&at, 0, i)];
        float b = values[corner_of(&at, 1, i)];
        float c = values[corner_of(&at, 2, i)];
        float bulge = *bend(&at, BEND_RISE, i) * (b - a) + *bend(&at, BEND_RISE + 1, i) * (c - a);
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            const eco_tilt *tilt = &tilts[corner_of(&at, k, i)];
            bulge += *bend(&at, BEND_EAST + k, i) * tilt->east +
                     *bend(&at, BEND_SOUTH + k, i) * tilt->south;
        }
        out[i] = blend(&at, i, a, b, c) + bulge;
    }
}

void eco_read_smooth(const eco_located *located, const float *values, const eco_tilt *tilts,
                     float *out) {
    read_smooth(*located, values, tilts, out);
}

typedef struct fitting {
    const eco_mesh *mesh;
    const float *values;
    eco_tilt *tilts;
} fitting;

/* Least squares on the slope toward each neighbour, so that far ones count for no more. */
ECO_INLINE eco_tilt fit_tilt(const eco_mesh *mesh, const float *values, uint32_t site) {
    double xx = 0;
    double xz = 0;
    double zz = 0;
    eco_xz rise = {0, 0};
    for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
        eco_xz way = eco_xz_minus(eco_xz_at(mesh->sites, tour.site), eco_xz_at(mesh->sites, site));
        double weight = 1 / (eco_xz_dot(way, way) + TINY);
        double change = (double)values[tour.site] - values[site];
        xx += weight * way.x * way.x;
        xz += weight * way.x * way.z;
        zz += weight * way.z * way.z;
        rise.x += weight * way.x * change;
        rise.z += weight * way.z * change;
    }
    double trace = xx + zz + TINY;
    double determinant = xx * zz - xz * xz;
    /* Neighbours that lie almost on one line say nothing of the tilt across it. */
    if (determinant < 1e-6 * trace * trace) {
        return (eco_tilt){(float)(rise.x / trace), (float)(rise.z / trace)};
    }
    return (eco_tilt){(float)((zz * rise.x - xz * rise.z) / determinant),
                      (float)((xx * rise.z - xz * rise.x) / determinant)};
}

ECO_INLINE eco_tilt bounded(const eco_mesh *mesh, const float *values, uint32_t site,
                            eco_tilt tilt) {
    double allowed = 0;
    double largest = 0;
    for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
        eco_xz way = eco_xz_minus(eco_xz_at(mesh->sites, tour.site), eco_xz_at(mesh->sites, site));
        double limit = MOST_SWING * fabs((double)values[tour.site] - values[site]);
        double rise = fabs(way.x * tilt.east + way.z * tilt.south);
        allowed = limit > allowed ? limit : allowed;
        largest = rise > largest ? rise : largest;
    }
    double share = largest > allowed ? allowed / largest : 1;
    return (eco_tilt){(float)(share * tilt.east), (float)(share * tilt.south)};
}

static void fit_block(void *context, size_t block) {
    const fitting *self = context;
    size_t end = eco_mesh_block_end(block, self->mesh->sites.count);
    for (size_t site = block * ECO_MESH_BLOCK; site < end; site++) {
        eco_tilt tilt = fit_tilt(self->mesh, self->values, (uint32_t)site);
        self->tilts[site] = bounded(self->mesh, self->values, (uint32_t)site, tilt);
    }
}

void eco_fit_tilts(const eco_mesh *mesh, const float *values, eco_tilt *tilts,
                   const eco_parallel *parallel) {
    fitting self = {mesh, values, tilts};
    eco_parallel_for(parallel, eco_mesh_blocks(mesh->sites.count), fit_block, &self);
}
