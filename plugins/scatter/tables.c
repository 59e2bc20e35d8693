/* Reads the table of each biome. */
#include "scatter.h"

#include <math.h>

enum { NO_TABLE = -1, FAULT = -2 };

/* The greatest pace at which every time in a race is still finite. */
static const double LAZIEST = 1e36;

typedef struct reader {
    eco_setup *setup;
    eco_scatter *scatter;
    size_t known_count; /* definitions met so far, whether or not they place anything */
    const eco_value **known;
    int *indices;
    size_t name_count; /* of species, with repeats */
    const char **names;
} reader;

static bool read_rule(reader *from, const eco_value *written, eco_species_rule *rule) {
    eco_setup *setup = from->setup;
    const char *name = eco_plain_name(written->key);
    double weight = eco_number(written, "weight");
    *rule = (eco_species_rule){
        .name = name,
        .stream = eco_hash_name(0, name),
        .pace = weight > 0 ? (float)fmin(1 / weight, LAZIEST) : INFINITY,
        .min_height = (float)eco_number_or(written, "min_height", -INFINITY),
        .max_height = (float)eco_number_or(written, "max_height", INFINITY),
        .max_water_depth = (float)eco_number(written, "max_water_depth"),
        .avoids_water_below = (float)eco_number_or(written, "avoids_water_below", -INFINITY),
        .water_proximity_height = (float)eco_number(written, "water_proximity_height"),
        .max_water_distance = (float)eco_number_or(written, "max_water_distance", INFINITY),
        .water_affinity = (float)eco_number(written, "water_affinity")};
    const char **names = eco_arena_grow(setup->arena, from->names, from->name_count, sizeof *names);
    if (!names) {
        return false;
    }
    from->names = names;
    names[from->name_count++] = name;
    const eco_value *distance = eco_get(written, "max_water_distance");
    if (distance) {
        from->scatter->water_distance =
            eco_setup_typed_input(setup, "water_distance", ECO_FIELD, 0, distance->key_place);
    }
    return !distance || from->scatter->water_distance >= 0;
}

static bool read_table(reader *from, const eco_value *written, eco_noise groves, eco_table *table) {
    const eco_extent *extent = &from->setup->extent;
    const eco_value *spacing = eco_get(written, "min_spacing");
    double narrowest = fmin(extent->area.width, extent->area.depth);
    if (extent->wraps && narrowest < fmax(spacing->number, 1)) {
        return eco_error(from->setup->report, spacing->place,
                         "the world wraps after %g m, but this table needs at least %g m",
                         narrowest, fmax(spacing->number, 1));
    }
    const eco_value *species = eco_get(written, "species");
    const eco_value *const *scale = eco_get(written, "scale_variation")->items;
    uint32_t name = (uint32_t)(table - from->scatter->tables) + 1;
    *table = (eco_table){.pattern =
                             eco_pattern_make(&from->scatter->supply, name,
                                              eco_table_pattern_density(written), spacing->number),
                         .density = eco_number(written, "density") / 1e4,
                         .clustering = eco_table_clustering(written),
                         .groves = groves,
                         .max_slope = (float)eco_number_or(written, "max_slope", INFINITY),
                         .scale = {scale[0]->number, scale[1]->number},
                         .rule_count = species->count,
                         .rules = ECO_TAKE(from->setup->arena, eco_species_rule, species->count)};
    bool sound = table->rules != NULL;
    for (size_t i = 0; table->rules && i < species->count; i++) {
        sound &= read_rule(from, species->items[i], &table->rules[i]);
    }
    return sound;
}

/* The index of the table that `reference` names, read if it is new. One written in place is called
 * after its `owner`. */
static int find_table(reader *from, const eco_value *reference, const char *owner,
                      eco_table_use *use) {
    const eco_value *written = eco_setup_resolve(from->setup, "trees", reference);
    if (!written || !eco_setup_answer(from->setup, owner, written)) {
        return FAULT;
    }
    bool named = reference->type == ECO_REFERENCE;
    *use = (eco_table_use){named   ? eco_plain_name(reference->text)
                           : owner ? owner
                                   : "default",
                           written, !owner};
    for (size_t i = 0; named && i < from->known_count; i++) {
        if (from->known[i] == written) {
            return from->indices[i];
        }
    }
    eco_scatter *scatter = from->scatter;
    bool places = eco_number(written, "enabled") != 0 && eco_number(written, "density") >= 1e-9 &&
                  eco_get(written, "species")->count > 0;
    int index = places ? (int)scatter->table_count++ : NO_TABLE;
    from->known[from->known_count] = written;
    from->indices[from->known_count++] = index;
    eco_noise groves = eco_grove_noise(from->setup, from->setup->stream, reference, written, owner);
    return !places || read_table(from, written, groves, &scatter->tables[index]) ? index : FAULT;
}

static const eco_value *table_of_biome(eco_setup *setup, const char *biome) {
    const char *layer = eco_setup_written(setup, 0)->name;
    const eco_value *trees =
        strcmp(layer, "trees") == 0 ? eco_setup_key(setup, "biomes", biome, "trees") : NULL;
    const eco_value *others = trees ? NULL : eco_setup_key(setup, "biomes", biome, "scatter");
    const eco_value *own = trees ? trees : eco_get(others, layer);
    /* A key may be for a layer of some other world, unless it is all but this one's name. */
    for (size_t i = 0; !own && i < eco_count(others); i++) {
        eco_guess guess = {.typed = others->items[i]->key};
        eco_guess_offer(&guess, layer);
        if (guess.best && guess.distance <= 1 && !eco_setup_find(setup, guess.typed)) {
            eco_report_add(setup->report, ECO_WARNING, others->items[i]->key_place,
                           "no stage above \"%s\" scatters a layer \"%s\"%s", setup->name,
                           guess.typed, guess.hint);
        }
    }
    return own;
}

static bool label_species(const reader *from) {
    /* Labels need a name, even if nothing is ever placed. */
    const char *const none = "none";
    bool any = from->name_count > 0;
    const eco_labels *labels = eco_setup_labels(
        from->setup, 0, "species", any ? from->names : &none, any ? from->name_count : 1);
    for (size_t i = 0; labels && i < from->scatter->table_count; i++) {
        const eco_table *table = &from->scatter->tables[i];
        for (size_t k = 0; k < table->rule_count; k++) {
            table->rules[k].species = (eco_label)eco_label_find(labels, table->rules[k].name);
        }
    }
    return labels != NULL;
}

bool eco_read_tables(eco_setup *setup, eco_scatter *scatter) {
    const eco_labels *biomes = &eco_setup_layer(setup, BIOME)->labels;
    size_t most = biomes->count + 1;
    reader from = {setup, scatter, 0, ECO_TAKE(setup->arena, const eco_value *, most),
                   ECO_TAKE(setup->arena, int, most)};
    scatter->tables = ECO_TAKE(setup->arena, eco_table, most);
    scatter->table_of = ECO_TAKE(setup->arena, int, biomes->count);
    scatter->uses = ECO_TAKE(setup->arena, eco_table_use, biomes->count);
    scatter->water_distance = -1;
    if (eco_arena_failed(setup->arena)) {
        return false;
    }
    const eco_value *named_default = eco_get(setup->with, "default");
    eco_table_use default_use = {0};
    int fallback = named_default ? find_table(&from, named_default, NULL, &default_use) : NO_TABLE;
    bool sound = fallback != FAULT;
    for (size_t i = 0; i < biomes->count; i++) {
        const eco_value *own = table_of_biome(setup, biomes->names[i]);
        scatter->uses[i] = default_use;
        scatter->table_of[i] =
            own ? find_table(&from, own, biomes->names[i], &scatter->uses[i]) : fallback;
        sound &= scatter->table_of[i] != FAULT;
    }
    return sound && label_species(&from);
}
