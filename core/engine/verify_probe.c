/* Asks one step for the same positions in calls of different shapes. */
#include "engine/shapes.h"
#include "engine/verify.h"

enum { CELLS = ECO_PROBE_COLUMNS * ECO_PROBE_ROWS, SQUARES = 4, RACE_NANOSECONDS = 750000 };

/* Uneven, so that the pieces include a lone cell, a row, a column and odd tails of vectors. */
static const size_t column_cuts[] = {0, 1, 8, 25, ECO_PROBE_COLUMNS};
static const size_t row_cuts[] = {0, 1, 14, ECO_PROBE_ROWS};

enum { ACROSS = ECO_COUNT(column_cuts) - 1, PIECES = ACROSS * (ECO_COUNT(row_cuts) - 1) };

typedef struct probe {
    const eco_node *node;
    eco_grid grid;
    eco_batch cells;
    void **values; /* by slot and cell */
    bool races;
} probe;

static eco_version output_of(const eco_node *node, size_t slot) {
    eco_version version = *node->outputs[slot];
    version.node = node;
    return version;
}

/* Most calls are too short to overlap by chance, so one is made again and again on the inputs that
 * the frame has by now. The first result that differs is left in the frame. */
static bool race(const eco_node *node, eco_frame *frame) {
    eco_version version = output_of(node, 0);
    if (!eco_frame_pull(frame, &version)) {
        return false;
    }
    void *const *first = frame->outputs[node->index];
    bool same = true;
    for (uint64_t end = eco_nanoseconds() + RACE_NANOSECONDS; same && eco_nanoseconds() < end;) {
        frame->outputs[node->index] = NULL;
        if (!eco_frame_pull(frame, &version)) {
            return false;
        }
        for (size_t slot = 0; slot < node->output_count; slot++) {
            size_t size = frame->batch.count * eco_value_size(node->outputs[slot]->layer.type);
            same &= memcmp(first[slot], frame->outputs[node->index][slot], size) == 0;
        }
    }
    return true;
}

/* `cells` says which cell each of the frame's positions is. */
static bool run_frame(const probe *self, eco_frame frame, const uint32_t *cells) {
    eco_worker *worker = frame.worker;
    eco_mark mark = eco_arena_mark(worker->values);
    bool sound = eco_frame_open(&frame) && (!self->races || race(self->node, &frame));
    for (size_t slot = 0; sound && slot < self->node->output_count; slot++) {
        eco_version version = output_of(self->node, slot);
        size_t size = eco_value_size(version.layer.type);
        const char *values = eco_frame_pull(&frame, &version);
        sound = values != NULL;
        for (size_t i = 0; sound && i < frame.batch.count; i++) {
            memcpy((char *)self->values[slot] + cells[i] * size, values + i * size, size);
        }
    }
    eco_arena_rewind(worker->values, mark);
    return sound;
}

static bool run_window(eco_worker *worker, const probe *self, size_t column, size_t row,
                       size_t columns, size_t rows) {
    uint32_t cells[CELLS] = {0};
    for (size_t i = 0; i < columns * rows; i++) {
        cells[i] = (uint32_t)((row + i / columns) * ECO_PROBE_COLUMNS + column + i % columns);
    }
    eco_batch batch =
        eco_batch_grid(columns, self->cells.column_x + column, rows, self->cells.row_z + row);
    return run_frame(self, (eco_frame){worker, batch, &self->grid, (int64_t)column, (int64_t)row},
                     cells);
}

/* From the south-east, against the engine's usual order. */
static void run_piece(eco_worker *worker, const void *context, size_t index) {
    const size_t *columns = column_cuts + (PIECES - 1 - index) % ACROSS;
    const size_t *rows = row_cuts + (PIECES - 1 - index) / ACROSS;
    run_window(worker, context, columns[0], rows[0], columns[1] - columns[0], rows[1] - rows[0]);
}

static bool run_lists(eco_worker *worker, const probe *self, eco_manner manner) {
    uint32_t cells[CELLS];
    double x[CELLS];
    double z[CELLS];
    for (uint32_t i = 0; i < CELLS; i++) {
        size_t other = manner == ECO_LISTED ? i : eco_hash(manner, i) % (i + 1);
        cells[i] = i;
        cells[i] = cells[other];
        cells[other] = i;
    }
    for (size_t i = 0; i < CELLS; i++) {
        x[i] = eco_batch_x(&self->cells, cells[i]);
        z[i] = eco_batch_z(&self->cells, cells[i]);
    }
    bool sound = true;
    size_t length = manner == ECO_SCATTERED ? 1 : CELLS;
    for (size_t start = 0; sound && start < CELLS; start += length, length = 2 * length + 1) {
        size_t count = length < CELLS - start ? length : CELLS - start;
        eco_frame frame = {worker, eco_batch_points(count, x + start, z + start)};
        sound = run_frame(self, frame, cells + start);
    }
    return sound;
}

static bool run_cells(eco_worker *worker, const probe *self, eco_manner manner) {
    switch (manner) {
    case ECO_WHOLE:
        return run_window(worker, self, 0, 0, ECO_PROBE_COLUMNS, ECO_PROBE_ROWS);
    case ECO_SPLIT:
        for (size_t i = 0; i < PIECES && !worker->request->failed; i++) {
            run_piece(worker, self, i);
        }
        return !worker->request->failed;
    case ECO_CONCURRENT:
        return eco_worker_loop(worker, ECO_TOP_RANK, NULL, PIECES, run_piece, self);
    default:
        return run_lists(worker, self, manner);
    }
}

static bool probe_values(eco_worker *worker, const eco_node *node, eco_manner manner,
                         eco_record *record) {
    probe self = {node,
                  {record->area, ECO_PROBE_COLUMNS, ECO_PROBE_ROWS},
                  .values = ECO_TAKE(record->arena, void *, node->output_count),
                  .races = manner == ECO_CONCURRENT};
    for (size_t slot = 0; self.values && slot < node->output_count; slot++) {
        self.values[slot] =
            eco_arena_take(record->arena, CELLS, eco_value_size(node->outputs[slot]->layer.type));
    }
    if (!eco_grid_batch(&self.grid, record->arena, &self.cells) || !self.values ||
        eco_arena_failed(record->arena)) {
        return eco_worker_starved(worker);
    }
    bool sound = run_cells(worker, &self, manner);
    for (size_t slot = 0; sound && slot < node->output_count; slot++) {
        eco_record_values(record, &node->outputs[slot]->layer, self.values[slot], &self.cells);
    }
    return sound;
}

static const eco_shapes *find_points(eco_worker *worker, const eco_node *node, size_t slot,
                                     eco_area area, eco_arena *arena) {
    eco_version version = output_of(node, slot);
    eco_shape_query query = {&version, area, true, ECO_TOP_RANK, NULL, arena};
    return eco_find_features(worker, &query);
}

/* The engine runs the squares of one query at once, so those that are to run in turn are first put
 * in the cache one by one. */
static bool probe_points(eco_worker *worker, const eco_node *node, eco_manner manner,
                         eco_record *record) {
    double side = node->tile_size;
    double west = floor((record->area.x + record->area.width / 2) / side);
    double north = floor((record->area.z + record->area.depth / 2) / side);
    bool sound = true;
    for (int i = 0; sound && manner != ECO_CONCURRENT && i < SQUARES; i++) {
        int square = manner == ECO_SPLIT ? SQUARES - 1 - i : i;
        eco_area within = {(west + (square & 1) + 0.25) * side,
                           (north + (square >> 1) + 0.25) * side, side / 2, side / 2};
        sound = find_points(worker, node, 0, within, record->arena) != NULL;
    }
    eco_area all = {(west + 0.01) * side, (north + 0.01) * side, 1.98 * side, 1.98 * side};
    for (size_t slot = 0; sound && slot < node->output_count; slot++) {
        const eco_shapes *points = find_points(worker, node, slot, all, record->arena);
        sound = points != NULL;
        if (sound) {
            eco_record_shapes(record, &node->outputs[slot]->layer, points);
        }
    }
    return sound;
}

bool eco_probe(eco_worker *worker, const eco_node *node, eco_manner manner, uint64_t serial,
               eco_record *record) {
    eco_node uncached = *node;
    eco_digest_integer(&uncached.digest, serial);
    return node->stage->kind == ECO_STAGE_FEATURE ? probe_points(worker, &uncached, manner, record)
                                                  : probe_values(worker, &uncached, manner, record);
}

bool eco_probe_largest(eco_worker *worker, const eco_node *node, eco_area area) {
    enum { ROWS = 64 };
    eco_grid grid = {area, ECO_LARGEST_BATCH / ROWS, ROWS};
    eco_frame frame = {worker, .pixels = &grid};
    eco_version version = output_of(node, 0);
    eco_mark mark = eco_arena_mark(worker->values);
    bool sound = eco_grid_batch(&grid, worker->values, &frame.batch)
                     ? eco_frame_open(&frame) && eco_frame_pull(&frame, &version)
                     : eco_worker_starved(worker);
    eco_arena_rewind(worker->values, mark);
    return sound;
}
