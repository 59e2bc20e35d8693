#include <ecotone/graph.h>

#include <string.h>

eco_graph eco_graph_of_grid(eco_grid grid, uint8_t *flags) {
    for (size_t row = 0; row < grid.rows; row++) {
        uint8_t *line = flags + row * grid.columns;
        memset(line, row == 0 || row + 1 == grid.rows ? ECO_SITE_OUTLET : 0, grid.columns);
        line[0] = ECO_SITE_OUTLET;
        line[grid.columns - 1] = ECO_SITE_OUTLET;
    }
    return (eco_graph){.count = grid.columns * grid.rows, .flags = flags, .grid = grid};
}

static const int column_steps[8] = {-1, 0, 1, -1, 1, -1, 0, 1};
static const int row_steps[8] = {-1, -1, -1, 0, 0, 1, 1, 1};

eco_ring eco_ring_of(const eco_graph *graph) {
    eco_ring ring = {.graph = graph};
    const eco_grid *grid = &graph->grid;
    for (size_t k = 0; k < 8 && eco_graph_is_grid(graph); k++) {
        double east = column_steps[k] * grid->area.width / (double)grid->columns;
        double south = row_steps[k] * grid->area.depth / (double)grid->rows;
        ring.offsets[k] = row_steps[k] * (int32_t)grid->columns + column_steps[k];
        ring.steps[k] = (float)sqrt(east * east + south * south);
    }
    return ring;
}

void eco_ring_move_to_border(eco_ring *ring, uint32_t site) {
    const eco_grid *grid = &ring->graph->grid;
    size_t count = 0;
    for (size_t k = 0; k < 8; k++) {
        /* A step off the north or west edge wraps to a huge number. */
        size_t column = site % grid->columns + (size_t)column_steps[k];
        size_t row = site / grid->columns + (size_t)row_steps[k];
        if (column < grid->columns && row < grid->rows) {
            ring->own_sites[count] = site + (uint32_t)ring->offsets[k];
            ring->own_lengths[count] = ring->steps[k];
            count++;
        }
    }
    ring->count = count;
    ring->sites = ring->own_sites;
    ring->lengths = ring->own_lengths;
}
