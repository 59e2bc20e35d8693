/* Cross-fades between biomes. The biome is read on a fixed lattice, and smoothed from there. */
#ifndef BLEND_H
#define BLEND_H

#include <ecotone/plugin.h>

/* The lattice's spacing; zeros for no blending. */
typedef struct eco_pitch {
    double x;
    double z;
} eco_pitch;

/* For the stage's `blend`. No biome has any weight farther than that beyond its ground. */
eco_pitch eco_blend_pitch(const eco_setup *setup);
/* Tells the host what blending an input may cost. */
void eco_blend_declare(eco_setup *setup, int input, eco_pitch pitch);

/* How one coordinate of each position draws on the lattice. */
typedef struct eco_blend_axis {
    size_t count;
    float *taps;     /* the weight of line k for position i is taps[k * count + i] */
    int64_t *lines;  /* the first of each position's lines */
    uint32_t *slots; /* where that line is among those that were read */
} eco_blend_axis;

typedef struct eco_blend {
    const eco_batch *batch;
    size_t biome_count; /* those with any weight in the batch */
    eco_label *biomes;  /* rising */

    /* The biome at the nodes that were read, column by column, as an index into `biomes`. With no
     * blending the nodes are the positions themselves, and the axes are empty. */
    eco_label *nodes;
    size_t columns;
    size_t rows;
    eco_blend_axis across;
    eco_blend_axis down;
    float *work;
} eco_blend;

/* Reads the labels of `input` around the call's positions. */
bool eco_blend_begin(eco_blend *blend, eco_call *call, int input, eco_pitch pitch);
/* Cross-fades `values`, which has one for each of the blend's biomes. Given 1 for one biome and 0
 * for the rest, the result is its weight: exactly 1 deep inside it, and exactly 0 far outside. */
void eco_blend_values(const eco_blend *blend, const float *values, float *out);

#endif
