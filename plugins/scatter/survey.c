#include "survey.h"

#include <math.h>

/* A position's nodes start one line before the line at or before it. */
enum { BEFORE = 1, AROUND = 4 };

/* More than any rounding error, in metres. */
static const double SLACK = 0.001;

static int64_t first_line(const eco_survey *survey, int axis, double millimetres) {
    return (int64_t)floor(millimetres * survey->per_millimetre[axis]) - BEFORE;
}

static const int64_t *list_lines(eco_survey *survey, int axis, double start, double span,
                                 eco_arena *arena) {
    int64_t first = first_line(survey, axis, (start - SLACK) * 1000);
    size_t count =
        (size_t)(first_line(survey, axis, (start + span + SLACK) * 1000) - first) + AROUND;
    survey->first[axis] = first;
    survey->lines[axis] = count;
    int64_t *lines = ECO_TAKE(arena, int64_t, count);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = first + (int64_t)i;
    }
    return lines;
}

/* Nodes come row by row. */
static void widen(eco_node_span *span, size_t column, size_t row) {
    if (span->count++ == 0) {
        span->first[0] = column;
        span->first[1] = row;
    }
    span->first[0] = column < span->first[0] ? column : span->first[0];
    span->last[0] = column > span->last[0] ? column : span->last[0];
    span->last[1] = row;
}

bool eco_survey_take(eco_survey *survey, eco_call *call, const eco_scatter *scatter,
                     eco_area area) {
    const double *pitch = scatter->pitch;
    *survey = (eco_survey){{pitch[0], pitch[1]}, {0.001 / pitch[0], 0.001 / pitch[1]}};
    const int64_t *columns = list_lines(survey, 0, area.x, area.width, call->scratch);
    const int64_t *rows = list_lines(survey, 1, area.z, area.depth, call->scratch);
    eco_lattice lattice = {pitch[0], pitch[1], survey->lines[0], columns, survey->lines[1], rows};
    size_t count = lattice.column_count * lattice.row_count;
    survey->tables = ECO_TAKE(call->scratch, int, count);
    survey->wanted = ECO_TAKE(call->scratch, uint8_t, count);
    survey->spans = ECO_CLEAR(call->scratch, eco_node_span, scatter->table_count);
    const eco_label *biomes =
        eco_arena_failed(call->scratch) ? NULL : eco_call_lattice(call, BIOME, &lattice);
    for (size_t row = 0, node = 0; biomes && row < lattice.row_count; row++) {
        for (size_t column = 0; column < lattice.column_count; column++, node++) {
            int table = survey->tables[node] = scatter->table_of[biomes[node]];
            if (table >= 0) {
                widen(&survey->spans[table], column, row);
            }
        }
    }
    return biomes != NULL;
}

static bool cut_axis(const eco_survey *survey, const eco_node_span *span, int axis, double *start,
                     double *length) {
    double first = (double)(survey->first[axis] + (int64_t)span->first[axis]);
    double last = (double)(survey->first[axis] + (int64_t)span->last[axis]);
    double end = fmin(*start + *length, (last + BEFORE + 1) * survey->pitch[axis] + SLACK);
    *start = fmax(*start, (first + BEFORE + 1 - AROUND) * survey->pitch[axis] - SLACK);
    *length = end - *start;
    return *length > 0;
}

/* Each mark also covers the one `step` after it. */
static void spread(uint8_t *marks, size_t count, size_t step) {
    for (size_t i = 0; i + step < count; i++) {
        marks[i] |= marks[i + step];
    }
}

bool eco_survey_focus(eco_survey *survey, size_t table, eco_area *area) {
    const eco_node_span *span = &survey->spans[table];
    if (!cut_axis(survey, span, 0, &area->x, &area->width) ||
        !cut_axis(survey, span, 1, &area->z, &area->depth)) {
        return false;
    }
    size_t count = survey->lines[0] * survey->lines[1];
    const int *tables = survey->tables;
    uint8_t *wanted = survey->wanted;
    for (size_t i = 0; i < count; i++) {
        wanted[i] = tables[i] == (int)table;
    }
    for (size_t step = 1; step < AROUND; step *= 2) {
        spread(wanted, count, step);
        spread(wanted, count, step * survey->lines[0]);
    }
    return true;
}

bool eco_survey_wants(const void *survey, const eco_spot *spot) {
    const eco_survey *self = survey;
    size_t column = (size_t)(first_line(self, 0, spot->x) - self->first[0]);
    size_t row = (size_t)(first_line(self, 1, spot->z) - self->first[1]);
    return self->wanted[row * self->lines[0] + column];
}
