/* A world-wide pattern of points with a given density and least spacing, any part of which can be
 * found alone.
 *
 * Each cell of a lattice holds one candidate, anywhere in it, with a random priority. A candidate
 * stays unless one that stays, and has a higher priority, is too close. That is random sequential
 * adsorption, worked out lazily: chains of ever higher priority end within a few steps. One
 * candidate a cell makes counts far steadier than chance would. */
#ifndef PATTERN_H
#define PATTERN_H

#include <ecotone/plugin.h>

/* The most points that a pattern holds on each square of its spacing. */
#define ECO_MOST_CROWDING 0.58

/* Lengths are in millimetres, and positions are whole numbers of them. */
typedef struct eco_pattern {
    uint64_t stream;
    double spacing;
    double cell[2];    /* along x and z */
    int64_t period[2]; /* in cells; 0 for none */
    int64_t reach[2];  /* the cells to each side that can hold a rival */
} eco_pattern;

/* `density` is per m² and above 0, and `spacing` in metres. */
eco_pattern eco_pattern_make(uint64_t stream, double density, double spacing, eco_extent extent);

typedef struct eco_spot {
    double x;
    double z;
    uint64_t bits; /* its priority, and the source of all that is random about it */
} eco_spot;

/* Whether two points break a spacing. Exactly at it counts as too close, so that a check in
 * floating point finds no pair a hair short. */
ECO_INLINE bool eco_too_close(const eco_spot *a, const eco_spot *b, double spacing) {
    double east = a->x - b->x;
    double south = a->z - b->z;
    return east * east + south * south <= spacing * spacing;
}

/* Says whether a candidate is worth settling. */
typedef bool eco_spot_filter(const void *context, const eco_spot *spot);

/* The pattern's points in `area`, which is in metres, among those that pass the filter. They lie in
 * `arena`; NULL when out of memory. */
eco_spot *eco_pattern_find(const eco_pattern *pattern, eco_area area, eco_spot_filter *filter,
                           const void *context, eco_arena *arena, size_t *count);

#endif
