/* Tables as CSV. Blocks of rows are printed in parallel. */
#include "common.h"

#include <ecotone/decimal.h>
#include <string.h>

/* Rows are printed into this many blocks at a time, each of about this many bytes at most. */
enum { BLOCKS = 16, BLOCK_SIZE = 1 << 19 };

typedef struct cell {
    const char *text;
    size_t size;
} cell;

typedef struct printer {
    const eco_table *table;
    const cell *names[ECO_MOST_COLUMNS]; /* of each column of labels; else NULL */
    size_t row_size;                     /* the most that a row can take */
    size_t block_rows;
    size_t first_row; /* of the blocks in hand */
    char *text;
    size_t sizes[BLOCKS];
} printer;

void eco_table_add_attributes(eco_table *table, const eco_layer *layer, const eco_shapes *points) {
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *attribute = &layer->attributes[i];
        table->columns[table->column_count++] =
            attribute->type == ECO_LABELS
                ? (eco_column){attribute->name, .labels = points->attributes[i], &attribute->labels}
                : (eco_column){attribute->name, .numbers = points->attributes[i]};
    }
}

/* Quotes a name as RFC 4180 asks, and also where some spreadsheets would split it. An apostrophe
 * keeps one that starts like a formula from being run as one. `text` is NULL when out of memory. */
static cell quote(eco_arena *arena, const char *name) {
    char *text = ECO_TAKE(arena, char, 2 * strlen(name) + 3);
    if (!text) {
        return (cell){NULL, 0};
    }
    bool quoted = strpbrk(name, "\",;\t\r\n") != NULL;
    size_t size = 0;
    if (quoted) {
        text[size++] = '"';
    }
    if (strspn(name + strspn(name, " "), "=+-@\t\r\n") > 0) {
        text[size++] = '\'';
    }
    for (; *name; name++) {
        text[size++] = *name;
        if (*name == '"') {
            text[size++] = '"';
        }
    }
    if (quoted) {
        text[size++] = '"';
    }
    return (cell){text, size};
}

static bool quote_labels(eco_arena *arena, printer *self) {
    for (size_t i = 0; i < self->table->column_count; i++) {
        const eco_labels *labels = self->table->columns[i].names;
        size_t widest = ECO_NUMBER_CHARS;
        cell *names = labels ? ECO_TAKE(arena, cell, labels->count) : NULL;
        for (size_t label = 0; names && label < labels->count; label++) {
            names[label] = quote(arena, labels->names[label]);
            widest = names[label].size > widest ? names[label].size : widest;
        }
        self->names[i] = names;
        self->row_size += widest + 1;
    }
    return !eco_arena_failed(arena);
}

bool eco_table_write_header(eco_call *call, eco_file *file, const eco_table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        cell name = quote(call->scratch, table->columns[i].name);
        if (!name.text) {
            return false;
        }
        eco_file_write(file, name.text, name.size);
        eco_file_write(file, i + 1 < table->column_count ? "," : "\n", 1);
    }
    return true;
}

static char *print_row(const printer *self, size_t row, char *end) {
    for (size_t i = 0; i < self->table->column_count; i++) {
        const eco_column *column = &self->table->columns[i];
        if (self->names[i]) {
            cell name = self->names[i][column->labels[row]];
            end = (char *)memcpy(end, name.text, name.size) + name.size;
        } else if (column->lengths) {
            end = eco_print_thousandths(end, column->lengths[row]);
        } else {
            end = eco_print_float(end, column->numbers[row]);
        }
        *end++ = ',';
    }
    end[-1] = '\n';
    return end;
}

static char *block_text(const printer *self, size_t block) {
    return self->text + block * self->block_rows * self->row_size;
}

static void print_block(void *context, size_t block) {
    printer *self = context;
    size_t first = self->first_row + block * self->block_rows;
    char *end = block_text(self, block);
    for (size_t row = first; row < first + self->block_rows && row < self->table->rows; row++) {
        end = print_row(self, row, end);
    }
    self->sizes[block] = (size_t)(end - block_text(self, block));
}

bool eco_table_write_rows(eco_call *call, eco_file *file, const eco_table *table) {
    printer self = {table, .row_size = 1};
    if (!quote_labels(call->scratch, &self)) {
        return false;
    }
    self.block_rows = eco_min_size(BLOCK_SIZE / self.row_size, table->rows / BLOCKS) + 1;
    self.text = eco_arena_take(call->scratch, BLOCKS * self.block_rows, self.row_size);
    if (!self.text) {
        return false;
    }
    for (; self.first_row < table->rows; self.first_row += BLOCKS * self.block_rows) {
        eco_parallel_for(call->parallel, BLOCKS, print_block, &self);
        for (size_t block = 0; block < BLOCKS; block++) {
            eco_file_write(file, block_text(&self, block), self.sizes[block]);
        }
    }
    return true;
}
