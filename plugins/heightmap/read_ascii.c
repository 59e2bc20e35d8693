/* ESRI ASCII grids: lines of "key value", then the cells, north row first, in lines of any length.
 */
#include "survey.h"

#include <ecotone/decimal.h>
#include <limits.h>
#include <string.h>

typedef struct scanner {
    eco_survey *survey;
    const char *next;
    const char *end;
    const char *line_start;
    size_t line;
    /* The current word, which is empty at the end of the file. */
    const char *word;
    size_t length;
} scanner;

/* As much of a word as a message shows. */
typedef struct excerpt {
    char text[33];
} excerpt;

enum { COLUMNS, ROWS, NO_DATA };

/* The keys after the first three place the grid on the Earth, which does not matter here. */
static const char *const keys[] = {"ncols",     "nrows",     "nodata_value", "xllcorner",
                                   "yllcorner", "xllcenter", "yllcenter",    "cellsize",
                                   "dx",        "dy"};

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

ECO_INLINE void advance(scanner *scan) {
    const char *next = scan->next;
    for (; next < scan->end && is_space(*next); next++) {
        if (*next == '\n' || (*next == '\r' && (next + 1 == scan->end || next[1] != '\n'))) {
            scan->line++;
            scan->line_start = next + 1;
        }
    }
    scan->word = next;
    while (next < scan->end && !is_space(*next)) {
        next++;
    }
    scan->length = (size_t)(next - scan->word);
    scan->next = next;
}

static eco_place place_of(const scanner *scan) {
    size_t column = (size_t)(scan->word - scan->line_start) + 1;
    return (eco_place){scan->survey->path, scan->line < INT_MAX ? (int)scan->line : 0,
                       column < INT_MAX ? (int)column : 0};
}

/* The start of the word, in lower case and plain ASCII. */
static excerpt excerpt_of(const scanner *scan) {
    excerpt shown = {{0}};
    for (size_t i = 0; i < scan->length && i + 1 < sizeof shown.text; i++) {
        char c = scan->word[i];
        shown.text[i] = (char)(is_capital(c) ? c - 'A' + 'a' : c > ' ' && c <= '~' ? c : '?');
    }
    return shown;
}

/* Skips a sign, and says whether it was a minus. */
ECO_INLINE bool read_sign(const char **next, const char *end) {
    bool negative = *next < end && **next == '-';
    *next += negative || (*next < end && **next == '+');
    return negative;
}

/* The rest of a number, from its "e". Any exponent past the cap overflows or vanishes alike. */
static bool read_exponent(const char *next, const char *end, int64_t *exponent) {
    if (*next != 'e' && *next != 'E') {
        return false;
    }
    next++;
    bool negative = read_sign(&next, end);
    const char *first = next;
    int64_t size = 0;
    for (; next < end && is_digit(*next); next++) {
        size = size < INT32_MAX ? size * 10 + (*next - '0') : size;
    }
    *exponent += negative ? -size : size;
    return next > first && next == end;
}

/* Digits past the eighteenth are dropped, since the result is rounded to a float. */
ECO_INLINE bool parse_number(const scanner *scan, double *number) {
    const char *next = scan->word;
    const char *end = next + scan->length;
    bool negative = read_sign(&next, end);
    const char *first = next;
    bool point = false;
    int64_t digits = 0;
    int64_t exponent = 0;
    for (; next < end && (is_digit(*next) || (*next == '.' && !point)); next++) {
        if (*next == '.') {
            point = true;
        } else if (digits < 100000000000000000) {
            digits = digits * 10 + (*next - '0');
            exponent -= point;
        } else {
            exponent += !point;
        }
    }
    if (next - first == point) {
        *number = NAN;
        return strcmp(excerpt_of(scan).text + (first - scan->word), "nan") == 0;
    }
    if (next < end && !read_exponent(next, end, &exponent)) {
        return false;
    }
    exponent = exponent < -400 ? -400 : exponent > 400 ? 400 : exponent;
    *number = eco_times_ten_to((double)(negative ? -digits : digits), (int)exponent);
    return true;
}

static bool refuse_number(const scanner *scan) {
    excerpt shown = excerpt_of(scan);
    const char *cure = "";
    if (strpbrk(shown.text, ",;")) {
        cure = "; write a point for decimals, as in 12.5, and only spaces between values";
    } else if (strchr(shown.text, '?')) {
        cure = "; it has a character that is not plain ASCII";
    }
    return eco_error(scan->survey->report, place_of(scan), "\"%s\" is not a number%s", shown.text,
                     cure);
}

/* Reads a key and its value, unless the word is no key. */
static bool read_entry(scanner *scan, double *values, eco_place *places, bool *found) {
    eco_report *report = scan->survey->report;
    excerpt name = excerpt_of(scan);
    eco_place place = place_of(scan);
    eco_guess guess = {.typed = name.text};
    size_t key = 0;
    for (; key < ECO_COUNT(keys) && strcmp(keys[key], name.text) != 0; key++) {
        eco_guess_offer(&guess, keys[key]);
    }
    *found = key < ECO_COUNT(keys);
    if (!*found) {
        bool word = name.text[0] >= 'a' && name.text[0] <= 'z' && strcmp(name.text, "nan") != 0;
        return !word ||
               eco_error(report, place, "\"%s\" is not a key of an ESRI ASCII grid's header%s",
                         name.text, guess.hint);
    }
    if (places[key].file) {
        return eco_error(report, place, "%s was already given on line %d", keys[key],
                         places[key].line);
    }
    size_t line = scan->line;
    advance(scan);
    if (scan->length == 0 || scan->line != line) {
        return eco_error(report, place, "%s needs a number after it", keys[key]);
    }
    places[key] = place_of(scan);
    if (!parse_number(scan, &values[key])) {
        return refuse_number(scan);
    }
    if (key <= ROWS && !(values[key] >= 1 && values[key] == floor(values[key]))) {
        return eco_error(report, places[key], "%s must be a whole number, at least 1", keys[key]);
    }
    advance(scan);
    return scan->length == 0 || scan->line != line ||
           eco_error(report, place_of(scan), "%s takes one number, alone on its line", keys[key]);
}

static bool read_header(scanner *scan, double *no_data) {
    /* The format's own default marks no data unless the header names another. */
    double values[ECO_COUNT(keys)] = {[NO_DATA] = -9999};
    eco_place places[ECO_COUNT(keys)] = {{0}};
    for (bool found = true; found;) {
        if (!read_entry(scan, values, places, &found)) {
            return false;
        }
    }
    for (size_t key = COLUMNS; key <= ROWS; key++) {
        if (!places[key].file) {
            return eco_error(scan->survey->report, place_of(scan),
                             "an ESRI ASCII grid needs a line such as \"%s 100\" before its values",
                             keys[key]);
        }
    }
    *no_data = values[NO_DATA];
    return eco_survey_resize(scan->survey, values[COLUMNS], values[ROWS], places[COLUMNS]);
}

/* Says how the number of values is wrong. If the file has a row to a line, it blames the first line
 * that breaks that pattern, and otherwise the last. */
static bool refuse_count(scanner scan) {
    const eco_survey *survey = scan.survey;
    size_t total = 0;
    size_t whole_lines = 0;
    size_t odd_count = 0;
    eco_place odd = ECO_NOWHERE;
    eco_place last = place_of(&scan);
    while (scan.length > 0) {
        last = place_of(&scan);
        size_t count = 0;
        for (size_t line = scan.line; scan.length > 0 && scan.line == line; advance(&scan)) {
            count++;
        }
        total += count;
        whole_lines += count == survey->columns;
        if (count != survey->columns && odd_count == 0) {
            odd = last;
            odd_count = count;
        }
    }
    if (odd_count > 0 && whole_lines > 0) {
        return eco_error(survey->report, odd, "this row has %zu values, but ncols is %zu",
                         odd_count, survey->columns);
    }
    return eco_error(survey->report, last,
                     "the grid has %zu values, but ncols %zu and nrows %zu call for %zu", total,
                     survey->columns, survey->rows, survey->columns * survey->rows);
}

bool eco_survey_read_ascii(eco_survey *survey) {
    const char *text = (const char *)survey->bytes;
    const char *start = survey->size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    scanner scan = {survey, start, text + survey->size, start, 1};
    advance(&scan);
    double no_data = NAN;
    if (!read_header(&scan, &no_data)) {
        return false;
    }
    const scanner body = scan;
    size_t cells = survey->columns * survey->rows;
    if (cells > survey->size) {
        return refuse_count(body);
    }
    if (!eco_survey_begin(survey, 0)) {
        return false;
    }
    size_t cell = 0;
    for (; cell < cells && scan.length > 0; cell++) {
        double value = 0;
        if (!parse_number(&scan, &value)) {
            return refuse_number(&scan);
        }
        /* As floats, since writers print the mark and the cells with different precision. */
        value = (float)value == (float)no_data ? NAN : value;
        if (!eco_survey_store(survey, cell, value)) {
            return eco_survey_refuse(survey, cell, value, place_of(&scan));
        }
        advance(&scan);
    }
    return (cell == cells && scan.length == 0) || refuse_count(body);
}
