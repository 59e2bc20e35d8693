/* How biomes and species look in a season. For `prepare`, in a stage whose parameters include
 * ECO_SEASON_PARAM. Without a season, everything has its own `color`. */
#ifndef ECO_COMMON_SEASON_H
#define ECO_COMMON_SEASON_H

#include <ecotone/plugin.h>

#define ECO_SEASON_PARAM \
    { "season", ECO_REFERENCE, "Recolours biomes and species", .kind = "seasons" }

/* Grey for a label that no biome defines. */
eco_color eco_ground_in_season(eco_setup *setup, const char *biome);

typedef struct eco_foliage {
    eco_color color;
    bool bare; /* it has dropped its leaves: draw it as the shape "bare" */
} eco_foliage;

/* `species` must be defined. */
eco_foliage eco_foliage_in_season(eco_setup *setup, const char *species);

#endif
