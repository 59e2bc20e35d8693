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

static size_t count_below(const double *centres, size_t count, double limit) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (centres[middle] < limit) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

eco_pixel_span eco_pixels_between(const double *centres, size_t count, double low, double high) {
    return (eco_pixel_span){count_below(centres, count, low), count_below(centres, count, high)};
}

ECO_PLUGIN("draw", .stages = ECO_STAGES(&eco_shade_step, &eco_wireframe_stage, &eco_stroke_stage));
