/* The first step of the stage "shade". Its inputs have a margin of one pixel. */
#ifndef SHADE_H
#define SHADE_H

#include "draw.h"

#include <ecotone/noise.h>

enum { HEIGHT, COLOR, WATER, WATER_KIND, WATER_LEVEL, RIVERS, ICE, BIOME };

typedef struct eco_canopy eco_canopy;

typedef struct eco_shading {
    eco_light light;
    const eco_canopy *canopies; /* by biome; NULL to draw none */
    float clarity;
    float surf;
    float grain;
    eco_noise ripples;
    eco_noise specks;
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

/* Woods, where pixels are too large for single trees. They are drawn before the light falls. */
bool eco_plan_canopies(eco_setup *setup, eco_shading *self);
bool eco_draw_canopy(eco_call *call, const eco_shading *self);

/* Draws water, rivers and ice over the ground. */
bool eco_draw_water(eco_call *call, const eco_shading *self);

#endif
