/* Layers of points as CSV, one row each. */
#include "common/common.h"

static bool prepare(eco_setup *setup, void *state) {
    return eco_select_all(setup, state, ECO_POINTS);
}

static bool write_layer(eco_call *call, eco_selected layer) {
    const eco_shapes *points = eco_call_shapes(call, layer.input, call->area);
    eco_file *file = points ? eco_create_selected(call, layer, "csv") : NULL;
    if (!file) {
        return false;
    }
    eco_table table = {points->count,
                       3,
                       {{"x", points->x}, {"z", points->z}, {"height", .numbers = points->height}}};
    eco_table_add_attributes(&table, eco_call_layer(call, layer.input), points);
    return eco_table_write_header(call, file, &table) && eco_table_write_rows(call, file, &table);
}

static bool run(eco_call *call, const void *state) {
    return eco_write_each(call, state, write_layer);
}

static const eco_stage stage = {
    .name = "csv",
    .help = "Writes LAYER.csv for each layer of points, such as trees",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("csv", .stages = ECO_STAGES(&stage));
