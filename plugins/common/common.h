/* What the shipped exports share. It is built on the public headers, as they are. */
#ifndef ECO_COMMON_H
#define ECO_COMMON_H

#include "encode.h"

#include <ecotone/exporting.h>

/* An input that an export samples for itself, if the world has it. */
#define ECO_IF_ANY (ECO_OPTIONAL | ECO_ON_DEMAND)

/* ---- exporting.c ----------------------------------------------------------------------------- */

/* A picture that goes into `file`. Its `context` is NULL if that is. */
eco_png eco_png_into(eco_call *call, eco_file *file, size_t columns, size_t rows);
/* Whether heights that span `found` reach beyond the world's range; if so, warns of it. */
bool eco_warn_if_clipped(const eco_call *call, const char *file, eco_span found);
/* The same, but a label that names a biome has its colour. */
eco_color *eco_label_colors(eco_setup *setup, const eco_labels *labels);

/* ---- quote.c --------------------------------------------------------------------------------- */

/* Text as a JSON string, in scratch. */
const char *eco_json_quote(eco_call *call, const char *text);

/* ---- table.c --------------------------------------------------------------------------------- */

/* A column of CSV. It has one of the three kinds of value. */
typedef struct eco_column {
    const char *name;
    const double *lengths; /* printed to three decimals */
    const float *numbers;
    const eco_label *labels;
    const eco_labels *names; /* of `labels` */
} eco_column;

enum { ECO_MOST_COLUMNS = 3 + ECO_MAX_ATTRIBUTES };

typedef struct eco_table {
    size_t rows;
    size_t column_count;
    eco_column columns[ECO_MOST_COLUMNS];
} eco_table;

/* Adds a column for each attribute of a layer of points. */
void eco_table_add_attributes(eco_table *table, const eco_layer *layer, const eco_shapes *points);
bool eco_table_write_header(eco_call *call, eco_file *file, const eco_table *table);
bool eco_table_write_rows(eco_call *call, eco_file *file, const eco_table *table);

#endif
