/* What a season is, and what biomes and species may say of one. */
#include "biomes.h"

static const eco_param turn_fields[] = {
    {"color", ECO_COLOR, "What green turns toward", .flags = ECO_REQUIRED},
    {"share", ECO_NUMBER, "How far it turns", "1", "[0, 1]"},
    {0}};

const eco_kind eco_season_kind = {
    .name = "seasons",
    .function = "season",
    .help = "A time of year: how it recolours what gives no colour of its own for it",
    .fields = ECO_PARAMS(
        {"ground", ECO_RECORD, "For biomes, as far as they are green", .fields = turn_fields},
        {"leaves", ECO_RECORD, "For species, likewise", .fields = turn_fields},
        {"snow_line", ECO_NUMBER, "For `snow`: it lies where the year's mean is below this", "0",
         "[-1000, 1000]", "°C"},
        {"bare", ECO_BOOLEAN, "Species that are not evergreen drop their leaves", "false"}),
};

#define OWN_COLORS \
    { "seasons", ECO_MAP, "Its own colour, by season", .kind = "seasons", .item = &color }

static const eco_param color = {.type = ECO_COLOR};

const eco_kind eco_biome_seasons_kind = {
    .name = "biomes",
    .fields = ECO_PARAMS(OWN_COLORS, {"evergreen", ECO_BOOLEAN, "No season turns it", "false"}),
};

const eco_kind eco_species_seasons_kind = {
    .name = "species",
    .fields = ECO_PARAMS(OWN_COLORS,
                         {"evergreen", ECO_BOOLEAN,
                          "No season turns or strips it. By default, true unless it is `round`"}),
};
