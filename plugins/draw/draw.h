#ifndef DRAW_H
#define DRAW_H

#include "light.h"

/* The steps of the stage "shade". */
extern const eco_stage eco_shade_step;
extern const eco_stage eco_marks_step;

extern const eco_stage eco_stroke_stage;
extern const eco_stage eco_wireframe_stage;

/* The pixels along one axis whose centres lie from `low` to `high`: first up to before last. */
typedef struct eco_pixel_span {
    size_t first;
    size_t last;
} eco_pixel_span;

eco_pixel_span eco_pixels_between(const double *centres, size_t count, double low, double high);

/* A pixel's side, as marks and strokes take it when pixels are not square. */
ECO_INLINE double eco_pixel_size(const eco_call *call) {
    return call->pixel_width > call->pixel_depth ? call->pixel_width : call->pixel_depth;
}

/* How much of each pixel the lines of `input` cover, or more if `cover` says so already. They are
 * as wide as their attribute "width", and lines too thin to see are drawn faintly. */
bool eco_stroke_lines(eco_call *call, int input, float *cover);
/* In `prepare`: that an input, if anything writes it, has such a width. */
bool eco_check_strokes(eco_setup *setup, int input);

#endif
