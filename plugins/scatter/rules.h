/* The rules of a species, which both the choice and its explanation go by. */
#ifndef RULES_H
#define RULES_H

#include "scatter.h"

/* The layers that rules read, at some positions. Those that the world lacks are zeros. */
typedef struct eco_ground {
    const float *height;
    const float *water;
    const float *water_level;
    const float *water_distance;
} eco_ground;

/* Each is 1 where the rule holds, and else 0. */
typedef struct eco_passes {
    int32_t max_water_depth;
    int32_t min_height;
    int32_t max_height;
    int32_t avoids_water_below;
    int32_t max_water_distance;
    int32_t near_water; /* so `water_affinity` does not apply */
} eco_passes;

ECO_INLINE eco_passes eco_test_rules(const eco_species_rule *rule, const eco_ground *at, size_t i) {
    float height = at->height[i];
    float above_water = height - at->water_level[i];
    return (eco_passes){.max_water_depth = at->water[i] <= rule->max_water_depth,
                        .min_height = height >= rule->min_height,
                        .max_height = height <= rule->max_height,
                        .avoids_water_below = above_water >= rule->avoids_water_below,
                        .max_water_distance = at->water_distance[i] <= rule->max_water_distance,
                        .near_water = above_water < rule->water_proximity_height};
}

ECO_INLINE bool eco_is_too_steep(const eco_table *table, float slope) {
    return slope > table->max_slope;
}

bool eco_read_ground(eco_call *call, const eco_scatter *scatter, const eco_batch *batch,
                     eco_ground *ground);
bool eco_read_slopes(eco_call *call, const eco_batch *batch, float *slopes);
/* Gives ECO_CLEARANCE to the sites that are too near a layer's points. They lie in `area`. */
bool eco_keep_clear(eco_call *call, eco_clearance from, eco_area area, eco_site *sites,
                    size_t count);

/* Tells of the heights at which no species of a table may stand. */
bool eco_explain_gaps(eco_call *call, const eco_scatter *scatter);

#endif
