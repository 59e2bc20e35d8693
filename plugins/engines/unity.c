/* A Unity terrain. Its z runs north, so its origin is the south-west corner. */
#include "engines.h"

static size_t nth_size(size_t index) {
    return index < 8 ? ((size_t)32 << index) + 1 : 0;
}

static eco_corners square(eco_area area, size_t count) {
    return (eco_corners){{area.x, area.width, count - 1, count},
                         {area.z, area.depth, count - 1, count}};
}

static bool prepare(eco_setup *setup, void *state) {
    eco_bundle *bundle = state;
    eco_grid grid;
    bool sound = eco_choose_size(setup, &(eco_sizes){"samples", nth_size, -1}, &grid);
    size_t count = grid.columns > grid.rows ? grid.columns : grid.rows;
    bundle->space = (eco_space){.units = 1,
                                .z_is_north = true,
                                .steps = 65536,
                                .turn = "rotation",
                                .full_turn = -2 * ECO_PI,
                                .shares = true};
    bundle->corners = square(grid.area, count);
    sound = sound && eco_check_shape(setup, count, count);
    return eco_bundle_prepare(setup, bundle) && sound;
}

/* Splat maps are a power of two across, and Unity puts their outer texels on the terrain's edge. */
static bool write_textures(eco_writer *writer) {
    const eco_bundle *bundle = writer->bundle;
    eco_raster_file splats[ECO_MOST_WEIGHTS / 4];
    size_t count = (bundle->labels.count + 3) / 4;
    for (size_t i = 0; i < count; i++) {
        splats[i] = (eco_raster_file){eco_arena_format(writer->call->scratch, "splat_%zu.png", i),
                                      &eco_splat_subject, ECO_PNG, 4 * i};
    }
    eco_corners texels = square(writer->call->area, bundle->corners.across.cells);
    return eco_add_raster(writer, "color_map",
                          (eco_raster_file){"color.png", &eco_color_subject}) &&
           eco_add_weights(writer, "splat_maps", splats, count) &&
           eco_write_rasters(writer, &texels);
}

static bool describe(const eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_bundle *bundle = writer->bundle;
    size_t count = bundle->corners.across.count;
    const double size[] = {call->area.width, bundle->range, call->area.depth};
    double at[3];
    eco_bundle_place(bundle, call->area.x, call->area.z + call->area.depth, bundle->low, at);
    eco_call_note(call,
                  "unity: Import Raw with 16 bits, resolution %zu, Windows byte order and terrain "
                  "size %.10g x %.10g x %.10g; %sunity/import.txt has the position and the rest",
                  count, size[0], size[1], size[2], call->order->own_folder);
    eco_file_print(writer->guide,
                   "In Unity, add a Terrain. Under Terrain Settings, choose Import Raw and "
                   "height.raw:\n\n"
                   "  Depth            Bit 16\n"
                   "  Resolution       %zu\n"
                   "  Byte Order       Windows\n"
                   "  Flip Vertically  off\n"
                   "  Terrain Size     X %.10g   Y %.10g   Z %.10g\n\n"
                   "Set its Position to X %.10g   Y %.10g   Z %.10g. North is +Z.\n\n"
                   "The CSV files hold TreeInstances: positions are shares of the terrain's size.\n"
                   "ImportEcotone.cs, beside Ecotone's manual, does all this from the manifest.\n",
                   count, size[0], size[1], size[2], at[0], at[1], at[2]);
    for (size_t i = 0; i < bundle->labels.count; i++) {
        if (i == 0) {
            eco_file_print(writer->guide,
                           "\nSet Control Texture Resolution to %zu, and add Terrain Layers in "
                           "this order.\nImport the splat maps readable, uncompressed, and with "
                           "sRGB off.\n\n",
                           count - 1);
        }
        char channel = "RGBA"[i % 4];
        eco_file_print(writer->guide, "  splat_%zu.png  %c  %s\n", i / 4, channel,
                       bundle->safe_names[i]);
    }
    return eco_manifest_number(call, "resolution", (double)count) &&
           eco_manifest_number(call, "depth", 16) &&
           eco_manifest_text(call, "byte_order", "Windows") &&
           eco_manifest_text(call, "first_row", "south") &&
           eco_manifest_numbers(call, "terrain_size", size, 3) &&
           eco_manifest_numbers(call, "position", at, 3) &&
           eco_manifest_number(call, "control_resolution", (double)count - 1) &&
           eco_manifest_text(call, "metres", "position[1] + sample / 65536 * terrain_size[1]");
}

static bool run(eco_call *call, const void *state) {
    const eco_bundle *bundle = state;
    eco_writer writer;
    return eco_writer_begin(&writer, call, bundle) && describe(&writer) &&
           eco_add_ground(&writer, "raw", ECO_RAW_SOUTH_FIRST) &&
           eco_write_rasters(&writer, &bundle->corners) && write_textures(&writer) &&
           eco_writer_end(&writer);
}

const eco_stage eco_unity_stage = {
    .name = "unity",
    .help = "Writes unity/: 16-bit RAW heights, splat maps, water and trees for a Unity terrain",
    .kind = ECO_STAGE_EXPORT,
    .inputs = eco_bundle_inputs,
    .params = eco_bundle_params,
    .state_size = sizeof(eco_bundle),
    .prepare = prepare,
    .run = run,
};
