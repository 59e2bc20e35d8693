/* A mesh as a graph of sites. */
#include "walk.h"

#include <float.h>
#include <string.h>

typedef struct listing {
    const eco_mesh *mesh;
    uint32_t *first;
    uint32_t *neighbours;
    float *lengths;
} listing;

void eco_count_neighbours(const eco_mesh *mesh, uint32_t *counts) {
    memset(counts, 0, mesh->sites.count * sizeof *counts);
    for (size_t edge = 0; edge < 3 * mesh->face_count; edge++) {
        counts[mesh->corners[edge]]++;
    }
    for (size_t i = 0; i < mesh->hull_count; i++) {
        uint32_t along_line = (uint32_t)(i > 0) + (uint32_t)(i + 1 < mesh->hull_count);
        counts[mesh->hull[i]] += mesh->face_count > 0 ? 1 : along_line;
    }
}

static void list_block(void *context, size_t block) {
    const listing *self = context;
    const eco_mesh mesh = *self->mesh;
    size_t end = eco_mesh_block_end(block, mesh.sites.count);
    for (size_t site = block * ECO_MESH_BLOCK; site < end; site++) {
        size_t place = self->first[site];
        for (eco_tour tour = eco_tour_of(&mesh, (uint32_t)site); eco_tour_step(&tour); place++) {
            eco_xz way =
                eco_xz_minus(eco_xz_at(mesh.sites, tour.site), eco_xz_at(mesh.sites, site));
            self->neighbours[place] = tour.site;
            /* Never 0, since slopes divide by it. */
            self->lengths[place] = sqrtf((float)eco_greater(eco_xz_dot(way, way), FLT_MIN));
        }
    }
}

eco_mesh_status eco_graph_of_mesh(const eco_mesh *mesh, eco_area bounds, eco_graph *graph,
                                  eco_arena *arena, eco_arena *scratch,
                                  const eco_parallel *parallel) {
    size_t count = mesh->sites.count;
    listing self = {mesh, ECO_TAKE(arena, uint32_t, count + 1)};
    eco_cell_measures measures = {.areas = ECO_TAKE(arena, float, count),
                                  .flags = ECO_TAKE(arena, uint8_t, count)};
    if (!self.first || !measures.areas || !measures.flags) {
        return ECO_MESH_NO_MEMORY;
    }
    eco_mesh_status status = eco_measure_cells(mesh, bounds, &measures, scratch, parallel);
    if (status) {
        return status;
    }
    self.first[0] = 0;
    eco_count_neighbours(mesh, self.first + 1);
    for (size_t site = 0; site < count; site++) {
        self.first[site + 1] += self.first[site];
    }
    self.neighbours = ECO_TAKE(arena, uint32_t, self.first[count]);
    self.lengths = ECO_TAKE(arena, float, self.first[count]);
    if (!self.neighbours || !self.lengths) {
        return ECO_MESH_NO_MEMORY;
    }
    eco_parallel_for(parallel, eco_mesh_blocks(count), list_block, &self);
    *graph = (eco_graph){.count = count,
                         .flags = measures.flags,
                         .grid = {.area = bounds},
                         .x = mesh->sites.x,
                         .z = mesh->sites.z,
                         .areas = measures.areas,
                         .first = self.first,
                         .neighbours = self.neighbours,
                         .lengths = self.lengths};
    return ECO_MESH_OK;
}
