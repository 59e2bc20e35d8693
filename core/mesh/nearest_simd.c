/* The nearest site, by stepping to a nearer neighbour until there is none, which cannot stop short
 * on a Delaunay mesh: Bose and Morin, "Online routing in triangulations" (1999). */
#include "rows.h"

ECO_INLINE wide squares_to(eco_xz site, wide x, wide z) {
    return (site.x - x) * (site.x - x) + (site.z - z) * (site.z - z);
}

ECO_INLINE wide_bits choose_lanes(wide_bits mask, wide_bits yes, wide_bits no) {
    return (mask & yes) | (~mask & no);
}

/* How many of a vector of positions, from the first, are surely nearest to `*site`. It then becomes
 * any neighbour that seems nearer to the position after them. */
ECO_INLINE uint32_t claim(const eco_mesh *mesh, uint32_t *site, wide x, wide z) {
    wide_bits owner = (int64_t)*site + (wide_bits){0};
    wide_bits rivals = owner;
    wide least = (double)INFINITY - (wide){0};
    for (eco_tour tour = eco_tour_of(mesh, *site); eco_tour_step(&tour);) {
        wide squares = squares_to(eco_xz_at(mesh->sites, tour.site), x, z);
        wide_bits nearer = squares < least;
        rivals = choose_lanes(nearer, (int64_t)tour.site + (wide_bits){0}, rivals);
        least = (wide)choose_lanes(nearer, (wide_bits)squares, (wide_bits)least);
    }
    wide own = squares_to(eco_xz_at(mesh->sites, *site), x, z);
    uint32_t claimed = lanes_below(own * (1 + 2 * ECO_ROUNDING) + ECO_UNDERFLOW, least);
    uint32_t run = (uint32_t)__builtin_ctz(~claimed);
    *site = (uint32_t)choose_lanes(least < own, rivals, owner)[run % WIDTH];
    return run;
}

/* Cells are convex, so a site that has both ends of a row has all of it. Steps `*site` on to the
 * first position's. */
ECO_INLINE bool claims_row(const eco_mesh *mesh, uint32_t *site, row line) {
    wide ends = line.x[line.count - 1] - (wide){0};
    ends[0] = line.x[0];
    for (;;) {
        uint32_t next = *site;
        uint32_t run = claim(mesh, &next, ends, line.z - (wide){0});
        if (run > 0 || next == *site) {
            return run == WIDTH;
        }
        *site = next;
    }
}

ECO_INLINE void scan_sites(const eco_mesh *mesh, const eco_located *out, row line) {
    uint32_t site = line.site;
    if (line.count > (size_t)4 * WIDTH && claims_row(mesh, &site, line)) {
        for (size_t i = 0; i < line.count; i += WIDTH) {
            store_copies(out->nearest + line.index + i, site);
        }
        return;
    }
    for (size_t i = 0; i < line.count;) {
        uint32_t owner = site;
        uint32_t run = claim(mesh, &site, load_wide(line.x + i), line.z - (wide){0});
        store_copies(out->nearest + line.index + i, owner);
        i += run;
        if ((run | (owner ^ site)) == 0) {
            site = eco_settle_nearest(mesh, site, (eco_xz){line.x[i], line.z});
            out->nearest[line.index + i++] = site;
        }
    }
}

/* Scattered positions often come in runs that share a site, and a run costs no more than its first.
 */
static void scan_points(const eco_locator *locator, const eco_batch *batch, uint32_t *nearest) {
    const eco_mesh mesh = locator->mesh;
    for (size_t i = 0; i < batch->count;) {
        eco_xz first = {batch->x[i], batch->z[i]};
        uint32_t next = locator->starts[eco_bucket_of(locator, first)];
        uint32_t site = ECO_MESH_NONE;
        uint32_t run = 0;
        while (run == 0 && next != site) {
            site = next;
            run = claim(&mesh, &next, load_wide(batch->x + i), load_wide(batch->z + i));
        }
        store_copies(nearest + i, run > 0 ? site : eco_settle_nearest(&mesh, site, first));
        i += run > 0 ? run : 1;
    }
}

void ECO_SIMD_NAME(eco_find_nearest)(const eco_locator *locator, const eco_batch *batch,
                                     const eco_located *located) {
    if (batch->columns > 0) {
        scan_rows(locator, batch, located, scan_sites);
    } else {
        scan_points(locator, batch, located->nearest);
    }
}
