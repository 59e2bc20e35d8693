/* Plain arrays of numbers: raw files, and NumPy's .npy, which puts a header before one. */
#include "survey.h"

#include <stdlib.h>
#include <string.h>

/* No header that describes a plain array comes near this. */
enum { MAX_HEADER = 4096 };

static uint64_t read_bits(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    }
    return bits;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> 15 ? -size : size;
}

static double decode(eco_encoding encoding, const uint8_t *bytes) {
    uint64_t bits = read_bits(bytes, encoding.size, encoding.big_endian);
    if (encoding.kind != 'f') {
        uint64_t sign = encoding.kind == 'i' ? UINT64_C(1) << (8 * encoding.size - 1) : 0;
        return bits & sign ? -(double)(2 * sign - bits) : (double)bits;
    }
    if (encoding.size == 2) {
        return half_value(bits);
    }
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return encoding.size == 4 ? narrow.value : wide.value;
}

/* The cells must fill the file from `start` on. */
static bool read_cells(eco_survey *survey, size_t start, eco_encoding encoding, bool by_column) {
    size_t needed = survey->columns * survey->rows * encoding.size;
    if (survey->size - start != needed) {
        return eco_survey_error(survey, "has %zu bytes of data, but %zu x %zu cells need %zu",
                                survey->size - start, survey->columns, survey->rows, needed);
    }
    int bits = 8 * (int)encoding.size - (encoding.kind == 'i');
    if (!eco_survey_begin(survey, encoding.kind == 'f' ? 0 : ldexp(1, bits) - 1)) {
        return false;
    }
    for (size_t row = 0; row < survey->rows; row++) {
        for (size_t column = 0; column < survey->columns; column++) {
            size_t cell = row * survey->columns + column;
            size_t index = by_column ? column * survey->rows + row : cell;
            double value = decode(encoding, survey->bytes + start + index * encoding.size);
            if (!eco_survey_store(survey, cell, value)) {
                return eco_survey_refuse(survey, cell, value, survey->place);
            }
        }
    }
    return true;
}

bool eco_survey_read_raw(eco_survey *survey) {
    double columns = (double)survey->options.raw_columns;
    double rows = (double)survey->options.raw_rows;
    if (columns == 0) {
        columns = rows = sqrt((double)survey->size / 2);
        if (columns != floor(columns)) {
            return eco_survey_error(survey, "is not a square of 16-bit cells; give its columns and "
                                            "rows with the stage's `size`");
        }
    }
    return eco_survey_resize(survey, columns, rows, survey->place) &&
           read_cells(survey, 0, survey->options.raw_encoding, false);
}

/* What follows a key in the header, which is a Python dictionary; empty if it is not there. */
static const char *header_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_encoding(const char *text, eco_encoding *encoding) {
    if (strlen(text) < 4 || !strchr("<>|", text[0]) || !strchr("uif", text[1]) ||
        !strchr(text[1] == 'f' ? "248" : "1248", text[2]) || !strchr("'\"", text[3])) {
        return false;
    }
    *encoding = (eco_encoding){text[1], (size_t)(text[2] - '0'), text[0] == '>'};
    return true;
}

/* Reads "(rows, columns)". A last dimension of 1, as pictures often have, is accepted. */
static bool parse_shape(const char *text, double *columns, double *rows) {
    double sizes[3] = {0, 0, 1};
    size_t count = 0;
    for (text += *text == '('; count < ECO_COUNT(sizes) && *text >= '0' && *text <= '9'; count++) {
        char *end = NULL;
        sizes[count] = (double)strtoull(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    *rows = sizes[0];
    *columns = sizes[1];
    return *text == ')' && count >= 2 && sizes[2] == 1;
}

bool eco_survey_read_npy(eco_survey *survey) {
    /* After the magic come two bytes of version, then the header's length: 2 bytes in version 1. */
    size_t start = survey->size > 6 && survey->bytes[6] == 1 ? 10 : 12;
    size_t length =
        survey->size < start ? SIZE_MAX : read_bits(survey->bytes + 8, start - 8, false);
    if (length >= MAX_HEADER || start + length > survey->size) {
        return eco_survey_error(survey, "has a .npy header that is cut short or damaged");
    }
    char header[MAX_HEADER];
    memcpy(header, survey->bytes + start, length);
    header[length] = '\0';

    eco_encoding encoding;
    if (!parse_encoding(header_value(header, "descr"), &encoding)) {
        return eco_survey_error(survey, "does not hold plain integers or floats; save the array "
                                        "with .astype(\"float32\")");
    }
    double columns = 0;
    double rows = 0;
    if (!parse_shape(header_value(header, "shape"), &columns, &rows)) {
        return eco_survey_error(survey, "must have the shape (rows, columns)");
    }
    bool by_column = header_value(header, "fortran_order")[0] == 'T';
    return eco_survey_resize(survey, columns, rows, survey->place) &&
           read_cells(survey, start + length, encoding, by_column);
}
