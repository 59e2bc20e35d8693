/* Joins a chunk's mesh to coarser neighbours. The vertices that a neighbour lacks are merged into
 * the nearest that it has, so both have the same edges, with no vertex of one inside an edge of the
 * other. */
#include <ecotone/terrain.h>

/* Ties go away from the middle: at a corner between two such edges, a face would otherwise be left
 * standing upright. */
static uint32_t nearest_kept(uint32_t index, uint32_t cells, uint32_t step) {
    return (index + (step - (2 * index < cells)) / 2) / step * step;
}

static uint32_t merged(uint32_t vertex, uint32_t cells, const eco_edge_steps *steps) {
    uint32_t across = cells + 1;
    uint32_t row = vertex / across;
    uint32_t column = vertex % across;
    if (row == 0 || row == cells) {
        column = nearest_kept(column, cells, row == 0 ? steps->north : steps->south);
    } else if (column == 0 || column == cells) {
        row = nearest_kept(row, cells, column == 0 ? steps->west : steps->east);
    }
    return row * across + column;
}

void eco_terrain_stitch(eco_triangles *mesh, uint32_t cells, const eco_edge_steps *steps) {
    const uint32_t *from = mesh->corners;
    uint32_t *to = mesh->corners;
    for (uint32_t row = 0; row < cells; row++) {
        for (uint32_t face = 0; face < 2 * cells; face++, from += 3) {
            bool outer = row == 0 || row == cells - 1 || face < 2 || face >= 2 * cells - 2;
            for (size_t i = 0; i < 3; i++) {
                to[i] = outer ? merged(from[i], cells, steps) : from[i];
            }
            to += to[0] != to[1] && to[1] != to[2] && to[2] != to[0] ? 3 : 0;
        }
    }
    mesh->face_count = (size_t)(to - mesh->corners) / 3;
}
