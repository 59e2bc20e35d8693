/* Each cell as a polygon. */
#include "tiling.h"

static bool prepare(eco_setup *setup, void *inputs) {
    return eco_carry_layers(setup, ECO_PER_VERTEX, inputs);
}

/* Gives every vertex of a cell's ring the cell's value. */
ECO_INLINE void spread(const eco_cells *cells, const char *values, size_t size, char *out) {
    for (size_t cell = 0; cell < cells->count; cell++) {
        size_t sides = cells->first[cell + 1] - cells->first[cell];
        for (size_t i = 0; sides > 0 && i <= sides; i++, out += size) {
            memcpy(out, values + cell * size, size);
        }
    }
}

static void close_rings(const eco_cells *cells, eco_shapes *rings) {
    uint32_t vertex = 0;
    for (size_t cell = 0, ring = 0; cell < cells->count; cell++) {
        uint32_t first = cells->first[cell];
        uint32_t end = cells->first[cell + 1];
        if (first == end) {
            continue;
        }
        /* Backward: what turns left on a map, where z runs down, turns right with z as y. */
        for (uint32_t side = end + 1; side-- > first; vertex++) {
            rings->x[vertex] = cells->x[side < end ? side : first];
            rings->z[vertex] = cells->z[side < end ? side : first];
        }
        rings->first[++ring] = vertex;
    }
}

static bool run(eco_call *call, const void *state) {
    const int *inputs = state;
    eco_cells cells;
    if (!eco_find_cells(call, &cells)) {
        return false;
    }
    size_t count = 0;
    for (size_t cell = 0; cell < cells.count; cell++) {
        count += cells.first[cell + 1] > cells.first[cell];
    }
    eco_shapes *rings = eco_call_emit(call, 0, cells.first[cells.count] + count, count);
    if (!rings) {
        return false;
    }
    close_rings(&cells, rings);
    spread(&cells, call->in[0], sizeof(float), (char *)rings->height);
    for (size_t i = 0; i < eco_get(call->with, "layers")->count; i++) {
        const void *values = call->in[inputs[i]];
        if (eco_call_layer(call, inputs[i])->type == ECO_FIELD) {
            spread(&cells, values, sizeof(float), rings->attributes[i]);
        } else {
            spread(&cells, values, sizeof(eco_label), rings->attributes[i]);
        }
    }
    return true;
}

const eco_stage eco_polygons_stage = {
    .name = "polygons",
    .help = "Each site's cell as a polygon, which carries the layers at the site",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"cells", ECO_LINES, "Polygons that tile the map", ECO_RINGS}),
    .params = ECO_PARAMS({"layers", ECO_LIST, "The fields and labels to carry", "[]", "[0, 16]",
                          .item = ECO_ITEM(ECO_TEXT)}),
    .state_size = ECO_MAX_ATTRIBUTES * sizeof(int),
    .prepare = prepare,
    .run = run,
};
