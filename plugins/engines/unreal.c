/* An Unreal landscape: centimetres, X east, Y south and Z up. */
#include "engines.h"

static size_t nth_size(size_t index) {
    static const size_t sizes[] = {127, 253, 505, 1009, 2017, 4033, 8129, 0};
    return sizes[index];
}

/* A component is 2 x 2 sections, and a landscape at most 32 components across. */
static size_t section_quads(size_t longer_cells) {
    return longer_cells > 32 * 2 * 63 ? 127 : 63;
}

static eco_axis whole_components(double start, double span, size_t count, size_t component) {
    size_t components = (count - 1 + component / 2) / component;
    size_t cells = (components > 0 ? components : 1) * component;
    return (eco_axis){start, span, cells, cells + 1};
}

static bool prepare(eco_setup *setup, void *state) {
    eco_bundle *bundle = state;
    eco_grid grid;
    bool sound = eco_choose_size(setup, &(eco_sizes){"samples", nth_size, -1}, &grid);
    size_t component = 2 * section_quads((grid.columns > grid.rows ? grid.columns : grid.rows) - 1);
    bundle->space = (eco_space){
        .units = 100, .z_is_up = true, .steps = 65536, .turn = "yaw", .full_turn = -360};
    bundle->corners =
        (eco_corners){whole_components(grid.area.x, grid.area.width, grid.columns, component),
                      whole_components(grid.area.z, grid.area.depth, grid.rows, component)};
    sound =
        sound && eco_check_shape(setup, bundle->corners.across.count, bundle->corners.down.count);
    return eco_bundle_prepare(setup, bundle) && sound;
}

static bool add_weights(eco_writer *writer) {
    const eco_bundle *bundle = writer->bundle;
    eco_raster_file maps[ECO_MOST_WEIGHTS];
    for (size_t i = 0; i < bundle->labels.count; i++) {
        const char *name = bundle->safe_names[i];
        maps[i] = (eco_raster_file){eco_arena_format(writer->call->scratch, "weight_%s.png", name),
                                    &eco_weight_subject, ECO_PNG, i};
    }
    return eco_add_weights(writer, "weight_maps", maps, bundle->labels.count);
}

/* The dialog's Location is the landscape's middle, but the actor then stands at its corner. */
static bool describe(const eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_bundle *bundle = writer->bundle;
    const eco_area *area = &call->area;
    size_t across = bundle->corners.across.cells;
    size_t down = bundle->corners.down.cells;
    double section = (double)section_quads(across > down ? across : down);
    const double resolution[] = {(double)across + 1, (double)down + 1};
    const double components[] = {(double)across / (2 * section), (double)down / (2 * section)};
    const double scale[] = {100 * area->width / (double)across, 100 * area->depth / (double)down,
                            100 * bundle->range / 512};
    double level = bundle->low + bundle->range / 2;
    double middle[3];
    double corner[3];
    eco_bundle_place(bundle, area->x + area->width / 2, area->z + area->depth / 2, level, middle);
    eco_bundle_place(bundle, area->x, area->z, level, corner);
    eco_call_note(
        call,
        "unreal: import %zu x %zu with scale %.10g, %.10g, %.10g; %sunreal/import.txt has "
        "the location and the rest",
        across + 1, down + 1, scale[0], scale[1], scale[2], call->order->own_folder);
    eco_file_print(writer->guide,
                   "In Unreal's Landscape mode, choose Import from File and height.png:\n\n"
                   "  Flip Y Axis             off\n"
                   "  Location                X %.10g   Y %.10g   Z %.10g\n"
                   "  Scale                   X %.10g   Y %.10g   Z %.10g\n"
                   "  Section Size            %.0fx%.0f Quads\n"
                   "  Sections Per Component  2x2\n"
                   "  Number of Components    %.0f x %.0f\n"
                   "  Overall Resolution      %zu x %zu\n\n"
                   "The Landscape actor should then stand at X %.10g   Y %.10g   Z %.10g.\n"
                   "North is -Y.\n\n"
                   "Give each weight_NAME.png to a weight-blended layer of the material.\n"
                   "The CSV files hold locations in centimetres and yaws in degrees.\n"
                   "import_ecotone.py, beside Ecotone's manual, turns them into foliage.\n",
                   middle[0], middle[1], middle[2], scale[0], scale[1], scale[2], section, section,
                   components[0], components[1], across + 1, down + 1, corner[0], corner[1],
                   corner[2]);
    return eco_manifest_numbers(call, "resolution", resolution, 2) &&
           eco_manifest_numbers(call, "location", middle, 3) &&
           eco_manifest_numbers(call, "scale", scale, 3) &&
           eco_manifest_number(call, "section_size", section) &&
           eco_manifest_number(call, "sections_per_component", 4) &&
           eco_manifest_numbers(call, "components", components, 2) &&
           eco_manifest_numbers(call, "actor_location", corner, 3) &&
           eco_manifest_text(call, "first_row", "north") &&
           eco_manifest_text(call, "metres",
                             "(location[2] + (sample - 32768) / 128 * scale[2]) / 100");
}

static bool run(eco_call *call, const void *state) {
    const eco_bundle *bundle = state;
    eco_writer writer;
    return eco_writer_begin(&writer, call, bundle) && describe(&writer) &&
           eco_add_ground(&writer, "png", ECO_PNG) &&
           eco_add_raster(&writer, "color_map",
                          (eco_raster_file){"color.png", &eco_color_subject}) &&
           add_weights(&writer) && eco_write_rasters(&writer, &bundle->corners) &&
           eco_writer_end(&writer);
}

const eco_stage eco_unreal_stage = {
    .name = "unreal",
    .help = "Writes unreal/: 16-bit PNG heights, weight maps, water and trees for a landscape",
    .kind = ECO_STAGE_EXPORT,
    .inputs = eco_bundle_inputs,
    .params = eco_bundle_params,
    .state_size = sizeof(eco_bundle),
    .prepare = prepare,
    .run = run,
};
