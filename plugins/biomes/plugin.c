/* Biomes: what one may say, and the stages that choose them and give them their ground. */
#include "biomes.h"

static void check_biome(const eco_value *biome, eco_report *report) {
    const eco_value *where = eco_get(biome, "where");
    bool claims = where || eco_get(biome, "suits");
    if (claims && !eco_get(biome, "worlds") && !strchr(biome->key, '/')) {
        eco_report_add(report, ECO_WARNING, biome->key_place,
                       "biome \"%s\" claims ground, but in no world: list them in \"worlds\"",
                       biome->key);
    }
    for (size_t i = 0; i < eco_count(where); i++) {
        const eco_value *condition = where->items[i];
        const eco_value *min = eco_get(condition, "min");
        const eco_value *max = eco_get(condition, "max");
        if (min && max && min->number > max->number) {
            eco_error(report, min->place, "\"%s\" has a min of %g, which is above its max of %g",
                      condition->key, min->number, max->number);
        }
    }
}

static const eco_param condition = {
    .type = ECO_EITHER,
    .fields =
        ECO_PARAMS({"range", ECO_RECORD, "For a field",
                    .fields = ECO_PARAMS({"min", ECO_NUMBER, "The least value that passes"},
                                         {"max", ECO_NUMBER, "The greatest value that passes"})},
                   {"names", ECO_LIST, "For labels: those that pass", .range = "[1, inf)",
                    .item = ECO_ITEM(ECO_TEXT)}),
};

static const eco_kind biome_kind = {
    .name = "biomes",
    .function = "biome",
    .help = "A kind of country: where it lies, and its ground",
    .fields = ECO_PARAMS(
        {"worlds", ECO_LIST, "The worlds that it joins, and with them those that extend them",
         .item = ECO_ITEM(ECO_REFERENCE, .kind = "worlds")},
        {"color", ECO_COLOR, "Of its ground, unshaded", "\"#808080\""},
        {"edge", ECO_NUMBER, "In place of the `edge` of the stage `biomes`, on its own ground",
         NULL, "[0, 1]"},
        {"patches", ECO_LIST,
         "Coats of colour on its own ground, in order, as the stage `paint` lays them", NULL,
         "[0, 16]", .item = ECO_ITEM(ECO_RECORD, .fields = eco_coat_params)},
        {"tile", ECO_CHOICE,
         "The pattern of its ground in a map of tiles; by default, what its colour suggests",
         .choices = "grass leaves sand mud rock snow water"},
        {"where", ECO_MAP, "Conditions on layers, all of which must hold for it to claim ground",
         .item = &condition},
        {"suits", ECO_FUNCTION,
         "How well a site suits it: true scores 1; false, nil, 0 or less declines"},
        {"priority", ECO_NUMBER, "The highest claim wins; then the best score; then the first name",
         "0"},
        {"relief", ECO_FUNCTION, "What it adds to the height", .unit = "m"},
        {"point", ECO_MAP, "For `nearest`: its ideal value of each axis",
         .item = ECO_ITEM(ECO_NUMBER)},
        {"gradients", ECO_MAP, "For `nearest`: by axis, white where ideal and black where worst",
         .item = ECO_ITEM(ECO_REFERENCE, .flags = ECO_IN_PLACE, .kind = "gradients")},
        {"strength", ECO_NUMBER, "For `nearest`: its distance by gradients is divided by this", "1",
         "(0, inf)"}),
    .check = check_biome,
};

ECO_PLUGIN("biomes",
           .stages = ECO_STAGES(&eco_table_stage, &eco_nearest_stage, &eco_claims_step,
                                &eco_paint_stage),
           .kinds = ECO_KINDS(&biome_kind, &eco_table_kind, &eco_season_kind,
                              &eco_biome_seasons_kind, &eco_species_seasons_kind));
