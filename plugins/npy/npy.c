/* Layers as NumPy arrays, in version 1.0 of the .npy format. */
#include <ecotone/exporting.h>
#include <stdio.h>

/* The magic, the version and the header's length take 10 bytes. The data starts at a multiple of
 * 64, and the longest header fits the second. */
enum { PREAMBLE_SIZE = 10, DATA_START = 128 };

static bool prepare(eco_setup *setup, void *state) {
    eco_selection *layers = state;
    if (setup->order->layer_count > 0) {
        return eco_select_ordered(setup, layers, ECO_VALUE_TYPES);
    }
    if (!eco_select(setup, layers, "height", ECO_VALUE_TYPES) ||
        !eco_select(setup, layers, "biome", ECO_VALUE_TYPES)) {
        return false;
    }
    return layers->count > 0 ||
           eco_error(setup->report, setup->place,
                     "world \"%s\" has neither \"height\" nor \"biome\", which the npy export "
                     "writes by default; name others with --layers",
                     setup->order->world);
}

static void write_array(eco_file *file, const eco_grid *grid, eco_layer_type type,
                        const void *values) {
    static const char *const little[] = {"<f4", "<u2", "|u1"};
    static const char *const big[] = {">f4", ">u2", "|u1"};
    char header[DATA_START - PREAMBLE_SIZE];
    snprintf(header, sizeof header,
             "{'descr': '%s', 'fortran_order': False, 'shape': (%zu, %zu%s), }",
             (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? big : little)[type], grid->rows,
             grid->columns, type == ECO_COLORS ? ", 4" : "");
    const uint8_t preamble[PREAMBLE_SIZE] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, sizeof header, 0};
    eco_file_write(file, preamble, sizeof preamble);
    eco_file_print(file, "%-*s\n", (int)sizeof header - 1, header);
    eco_file_write(file, values, grid->columns * grid->rows * eco_value_size(type));
}

static bool run(eco_call *call, const void *state) {
    const eco_selection *layers = state;
    for (size_t i = 0; i < layers->count; i++) {
        int input = layers->items[i].input;
        eco_file *file = eco_create_selected(call, layers->items[i], "npy");
        if (!file) {
            return false;
        }
        write_array(file, &call->order->grid, eco_call_layer(call, input)->type, call->in[input]);
    }
    return true;
}

static const eco_stage stage = {
    .name = "npy",
    .help = "Writes LAYER.npy for each of --layers, or else for height and biome",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("npy", .stages = ECO_STAGES(&stage));
