/* A world-wide pattern of points with a given density and least spacing.
 *
 * It takes the candidates that arrive before some time. Each stays unless an earlier one that stays
 * is too close. That is random sequential adsorption, worked out lazily: chains of ever earlier
 * candidates end within a few steps. A greater density only waits longer, so it moves no point. */
#ifndef PATTERN_H
#define PATTERN_H

#include "candidates.h"

/* The most points that a pattern holds on each square of its spacing. */
#define ECO_MOST_CROWDING 0.58

typedef struct eco_pattern {
    double spacing; /* in millimetres */
    uint64_t end;   /* the time by which its candidates have arrived */
    uint32_t name;  /* above 0, and no other pattern's on the same pyramid */
} eco_pattern;

/* `density` is per m² and above 0, and `spacing` in metres. A world that wraps must be at least
 * that spacing across, and at least a metre. */
eco_pattern eco_pattern_make(const eco_supply *supply, uint32_t name, double density,
                             double spacing);

/* The random numbers of a position, each between 0 and 1. */
enum { ECO_DRAW_GROVE, ECO_DRAW_SCALE, ECO_DRAW_ROTATION };

ECO_INLINE double eco_draw(const eco_spot *spot, uint64_t purpose) {
    return eco_hash_unit(eco_hash(spot->time, purpose));
}

/* Whether two points break a spacing. Exactly at it counts as too close, so that a check in
 * floating point finds no pair a hair short. */
ECO_INLINE bool eco_too_close(const eco_spot *a, const eco_spot *b, double spacing) {
    double east = a->x - b->x;
    double south = a->z - b->z;
    return east * east + south * south <= spacing * spacing;
}

/* Whether a candidate stays. `column` and `row` are its cell's, on the level where it arrives. The
 * pyramid's notes remember answers, so it is fastest to ask about one pattern at a time. */
bool eco_pattern_keeps(const eco_pattern *pattern, const eco_pyramid *pyramid, const eco_spot *spot,
                       int64_t column, int64_t row);

#endif
