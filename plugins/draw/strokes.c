#include "draw.h"

/* In pixels. A line is never drawn narrower than THINNEST: below that it pales instead, and at
 * FAINTEST it is gone. Beyond WIDEST the water layers draw it well enough. */
static const float THINNEST = 1.1F;
static const float FAINTEST = 0.5F;
static const float WIDEST = 8;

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
    float ink = eco_clamp((width - FAINTEST) / (THINNEST - FAINTEST), 0, 1);
    float inside = eco_max(width, THINNEST) / 2 - sqrtf(east * east + south * south);
    return ink * eco_clamp(inside + 0.5F, 0, 1);
}

static void stroke_segment(const eco_call *call, const double *x, const double *z,
                           const float *widths, float *cover) {
    const eco_batch *batch = &call->batch;
    double pixel = eco_pixel_size(call);
    segment line = {(float)((x[1] - x[0]) / pixel), (float)((z[1] - z[0]) / pixel), widths[0],
                    widths[1]};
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

/* A narrow river is widened, as on any map. A wide one's stroke keeps a pixel inside its banks, so
 * that those are the ground's own. */
static float drawn_width(float width) {
    float narrow = eco_min(eco_max(width, 2 * sqrtf(width)), 4);
    return eco_min(eco_max(width - 2, narrow), WIDEST);
}

bool eco_stroke_lines(eco_call *call, int input, float *cover) {
    float pixel = (float)eco_pixel_size(call);
    const eco_shapes *lines =
        eco_call_stretches(call, input, eco_area_grown(call->area, WIDEST * pixel));
    if (!lines) {
        return false;
    }
    const float *widths =
        lines->attributes[eco_attribute_find(eco_call_layer(call, input), "width")];
    for (size_t line = 0; line < lines->line_count; line++) {
        for (size_t i = lines->first[line]; i + 1 < lines->first[line + 1]; i++) {
            float drawn[] = {drawn_width(widths[i] / pixel), drawn_width(widths[i + 1] / pixel)};
            stroke_segment(call, lines->x + i, lines->z + i, drawn, cover);
        }
    }
    return true;
}

bool eco_check_strokes(eco_setup *setup, int input) {
    const eco_layer *lines = eco_setup_layer(setup, input);
    return !lines || eco_attribute_typed(lines, "width", ECO_FIELD) >= 0 ||
           eco_error(setup->report, setup->place,
                     "the lines of \"%s\" cannot be drawn without a \"width\"", lines->name);
}

static bool prepare(eco_setup *setup, void *state) {
    (void)state;
    return eco_check_strokes(setup, 0);
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    return eco_stroke_lines(call, 0, memset(call->out[0], 0, call->batch.count * sizeof(float)));
}

const eco_stage eco_stroke_stage = {
    .name = "stroke",
    .help = "Draws lines as `shade` draws rivers: never too thin to see, and up to 8 pixels wide",
    .kind = ECO_STAGE_DRAW,
    .inputs = ECO_PORTS({"lines", ECO_LINES, "With a `width` in metres"}),
    .outputs = ECO_PORTS({"cover", ECO_FIELD, "How much of the pixel they cover, from 0 to 1"}),
    .prepare = prepare,
    .run = run,
};
