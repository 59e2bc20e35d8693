/* Ways of moving about a mesh. */
#ifndef ECO_MESH_WALK_H
#define ECO_MESH_WALK_H

#include "predicates.h"

ECO_INLINE eco_xz eco_corner_at(const eco_mesh *mesh, uint32_t edge) {
    return eco_xz_at(mesh->sites, mesh->corners[edge]);
}

/* Walks from the face of `*edge` toward a point: Devillers, Pion and Teillaud, "Walking in a
 * triangulation" (2002). True with a half-edge of a face that holds it, edges included; false with
 * a half-edge of the hull that it lies beyond. While a mesh is being built, the faces beyond the
 * hull are those with the corner `sites.count`. */
ECO_INLINE bool eco_walk(const eco_mesh *mesh, eco_xz point, uint32_t *edge) {
    eco_xz from = eco_corner_at(mesh, *edge);
    eco_xz to = eco_corner_at(mesh, eco_next_edge(*edge));
    bool crossing = eco_turn(from, to, point) < 0;
    for (;; crossing = true) {
        uint32_t entry = crossing ? mesh->twins[*edge] : *edge;
        if (entry == ECO_MESH_NONE) {
            return false;
        }
        uint32_t next = eco_next_edge(entry);
        uint32_t previous = eco_previous_edge(entry);
        if (mesh->corners[previous] == mesh->sites.count) {
            return false;
        }
        eco_xz apex = eco_corner_at(mesh, previous);
        bool past_next = eco_turn(eco_corner_at(mesh, next), apex, point) < 0;
        bool past_previous = eco_turn(apex, eco_corner_at(mesh, entry), point) < 0;
        *edge = previous + (uint32_t)past_next * (next - previous);
        if (!(past_next | past_previous)) {
            return true;
        }
    }
}

/* A site's neighbours, counter-clockwise, with or without faces:
 *
 *     for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) { use(tour.site); }
 */
typedef struct eco_tour {
    uint32_t site;

    const eco_mesh *mesh;
    uint32_t first;
    uint32_t edge;
    uint32_t waiting[2]; /* neighbours that no half-edge leads to */
} eco_tour;

ECO_INLINE eco_tour eco_tour_of(const eco_mesh *mesh, uint32_t site) {
    uint32_t spoke = mesh->spokes[site];
    eco_tour tour = {site, mesh, spoke, spoke, {ECO_MESH_NONE, ECO_MESH_NONE}};
    if (mesh->face_count == 0 && spoke != ECO_MESH_NONE) {
        tour.edge = ECO_MESH_NONE;
        if (spoke + 1 < mesh->hull_count) {
            tour.waiting[0] = mesh->hull[spoke + 1];
        }
        if (spoke > 0) {
            tour.waiting[1] = tour.waiting[0];
            tour.waiting[0] = mesh->hull[spoke - 1];
        }
    }
    return tour;
}

ECO_INLINE bool eco_tour_step(eco_tour *tour) {
    if (tour->edge == ECO_MESH_NONE) {
        tour->site = tour->waiting[0];
        tour->waiting[0] = tour->waiting[1];
        tour->waiting[1] = ECO_MESH_NONE;
        return tour->site != ECO_MESH_NONE;
    }
    const eco_mesh *mesh = tour->mesh;
    tour->site = mesh->corners[eco_next_edge(tour->edge)];
    uint32_t following = eco_next_spoke(mesh, tour->edge);
    if (following == ECO_MESH_NONE) {
        tour->waiting[0] = mesh->corners[eco_previous_edge(tour->edge)];
    }
    tour->edge = following == tour->first ? ECO_MESH_NONE : following;
    return true;
}

/* Sites or faces for each step of a parallel loop. */
enum { ECO_MESH_BLOCK = 8192 };

ECO_INLINE size_t eco_mesh_blocks(size_t count) {
    return (count + ECO_MESH_BLOCK - 1) / ECO_MESH_BLOCK;
}

ECO_INLINE size_t eco_mesh_block_end(size_t block, size_t count) {
    size_t end = (block + 1) * ECO_MESH_BLOCK;
    return end < count ? end : count;
}

/* Writes how many neighbours each site has. */
void eco_count_neighbours(const eco_mesh *mesh, uint32_t *counts);

#endif
