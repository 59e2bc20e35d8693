/* Draws the map. */
#include "draw.h"

eco_light eco_light_of(const eco_value *with) {
    double bearing = eco_number(with, "sun") * ECO_PI / 180;
    double height = eco_number(with, "sun_height") * ECO_PI / 180;
    return (eco_light){{(float)(eco_sin(bearing) * eco_cos(height)),
                        (float)(-eco_cos(bearing) * eco_cos(height)), (float)eco_sin(height)},
                       (float)eco_number(with, "exaggeration"),
                       (float)eco_number(with, "strength"),
                       eco_rgb_scale(eco_rgb_load(&eco_get(with, "shadow")->color), 1 / 255.0F)};
}

/* Pixels are evenly spaced, so only rounding can make the guess miss. */
static size_t count_below(const double *centres, size_t count, double per_metre, double limit) {
    double guess = (limit - centres[0]) * per_metre + 1;
    guess = guess > 0 ? guess : 0;
    size_t below = (size_t)(int64_t)(guess < (double)count ? guess : (double)count);
    while (below > 0 && centres[below - 1] >= limit) {
        below--;
    }
    while (below < count && centres[below] < limit) {
        below++;
    }
    return below;
}

eco_pixel_span eco_pixels_between(const double *centres, size_t count, double low, double high) {
    double span = centres[count - 1] - centres[0];
    double per_metre = span > 0 ? (double)(count - 1) / span : 0;
    return (eco_pixel_span){count_below(centres, count, per_metre, low),
                            count_below(centres, count, per_metre, high)};
}

ECO_PLUGIN("draw", .stages = ECO_STAGES(&eco_shade_step, &eco_wireframe_stage, &eco_stroke_stage));
