/* A layer on a fixed lattice, cached in square blocks. */
#include "engine/retrace.h"

#include <string.h>

enum {
    BLOCK_BITS = 5,
    BLOCK = 1 << BLOCK_BITS,
    /* Whole blocks are not worth making for lines that are this much sparser than the lattice. */
    SPARSE = 2,
};

typedef struct block_order {
    const eco_version *version;
    const eco_lattice *lattice;
} block_order;

static int64_t block_of(int64_t line) {
    return line >> BLOCK_BITS;
}

static const void *make_block(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    const block_order *order = cell->context;
    double x[BLOCK];
    double z[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
        x[i] = (double)(cell->column * BLOCK + i) * order->lattice->pitch_x;
        z[i] = (double)(cell->row * BLOCK + i) * order->lattice->pitch_z;
    }
    eco_batch batch = eco_batch_grid(BLOCK, x, BLOCK, z);
    void *values = eco_arena_take(arena, batch.count, eco_value_size(order->version->layer.type));
    if (!values) {
        eco_worker_starved(worker);
        return NULL;
    }
    eco_demand demand = {1, &order->version, &values, cell->node->rank + 1};
    return eco_evaluate(worker, &demand, &batch, NULL) ? values : NULL;
}

static const double *positions_of(eco_arena *arena, const int64_t *lines, size_t count,
                                  double pitch) {
    double *positions = ECO_TAKE(arena, double, count);
    for (size_t i = 0; positions && i < count; i++) {
        positions[i] = (double)lines[i] * pitch;
    }
    return positions;
}

static const void *sample_directly(eco_call *call, int input, const eco_lattice *lattice) {
    eco_batch batch = eco_batch_grid(
        lattice->column_count,
        positions_of(call->scratch, lattice->columns, lattice->column_count, lattice->pitch_x),
        lattice->row_count,
        positions_of(call->scratch, lattice->rows, lattice->row_count, lattice->pitch_z));
    return batch.column_x && batch.row_z ? eco_call_sample_one(call, &batch, input) : NULL;
}

static bool is_sparse(const int64_t *lines, size_t count) {
    return count == 0 || lines[count - 1] - lines[0] >= (int64_t)(SPARSE * count);
}

/* The end of the lines from `first` on that lie in its block. */
static size_t end_of_block(const int64_t *lines, size_t count, size_t first) {
    size_t end = first;
    while (end < count && block_of(lines[end]) == block_of(lines[first])) {
        end++;
    }
    return end;
}

/* Inlined with a constant `size`, so that each copy is one move. */
ECO_INLINE void copy_block(const eco_lattice *lattice, size_t column, size_t row, size_t size,
                           const char *block, char *values) {
    size_t column_end = end_of_block(lattice->columns, lattice->column_count, column);
    size_t row_end = end_of_block(lattice->rows, lattice->row_count, row);
    for (; row < row_end; row++) {
        const char *from = block + (size_t)(lattice->rows[row] & (BLOCK - 1)) * BLOCK * size;
        char *to = values + row * lattice->column_count * size;
        for (size_t i = column; i < column_end; i++) {
            memcpy(to + i * size, from + (size_t)(lattice->columns[i] & (BLOCK - 1)) * size, size);
        }
    }
}

const void *eco_call_lattice(eco_call *call, int input, const eco_lattice *lattice) {
    eco_running *running = (eco_running *)call;
    size_t columns = lattice->column_count;
    size_t rows = lattice->row_count;
    block_order order = {eco_running_values(running, input), lattice};
    if (!order.version) {
        return NULL;
    }
    if (is_sparse(lattice->columns, columns) || is_sparse(lattice->rows, rows)) {
        return sample_directly(call, input, lattice);
    }
    size_t size = eco_value_size(order.version->layer.type);
    char *values = eco_arena_take(call->scratch, columns * rows, size);
    eco_cell cell = {order.version->node, .context = &order, .minor = true};
    double identity[] = {lattice->pitch_x, lattice->pitch_z, (double)order.version->slot,
                         order.version->reading};
    eco_digest_bytes(&cell.lattice, identity, sizeof identity);
    for (size_t row = 0; values && row < rows; row = end_of_block(lattice->rows, rows, row)) {
        for (size_t column = 0; column < columns;
             column = end_of_block(lattice->columns, columns, column)) {
            cell.column = block_of(lattice->columns[column]);
            cell.row = block_of(lattice->rows[row]);
            eco_entry *entry = eco_worker_obtain(running->worker, &cell, make_block);
            if (!entry) {
                return NULL;
            }
            if (size == sizeof(eco_label)) {
                copy_block(lattice, column, row, sizeof(eco_label), entry->value, values);
            } else {
                copy_block(lattice, column, row, sizeof(float), entry->value, values);
            }
            eco_cache_unpin(running->worker->request->world->cache, entry);
        }
    }
    eco_query query = {ECO_ASKS_LATTICE,
                       {0, 0, lattice->pitch_x, lattice->pitch_z},
                       {columns, rows},
                       {lattice->columns, lattice->rows}};
    eco_trace_query(running, &query, 1, &input, (const void *[]){values});
    return values;
}
