#ifndef BIOMES_H
#define BIOMES_H

#include <ecotone/plugin.h>
#include <math.h>

extern const eco_kind eco_table_kind;
extern const eco_stage eco_table_stage;
extern const eco_stage eco_nearest_stage;

/* The three steps of the stage "biomes". */
extern const eco_stage eco_claims_step;
extern const eco_stage eco_relief_step;
extern const eco_stage eco_palette_step;

/* A biome's noise is its own, whichever stage or function asks for it. */
ECO_INLINE uint64_t eco_biome_stream(const eco_setup *setup, const char *biome) {
    return eco_hash_name(eco_hash_name(setup->seed, "biomes"), biome);
}

/* What the values in a table's band are below. */
ECO_INLINE float eco_band_limit(const eco_value *band) {
    return band->type == ECO_NUMBER ? (float)band->number : INFINITY;
}

#endif
