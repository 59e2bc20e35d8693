#include "survey.h"

#include <ecotone/decimal.h>
#include <string.h>
#include <strings.h>

eco_survey_options eco_survey_defaults(void) {
    return (eco_survey_options){.range = {NAN, NAN},
                                .scale = 1,
                                .missing = NAN,
                                .nodata = NAN,
                                .raw_encoding = {'u', 2, false}};
}

bool eco_survey_error(const eco_survey *survey, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = eco_arena_vformat(survey->arena, format, arguments);
    va_end(arguments);
    return text ? eco_error(survey->report, survey->place, "\"%s\" %s", survey->path, text)
                : eco_out_of_memory(survey->report);
}

bool eco_survey_resize(eco_survey *survey, double columns, double rows, eco_place place) {
    if (columns < 1 || rows < 1) {
        return eco_error(survey->report, place, "\"%s\" has no cells", survey->path);
    }
    if (columns > ECO_SURVEY_MAX_SIDE || rows > ECO_SURVEY_MAX_SIDE ||
        columns * rows > ECO_SURVEY_MAX_CELLS) {
        return eco_error(survey->report, place,
                         "\"%s\" has %.0f x %.0f cells, and the limit is %d on a side and %d in "
                         "all; crop or shrink it",
                         survey->path, columns, rows, ECO_SURVEY_MAX_SIDE, ECO_SURVEY_MAX_CELLS);
    }
    survey->columns = (size_t)columns;
    survey->rows = (size_t)rows;
    return true;
}

bool eco_survey_begin(eco_survey *survey, double largest) {
    const double *range = survey->options.range;
    bool ranged = !isnan(range[0]);
    if (ranged && largest == 0) {
        return eco_survey_error(survey, "holds heights, not integers with a fixed maximum, so "
                                        "`range` does not apply; use `scale` and `offset`");
    }
    survey->base = ranged ? range[0] : 0;
    survey->span = ranged ? range[1] - range[0] : 1;
    survey->largest = ranged ? largest : 1;
    survey->heights = ECO_TAKE(survey->arena, float, survey->columns * survey->rows);
    return survey->heights || eco_out_of_memory(survey->report);
}

bool eco_survey_refuse(const eco_survey *survey, size_t cell, double stored, eco_place place) {
    size_t row = cell / survey->columns + 1;
    size_t column = cell % survey->columns + 1;
    if (isnan(survey->heights[cell])) {
        return eco_error(survey->report, place,
                         "\"%s\" has no data at row %zu, column %zu; give the height of such cells "
                         "with the stage's `nodata`",
                         survey->path, row, column);
    }
    char number[ECO_NUMBER_CHARS + 1] = "infinity";
    if (isfinite((float)stored)) {
        *eco_print_float(number, (float)stored) = '\0';
    }
    return eco_error(survey->report, place,
                     "\"%s\" has %s at row %zu, column %zu, which makes too large a height; if it "
                     "marks cells with no data, give it as the stage's `missing`",
                     survey->path, number, row, column);
}

static bool starts_with(const eco_survey *survey, const char *magic) {
    return survey->size >= strlen(magic) && memcmp(survey->bytes, magic, strlen(magic)) == 0;
}

static bool has_extension(const eco_survey *survey, const char *extension) {
    const char *last = strrchr(survey->path, '.');
    return last && strcasecmp(last, extension) == 0;
}

bool eco_survey_read(eco_survey *survey) {
    bool png = starts_with(survey, "\x89PNG");
    bool npy = starts_with(survey, "\x93NUMPY");
    bool sized = survey->options.raw_columns > 0;
    if (survey->size == 0) {
        return eco_survey_error(survey, "is empty");
    }
    if (sized && (png || npy || has_extension(survey, ".asc"))) {
        return eco_survey_error(survey,
                                "states its own size; remove `size`, which is for raw files");
    }
    if (png || npy) {
        return png ? eco_survey_read_png(survey) : eco_survey_read_npy(survey);
    }
    if (sized || has_extension(survey, ".raw") || has_extension(survey, ".r16")) {
        return eco_survey_read_raw(survey);
    }
    if (starts_with(survey, "\xff\xfe") || starts_with(survey, "\xfe\xff")) {
        return eco_survey_error(survey, "is UTF-16 text; save it as UTF-8 or ASCII");
    }
    if (memchr(survey->bytes, 0, survey->size < 256 ? survey->size : 256)) {
        return eco_survey_error(survey, "is not a PNG, a .npy file or an ESRI ASCII grid; convert "
                                        "it to one, or give `size` if it is raw 16-bit data");
    }
    return eco_survey_read_ascii(survey);
}
