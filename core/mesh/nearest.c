/* The nearest site, by stepping to a nearer neighbour until there is none, which cannot stop short
 * on a Delaunay mesh: Bose and Morin, "Online routing in triangulations" (1999). */
#include "locator.h"

#include <ecotone/simd.h>

/* Sites that are equally near lie on an empty circle, and edges join them all the way round it. */
static uint32_t lowest_of_equals(const eco_mesh *mesh, uint32_t first, eco_xz point) {
    uint32_t lowest = first;
    uint32_t site = first;
    do {
        eco_xz own = eco_xz_at(mesh->sites, site);
        uint32_t next = site;
        for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
            eco_xz other = eco_xz_at(mesh->sites, tour.site);
            if (eco_nearer(other, own, point) == 0 &&
                (next == site || eco_turn(own, eco_xz_at(mesh->sites, next), other) < 0)) {
                next = tour.site;
            }
        }
        site = next;
        lowest = site < lowest ? site : lowest;
    } while (site != first);
    return lowest;
}

static uint32_t descend_exactly(const eco_mesh *mesh, uint32_t site, eco_xz point) {
    for (uint32_t from = ECO_MESH_NONE; from != site;) {
        from = site;
        for (eco_tour tour = eco_tour_of(mesh, from); eco_tour_step(&tour);) {
            if (eco_nearer(eco_xz_at(mesh->sites, tour.site), eco_xz_at(mesh->sites, site), point) >
                0) {
                site = tour.site;
            }
        }
    }
    return lowest_of_equals(mesh, site, point);
}

ECO_INLINE double square_to(eco_xz site, double x, double z) {
    return (site.x - x) * (site.x - x) + (site.z - z) * (site.z - z);
}

/* Whether one rounded square of a distance is below another in truth. */
ECO_INLINE bool surely_below(double square, double other) {
    return square * (1 + 2 * ECO_ROUNDING) + ECO_UNDERFLOW < other;
}

ECO_INLINE uint32_t descend(const eco_mesh *mesh, uint32_t site, eco_xz point) {
    double own = square_to(eco_xz_at(mesh->sites, site), point.x, point.z);
    for (;;) {
        double least = INFINITY;
        uint32_t rival = site;
        for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
            double square = square_to(eco_xz_at(mesh->sites, tour.site), point.x, point.z);
            rival += (uint32_t)(square < least) * (tour.site - rival);
            least = eco_lesser(square, least);
        }
        if (surely_below(own, least)) {
            return site;
        }
        if (!(least < own)) {
            return descend_exactly(mesh, site, point);
        }
        site = rival;
        own = least;
    }
}

/* How many of the next positions along a row are surely nearest to the site. `rivals` gets the
 * nearest of its neighbours to each. */
ECO_INLINE size_t claim(const eco_mesh *mesh, uint32_t site, const double *x, double z,
                        uint64_t *rivals) {
    double least[ECO_LOCATE_LANES];
    for (size_t k = 0; k < ECO_LOCATE_LANES; k++) {
        least[k] = INFINITY;
        rivals[k] = site;
    }
    for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
        eco_xz other = eco_xz_at(mesh->sites, tour.site);
#pragma GCC unroll 1
        for (size_t k = 0; k < ECO_LOCATE_LANES; k++) {
            double square = square_to(other, x[k], z);
            rivals[k] = square < least[k] ? tour.site : rivals[k];
            least[k] = eco_lesser(square, least[k]);
        }
    }
    eco_xz own = eco_xz_at(mesh->sites, site);
    uint64_t claimed = 0;
#pragma GCC unroll 1
    for (uint64_t k = 0; k < ECO_LOCATE_LANES; k++) {
        claimed |= (uint64_t)surely_below(square_to(own, x[k], z), least[k]) << k;
    }
    return (size_t)__builtin_ctzll(~claimed);
}

ECO_INLINE void scan_row(const eco_locator *locator, const eco_batch *batch, double z,
                         uint32_t *nearest) {
    const eco_mesh *mesh = &locator->mesh;
    uint32_t site = 0;
    for (size_t column = 0; column < batch->columns;) {
        eco_xz point = {batch->column_x[column], z};
        uint64_t rivals[ECO_LOCATE_LANES];
        size_t run = 0;
        if (eco_is_leap(locator, batch->column_x, column)) {
            site = eco_site_near(locator, point);
        } else {
            run = claim(mesh, site, batch->column_x + column, z, rivals);
            site = run > 0 ? site : (uint32_t)rivals[0];
        }
        if (run == 0) {
            site = nearest[column++] = descend(mesh, site, point);
            continue;
        }
        for (size_t k = 0; k < ECO_LOCATE_LANES; k++) {
            nearest[column + k] = site;
        }
        site = run < ECO_LOCATE_LANES ? (uint32_t)rivals[run] : site;
        column += run;
    }
}

ECO_KERNEL(scan, (const eco_locator *locator, const eco_batch *batch, uint32_t *nearest),
           (locator, batch, nearest)) {
    for (size_t row = 0; row < batch->rows; row++) {
        scan_row(locator, batch, batch->row_z[row], nearest + row * batch->columns);
    }
}

void eco_find_nearest(const eco_locator *locator, const eco_batch *batch, uint32_t *nearest) {
    if (batch->columns > 0) {
        scan(locator, batch, nearest);
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        eco_xz point = {batch->x[i], batch->z[i]};
        nearest[i] = descend(&locator->mesh, eco_site_near(locator, point), point);
    }
}
