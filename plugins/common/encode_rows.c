/* Pictures through libpng, a row at a time. */
#include "encode.h"

#include <ecotone/color.h>
#include <ecotone/simd.h>
#include <png.h>
#include <zlib.h>

struct eco_png_rows {
    eco_png target;
    png_structp encoder;
    png_infop info;
    size_t rows_written;
    bool failed;
};

static void on_failure(png_structp png, png_const_charp message) {
    eco_png_rows *picture = png_get_error_ptr(png);
    picture->failed = true;
    eco_error(picture->target.report, ECO_NOWHERE, "cannot encode a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    const eco_png_rows *picture = png_get_error_ptr(png);
    eco_report_add(picture->target.report, ECO_WARNING, ECO_NOWHERE, "in a PNG: %s", message);
}

static void on_write(png_structp png, png_bytep bytes, size_t size) {
    const eco_png_rows *picture = png_get_io_ptr(png);
    picture->target.write(picture->target.context, bytes, size);
}

/* Without one of its own, libpng would take the picture for a FILE. */
static void on_flush(png_structp png) {
    (void)png;
}

static void write_header(eco_png_rows *picture, int channels, int bits) {
    static const int types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    const eco_png *target = &picture->target;
    png_structp png = picture->encoder;
    if (setjmp(png_jmpbuf(png))) {
        return;
    }
    png_set_write_fn(png, picture, on_write, on_flush);
    png_set_IHDR(png, picture->info, (png_uint_32)target->columns, (png_uint_32)target->rows, bits,
                 types[channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (target->keyword) {
        png_text text = {.compression = PNG_TEXT_COMPRESSION_NONE,
                         .key = (png_charp)target->keyword,
                         .text = (png_charp)target->text};
        png_set_text(png, picture->info, &text, 1);
    }
    /* Ground seldom repeats but where it is level, so a search for more than runs is wasted. */
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, picture->info);
    png_set_swap(png);
}

eco_png_rows *eco_png_begin(const eco_png *png, int channels, int bits) {
    eco_png_rows *picture = ECO_CLEAR(png->scratch, eco_png_rows, 1);
    if (picture) {
        picture->target = *png;
        picture->encoder =
            png_create_write_struct(PNG_LIBPNG_VER_STRING, picture, on_failure, on_warning);
        picture->info = png_create_info_struct(picture->encoder);
    }
    if (picture && picture->info) {
        write_header(picture, channels, bits);
    } else {
        eco_out_of_memory(png->report);
    }
    if (picture && (!picture->info || picture->failed)) {
        eco_png_end(picture);
        return NULL;
    }
    return picture;
}

void eco_png_add_row(eco_png_rows *picture, const void *row) {
    if (picture->failed) {
        return;
    }
    if (setjmp(png_jmpbuf(picture->encoder))) {
        return;
    }
    png_write_row(picture->encoder, row);
    if (++picture->rows_written == picture->target.rows) {
        png_write_end(picture->encoder, NULL);
    }
}

bool eco_png_end(eco_png_rows *picture) {
    if (!picture) {
        return false;
    }
    png_destroy_write_struct(&picture->encoder, &picture->info);
    return !picture->failed && picture->rows_written == picture->target.rows;
}

ECO_KERNEL(quantise,
           (uint16_t *restrict out, const float *values, size_t count, double low, double scale),
           (out, values, count, low, scale)) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint16_t)eco_grey_level(values[i], low, scale);
    }
}

void eco_quantise(uint16_t *out, const float *values, size_t count, double low, double scale) {
    quantise(out, values, count, low, scale);
}

bool eco_png_write_grey(const eco_png *png, const float *values, double low, double high) {
    uint16_t *line = ECO_TAKE(png->scratch, uint16_t, png->columns);
    if (!line) {
        return eco_out_of_memory(png->report);
    }
    eco_png_rows *picture = eco_png_begin(png, 1, 16);
    double scale = eco_grey_steps(low, high);
    for (size_t row = 0; picture && row < png->rows; row++) {
        quantise(line, values + row * png->columns, png->columns, low, scale);
        eco_png_add_row(picture, line);
    }
    return eco_png_end(picture);
}
