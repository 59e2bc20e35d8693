/* 16-bit grey pictures through libpng, a row at a time. */
#include "encode.h"

#include <ecotone/simd.h>
#include <png.h>
#include <zlib.h>

typedef struct writer {
    const eco_png *target;
    const float *values;
    double low;
    double steps_per_unit;
    uint8_t *line;
} writer;

static void on_failure(png_structp png, png_const_charp message) {
    const writer *picture = png_get_error_ptr(png);
    eco_error(picture->target->report, ECO_NOWHERE, "cannot encode a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    const writer *picture = png_get_error_ptr(png);
    eco_report_add(picture->target->report, ECO_WARNING, ECO_NOWHERE, "in a PNG: %s", message);
}

static void on_write(png_structp png, png_bytep bytes, size_t size) {
    const writer *picture = png_get_io_ptr(png);
    picture->target->write(picture->target->context, bytes, size);
}

/* Without one of its own, libpng would take the writer for a FILE. */
static void on_flush(png_structp png) {
    (void)png;
}

ECO_KERNEL(quantise,
           (uint8_t *restrict out, const float *values, size_t count, double low, double scale),
           (out, values, count, low, scale)) {
    for (size_t i = 0; i < count; i++) {
        double level = (values[i] - low) * scale + 0.5;
        level = level > 0 ? level : 0;
        int32_t sample = (int32_t)(level < UINT16_MAX ? level : UINT16_MAX);
        out[2 * i] = (uint8_t)(sample >> 8);
        out[2 * i + 1] = (uint8_t)sample;
    }
}

static void write_picture(writer *picture, png_structp png, png_infop info) {
    const eco_png *target = picture->target;
    png_set_write_fn(png, picture, on_write, on_flush);
    png_set_IHDR(png, info, (png_uint_32)target->columns, (png_uint_32)target->rows, 16,
                 PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (target->keyword) {
        png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE,
                         .key = (png_charp)target->keyword,
                         .text = (png_charp)target->text};
        png_set_text(png, info, &text, 1);
    }
    /* Ground seldom repeats but where it is level, so a search for more than runs is wasted. */
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (size_t row = 0; row < target->rows; row++) {
        quantise(picture->line, picture->values + row * target->columns, target->columns,
                 picture->low, picture->steps_per_unit);
        png_write_row(png, picture->line);
    }
    png_write_end(png, NULL);
}

static bool write_guarded(writer *picture, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    write_picture(picture, png, info);
    return true;
}

bool eco_png_write_grey(const eco_png *png, const float *values, double low, double high) {
    writer picture = {png, values, low, high > low ? UINT16_MAX / (high - low) : 0,
                      eco_arena_take(png->scratch, png->columns, 2)};
    png_structp encoder =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &picture, on_failure, on_warning);
    png_infop info = png_create_info_struct(encoder);
    bool good = info && picture.line ? write_guarded(&picture, encoder, info)
                                     : eco_out_of_memory(png->report);
    png_destroy_write_struct(&encoder, &info);
    return good;
}
