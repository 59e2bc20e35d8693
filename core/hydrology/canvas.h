/* A batch of positions, arranged so that those near a segment can be found. */
#ifndef ECO_HYDROLOGY_CANVAS_H
#define ECO_HYDROLOGY_CANVAS_H

#include <ecotone/arena.h>
#include <ecotone/space.h>

/* The positions, row by row of a grid of cells. `x` and `z` can be read in whole vectors. */
typedef struct eco_canvas {
    const eco_batch *batch;
    eco_area bounds;
    size_t columns;
    size_t rows;
    const double *x;
    const double *z;
    /* These two are NULL if the batch is itself the grid. */
    const uint32_t *starts; /* each cell's first position */
    const uint32_t *places; /* where each position of the batch has gone */
} eco_canvas;

/* Cells from `first` up to `end`, each a column and a row. */
typedef struct eco_window {
    size_t first[2];
    size_t end[2];
} eco_window;

/* `batch` is not empty, and has `x` and `z`. False when out of memory. */
bool eco_canvas_lay_out(eco_canvas *canvas, const eco_batch *batch, eco_arena *scratch);
/* Finds cells that hold all that is within `margin` of the segment from (x[0], z[0]) to
 * (x[1], z[1]). False if there are none. */
bool eco_canvas_window(const eco_canvas *canvas, const double *x, const double *z, double margin,
                       eco_window *window);

/* The first position in a cell, or after it if it is empty. `column` may be one past the last. */
ECO_INLINE size_t eco_canvas_start(const eco_canvas *canvas, size_t column, size_t row) {
    size_t cell = row * canvas->columns + column;
    return canvas->starts ? canvas->starts[cell] : cell;
}

#endif
