/* The nearest site to a position that plain arithmetic cannot settle. */
#include "locator.h"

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

uint32_t eco_settle_nearest(const eco_mesh *mesh, uint32_t site, eco_xz point) {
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
