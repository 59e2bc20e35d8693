/* PNG, a row at a time. Samples are numbers, not light, so no gamma or colour profile applies. */
#include "survey.h"

#include <locale.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    eco_survey *survey;
    size_t offset;
    size_t channels;
    size_t sample_size;
} reader;

static void on_error(png_structp png, png_const_charp message) {
    const reader *source = png_get_error_ptr(png);
    eco_survey_error(source->survey, "cannot be read as a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size) {
    reader *source = png_get_io_ptr(png);
    if (size > source->survey->size - source->offset) {
        png_error(png, "the file is cut short");
    }
    memcpy(bytes, source->survey->bytes + source->offset, size);
    source->offset += size;
}

static uint32_t sample_of(const reader *source, const uint8_t *pixel, size_t channel) {
    return source->sample_size == 1 ? pixel[channel] : png_get_uint_16(pixel + 2 * channel);
}

/* A colour counts as its Rec. 709 luma, which is exact for greys. A clear pixel has no data. */
static double value_of(const reader *source, const uint8_t *pixel) {
    if (source->channels % 2 == 0 && sample_of(source, pixel, source->channels - 1) == 0) {
        return NAN;
    }
    if (source->channels < 3) {
        return sample_of(source, pixel, 0);
    }
    return (2126 * sample_of(source, pixel, 0) + 7152 * sample_of(source, pixel, 1) +
            722 * sample_of(source, pixel, 2)) /
           1e4;
}

/* One of the seven passes of an interlaced picture, or the whole of a plain one. */
typedef struct pass {
    int first_column;
    int first_row;
    int column_step;
    int row_step;
} pass;

static bool read_pass(const reader *source, png_structp png, pass part, uint8_t *line) {
    eco_survey *survey = source->survey;
    if ((size_t)part.first_column >= survey->columns) {
        return true;
    }
    for (size_t row = (size_t)part.first_row; row < survey->rows; row += (size_t)part.row_step) {
        png_read_row(png, line, NULL);
        const uint8_t *pixel = line;
        size_t cell = row * survey->columns + (size_t)part.first_column;
        for (; cell < (row + 1) * survey->columns; cell += (size_t)part.column_step) {
            double value = value_of(source, pixel);
            if (!eco_survey_store(survey, cell, value)) {
                return eco_survey_refuse(survey, cell, value, survey->place);
            }
            pixel += source->channels * source->sample_size;
        }
    }
    return true;
}

/* The png export says what its samples span, which holds unless the user says otherwise. */
static void adopt_range(eco_survey *survey, png_structp png, png_infop info) {
    png_textp texts = NULL;
    int count = isnan(survey->options.range[0]) ? png_get_text(png, info, &texts, NULL) : 0;
    for (int i = 0; i < count; i++) {
        locale_t plain =
            strcmp(texts[i].key, "Range") == 0 ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
        if (plain) {
            char *middle = NULL;
            char *end = NULL;
            double low = strtod_l(texts[i].text, &middle, plain);
            double high = strtod_l(middle, &end, plain);
            freelocale(plain);
            if (end > middle && !*end && fabs(low) + fabs(high) < 1e30) {
                survey->options.range[0] = low;
                survey->options.range[1] = high;
            }
        }
    }
}

static bool read_picture(reader *source, png_structp png, png_infop info) {
    eco_survey *survey = source->survey;
    png_set_read_fn(png, source, on_read);
    /* The survey's limits have the clearer message. Skipping the chunks that do not bear on the
     * samples also keeps compressed text from using up memory. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "tEXt", 1);
    png_read_info(png, info);
    adopt_range(survey, png, info);
    if (!eco_survey_resize(survey, png_get_image_width(png, info), png_get_image_height(png, info),
                           survey->place)) {
        return false;
    }
    png_set_expand(png);
    png_read_update_info(png, info);
    source->channels = png_get_channels(png, info);
    source->sample_size = png_get_bit_depth(png, info) / 8;
    uint8_t *line = ECO_TAKE(survey->arena, uint8_t, png_get_rowbytes(png, info));
    if (!line) {
        return eco_out_of_memory(survey->report);
    }
    bool good = eco_survey_begin(survey, source->sample_size == 1 ? UINT8_MAX : UINT16_MAX);
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE) {
        return good && read_pass(source, png, (pass){0, 0, 1, 1}, line);
    }
    for (int i = 0; good && i < PNG_INTERLACE_ADAM7_PASSES; i++) {
        pass part = {PNG_PASS_START_COL(i), PNG_PASS_START_ROW(i), PNG_PASS_COL_OFFSET(i),
                     PNG_PASS_ROW_OFFSET(i)};
        good = read_pass(source, png, part, line);
    }
    return good;
}

static bool read_guarded(reader *source, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_picture(source, png, info);
}

bool eco_survey_read_png(eco_survey *survey) {
    reader source = {survey};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool good = info ? read_guarded(&source, png, info) : eco_out_of_memory(survey->report);
    png_destroy_read_struct(&png, &info, NULL);
    return good;
}
