#ifndef ECO_GIF_H
#define ECO_GIF_H

#include "common/common.h"

/* ---- palette.c ------------------------------------------------------------------------------- */

enum { ECO_PALETTE_SIZE = 256 };

typedef struct eco_palette {
    size_t count;
    uint8_t colors[ECO_PALETTE_SIZE][3];
} eco_palette;

/* Picks a palette for a picture, and gives each pixel's index in it. Alpha is ignored. */
bool eco_reduce_colors(eco_call *call, const eco_color *pixels, size_t count, eco_palette *palette,
                       uint8_t *indices);

/* ---- frames.c -------------------------------------------------------------------------------- */

/* One version of a layer. */
typedef struct eco_frame_plan {
    const char *caption;
    int input;
    bool is_height;
    const eco_color *colors;  /* of labels */
    const eco_gradient *ramp; /* of a field */
} eco_frame_plan;

typedef struct eco_film {
    eco_grid grid;
    size_t frame_count;
    eco_frame_plan *frames;
    const eco_gradient *tint;
    const eco_gradient *sea;
} eco_film;

/* What the last frame of heights leaves for the fields and labels after it, by pixel. */
typedef struct eco_backdrop {
    float *light; /* 0 where the sea shows instead */
    eco_color *sea;
} eco_backdrop;

bool eco_plan_frames(eco_setup *setup, eco_film *film);
bool eco_paint_frame(eco_call *call, const eco_film *film, const eco_frame_plan *frame,
                     const eco_backdrop *backdrop, eco_color *pixels);

#endif
