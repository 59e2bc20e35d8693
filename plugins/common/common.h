/* What the shipped exports share. It is built on the public headers, as they are. */
#ifndef ECO_COMMON_H
#define ECO_COMMON_H

#include "encode.h"

#include <ecotone/exporting.h>

/* An input that an export samples for itself, if the world has it. */
#define ECO_IF_ANY (ECO_OPTIONAL | ECO_ON_DEMAND)

#define ECO_GRADIENT_PARAM(name, help, fallback) \
    { name, ECO_REFERENCE, help, fallback, .flags = ECO_IN_PLACE, .kind = "gradients" }
#define ECO_TINT_PARAM \
    ECO_GRADIENT_PARAM("tint", "The ground's colour by height, where it has no other", \
                       "height_tint")
#define ECO_SEA_PARAM ECO_GRADIENT_PARAM("sea", "The sea's colour by depth", "sea_water")
#define ECO_FRESH_PARAM \
    ECO_GRADIENT_PARAM("fresh", "The colour of lakes and rivers by depth", "fresh_water")
#define ECO_BARK_PARAM \
    { "bark", ECO_COLOR, "The trunks of generated shapes", "\"#5d4935\"" }
#define ECO_GROUND_PARAM \
    { "ground", ECO_TEXT, "A layer of colours for the terrain, in place of `color`" }

/* ---- exporting.c ----------------------------------------------------------------------------- */

/* A picture that goes into `file`. Its `context` is NULL if that is. */
eco_png eco_png_into(eco_call *call, eco_file *file, size_t columns, size_t rows);
/* Whether heights that span `found` reach beyond the world's range; if so, warns of it. */
bool eco_warn_if_clipped(const eco_call *call, const char *file, eco_span found);
/* As eco_hashed_colors, but a label that names a biome has its colour. */
eco_color *eco_label_colors(eco_setup *setup, const eco_labels *labels);
/* The indices of `count` of `total` points, in order, each as likely as any other. In scratch. */
const uint32_t *eco_thin(eco_call *call, size_t total, size_t count);
/* Writes the layers in turn, and gives back the scratch that each one took. */
bool eco_write_each(eco_call *call, const eco_selection *layers,
                    bool (*write)(eco_call *call, eco_selected layer));

/* ---- quote.c --------------------------------------------------------------------------------- */

/* Text as a JSON string, in scratch. */
const char *eco_json_quote(eco_call *call, const char *text);

/* ---- sizes.c --------------------------------------------------------------------------------- */

/* The lengths that a format allows for its longer side. */
typedef struct eco_sizes {
    const char *unit;            /* "samples" */
    size_t (*nth)(size_t index); /* rising, and 0 past the last */
    int alias;    /* a length plus this means the same: -1 where it is natural to count cells */
    size_t usual; /* the most to take unasked; 0 for no such limit */
} eco_sizes;

/* An `nth` for every length up to 4096. */
size_t eco_any_size(size_t index);

#define ECO_SIZE_PARAM(help) \
    { "size", ECO_INTEGER, help ", in place of --pixels", NULL, "[1, 65536]" }

/* Sets `grid` to the order's, scaled to the length that `size` or --pixels asks for, or to the
 * nearest that is allowed. */
bool eco_choose_size(eco_setup *setup, const eco_sizes *sizes, eco_grid *grid);
/* For a format that settles its shorter side for itself: objects if the user asked for another. */
bool eco_check_shape(eco_setup *setup, size_t columns, size_t rows);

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
