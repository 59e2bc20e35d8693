/* The PNG encoders. They need no world, so they can be tested and timed alone. */
#ifndef ECO_COMMON_ENCODE_H
#define ECO_COMMON_ENCODE_H

#include <ecotone/arena.h>
#include <ecotone/layer.h>
#include <ecotone/parallel.h>
#include <ecotone/report.h>

typedef struct eco_png {
    size_t columns;
    size_t rows;
    const char *keyword; /* of a chunk of UTF-8 text; NULL for none */
    const char *text;
    void (*write)(void *context, const void *bytes, size_t size);
    void *context;
    eco_arena *scratch;
    const eco_parallel *parallel;
    eco_report *report;
} eco_png;

/* Writes 8-bit RGB, or RGBA if a pixel is not opaque. With `labels`, each pixel is the colour at
 * its label, and all of those are opaque. */
bool eco_png_write_colors(const eco_png *png, const eco_color *colors, const eco_label *labels);
/* Writes 16-bit grey, from black at `low` to white at `high`. Values beyond those are clipped. */
bool eco_png_write_grey(const eco_png *png, const float *values, double low, double high);

/* Rounds (value - low) * scale to the nearest of 0 to 65535. */
void eco_quantise(uint16_t *out, const float *values, size_t count, double low, double scale);

/* A picture that is written a row at a time, and so never held whole. It suits smooth and flat
 * pictures, since it looks only for runs. */
typedef struct eco_png_rows eco_png_rows;

/* `channels` is 1, 3 or 4, and `bits` 8 or 16. NULL after an error. */
eco_png_rows *eco_png_begin(const eco_png *png, int channels, int bits);
/* Takes the next row, of uint8_t or uint16_t. It uses no scratch, so any thread may call it. */
void eco_png_add_row(eco_png_rows *picture, const void *row);
/* Must follow eco_png_begin. True if all rows were written. Accepts NULL. */
bool eco_png_end(eco_png_rows *picture);

#endif
