/* Stages that treat the ground as a tiling of cells, one for each site of a grid or a mesh. */
#include "tiling.h"

static bool find_squares(const eco_grid *grid, eco_cells *cells, eco_arena *arena) {
    size_t columns = grid->columns;
    size_t count = columns * grid->rows;
    *cells =
        (eco_cells){count, ECO_TAKE(arena, uint32_t, count + 1), ECO_TAKE(arena, double, 4 * count),
                    ECO_TAKE(arena, double, 4 * count), ECO_TAKE(arena, uint32_t, 4 * count)};
    if (eco_arena_failed(arena)) {
        return false;
    }
    for (size_t row = 0, cell = 0; row < grid->rows; row++) {
        double north = grid->area.z + grid->area.depth * (double)row / (double)grid->rows;
        double south = grid->area.z + grid->area.depth * (double)(row + 1) / (double)grid->rows;
        for (size_t column = 0; column < columns; column++, cell++) {
            double west = grid->area.x + grid->area.width * (double)column / (double)columns;
            double east = grid->area.x + grid->area.width * (double)(column + 1) / (double)columns;
            double x[] = {west, west, east, east};
            double z[] = {north, south, south, north};
            uint32_t across[] = {column > 0 ? (uint32_t)cell - 1 : ECO_MESH_NONE,
                                 row + 1 < grid->rows ? (uint32_t)(cell + columns) : ECO_MESH_NONE,
                                 column + 1 < columns ? (uint32_t)cell + 1 : ECO_MESH_NONE,
                                 row > 0 ? (uint32_t)(cell - columns) : ECO_MESH_NONE};
            memcpy(cells->x + 4 * cell, x, sizeof x);
            memcpy(cells->z + 4 * cell, z, sizeof z);
            memcpy(cells->across + 4 * cell, across, sizeof across);
            cells->first[cell] = (uint32_t)(4 * cell);
        }
    }
    cells->first[count] = (uint32_t)(4 * count);
    return true;
}

bool eco_find_cells(eco_call *call, eco_cells *cells) {
    if (!call->mesh) {
        return find_squares(&call->sites->grid, cells, call->scratch);
    }
    eco_arena *work = eco_arena_create();
    eco_mesh_status status =
        work ? eco_voronoi(&call->mesh->mesh, call->area, cells, call->scratch, work)
             : ECO_MESH_NO_MEMORY;
    eco_arena_destroy(work);
    return status == ECO_MESH_OK ||
           eco_error(call->report, call->place, "%s", eco_mesh_problem(status));
}

bool eco_carry_layers(eco_setup *setup, eco_domain domain, int *inputs) {
    const eco_value *layers = eco_get(setup->with, "layers");
    bool sound = true;
    for (size_t i = 0; i < layers->count; i++) {
        const eco_value *name = layers->items[i];
        inputs[i] = eco_setup_input(setup, name->text, 0, name->place);
        sound &= eco_setup_carry(setup, 0, name->text, domain, inputs[i], name->place) >= 0;
    }
    return sound;
}

ECO_PLUGIN("tiling", .stages = ECO_STAGES(&eco_hops_stage, &eco_pools_stage, &eco_shores_stage,
                                          &eco_polygons_stage, &eco_prisms_stage));
