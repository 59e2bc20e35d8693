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

/* A rival lies at most this many cells away along each axis. */
enum { ECO_MOST_REACH = 3, ECO_MOST_NEIGHBOURS = 48 };

/* Lengths are in millimetres, and positions are whole numbers of them. */
typedef struct eco_pattern {
    uint64_t stream;
    double spacing;
    double cell[2];    /* along x and z */
    int64_t period[2]; /* in cells; 0 for none */
    double share;      /* of the points that stay, those that are used */
    int64_t reach;     /* the cells to each side that can hold a rival */
    size_t neighbour_count;
    int8_t neighbours[ECO_MOST_NEIGHBOURS][2]; /* those cells, as steps along x and z */
} eco_pattern;

/* `density` is per m² and above 0, and `spacing` in metres. A world that wraps must be at least
 * that spacing across, and at least a metre. */
eco_pattern eco_pattern_make(uint64_t stream, double density, double spacing, eco_extent extent);

typedef struct eco_spot {
    double x;
    double z;
    uint64_t bits; /* its priority, and the source of all that is random about it */
} eco_spot;

/* The random numbers of a position, each between 0 and 1. */
enum { ECO_DRAW_SHARE, ECO_DRAW_GROVE, ECO_DRAW_SCALE, ECO_DRAW_ROTATION };

ECO_INLINE double eco_draw(const eco_spot *spot, uint64_t purpose) {
    return eco_hash_unit(eco_hash(spot->bits, purpose));
}

/* Whether two points break a spacing. Exactly at it counts as too close, so that a check in
 * floating point finds no pair a hair short. */
ECO_INLINE bool eco_too_close(const eco_spot *a, const eco_spot *b, double spacing) {
    double east = a->x - b->x;
    double south = a->z - b->z;
    return east * east + south * south <= spacing * spacing;
}

/* Says whether a candidate is worth settling. */
typedef bool eco_spot_filter(const void *context, const eco_spot *spot);

/* The pattern's points in `area`, which is in metres and whose edges may be out by a rounding
 * error, among those that pass the filter, if any. They lie in `arena`; NULL when out of memory. */
eco_spot *eco_pattern_find(const eco_pattern *pattern, eco_area area, eco_spot_filter *filter,
                           const void *context, eco_arena *arena, size_t *count);

#endif
