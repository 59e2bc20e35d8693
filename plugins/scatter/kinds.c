/* What designers write: species, tables of them, and the biome keys that name those tables. */
#include "scatter.h"

const eco_kind eco_species_kind = {
    .name = "species",
    .function = "species",
    .help = "Something that can be scattered: a tree, a rock, a flower, a mob",
    .fields =
        ECO_PARAMS({"color", ECO_COLOR, "On the map", "\"#4a7a3a\""},
                   {"shape", ECO_CHOICE, "On the map", "round",
                    .choices = "round cone palm column bare rock tuft"},
                   {"height", ECO_NUMBER, "At a scale of 1", "10", "(0, 1000]", "m"},
                   {"width", ECO_NUMBER, "Across its crown, at a scale of 1", "7", "(0, 200]", "m"},
                   {"model", ECO_FILE, "A GLB model of it, inside the mod"}),
};

double eco_table_clustering(const eco_value *table) {
    return eco_number(table, "clustering");
}

double eco_table_pattern_density(const eco_value *table) {
    return eco_number(table, "density") / 1e4 * (1 + eco_table_clustering(table));
}

static void check_order(const eco_value *low, const eco_value *high, const char *low_name,
                        const char *high_name, eco_report *report) {
    if (low && high && low->number > high->number) {
        eco_error(report, low->place, "%s (%g) is above %s (%g)", low_name, low->number, high_name,
                  high->number);
    }
}

static void check_table(const eco_value *table, eco_report *report) {
    const eco_value *const *scale = eco_get(table, "scale_variation")->items;
    check_order(scale[0], scale[1], "the first of scale_variation", "the second", report);
    const eco_value *species = eco_get(table, "species");
    for (size_t i = 0; i < eco_count(species); i++) {
        check_order(eco_get(species->items[i], "min_height"),
                    eco_get(species->items[i], "max_height"), "min_height", "max_height", report);
    }
    const eco_value *density = eco_get(table, "density");
    if (eco_number(table, "enabled") == 0) {
        return;
    }
    if (!density || !species) {
        eco_error(report, table->key ? table->key_place : table->place,
                  "the table needs \"%s\", unless it has enabled: false",
                  density ? "species" : "density");
        return;
    }
    double spacing = eco_number(table, "min_spacing");
    double excess = eco_table_pattern_density(table) * spacing * spacing / ECO_MOST_CROWDING;
    if (excess > 1) {
        eco_report_add(
            report, ECO_WARNING, density->place,
            "a density of %g cannot be reached with a min_spacing of %g%s: there will be "
            "about %.3g a hectare",
            density->number, spacing, eco_table_clustering(table) > 0 ? " and this clustering" : "",
            density->number / excess);
    }
}

static const eco_param rule_fields[] = {
    {"weight", ECO_NUMBER, "Its share among the species that may stand at a position", "1",
     "[0, 1e12]"},
    {"min_height", ECO_NUMBER, "The lowest ground that it stands on", .unit = "m"},
    {"max_height", ECO_NUMBER, "The highest ground that it stands on", .unit = "m"},
    {"max_water_depth", ECO_NUMBER, "The deepest water that it stands in", "0", "[0, inf)", "m"},
    {"avoids_water_below", ECO_NUMBER, "The least height of its ground above `water_level`",
     .unit = "m"},
    {"water_affinity", ECO_NUMBER, "The chance that it declines a position that is not near water",
     "0", "[0, 1]"},
    {"water_proximity_height", ECO_NUMBER,
     "Ground less than this above `water_level` is near water", "5", "[0, inf)", "m"},
    {"max_water_distance", ECO_NUMBER, "The farthest that it stands from water", NULL, "[0, inf)",
     "m"},
    {0}};

const eco_kind eco_trees_kind = {
    .name = "trees",
    .function = "trees",
    .help = "A table of what grows somewhere: trees, or any other layer of the `scatter` stage",
    .fields = ECO_PARAMS(
        {"enabled", ECO_BOOLEAN, "With false, nothing is placed", "true"},
        {"density", ECO_NUMBER, "Positions, before any rule empties one", NULL, "[0, 100000]",
         "per hectare"},
        {"min_spacing", ECO_NUMBER, "No two are closer", "0", "[0, 1000]", "m"},
        {"max_slope", ECO_NUMBER, "The steepest ground, as rise over run", NULL, "[0, inf)"},
        {"scale_variation", ECO_LIST, "The least and the greatest scale", "[1, 1]", "[2, 2]",
         .item = ECO_ITEM(ECO_NUMBER, .range = "(0, 1000]")},
        {"clustering", ECO_EITHER, "Gathers them into groves, at the same mean density", "false",
         .fields = ECO_PARAMS({"strength", ECO_NUMBER, "At 1 the gaps are bare", .range = "[0, 1]"},
                              {"switch", ECO_BOOLEAN, "True is 1"})},
        {"cluster_size", ECO_NUMBER, "Across a grove; by default six mean spacings", NULL,
         "[0.1, 1e6]", "m"},
        {"species", ECO_MAP, "Each with its rules", NULL, "[0, 1000]", .kind = "species",
         .item = ECO_ITEM(ECO_RECORD, .fields = rule_fields)}),
    .check = check_table,
};

static void check_biome(const eco_value *biome, eco_report *report) {
    const eco_value *again = eco_get(eco_get(biome, "scatter"), "trees");
    if (again && eco_get(biome, "trees")) {
        eco_error(report, again->key_place,
                  "the biome's trees are given both here and as \"trees\"");
    }
}

const eco_kind eco_biome_tables_kind = {
    .name = "biomes",
    .fields = ECO_PARAMS({"trees", ECO_REFERENCE, "Its table for the layer `trees`",
                          .flags = ECO_IN_PLACE, .kind = "trees"},
                         {"scatter", ECO_MAP, "Its tables for other scattered layers, by layer",
                          .item = ECO_ITEM(ECO_REFERENCE, .flags = ECO_IN_PLACE, .kind = "trees")}),
    .check = check_biome,
};

ECO_PLUGIN("scatter", .stages = ECO_STAGES(&eco_scatter_stage),
           .kinds = ECO_KINDS(&eco_species_kind, &eco_trees_kind, &eco_biome_tables_kind));
