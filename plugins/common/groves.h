/* Where the `clustering` of a table of trees gathers them, for the stages that place trees and for
 * those that draw woods without them. */
#ifndef ECO_COMMON_GROVES_H
#define ECO_COMMON_GROVES_H

#include <ecotone/noise.h>
#include <ecotone/plugin.h>

#include <math.h>

/* Above 0 in the groves of `table`, which `reference` names or is. `stream` is that of the stage
 * that scatters it. A table written in place goes by the biome that is its `owner`, if any. */
ECO_INLINE eco_noise eco_grove_noise(const eco_setup *setup, uint64_t stream,
                                     const eco_value *reference, const eco_value *table,
                                     const char *owner) {
    bool named = reference->type == ECO_REFERENCE;
    stream = eco_hash_name(stream, named ? "table" : "biome");
    stream = eco_hash_name(stream, named ? eco_plain_name(reference->text) : owner ? owner : "");
    eco_noise noise = eco_noise_defaults();
    noise.kind = ECO_NOISE_SIMPLEX;
    noise.stream = eco_hash_name(stream, "groves");
    noise.wavelength =
        eco_number_or(table, "cluster_size", 600 / sqrt(eco_number(table, "density")));
    noise.period_x = setup->extent.wraps ? setup->extent.area.width : 0;
    noise.period_z = setup->extent.wraps ? setup->extent.area.depth : 0;
    return noise;
}

/* From -1 in a gap to 1 in a grove. The density there is the mean times 1 + clustering * this. */
ECO_INLINE double eco_grove_strength(float noise) {
    return eco_clamp(4 * noise, -1, 1);
}

#endif
