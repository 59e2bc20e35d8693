/* The first step of the stage "shade". Its inputs have a margin of one pixel. */
#ifndef SHADE_H
#define SHADE_H

#include "draw.h"

enum { HEIGHT, COLOR, WATER, WATER_KIND, WATER_LEVEL, RIVERS, ICE };

typedef struct eco_shading {
    eco_sun sun;
    float exaggeration;
    float strength;
    eco_rgb shadow; /* each channel's share that is left in full shadow */
    eco_rgb ice;
    const eco_gradient *tint;
    const eco_gradient *sea;
    const eco_gradient *fresh;
    int river_label; /* -1 unless strokes can stand in for rivers */
} eco_shading;

/* Copies an input without its margin, and returns `out`, which may be NULL. */
void *eco_trim(const eco_call *call, int input, void *out);

ECO_INLINE float *eco_trimmed(const eco_call *call, int input) {
    return eco_trim(call, input, ECO_TAKE(call->scratch, float, call->batch.count));
}

/* Draws water, rivers and ice over the ground. */
bool eco_draw_water(eco_call *call, const eco_shading *self);

#endif
