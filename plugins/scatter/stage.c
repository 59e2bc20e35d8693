#include "scatter.h"

#include <math.h>

enum { PLACED, REJECTED };
enum { SPECIES, PLACED_BIOME, SCALE, ROTATION };
enum { CAUSE, REJECTED_BIOME };

static const eco_port rejected_attributes[] = {
    {"cause", ECO_LABELS, "The rule that emptied it", .labels = ECO_CAUSES},
    {"biome", ECO_LABELS, "Where it lies"},
    {0}};

static void sum_up_tables(eco_setup *setup, eco_scatter *self) {
    for (size_t i = 0; i < self->table_count; i++) {
        const eco_pattern *pattern = &self->tables[i].pattern;
        self->end = pattern->end > self->end ? pattern->end : self->end;
        self->conflict_reach =
            fmax(self->conflict_reach, fmin(pattern->spacing, self->spacings[0]));
        for (size_t level = 0; level <= eco_level_at(pattern->end); level++) {
            self->spacings[level] = fmax(self->spacings[level], pattern->spacing);
        }
        setup->density = fmax(setup->density, self->tables[i].density);
    }
}

/* Tiles change no result. They are sized so that each holds enough to fill the vectors. */
static double tile_size_for(const eco_scatter *scatter) {
    double finest = ldexp(scatter->supply.cell[0] / 1000, -(int)eco_level_at(scatter->end));
    double size = 256;
    while (size > 32 && size > 128 * finest) {
        size /= 2;
    }
    return size;
}

static bool read_clearances(eco_setup *setup, eco_scatter *self) {
    const eco_value *layers = eco_get(setup->with, "keep_clear");
    self->clearance_count = eco_count(layers);
    self->clearances = ECO_TAKE(setup->arena, eco_clearance, self->clearance_count);
    bool sound = self->clearances != NULL;
    for (size_t i = 0; self->clearances && i < self->clearance_count; i++) {
        const eco_value *layer = layers->items[i];
        self->clearances[i] = (eco_clearance){
            eco_setup_typed_input(setup, layer->key, ECO_POINTS, 0, layer->key_place),
            layer->number};
        sound &= eco_setup_reach(setup, self->clearances[i].input, layer->number, layer->place);
    }
    return sound;
}

static bool prepare(eco_setup *setup, void *context) {
    eco_scatter *self = context;
    self->extent = setup->extent;
    self->supply = eco_supply_make(setup->stream, setup->extent);
    const eco_labels *biomes = &eco_setup_layer(setup, BIOME)->labels;
    eco_port rejected = {
        eco_arena_format(setup->arena, "%s_rejected", eco_setup_written(setup, PLACED)->name),
        ECO_POINTS, .flags = ECO_ON_REQUEST, .attributes = rejected_attributes};
    bool clear = read_clearances(setup, self);
    if (!eco_read_tables(setup, self) || !clear || !rejected.name ||
        eco_setup_output(setup, &rejected) < 0) {
        return false;
    }
    sum_up_tables(setup, self);
    setup->tile_size = tile_size_for(self);
    return eco_setup_labels(setup, PLACED, "biome", biomes->names, biomes->count) &&
           eco_setup_labels(setup, REJECTED, "biome", biomes->names, biomes->count);
}

static size_t add_point(eco_shapes *points, const eco_site *site) {
    points->x[points->count] = site->spot.x / 1000;
    points->z[points->count] = site->spot.z / 1000;
    points->height[points->count] = site->height;
    return points->count++;
}

/* Rounding to a float may not carry a value out of its range. */
static float within(double low, double high, double share) {
    float value = (float)(low + (high - low) * share);
    value = value > high && low < high ? nextafterf(value, 0) : value;
    return value < low && low < high ? nextafterf(value, INFINITY) : value;
}

static void add_placed(eco_shapes *points, const eco_site *site) {
    const double *scale = site->table->scale;
    size_t i = add_point(points, site);
    ((eco_label *)points->attributes[SPECIES])[i] = site->species;
    ((eco_label *)points->attributes[PLACED_BIOME])[i] = site->biome;
    ((float *)points->attributes[SCALE])[i] =
        within(scale[0], scale[1], eco_draw(&site->spot, ECO_DRAW_SCALE));
    ((float *)points->attributes[ROTATION])[i] =
        within(0, 2 * ECO_PI, eco_draw(&site->spot, ECO_DRAW_ROTATION));
}

static void add_rejected(eco_shapes *points, const eco_site *site) {
    size_t i = add_point(points, site);
    ((eco_label *)points->attributes[CAUSE])[i] = (eco_label)site->cause;
    ((eco_label *)points->attributes[REJECTED_BIOME])[i] = site->biome;
}

static bool run(eco_call *call, const void *context) {
    const eco_scatter *self = context;
    if (self->table_count == 0) {
        return true;
    }
    size_t count = 0;
    eco_site *sites = eco_find_sites(call, self, &count);
    if (!sites || (count > 0 && !eco_choose_species(call, self, sites, count))) {
        return false;
    }
    size_t placed_count = 0;
    for (size_t i = 0; i < count; i++) {
        placed_count += sites[i].cause == ECO_PLACED;
    }
    eco_shapes *placed = eco_call_emit(call, PLACED, placed_count, 0);
    eco_shapes *rejected = eco_call_emit(call, REJECTED, count - placed_count, 0);
    if (!placed || !rejected) {
        return false;
    }
    placed->count = rejected->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (sites[i].cause == ECO_PLACED) {
            add_placed(placed, &sites[i]);
        } else {
            add_rejected(rejected, &sites[i]);
        }
    }
    return true;
}

const eco_stage eco_scatter_stage = {
    .name = "scatter",
    .help =
        "Places trees, or anything else, by the table that each biome gives for its output layer",
    .kind = ECO_STAGE_FEATURE,
    .inputs =
        ECO_PORTS({"height", ECO_FIELD, "Metres"}, {"biome", ECO_LABELS, "Whose table applies"},
                  {"water", ECO_FIELD, "Its depth; without it, all is dry", ECO_OPTIONAL},
                  {"water_level", ECO_FIELD, "Without it, sea level", ECO_OPTIONAL}),
    .outputs = ECO_PORTS(
        {"trees", ECO_POINTS,
         "What is placed. The positions that stay empty, each with its cause, are in the layer of "
         "the same name with `_rejected` added",
         .attributes = ECO_PORTS({"species", ECO_LABELS, "What it is"},
                                 {"biome", ECO_LABELS, "Where it stands"},
                                 {"scale", ECO_FIELD, "Within `scale_variation`"},
                                 {"rotation", ECO_FIELD, "Radians, from 0 to 2π"})}),
    .params = ECO_PARAMS({"default", ECO_REFERENCE, "The table of biomes that give none",
                          .flags = ECO_IN_PLACE, .kind = "trees"},
                         {"keep_clear", ECO_MAP,
                          "By earlier layer of points, the distance to keep from them", .unit = "m",
                          .item = ECO_ITEM(ECO_NUMBER, .range = "[0, 1000]")}),
    .state_size = sizeof(eco_scatter),
    .prepare = prepare,
    .run = run,
    .explain = eco_explain_scatter,
};
