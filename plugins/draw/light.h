/* The light that falls on the ground, and on what stands there. */
#ifndef LIGHT_H
#define LIGHT_H

#include <ecotone/plugin.h>

/* A unit vector toward the sun. */
typedef struct eco_sun {
    float east;
    float south;
    float up;
} eco_sun;

typedef struct eco_light {
    eco_sun sun;
    float exaggeration;
    float strength;
    eco_rgb shadow; /* each channel's share that is left in full shadow */
} eco_light;

/* From the stage's parameters. */
eco_light eco_light_of(const eco_value *with);

/* What a colour is multiplied by, `depth` of the way into full shadow. */
ECO_INLINE eco_rgb eco_shadow_gain(const eco_light *light, float depth) {
    return eco_rgb_mix((eco_rgb){1, 1, 1}, light->shadow, depth);
}

/* The same on a hillside. It is 1 on level ground. */
ECO_INLINE eco_rgb eco_hill_gain(const eco_light *light, float east_slope, float south_slope) {
    eco_sun sun = light->sun;
    float slope = sqrtf(east_slope * east_slope + south_slope * south_slope);
    /* Gentle slopes are exaggerated most, so that plains show their swells and cliffs do not turn
     * black. */
    float lift = 0.7F + light->exaggeration / (1 + 8 * slope);
    float upright = 1 / sqrtf(1 + lift * lift * slope * slope);
    float facing = (sun.up - lift * (east_slope * sun.east + south_slope * sun.south)) * upright;
    /* The sky lights steep faces less, whichever way they turn. */
    float more = (0.85F * (facing / sun.up - 1) + 0.1F * (upright - 1)) * light->strength;
    /* Shadows deepen ever more slowly, and so keep their detail. */
    float dark = eco_max(-more, 0);
    eco_rgb gain = eco_shadow_gain(light, dark / sqrtf(0.75F + dark * dark));
    /* Sunlight is warmer than the sky's. */
    float bright = eco_max(more, 0);
    return (eco_rgb){gain.red + 0.62F * bright, gain.green + 0.55F * bright,
                     gain.blue + 0.44F * bright};
}

#endif
