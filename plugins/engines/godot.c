/* Regions for Godot's Terrain3D. Its axes are the world's. Its vertices are evenly spaced both
 * ways, and a region's far edge is its neighbour's first row, so that is not written twice. */
#include "engines.h"

enum {
    LEAST_REGION = 256,
    MOST_REGION = 2048,
    REGIONS_OUT = 16, /* from the origin, in each direction */
    MOST_SIZE = 16384,
    MOST_TEXTURES = 32
};

static const double LEAST_SPACING = 0.25;
static const double MOST_SPACING = 100;

static size_t nth_size(size_t index) {
    return index < MOST_SIZE / LEAST_REGION ? (index + 1) * LEAST_REGION : 0;
}

/* It grows to whole regions. */
static eco_axis cover(double start, double span, double longer, size_t size) {
    size_t count = (size_t)fmax(ceil(span / longer * (double)size / LEAST_REGION - 1e-9), 1);
    count *= LEAST_REGION;
    return (eco_axis){start, longer * ((double)count / (double)size), count, count};
}

static double spacing_of(const eco_bundle *bundle) {
    return bundle->corners.across.span / (double)bundle->corners.across.cells;
}

/* The least that lets Terrain3D's regions reach over all the tiles. */
static double region_size(const eco_bundle *bundle, eco_area whole) {
    double x = whole.x - bundle->origin[0];
    double z = whole.z - bundle->origin[1];
    double reach = fmax(fmax(-x, x + whole.width), fmax(-z, z + whole.depth)) / spacing_of(bundle);
    double size = LEAST_REGION;
    while (size * REGIONS_OUT < reach - 0.5) {
        size *= 2;
    }
    return size;
}

static void warn_of_limits(eco_setup *setup, const eco_bundle *bundle) {
    double spacing = spacing_of(bundle);
    if (spacing < LEAST_SPACING || spacing > MOST_SPACING) {
        eco_report_add(setup->report, ECO_WARNING, ECO_NOWHERE,
                       "samples are %g m apart, and Terrain3D takes %g to %g: change --pixels or "
                       "the area",
                       spacing, LEAST_SPACING, MOST_SPACING);
    }
    if (region_size(bundle, setup->order->tiling.whole) > MOST_REGION) {
        eco_report_add(setup->report, ECO_WARNING, ECO_NOWHERE,
                       "one Terrain3D reaches %d samples from its origin, and the area goes beyond "
                       "that: use fewer --pixels, or --set 'godot.origin=[X, Z]' in its middle",
                       MOST_REGION * REGIONS_OUT);
    }
    if (bundle->labels.count > MOST_TEXTURES) {
        eco_report_add(setup->report, ECO_WARNING, ECO_NOWHERE,
                       "there is no control map, since Terrain3D takes %d textures and %zu are "
                       "needed: name a layer with fewer labels in --set godot.weights=LAYER",
                       MOST_TEXTURES, bundle->labels.count);
    }
}

static bool prepare(eco_setup *setup, void *state) {
    eco_bundle *bundle = state;
    eco_grid grid;
    bool sound = eco_choose_size(setup, &(eco_sizes){"samples", nth_size, 1}, &grid);
    size_t size = grid.columns > grid.rows ? grid.columns : grid.rows;
    double longer = fmax(grid.area.width, grid.area.depth);
    bundle->space =
        (eco_space){.units = 1, .steps = 65535, .turn = "rotation", .full_turn = 2 * ECO_PI};
    bundle->corners = (eco_corners){cover(grid.area.x, grid.area.width, longer, size),
                                    cover(grid.area.z, grid.area.depth, longer, size)};
    /* A Terrain3D cannot be moved, and its regions start at the origin. */
    bundle->origin[0] = setup->order->tiling.whole.x;
    bundle->origin[1] = setup->order->tiling.whole.z;
    sound =
        sound && eco_check_shape(setup, bundle->corners.across.count, bundle->corners.down.count);
    if (!eco_bundle_prepare(setup, bundle) || !sound) {
        return false;
    }
    warn_of_limits(setup, bundle);
    return true;
}

static bool has_control(const eco_bundle *bundle) {
    return bundle->labels.count > 0 && bundle->labels.count <= MOST_TEXTURES;
}

static bool describe(const eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_bundle *bundle = writer->bundle;
    const double size[] = {(double)bundle->corners.across.count,
                           (double)bundle->corners.down.count};
    const double *range = call->order->height_range;
    double spacing = spacing_of(bundle);
    double region = fmin(region_size(bundle, call->order->tiling.whole), MOST_REGION);
    double at[3];
    eco_bundle_place(bundle, call->area.x, call->area.z, 0, at);
    eco_call_note(call,
                  "godot: import R16 size %.0f x %.0f and range %.10g to %.10g, with vertex "
                  "spacing %.10g; %sgodot/import.txt has the rest",
                  size[0], size[1], range[0], range[1], spacing, call->order->own_folder);
    const eco_corners *corners = &bundle->corners;
    if (corners->across.span + corners->down.span > call->area.width + call->area.depth + spacing) {
        eco_call_note(call, "godot: the area grows to %.10g x %.10g m, to hold whole regions",
                      corners->across.span, corners->down.span);
    }
    eco_file_print(writer->guide,
                   "In Godot, open Terrain3D's importer.tscn, and set on its Importer:\n\n"
                   "  Region Size       %.0f\n"
                   "  Vertex Spacing    %.10g\n"
                   "  Height File Name  height.r16\n"
                   "  Color File Name   color.png\n"
                   "  Import Position   x %.10g   y %.10g\n"
                   "  Import Scale      1\n"
                   "  Height Offset     0\n"
                   "  R16 Range         x %.10g   y %.10g\n"
                   "  R16 Size          x %.0f   y %.0f\n\n"
                   "Give your own Terrain3D the same region size and spacing. North is -Z.\n\n"
                   "The CSV files hold global positions in metres, and radians about +Y.\n"
                   "import_ecotone.gd, beside Ecotone's manual, does all this from the manifest.\n",
                   region, spacing, at[0], at[2], range[0], range[1], size[0], size[1]);
    for (size_t i = 0; has_control(bundle) && i < bundle->labels.count; i++) {
        eco_file_print(writer->guide, "%s  %2zu  %s\n",
                       i == 0 ? "\nOnly that script reads control.bin, whose textures are:\n\n"
                              : "",
                       i, bundle->safe_names[i]);
    }
    return eco_manifest_numbers(call, "r16_size", size, 2) &&
           eco_manifest_numbers(call, "r16_range", range, 2) &&
           eco_manifest_number(call, "vertex_spacing", spacing) &&
           eco_manifest_number(call, "region_size", region) &&
           eco_manifest_numbers(call, "position", at, 3) &&
           eco_manifest_text(call, "first_row", "north") &&
           eco_manifest_text(call, "metres",
                             "r16_range[0] + sample / 65535 * (r16_range[1] - r16_range[0])");
}

static bool run(eco_call *call, const void *state) {
    const eco_bundle *bundle = state;
    const eco_raster_file color = {"color.png", &eco_rough_color_subject};
    const eco_raster_file control = {"control.bin", &eco_control_subject, ECO_RAW};
    eco_writer writer;
    return eco_writer_begin(&writer, call, bundle) && describe(&writer) &&
           eco_add_ground(&writer, "r16", ECO_RAW) && eco_add_raster(&writer, "color_map", color) &&
           (!has_control(bundle) || eco_add_raster(&writer, "control_map", control)) &&
           eco_write_rasters(&writer, &bundle->corners) && eco_writer_end(&writer);
}

const eco_stage eco_godot_stage = {
    .name = "godot",
    .help = "Writes godot/: R16 heights, colour and control maps, water and trees for Terrain3D",
    .kind = ECO_STAGE_EXPORT,
    .inputs = eco_bundle_inputs,
    .params = eco_bundle_params,
    .state_size = sizeof(eco_bundle),
    .prepare = prepare,
    .run = run,
};
