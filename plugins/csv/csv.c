/* Layers of points as CSV, one row each. Blocks of rows are printed in parallel. */
#include <ecotone/decimal.h>
#include <ecotone/exporting.h>
#include <string.h>

/* Rows are printed into this many blocks at a time, each of about this many bytes at most. */
enum { BLOCKS = 16, BLOCK_SIZE = 1 << 19 };

typedef struct cell {
    const char *text;
    size_t size;
} cell;

typedef struct table {
    const eco_layer *layer;
    const eco_shapes *points;
    const cell *names[ECO_MAX_ATTRIBUTES]; /* of each attribute of labels; else NULL */
    size_t row_size;                       /* the most that a row can take */
    size_t block_rows;
    size_t first_row; /* of the blocks in hand */
    char *text;
    size_t sizes[BLOCKS];
} table;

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

static bool quote_labels(eco_arena *arena, table *rows) {
    rows->row_size = 3 * (ECO_NUMBER_CHARS + 1);
    for (size_t i = 0; i < rows->layer->attribute_count; i++) {
        const eco_attribute *attribute = &rows->layer->attributes[i];
        size_t widest = ECO_NUMBER_CHARS;
        cell *names =
            attribute->type == ECO_LABELS ? ECO_TAKE(arena, cell, attribute->labels.count) : NULL;
        for (size_t label = 0; names && label < attribute->labels.count; label++) {
            names[label] = quote(arena, attribute->labels.names[label]);
            widest = names[label].size > widest ? names[label].size : widest;
        }
        rows->names[i] = names;
        rows->row_size += widest + 1;
    }
    return !eco_arena_failed(arena);
}

static bool write_header(eco_arena *arena, eco_file *file, const eco_layer *layer) {
    eco_file_print(file, "x,z,height");
    for (size_t i = 0; i < layer->attribute_count; i++) {
        cell name = quote(arena, layer->attributes[i].name);
        if (!name.text) {
            return false;
        }
        eco_file_print(file, ",%.*s", (int)name.size, name.text);
    }
    eco_file_print(file, "\n");
    return true;
}

static char *print_row(const table *rows, size_t row, char *end) {
    const eco_shapes *points = rows->points;
    end = eco_print_thousandths(end, points->x[row]);
    *end++ = ',';
    end = eco_print_thousandths(end, points->z[row]);
    *end++ = ',';
    end = eco_print_float(end, points->height[row]);
    for (size_t i = 0; i < rows->layer->attribute_count; i++) {
        *end++ = ',';
        if (rows->names[i]) {
            cell name = rows->names[i][((const eco_label *)points->attributes[i])[row]];
            end = (char *)memcpy(end, name.text, name.size) + name.size;
        } else {
            end = eco_print_float(end, ((const float *)points->attributes[i])[row]);
        }
    }
    *end++ = '\n';
    return end;
}

static char *block_text(const table *rows, size_t block) {
    return rows->text + block * rows->block_rows * rows->row_size;
}

static void print_block(void *context, size_t block) {
    table *rows = context;
    size_t first = rows->first_row + block * rows->block_rows;
    char *end = block_text(rows, block);
    for (size_t row = first; row < first + rows->block_rows && row < rows->points->count; row++) {
        end = print_row(rows, row, end);
    }
    rows->sizes[block] = (size_t)(end - block_text(rows, block));
}

static bool write_points(eco_call *call, eco_file *file, table *rows) {
    if (!write_header(call->scratch, file, rows->layer) || !quote_labels(call->scratch, rows)) {
        return false;
    }
    rows->block_rows = BLOCK_SIZE / rows->row_size + 1;
    rows->text = eco_arena_take(call->scratch, BLOCKS * rows->block_rows, rows->row_size);
    if (!rows->text) {
        return false;
    }
    for (; rows->first_row < rows->points->count; rows->first_row += BLOCKS * rows->block_rows) {
        if (!eco_call_progress(call, (double)rows->first_row / (double)rows->points->count)) {
            return false;
        }
        eco_parallel_for(call->parallel, BLOCKS, print_block, rows);
        for (size_t block = 0; block < BLOCKS; block++) {
            eco_file_write(file, block_text(rows, block), rows->sizes[block]);
        }
    }
    return true;
}

static bool prepare(eco_setup *setup, void *state) {
    return eco_select_all(setup, state, ECO_POINTS);
}

static bool run(eco_call *call, const void *state) {
    const eco_selection *layers = state;
    for (size_t i = 0; i < layers->count; i++) {
        int input = layers->items[i].input;
        table rows = {eco_call_layer(call, input), eco_call_shapes(call, input, call->area)};
        eco_file *file = rows.points ? eco_create_selected(call, layers->items[i], "csv") : NULL;
        if (!file || !write_points(call, file, &rows)) {
            return false;
        }
    }
    return true;
}

static const eco_stage stage = {
    .name = "csv",
    .help = "Writes LAYER.csv for each layer of points, such as trees",
    .kind = ECO_STAGE_EXPORT,
    .state_size = sizeof(eco_selection),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("csv", .stages = ECO_STAGES(&stage));
