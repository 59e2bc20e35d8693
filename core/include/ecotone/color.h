/* Arithmetic on colours, in a form that loops can vectorise. */
#ifndef ECOTONE_COLOR_H
#define ECOTONE_COLOR_H

#include <ecotone/arena.h>
#include <ecotone/layer.h>
#include <ecotone/maths.h>
#include <string.h>

/* sRGB, from 0 to 255. */
typedef struct eco_rgb {
    float red;
    float green;
    float blue;
} eco_rgb;

/* A colour is moved as one little-endian word, which vectorises where four bytes do not. */
ECO_INLINE eco_rgb eco_rgb_load(const eco_color *color) {
    int32_t word = 0;
    memcpy(&word, color, sizeof word);
    eco_rgb rgb = {(float)(word & 255), (float)((word >> 8) & 255), (float)((word >> 16) & 255)};
    return rgb;
}

/* From 0 to 1. */
ECO_INLINE float eco_alpha_load(const eco_color *color) {
    uint32_t word = 0;
    memcpy(&word, color, sizeof word);
    return (float)(int32_t)(word >> 24) * (1 / 255.0F);
}

/* Floats are in the order of their bits, and integers clamp in a quarter of the instructions. */
ECO_INLINE uint32_t eco_channel_byte(float channel) {
    const int32_t bits_of_255 = 0x437f0000;
    int32_t bits = 0;
    channel += 0.5F;
    memcpy(&bits, &channel, sizeof bits);
    bits = bits < 0 ? 0 : bits;
    bits = bits > bits_of_255 ? bits_of_255 : bits;
    memcpy(&channel, &bits, sizeof channel);
    return (uint32_t)(int32_t)channel;
}

/* Rounded, held within range, and opaque. */
ECO_INLINE void eco_rgb_store(eco_color *color, eco_rgb rgb) {
    uint32_t word = eco_channel_byte(rgb.red) | eco_channel_byte(rgb.green) << 8 |
                    eco_channel_byte(rgb.blue) << 16 | 0xff000000U;
    memcpy(color, &word, sizeof word);
}

ECO_INLINE eco_rgb eco_rgb_mix(eco_rgb from, eco_rgb to, float share) {
    eco_rgb mixed = {eco_mix(from.red, to.red, share), eco_mix(from.green, to.green, share),
                     eco_mix(from.blue, to.blue, share)};
    return mixed;
}

ECO_INLINE eco_rgb eco_rgb_scale(eco_rgb rgb, float factor) {
    eco_rgb scaled = {rgb.red * factor, rgb.green * factor, rgb.blue * factor};
    return scaled;
}

ECO_INLINE eco_rgb eco_rgb_times(eco_rgb rgb, eco_rgb gain) {
    eco_rgb product = {rgb.red * gain.red, rgb.green * gain.green, rgb.blue * gain.blue};
    return product;
}

/* How a picture shows a field: 0 at `low`, and `steps` more for each unit above it, up to 65535. */
ECO_INLINE int32_t eco_grey_level(float value, double low, double steps) {
    double level = (value - low) * steps + 0.5;
    level = level > 0 ? level : 0;
    return (int32_t)(level < UINT16_MAX ? level : UINT16_MAX);
}

/* The `steps` that make `high` white. */
ECO_INLINE double eco_grey_steps(double low, double high) {
    return high > low ? UINT16_MAX / (high - low) : 0;
}

/* How a picture shows labels: each has a colour of its own, hashed from its name. NULL when out of
 * memory. */
ECO_API eco_color *eco_hashed_colors(const eco_labels *labels, eco_arena *arena);

#endif
