/* Stages that treat the ground as a tiling of cells, one for each site of a grid or a mesh. */
#include "tiling.h"

static bool find_squares(const eco_grid *grid, eco_cells *cells, eco_arena *arena) {
    size_t columns = grid->columns;
    size_t count = columns * grid->rows;
    *cells = (eco_cells){count, ECO_TAKE(arena, uint32_t, count + 1), NULL, NULL,
                         ECO_TAKE(arena, uint32_t, 4 * count)};
    if (eco_arena_failed(arena)) {
        return false;
    }
    for (size_t row = 0, cell = 0; row < grid->rows; row++) {
        for (size_t column = 0; column < columns; column++, cell++) {
            uint32_t across[] = {column > 0 ? (uint32_t)cell - 1 : ECO_MESH_NONE,
                                 row + 1 < grid->rows ? (uint32_t)(cell + columns) : ECO_MESH_NONE,
                                 column + 1 < columns ? (uint32_t)cell + 1 : ECO_MESH_NONE,
                                 row > 0 ? (uint32_t)(cell - columns) : ECO_MESH_NONE};
            memcpy(cells->across + 4 * cell, across, sizeof across);
            cells->first[cell] = (uint32_t)(4 * cell);
        }
    }
    cells->first[count] = (uint32_t)(4 * count);
    return true;
}

void eco_place_corner(const eco_grid *grid, uint32_t side, double *x, double *z) {
    uint32_t columns = (uint32_t)grid->columns;
    uint32_t column = side / 4 % columns + (side % 4 >= 2);
    uint32_t row = side / 4 / columns + (side % 4 == 1 || side % 4 == 2);
    *x = grid->area.x + grid->area.width * (double)column / (double)columns;
    *z = grid->area.z + grid->area.depth * (double)row / (double)grid->rows;
}

bool eco_find_sides(eco_call *call, eco_cells *cells) {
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

bool eco_find_cells(eco_call *call, eco_cells *cells) {
    if (!eco_find_sides(call, cells)) {
        return false;
    }
    if (!call->mesh) {
        cells->x = ECO_TAKE(call->scratch, double, 4 * cells->count);
        cells->z = ECO_TAKE(call->scratch, double, 4 * cells->count);
        for (uint32_t side = 0; cells->x && cells->z && side < 4 * cells->count; side++) {
            eco_place_corner(&call->sites->grid, side, &cells->x[side], &cells->z[side]);
        }
    }
    return cells->x && cells->z;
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
