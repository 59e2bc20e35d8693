/* Pulls layers' values through the plan. */
#ifndef ECO_ENGINE_EVALUATE_H
#define ECO_ENGINE_EVALUATE_H

#include "engine/request.h"

/* For positions that are the middles of faces, those faces, which then need no search. */
typedef struct eco_middles {
    const eco_node *mesh; /* NULL for any other positions */
    const uint32_t *faces;
} eco_middles;

/* Twice a tile, so that a stage that samples around its own tile does not pay for a second one. */
#define ECO_LARGEST_BATCH 8192

/* Some positions, and all that has been worked out at them. */
typedef struct eco_frame {
    eco_worker *worker;
    eco_batch batch;
    const eco_grid *pixels; /* NULL unless the batch is a part of these, starting at: */
    int64_t column;
    int64_t row;
    void ***outputs;                 /* by node and slot; NULL until needed */
    struct eco_location *locations;  /* of the positions, in the meshes that have been read */
    struct eco_frame_shares *shares; /* of the positions, among an endless world's regions */
    eco_middles middles;
    eco_digest positions; /* zeros until recent.c needs it */
} eco_frame;

/* Makes room for what will be worked out. */
bool eco_frame_open(eco_frame *frame);
/* Gives its batch `x` and `z`. Stages always get them; a frame that only reads regions need not. */
bool eco_frame_spell_out(eco_frame *frame);
/* A version's values at the frame's positions; NULL if the request fails. */
const void *eco_frame_pull(eco_frame *frame, const eco_version *version);

/* Layers to evaluate, and where their values go. */
typedef struct eco_demand {
    size_t count;
    const eco_version *const *versions;
    void *const *values;
    size_t rank;      /* above that of every version's node */
    const char *work; /* the name to report progress under, or NULL */
    eco_middles middles;
} eco_demand;

/* Evaluates tile by tile, on all threads if there are several tiles. `pixels` is NULL, or the grid
 * whose cells the batch holds. */
bool eco_evaluate(eco_worker *worker, const eco_demand *demand, const eco_batch *batch,
                  const eco_grid *pixels);
/* An order for the tiles of a grid in which each soon follows its neighbours, so that regions are
 * done with before they leave the cache. It lies in the worker's `values`. */
bool eco_order_tiles(eco_worker *worker, size_t columns, size_t rows, const uint32_t **order);

#endif
