/* What goes into a bundle, and what is said of it, whatever the engine. */
#include "engines.h"

enum { LONGEST_NAME = 48 };

/* Beyond this many metres, a float's steps approach a centimetre. */
static const double FARTHEST = 1e5;

/* A name that any file system and shell takes as it is. One that had to change ends in "+INDEX",
 * so no two are alike, even where case is ignored. */
static const char *safe_name(eco_arena *arena, const char *name, size_t index) {
    char *safe = eco_arena_format(arena, "%.*s", LONGEST_NAME, name);
    for (char *at = safe; at && *at; at++) {
        if (*at >= 'A' && *at <= 'Z') {
            *at = (char)(*at - 'A' + 'a');
        } else if (!(*at >= 'a' && *at <= 'z') && !(*at >= '0' && *at <= '9')) {
            *at = '_';
        }
    }
    return !safe || (*name && strcmp(safe, name) == 0)
               ? safe
               : eco_arena_format(arena, "%s+%zu", safe, index);
}

static bool choose_labels(eco_setup *setup, eco_bundle *bundle) {
    const eco_value *named = eco_get(setup->with, "weights");
    const char *name = named ? named->text : "biome";
    eco_place place = named ? named->place : setup->place;
    bundle->inputs[LABELS] = -1;
    if (!named && !eco_setup_find(setup, name)) {
        return true;
    }
    bundle->inputs[LABELS] = eco_setup_typed_input(setup, name, ECO_LABELS, ECO_ON_DEMAND, place);
    if (bundle->inputs[LABELS] < 0) {
        return false;
    }
    bundle->labels = eco_setup_layer(setup, bundle->inputs[LABELS])->labels;
    if (bundle->labels.count > ECO_MOST_WEIGHTS) {
        return eco_error(setup->report, place,
                         "\"%s\" has %zu labels, and at most %d can have weight maps: name a layer "
                         "with fewer in --set %s.weights=LAYER",
                         name, bundle->labels.count, ECO_MOST_WEIGHTS, setup->name);
    }
    const eco_color *colors = eco_label_colors(setup, &bundle->labels);
    bundle->safe_names = ECO_TAKE(setup->arena, const char *, bundle->labels.count);
    bundle->colors = ECO_TAKE(setup->arena, const char *, bundle->labels.count);
    for (size_t i = 0; colors && bundle->safe_names && bundle->colors && i < bundle->labels.count;
         i++) {
        bundle->safe_names[i] = safe_name(setup->arena, bundle->labels.names[i], i);
        bundle->colors[i] = eco_arena_format(setup->arena, "#%02x%02x%02x", colors[i].red,
                                             colors[i].green, colors[i].blue);
    }
    return !eco_arena_failed(setup->arena);
}

static void choose_origin(eco_setup *setup, eco_bundle *bundle) {
    const eco_value *origin = eco_get(setup->with, "origin");
    for (size_t i = 0; i < eco_count(origin); i++) {
        bundle->origin[i] = origin->items[i]->number;
    }
    const eco_area *whole = &setup->order->tiling.whole;
    if (fmax(fabs(whole->x - bundle->origin[0]), fabs(whole->z - bundle->origin[1])) > FARTHEST) {
        eco_report_add(setup->report, ECO_WARNING, ECO_NOWHERE,
                       "the area lies over %.0f km from the engine's origin, where floats are "
                       "coarse; bring that nearer with --set '%s.origin=[%.0f, %.0f]'",
                       FARTHEST / 1000, setup->name, whole->x, whole->z);
    }
}

bool eco_bundle_prepare(eco_setup *setup, eco_bundle *bundle) {
    bundle->engine = setup->name;
    bundle->low = setup->order->height_range[0];
    bundle->range = setup->order->height_range[1] - bundle->low;
    bundle->blend = eco_number(setup->with, "blend");
    bundle->tint = eco_setup_gradient(setup, eco_get(setup->with, "tint"));
    for (int i = 0; i < LABELS; i++) {
        bundle->inputs[i] = i;
    }
    const eco_value *ground = eco_get(setup->with, "ground");
    if (ground) {
        bundle->inputs[COLOR] =
            eco_setup_typed_input(setup, ground->text, ECO_COLORS, ECO_ON_DEMAND, ground->place);
    }
    choose_origin(setup, bundle);
    bool sound = choose_labels(setup, bundle) && bundle->tint && bundle->inputs[COLOR] >= 0;
    return sound &&
           (eco_number(setup->with, "points") == 0 || eco_select_species(setup, &bundle->points)) &&
           eco_select_ordered(setup, &bundle->points, ECO_TYPE_SET(ECO_POINTS));
}

void eco_bundle_place(const eco_bundle *bundle, double x, double z, double height, double out[3]) {
    const eco_space *space = &bundle->space;
    double along = space->z_is_north ? bundle->origin[1] - z : z - bundle->origin[1];
    out[0] = (x - bundle->origin[0]) * space->units;
    out[space->z_is_up ? 2 : 1] = height * space->units;
    out[space->z_is_up ? 1 : 2] = along * space->units;
}

/* ---- Files ----------------------------------------------------------------------------------- */

static const char *path_of(const eco_writer *writer, const char *name) {
    return name ? eco_arena_format(writer->call->scratch, "%s/%s", writer->bundle->engine, name)
                : NULL;
}

eco_file *eco_bundle_create(const eco_writer *writer, const char *name) {
    const char *path = path_of(writer, name);
    return path ? eco_call_create(writer->call, path) : NULL;
}

bool eco_add_raster(eco_writer *writer, const char *key, eco_raster_file raster) {
    const char *path = path_of(writer, raster.name);
    writer->rasters[writer->raster_count++] = raster;
    return path && eco_manifest_text(writer->call, key, path);
}

bool eco_add_ground(eco_writer *writer, const char *extension, eco_packing packing) {
    eco_arena *scratch = writer->call->scratch;
    eco_raster_file height = {eco_arena_format(scratch, "height.%s", extension),
                              &eco_height_subject, packing};
    eco_raster_file level = {eco_arena_format(scratch, "water_level.%s", extension),
                             &eco_level_subject, packing};
    return eco_add_raster(writer, "heightmap", height) &&
           (!eco_call_layer(writer->call, WATER) ||
            (eco_add_raster(writer, "water_level", level) &&
             eco_add_raster(writer, "water_mask",
                            (eco_raster_file){"water_mask.png", &eco_mask_subject})));
}

bool eco_add_weights(eco_writer *writer, const char *key, const eco_raster_file *rasters,
                     size_t count) {
    const char **paths = ECO_TAKE(writer->call->scratch, const char *, count);
    for (size_t i = 0; paths && i < count; i++) {
        paths[i] = path_of(writer, rasters[i].name);
        writer->rasters[writer->raster_count++] = rasters[i];
    }
    return !eco_arena_failed(writer->call->scratch) &&
           eco_manifest_texts(writer->call, key, paths, count);
}

static bool start_points(eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_selection *layers = &writer->bundle->points;
    const char **paths = ECO_TAKE(call->scratch, const char *, layers->count);
    writer->point_files = ECO_TAKE(call->scratch, eco_file *, layers->count);
    if (!paths || !writer->point_files) {
        return false;
    }
    for (size_t i = 0; i < layers->count; i++) {
        const char *name = safe_name(call->scratch, layers->items[i].name, i);
        paths[i] = path_of(writer, name ? eco_arena_format(call->scratch, "%s.csv", name) : NULL);
        writer->point_files[i] = paths[i] ? eco_call_create(call, paths[i]) : NULL;
        if (!writer->point_files[i]) {
            return false;
        }
    }
    return eco_manifest_texts(call, "points", paths, layers->count);
}

bool eco_writer_begin(eco_writer *writer, eco_call *call, const eco_bundle *bundle) {
    *writer = (eco_writer){call, bundle, .heights = {INFINITY, -INFINITY}};
    writer->guide = eco_bundle_create(writer, "import.txt");
    return writer->guide && start_points(writer);
}

bool eco_writer_end(eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_bundle *bundle = writer->bundle;
    const eco_corners *corners = &bundle->corners;
    if (eco_call_layer(call, WATER)) {
        eco_file_print(
            writer->guide,
            "\nThe sea is a plane at height 0. water_mask.png is white wherever there is "
            "water,\nand water_level has its surface, encoded as the heights are. "
            "water.json has\nany rivers as lines%s.\n",
            eco_call_layer(call, LAKES) ? " and any lakes as outlines"
                                        : ", but this world has no outlines of lakes");
        if (!eco_write_water(writer)) {
            return false;
        }
    }
    const char *folder = eco_arena_format(call->scratch, "the %s export", bundle->engine);
    if (!folder) {
        return false;
    }
    eco_warn_if_clipped(call, folder, writer->heights);
    const double area[] = {corners->across.start, corners->down.start, corners->across.span,
                           corners->down.span};
    const double found[] = {floor(writer->heights.min * 1e3) / 1e3,
                            ceil(writer->heights.max * 1e3) / 1e3};
    return eco_manifest_numbers(call, "area", area, ECO_COUNT(area)) &&
           eco_manifest_numbers(call, "origin", bundle->origin, 2) &&
           eco_manifest_numbers(call, "heights_found", found, 2) &&
           eco_manifest_texts(call, "layers", bundle->labels.names, bundle->labels.count) &&
           eco_manifest_texts(call, "layer_colors", bundle->colors, bundle->labels.count);
}
