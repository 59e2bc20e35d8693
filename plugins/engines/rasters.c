/* Writes many rasters side by side, a band of rows at a time, so that memory does not grow with
 * their size and the layers are evaluated once for all of them. */
#include "engines.h"

enum { BAND_SAMPLES = 1 << 20, BAND_WEIGHTS = 1 << 26, LEAST_ROWS = 16, LINE_BYTES = 8 };

/* Beyond its ends, an axis goes on as its neighbour's does, to the bit. */
double eco_corner(const eco_axis *axis, int64_t index) {
    double cells = (double)axis->cells;
    double laps = floor((double)index / cells);
    return (axis->start + laps * axis->span) + axis->span * ((double)index - laps * cells) / cells;
}

typedef struct sink {
    eco_file *file;
    eco_png_rows *png;
    uint8_t *line;
    uint8_t *held; /* all rows, if they are to be written in reverse */
    size_t row_size;
} sink;

typedef struct pass {
    eco_writer *writer;
    sink *sinks;
    unsigned needs;
    eco_band band;
} pass;

static bool open_sink(const pass *self, const eco_raster_file *raster, sink *to) {
    eco_call *call = self->writer->call;
    const eco_subject *subject = raster->subject;
    size_t columns = self->band.columns;
    size_t rows = self->band.corners->down.count;
    to->file = eco_bundle_create(self->writer, raster->name);
    to->line = eco_arena_take(call->scratch, columns, LINE_BYTES);
    to->row_size = columns * (size_t)(subject->channels * subject->bits / 8);
    if (!to->file || !to->line) {
        return false;
    }
    if (raster->packing == ECO_RAW_SOUTH_FIRST) {
        to->held = eco_arena_take(call->scratch, rows, to->row_size);
        return to->held != NULL;
    }
    if (raster->packing == ECO_PNG) {
        eco_png png = eco_png_into(call, to->file, columns, rows);
        to->png = eco_png_begin(&png, subject->channels, subject->bits);
        return to->png != NULL;
    }
    return true;
}

static void write_band(void *context, size_t index) {
    const pass *self = context;
    const eco_band *band = &self->band;
    const eco_raster_file *raster = &self->writer->rasters[index];
    const sink *to = &self->sinks[index];
    size_t all = band->corners->down.count;
    for (size_t row = 0; row < band->rows; row++) {
        raster->subject->paint(band, raster, row, to->line);
        if (to->png) {
            eco_png_add_row(to->png, to->line);
        } else if (to->held) {
            memcpy(to->held + (all - 1 - band->first_row - row) * to->row_size, to->line,
                   to->row_size);
        } else {
            eco_file_write(to->file, to->line, to->row_size);
        }
    }
    if (to->held && band->first_row + band->rows == all) {
        eco_file_write(to->file, to->held, all * to->row_size);
    }
}

static const double *list_corners(const eco_axis *axis, int64_t first, size_t count,
                                  eco_arena *arena) {
    double *positions = ECO_TAKE(arena, double, count);
    for (size_t i = 0; positions && i < count; i++) {
        positions[i] = eco_corner(axis, first + (int64_t)i);
    }
    return positions;
}

/* The margin is for blending, and for the far corners of the cells that points stand in. */
static bool sample_band(pass *self) {
    eco_call *call = self->writer->call;
    eco_band *band = &self->band;
    size_t side = band->radius[0] > 0 ? band->radius[0] : 1;
    size_t top = band->radius[1] > 0 ? band->radius[1] : 1;
    size_t rows = band->rows + 2 * top;
    band->stride = band->columns + 2 * side;
    eco_batch batch = eco_batch_grid(
        band->stride,
        list_corners(&band->corners->across, -(int64_t)side, band->stride, call->scratch), rows,
        list_corners(&band->corners->down, (int64_t)band->first_row - (int64_t)top, rows,
                     call->scratch));
    int inputs[SAMPLED_COUNT];
    for (int i = 0; i < SAMPLED_COUNT; i++) {
        inputs[i] = self->needs & 1U << i ? band->bundle->inputs[i] : -1;
    }
    if (!batch.column_x || !batch.row_z ||
        !eco_call_sample(call, &batch, SAMPLED_COUNT, inputs, band->values)) {
        return false;
    }
    for (int i = 0; i < SAMPLED_COUNT; i++) {
        if (band->values[i]) {
            size_t size = eco_value_size(eco_call_layer(call, inputs[i])->type);
            band->values[i] = (const char *)band->values[i] + (top * band->stride + side) * size;
        }
    }
    return true;
}

/* From the lowest ground to the highest ground or water. */
static bool note_heights(eco_span *found, const eco_band *band, eco_arena *arena) {
    float *restrict tops = ECO_TAKE(arena, float, band->columns);
    for (size_t row = 0; tops && row < band->rows; row++) {
        const float *height = eco_field_row(band, HEIGHT, row);
        const float *depth = eco_field_row(band, WATER, row);
        for (size_t i = 0, count = band->columns; i < count; i++) {
            tops[i] = height[i] + (depth ? depth[i] : 0);
        }
        found->min = eco_min(found->min, eco_span_of_field(height, band->columns).min);
        found->max = eco_max(found->max, eco_span_of_field(tops, band->columns).max);
    }
    return tops != NULL;
}

static bool write_rows(pass *self) {
    eco_writer *writer = self->writer;
    eco_call *call = writer->call;
    eco_band *band = &self->band;
    if (!sample_band(self)) {
        return false;
    }
    if (band->values[LABELS]) {
        band->weights =
            eco_arena_take(call->scratch, band->bundle->labels.count * band->rows, band->columns);
        if (!band->weights) {
            return false;
        }
        eco_weigh(band, call->parallel);
    }
    eco_parallel_for(call->parallel, writer->raster_count, write_band, self);
    if (band->corners != &band->bundle->corners) {
        return true;
    }
    return note_heights(&writer->heights, band, call->scratch) && eco_write_points(writer, band);
}

static size_t radius_of(const eco_axis *axis, double blend) {
    double samples = floor(blend * (double)axis->cells / axis->span + 0.5);
    return blend > 0 ? (size_t)fmin(fmax(samples, 1), ECO_MOST_RADIUS) : 0;
}

static bool write_bands(pass *self) {
    eco_call *call = self->writer->call;
    eco_band *band = &self->band;
    size_t samples = eco_min_size(BAND_SAMPLES, BAND_WEIGHTS / (band->bundle->labels.count + 1));
    size_t step = samples / band->columns + LEAST_ROWS;
    size_t all = band->corners->down.count;
    if (self->needs & 1U << LABELS) {
        band->radius[0] = radius_of(&band->corners->across, band->bundle->blend);
        band->radius[1] = radius_of(&band->corners->down, band->bundle->blend);
    }
    for (; band->first_row < all; band->first_row += step) {
        eco_mark mark = eco_arena_mark(call->scratch);
        band->rows = eco_min_size(step, all - band->first_row);
        if (!eco_call_progress(call, (double)band->first_row / (double)all) || !write_rows(self)) {
            return false;
        }
        eco_arena_rewind(call->scratch, mark);
    }
    return true;
}

bool eco_write_rasters(eco_writer *writer, const eco_corners *corners) {
    eco_mark mark = eco_arena_mark(writer->call->scratch);
    pass self = {writer, ECO_CLEAR(writer->call->scratch, sink, writer->raster_count),
                 .band = {writer->bundle, corners, .columns = corners->across.count}};
    if (!self.sinks) {
        return false;
    }
    bool sound = true;
    for (size_t i = 0; sound && i < writer->raster_count; i++) {
        self.needs |= writer->rasters[i].subject->needs;
        sound = open_sink(&self, &writer->rasters[i], &self.sinks[i]);
    }
    sound = sound && write_bands(&self);
    for (size_t i = 0; i < writer->raster_count; i++) {
        sound &= !self.sinks[i].png || eco_png_end(self.sinks[i].png);
    }
    writer->raster_count = 0;
    eco_arena_rewind(writer->call->scratch, mark);
    return sound;
}
