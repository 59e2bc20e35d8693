/* Reading a grid of heights from a file's bytes. It needs no world, so it can be tested alone. */
#ifndef ECO_HEIGHTMAP_SURVEY_H
#define ECO_HEIGHTMAP_SURVEY_H

#include <ecotone/arena.h>
#include <ecotone/report.h>
#include <math.h>

#define ECO_SURVEY_MAX_SIDE 65536
#define ECO_SURVEY_MAX_CELLS (16384 * 16384)

/* How a binary file stores one number. */
typedef struct eco_encoding {
    char kind; /* 'u', 'i' or 'f', as in NumPy */
    size_t size;
    bool big_endian;
} eco_encoding;

/* The stage's parameters. NAN stands for a number that was not given. */
typedef struct eco_survey_options {
    double range[2];
    double scale;
    double offset;
    double missing;
    double nodata;
    size_t raw_columns; /* 0 if not given */
    size_t raw_rows;
    eco_encoding raw_encoding;
} eco_survey_options;

typedef struct eco_survey {
    const char *path;
    eco_place place; /* where the file is named */
    const uint8_t *bytes;
    size_t size;
    eco_survey_options options;
    eco_arena *arena;
    eco_report *report;

    /* The result, in metres and in the order of the file's rows. */
    size_t columns;
    size_t rows;
    float *heights;

    /* The readers' own: a stored number n means base + n / largest x span metres. */
    double base;
    double largest;
    double span;
} eco_survey;

eco_survey_options eco_survey_defaults(void);
/* Tells the format and reads the file. Like all calls here, it has reported why if it fails. */
bool eco_survey_read(eco_survey *survey);

/* ---- For the readers of each format ---------------------------------------------------------- */

bool eco_survey_read_ascii(eco_survey *survey);
bool eco_survey_read_npy(eco_survey *survey);
bool eco_survey_read_png(eco_survey *survey);
bool eco_survey_read_raw(eco_survey *survey);

/* An error about the file as a whole, at the place that names it. */
bool eco_survey_error(const eco_survey *survey, const char *format, ...) ECO_PRINTF(2, 3);
/* Sets the size, if it is within the limits. */
bool eco_survey_resize(eco_survey *survey, double columns, double rows, eco_place place);
/* Makes room for the heights. `largest` is the highest integer that the format holds, or 0 if it
 * holds other numbers. */
bool eco_survey_begin(eco_survey *survey, double largest);

/* Stores a cell, given as NAN if it has no data. If that fails, call eco_survey_refuse. */
ECO_INLINE bool eco_survey_store(eco_survey *survey, size_t cell, double stored) {
    const eco_survey_options *options = &survey->options;
    double metres = options->nodata;
    if (!isnan(stored) && (float)stored != (float)options->missing) {
        metres = survey->base + stored * survey->span / survey->largest;
        metres = metres * options->scale + options->offset;
    }
    survey->heights[cell] = (float)metres;
    /* Far above any ground, and low enough that resampling cannot overflow. It also catches the
     * largest float, a common mark for no data. */
    return fabs(metres) <= 1e30;
}

bool eco_survey_refuse(const eco_survey *survey, size_t cell, double stored, eco_place place);

#endif
