/* The parts of `ecotone diff`. Differences are first described as JSON, and then printed from it.
 */
#ifndef ECO_CLI_DIFF_H
#define ECO_CLI_DIFF_H

#include "command.h"

/* Without the mods, and with them. */
enum { ECO_BEFORE, ECO_AFTER, ECO_SIDES };

/* ---- diff_definitions.c ---------------------------------------------------------------------- */

/* An array with an entry for each definition that was added, changed or removed. */
json_t *eco_diff_definitions(eco_job *job, eco_registry *const registries[ECO_SIDES]);

/* ---- diff_layers.c --------------------------------------------------------------------------- */

/* Two worlds, which are compared one band of rows at a time so that no layer is held whole. */
typedef struct eco_comparison {
    eco_job *job;
    eco_world *worlds[ECO_SIDES]; /* the first is NULL if only the mods define the world */
    const eco_listener *listener;
    eco_grid grid;
    eco_color *picture; /* gets the map, dimmed where nothing changed */
    size_t changed_cells;

    eco_grid band;
    uint8_t *changed;   /* for each of the band's cells */
    eco_arena *scratch; /* emptied after each band */
} eco_comparison;

/* The layers of one name, and how they differ. */
typedef struct eco_pair {
    const eco_layer *layers[ECO_SIDES]; /* NULL on a side that has none of this name and type */
    const eco_layer *layer;             /* one that is there */
    size_t changes;                     /* cells, points, or else 1 if there are any */
    double largest;                     /* of a field */
    json_t *transitions;                /* of labels: cells by old name and new name */

    size_t counts[ECO_SIDES]; /* points, lines or faces */
    size_t added;             /* points */
    size_t removed;
    size_t altered[ECO_MAX_ATTRIBUTES + 1]; /* points, by attribute and then for their height */
} eco_pair;

/* An array with an entry for each layer that differs; NULL if a request fails. */
json_t *eco_diff_layers(eco_comparison *self);

/* ---- diff_shapes.c: each is false if a request fails ----------------------------------------- */

/* Adds the current band's points to the pair's tallies, and marks the cells of those that differ.
 */
bool eco_diff_points(eco_comparison *self, eco_pair *pair);
/* Lines, or a mesh, are the same or they are not. */
bool eco_diff_whole(eco_comparison *self, eco_pair *pair);

#endif
