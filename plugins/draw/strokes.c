#include "draw.h"

/* In pixels. A line is never drawn narrower than THINNEST; below it, it pales instead, as the root
 * of its width so that brooks still show; and below FAINTEST it is left out. */
static const float THINNEST = 1.1F;
static const float FAINTEST = 0.04F;

/* In pixels, from the segment's start. */
typedef struct segment {
    float east;
    float south;
    float start_width;
    float end_width;
} segment;

static float coverage(const segment *line, float east, float south) {
    float length_squared = line->east * line->east + line->south * line->south;
    float along = eco_clamp(
        (east * line->east + south * line->south) / eco_max(length_squared, 1e-12F), 0, 1);
    east -= along * line->east;
    south -= along * line->south;
    float width = eco_mix(line->start_width, line->end_width, along);
    float ink = sqrtf(eco_clamp((width - FAINTEST) / (THINNEST - FAINTEST), 0, 1));
    float inside = eco_max(width, THINNEST) / 2 - sqrtf(east * east + south * south);
    return ink * eco_clamp(inside + 0.5F, 0, 1);
}

static void stroke_segment(const eco_call *call, const double *x, const double *z,
                           const float *widths, float *cover) {
    const eco_batch *batch = &call->batch;
    double pixel = eco_pixel_size(call);
    segment line = {(float)((x[1] - x[0]) / pixel), (float)((z[1] - z[0]) / pixel),
                    (float)(widths[0] / pixel), (float)(widths[1] / pixel)};
    float widest = eco_max(line.start_width, line.end_width);
    if (widest <= FAINTEST) {
        return;
    }
    double reach = (eco_max(widest, THINNEST) / 2 + 0.5) * pixel;
    eco_pixel_span columns = eco_pixels_between(batch->column_x, batch->columns,
                                                fmin(x[0], x[1]) - reach, fmax(x[0], x[1]) + reach);
    eco_pixel_span rows = eco_pixels_between(batch->row_z, batch->rows, fmin(z[0], z[1]) - reach,
                                             fmax(z[0], z[1]) + reach);
    for (size_t row = rows.first; row < rows.last; row++) {
        float south = (float)((batch->row_z[row] - z[0]) / pixel);
        float *covered = cover + row * batch->columns;
        for (size_t column = columns.first; column < columns.last; column++) {
            float east = (float)((batch->column_x[column] - x[0]) / pixel);
            covered[column] = eco_max(covered[column], coverage(&line, east, south));
        }
    }
}

bool eco_stroke_lines(eco_call *call, int input, float *cover) {
    /* Wider lines than this are drawn well enough by the water layers. */
    const double widest = 8 * eco_pixel_size(call);
    const eco_shapes *lines = eco_call_stretches(call, input, eco_area_grown(call->area, widest));
    if (!lines) {
        return false;
    }
    const float *widths =
        lines->attributes[eco_attribute_find(eco_call_layer(call, input), "width")];
    for (size_t line = 0; line < lines->line_count; line++) {
        for (size_t i = lines->first[line]; i + 1 < lines->first[line + 1]; i++) {
            /* A stroke keeps a pixel inside a wide river's banks, so that they stay the ground's.
             */
            float pixel = (float)eco_pixel_size(call);
            float drawn[2];
            for (size_t end = 0; end < 2; end++) {
                float width = widths[i + end];
                drawn[end] =
                    eco_min(eco_max(width - 2 * pixel, eco_min(width, 4 * pixel)), (float)widest);
            }
            stroke_segment(call, lines->x + i, lines->z + i, drawn, cover);
        }
    }
    return true;
}
