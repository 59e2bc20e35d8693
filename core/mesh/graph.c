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
