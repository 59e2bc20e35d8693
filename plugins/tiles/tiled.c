/* A map for Tiled, in its JSON format: a layer of ground, one of water, and points as objects. */
#include "tiles.h"

#include "common/season.h"
#include <ecotone/decimal.h>

enum { BIOME, WATER, WATER_KIND, RIVERS };
enum { USUAL_SIZE = 256 };

/* In cells. A line is drawn at least this far to each side, which leaves no gaps in it. */
static const double LEAST_RADIUS = 0.6;

/* A layer of points, and the tile of its first species. */
typedef struct stand {
    int species; /* the attribute, or -1 */
    size_t first_tile;
} stand;

typedef struct state {
    eco_grid grid;
    eco_tileset set;
    uint32_t *water_ids; /* by kind: of its shallow tile, which the deep one follows */
    int river_kind;      /* or -1, if rivers are not drawn from their lines */
    eco_selection points;
    stand *stands;
} state;

/* ---- The tileset ----------------------------------------------------------------------------- */

static bool add_tile(eco_setup *setup, eco_tileset *set, eco_tile tile) {
    eco_tile *tiles = eco_arena_grow(setup->arena, set->tiles, set->count, sizeof tile);
    if (tiles) {
        set->tiles = tiles;
        tiles[set->count++] = tile;
    }
    return tiles && tile.name;
}

/* These come first, so that a tile's id is its biome's label plus one. */
static bool add_ground(eco_setup *setup, eco_tileset *set) {
    const eco_labels *biomes = &eco_setup_layer(setup, BIOME)->labels;
    const eco_color *colors = eco_label_colors(setup, biomes);
    bool sound = colors != NULL;
    for (size_t i = 0; sound && i < biomes->count; i++) {
        const eco_value *pattern = eco_setup_key(setup, "biomes", biomes->names[i], "tile");
        const char *look = pattern ? pattern->text : eco_pattern_for(colors[i]);
        bool defined = eco_setup_key(setup, "biomes", biomes->names[i], "color") != NULL;
        eco_color color = defined ? eco_ground_in_season(setup, biomes->names[i]) : colors[i];
        color.alpha = UINT8_MAX;
        sound = add_tile(setup, set, (eco_tile){biomes->names[i], look, color});
    }
    return sound;
}

static bool add_water(eco_setup *setup, state *self) {
    static const char *const only_sea[] = {"sea"};
    const eco_layer *layer = eco_setup_layer(setup, WATER_KIND);
    const eco_layer *rivers = eco_setup_layer(setup, RIVERS);
    eco_labels kinds = layer ? layer->labels : (eco_labels){1, only_sea};
    float deep = (float)eco_number(setup->with, "deep");
    self->water_ids = ECO_CLEAR(setup->arena, uint32_t, kinds.count);
    self->river_kind = rivers && eco_attribute_typed(rivers, "width", ECO_FIELD) >= 0
                           ? eco_label_find(&kinds, "river")
                           : -1;
    bool sound = self->water_ids != NULL;
    for (size_t i = 0; sound && i < kinds.count; i++) {
        const char *kind = kinds.names[i];
        const eco_gradient *gradient = eco_setup_gradient(
            setup, eco_get(setup->with, strcmp(kind, "sea") == 0 ? "sea" : "fresh"));
        sound = gradient != NULL;
        if (sound && strcmp(kind, "none") != 0) {
            eco_color colors[2];
            eco_gradient_colors(gradient, (const float[]){deep / 4, deep * 2}, 2, colors);
            const char *deeper = eco_arena_format(setup->arena, "deep_%s", kind);
            self->water_ids[i] = (uint32_t)self->set.count + 1;
            sound = add_tile(setup, &self->set, (eco_tile){kind, "water", colors[0]}) &&
                    add_tile(setup, &self->set, (eco_tile){deeper, "water", colors[1]});
        }
    }
    return sound;
}

/* What is not a species is marked by a white stone. */
static bool add_figure(eco_setup *setup, eco_tileset *set, const char *name) {
    const eco_value *shape = eco_setup_key(setup, "species", name, "shape");
    const eco_value *width = eco_setup_key(setup, "species", name, "width");
    if (!shape || !width) {
        return add_tile(setup, set, (eco_tile){name, "rock", {255, 255, 255, 255}, true, 1});
    }
    eco_foliage foliage = eco_foliage_in_season(setup, name);
    const char *look = foliage.bare ? "bare" : shape->text;
    return add_tile(setup, set, (eco_tile){name, look, foliage.color, true, width->number});
}

static bool add_points(eco_setup *setup, state *self) {
    bool sound = (eco_number(setup->with, "max_points") == 0 ||
                  eco_select(setup, &self->points, "trees", ECO_TYPE_SET(ECO_POINTS))) &&
                 eco_select_ordered(setup, &self->points, ECO_TYPE_SET(ECO_POINTS));
    self->stands = ECO_TAKE(setup->arena, stand, self->points.count);
    for (size_t i = 0; sound && self->stands && i < self->points.count; i++) {
        const eco_layer *layer = eco_setup_layer(setup, self->points.items[i].input);
        int species = eco_attribute_typed(layer, "species", ECO_LABELS);
        eco_labels names =
            species < 0 ? (eco_labels){1, &layer->name} : layer->attributes[species].labels;
        self->stands[i] = (stand){species, self->set.count};
        for (size_t label = 0; sound && label < names.count; label++) {
            sound = add_figure(setup, &self->set, names.names[label]);
        }
    }
    return sound && self->stands;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    self->set.side = (size_t)eco_number(setup->with, "tile_size");
    self->set.bark = eco_get(setup->with, "bark")->color;
    return eco_choose_size(setup, &(eco_sizes){"cells", eco_any_size, 0, USUAL_SIZE},
                           &self->grid) &&
           add_ground(setup, &self->set) &&
           (!eco_setup_layer(setup, WATER) || add_water(setup, self)) && add_points(setup, self);
}

/* ---- Water ----------------------------------------------------------------------------------- */

/* Positions and the radius are in cells, from the map's corner. */
typedef struct stretch {
    double from[2];
    double to[2];
    double radius;
} stretch;

static void draw_stretch(const eco_grid *grid, stretch line, uint32_t id, uint32_t *ids) {
    const size_t counts[] = {grid->columns, grid->rows};
    size_t first[2];
    size_t end[2];
    for (size_t i = 0; i < 2; i++) {
        double low = fmin(line.from[i], line.to[i]) - line.radius;
        double high = fmax(line.from[i], line.to[i]) + line.radius + 1;
        first[i] = (size_t)fmin(fmax(low, 0), (double)counts[i]);
        end[i] = (size_t)fmin(fmax(high, 0), (double)counts[i]);
    }
    for (size_t row = first[1]; row < end[1]; row++) {
        for (size_t column = first[0]; column < end[0]; column++) {
            double squared = eco_squared_distance_to_segment(
                (double)column + 0.5 - line.from[0], (double)row + 0.5 - line.from[1],
                line.to[0] - line.from[0], line.to[1] - line.from[1]);
            uint32_t *cell = &ids[row * grid->columns + column];
            *cell = *cell == 0 && squared <= line.radius * line.radius ? id : *cell;
        }
    }
}

/* Sampled at the cells' centres, a narrow river would be a row of dots. */
static bool draw_rivers(eco_call *call, const state *self, uint32_t *ids) {
    const eco_area *area = &self->grid.area;
    double across = (double)self->grid.columns / area->width;
    double down = (double)self->grid.rows / area->depth;
    double least = eco_number(call->with, "least_river");
    const eco_shapes *lines =
        eco_call_stretches(call, RIVERS, eco_area_grown(*area, 1 / fmin(across, down)));
    if (!lines) {
        return false;
    }
    const float *widths =
        lines->attributes[eco_attribute_find(eco_call_layer(call, RIVERS), "width")];
    for (size_t line = 0; line < lines->line_count; line++) {
        for (size_t i = lines->first[line]; i + 1 < lines->first[line + 1]; i++) {
            double width = widths[i] * fmin(across, down);
            stretch part = {
                {(lines->x[i] - area->x) * across, (lines->z[i] - area->z) * down},
                {(lines->x[i + 1] - area->x) * across, (lines->z[i + 1] - area->z) * down},
                fmax(width / 2, LEAST_RADIUS)};
            if (width >= least) {
                draw_stretch(&self->grid, part, self->water_ids[self->river_kind], ids);
            }
        }
    }
    return true;
}

static bool find_water(eco_call *call, const state *self, const void *const *values,
                       uint32_t *ids) {
    const float *depths = values[WATER];
    const eco_label *kinds = values[WATER_KIND];
    float deep = (float)eco_number(call->with, "deep");
    for (size_t i = 0; i < self->grid.columns * self->grid.rows; i++) {
        int kind = kinds ? kinds[i] : 0;
        uint32_t id = depths[i] > 0 && kind != self->river_kind ? self->water_ids[kind] : 0;
        ids[i] = id + (id > 0 && depths[i] > deep);
    }
    return self->river_kind < 0 || draw_rivers(call, self, ids);
}

/* ---- The file -------------------------------------------------------------------------------- */

typedef struct writer {
    eco_call *call;
    const state *map;
    eco_file *file;
    const char **names; /* of the tiles, quoted */
    size_t layers;
    size_t objects;
} writer;

/* Leaves the layer's object open. */
static bool start_layer(writer *out, const char *name, const char *type) {
    const char *quoted = eco_json_quote(out->call, name);
    if (quoted) {
        out->layers++;
        eco_file_print(out->file,
                       "%s\n{\"id\":%zu,\"name\":%s,\"type\":\"%s\",\"x\":0,\"y\":0,\"opacity\":1,"
                       "\"visible\":true,",
                       out->layers > 1 ? "," : "", out->layers, quoted, type);
    }
    return quoted != NULL;
}

static bool write_cells(writer *out, const char *name, const uint32_t *ids) {
    const eco_grid *grid = &out->map->grid;
    char *line = eco_arena_take(out->call->scratch, grid->columns, ECO_NUMBER_CHARS + 1);
    if (!line || !start_layer(out, name, "tilelayer")) {
        return false;
    }
    eco_file_print(out->file, "\"width\":%zu,\"height\":%zu,\"data\":[\n", grid->columns,
                   grid->rows);
    for (size_t row = 0; row < grid->rows; row++) {
        char *end = line;
        for (size_t column = 0; column < grid->columns; column++) {
            end = eco_print_thousandths(end, ids[row * grid->columns + column]);
            *end++ = ',';
        }
        eco_file_write(out->file, line, (size_t)(end - line) - 1);
        eco_file_print(out->file, "%s", row + 1 < grid->rows ? ",\n" : "]}");
    }
    return true;
}

static bool write_ground(writer *out) {
    static const int inputs[] = {BIOME, WATER, WATER_KIND};
    const eco_grid *grid = &out->map->grid;
    const void *values[ECO_COUNT(inputs)];
    uint32_t *ids = ECO_TAKE(out->call->scratch, uint32_t, grid->columns * grid->rows);
    if (!ids || !eco_call_sample_grid(out->call, grid, ECO_COUNT(inputs), inputs, values)) {
        return false;
    }
    for (size_t i = 0; i < grid->columns * grid->rows; i++) {
        ids[i] = ((const eco_label *)values[BIOME])[i] + 1U;
    }
    return write_cells(out, "ground", ids) &&
           (!values[WATER] ||
            (find_water(out->call, out->map, values, ids) && write_cells(out, "water", ids)));
}

/* Tiled anchors a figure at its lower left, so its foot is half its width to the right. */
static void write_object(writer *out, size_t tile, double x, double z, double scale) {
    const state *map = out->map;
    const eco_area *area = &map->grid.area;
    double side = (double)map->set.side;
    double across = (double)map->grid.columns * side / area->width;
    double down = (double)map->grid.rows * side / area->depth;
    double size = fmax(map->set.tiles[tile].width * across, side) * scale;
    eco_file_print(out->file,
                   "\n{\"id\":%zu,\"gid\":%zu,\"name\":%s,\"x\":%.2f,\"y\":%.2f,\"width\":%.2f,"
                   "\"height\":%.2f,\"rotation\":0,\"visible\":true}",
                   ++out->objects, tile + 1, out->names[tile], (x - area->x) * across - size / 2,
                   (z - area->z) * down, size, size);
}

static bool write_objects(writer *out, eco_selected selected, stand own) {
    eco_call *call = out->call;
    const eco_shapes *points = eco_call_shapes(call, selected.input, call->area);
    if (!points || !start_layer(out, selected.name, "objectgroup")) {
        return false;
    }
    int scale = eco_attribute_typed(eco_call_layer(call, selected.input), "scale", ECO_FIELD);
    const float *scales = scale < 0 ? NULL : points->attributes[scale];
    const eco_label *species = own.species < 0 ? NULL : points->attributes[own.species];
    size_t count = eco_min_size(points->count, (size_t)eco_number(call->with, "max_points"));
    const uint32_t *chosen = eco_thin(call, points->count, count);
    if (!chosen) {
        return false;
    }
    eco_file_print(out->file, "\"draworder\":\"topdown\",\"objects\":[");
    for (size_t k = 0; k < count; k++) {
        size_t i = chosen[k];
        eco_file_write(out->file, ",", k > 0);
        write_object(out, own.first_tile + (species ? species[i] : 0), points->x[i], points->z[i],
                     scales ? scales[i] : 1);
    }
    eco_file_print(out->file, "]}");
    if (count < points->count) {
        eco_report_add(call->report, ECO_WARNING, ECO_NOWHERE,
                       "the Tiled map has only %zu of the points of \"%s\", picked at random: ask "
                       "for a smaller area, or raise tiled.max_points",
                       count, selected.name);
    }
    return true;
}

static void write_tiles(const writer *out) {
    const eco_tileset *set = &out->map->set;
    size_t rows = eco_tileset_rows(set);
    eco_file_print(out->file,
                   "\"tilesets\":[{\"firstgid\":1,\"name\":\"ecotone\",\"image\":\"tileset.png\","
                   "\"imagewidth\":%zu,\"imageheight\":%zu,\"tilewidth\":%zu,\"tileheight\":%zu,"
                   "\"columns\":%d,\"tilecount\":%zu,\"margin\":0,\"spacing\":0,\"tiles\":[",
                   ECO_TILES_ACROSS * set->side, rows * set->side, set->side, set->side,
                   ECO_TILES_ACROSS, ECO_TILES_ACROSS * rows);
    for (size_t i = 0; i < set->count; i++) {
        eco_file_print(out->file,
                       "%s\n{\"id\":%zu,\"type\":%s,\"properties\":[{\"name\":\"look\","
                       "\"type\":\"string\",\"value\":\"%s\"}]}",
                       i > 0 ? "," : "", i, out->names[i], set->tiles[i].look);
    }
    eco_file_print(out->file, "]}],\n");
}

static bool describe(eco_call *call, const state *self, const char *const *names) {
    const eco_grid *grid = &self->grid;
    const double cells[] = {(double)grid->columns, (double)grid->rows};
    const double metres[] = {grid->area.width / cells[0], grid->area.depth / cells[1]};
    eco_call_note(call, "tiled: open %stiled/map.tmj, which has %zu x %zu cells of %.4g x %.4g m",
                  call->order->own_folder, grid->columns, grid->rows, metres[0], metres[1]);
    return eco_manifest_text(call, "map", "tiled/map.tmj") &&
           eco_manifest_numbers(call, "cells", cells, 2) &&
           eco_manifest_numbers(call, "cell_metres", metres, 2) &&
           eco_manifest_number(call, "tile_size", (double)self->set.side) &&
           eco_manifest_texts(call, "tiles", names, self->set.count);
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    const char **names = ECO_TAKE(call->scratch, const char *, self->set.count);
    writer out = {call, self, eco_call_create(call, "tiled/map.tmj"),
                  ECO_TAKE(call->scratch, const char *, self->set.count)};
    if (!names || !out.file || !out.names) {
        return false;
    }
    for (size_t i = 0; i < self->set.count; i++) {
        names[i] = self->set.tiles[i].name;
        out.names[i] = eco_json_quote(call, names[i]);
        if (!out.names[i]) {
            return false;
        }
    }
    eco_file_print(out.file,
                   "{\"type\":\"map\",\"version\":\"1.8\",\"orientation\":\"orthogonal\","
                   "\"renderorder\":\"right-down\",\"infinite\":false,\"width\":%zu,\"height\":%zu,"
                   "\"tilewidth\":%zu,\"tileheight\":%zu,\n",
                   self->grid.columns, self->grid.rows, self->set.side, self->set.side);
    write_tiles(&out);
    eco_file_print(out.file, "\"layers\":[");
    bool sound = write_ground(&out);
    for (size_t i = 0; sound && i < self->points.count; i++) {
        sound = write_objects(&out, self->points.items[i], self->stands[i]);
    }
    eco_file_print(out.file, "],\n\"nextlayerid\":%zu,\"nextobjectid\":%zu}\n", out.layers + 1,
                   out.objects + 1);
    return sound && eco_write_tileset(call, &self->set, "tiled/tileset.png") &&
           describe(call, self, names);
}

const eco_stage eco_tiled_stage = {
    .name = "tiled",
    .help = "Writes tiled/: a map of tiles for the Tiled editor, with water, and trees as objects",
    .kind = ECO_STAGE_EXPORT,
    .inputs = ECO_PORTS({"biome", ECO_LABELS, "Each has a tile", ECO_ON_DEMAND},
                        {"water", ECO_FIELD, "Its depth", ECO_IF_ANY},
                        {"water_kind", ECO_LABELS, "Without it, all water is sea", ECO_IF_ANY},
                        {"rivers", ECO_LINES, "With a `width`", ECO_OPTIONAL}),
    .params = ECO_PARAMS(
        ECO_SIZE_PARAM("Cells along the longer side"),
        {"tile_size", ECO_INTEGER, "The side of a tile, in pixels", "16", "[8, 128]"},
        {"max_points", ECO_INTEGER, "A layer with more is thinned to this", "20000", "[0, 1e7]"},
        {"least_river", ECO_NUMBER, "Rivers narrower than this share of a cell are left out", "0.1",
         "[0, 1e6]"},
        {"deep", ECO_NUMBER, "Water deeper than this has a darker tile", "20", "[0, 1e6]", "m"},
        ECO_SEA_PARAM, ECO_FRESH_PARAM, ECO_BARK_PARAM, ECO_SEASON_PARAM),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
