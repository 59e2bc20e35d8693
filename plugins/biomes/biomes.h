#ifndef BIOMES_H
#define BIOMES_H

#include <ecotone/plugin.h>
#include <math.h>

extern const eco_kind eco_table_kind;
extern const eco_kind eco_season_kind;
extern const eco_kind eco_biome_seasons_kind;
extern const eco_kind eco_species_seasons_kind;
extern const eco_stage eco_paint_stage;
extern const eco_stage eco_table_stage;
extern const eco_stage eco_nearest_stage;

/* The three steps of the stage "biomes". */
extern const eco_stage eco_claims_step;
extern const eco_stage eco_relief_step;
extern const eco_stage eco_palette_step;

/* A colour laid over the ground as far as a function says. */
typedef struct eco_coat {
    const eco_program *share;
    eco_rgb color;
    bool tints;
} eco_coat;

extern const eco_param eco_coat_params[];
bool eco_coat_read(eco_setup *setup, const eco_value *written, uint64_t stream, eco_coat *coat);
/* Onto the call's first output, where `mask` is 1. If it is nowhere, no layer is read. */
bool eco_coat_lay(eco_call *call, const eco_coat *coat, const uint8_t *mask);

/* A biome's noise is its own, whichever stage or function asks for it. */
ECO_INLINE uint64_t eco_biome_stream(const eco_setup *setup, const char *biome) {
    return eco_hash_name(eco_hash_name(setup->seed, "biomes"), biome);
}

/* What the values in a table's band are below. */
ECO_INLINE float eco_band_limit(const eco_value *band) {
    return band->type == ECO_NUMBER ? (float)band->number : INFINITY;
}

#endif
