/* Awkward sets of points, and exact geometry by a method other than the library's. */
#ifndef MESHING_H
#define MESHING_H

#include <ecotone/mesh.h>

typedef struct mesh_arenas {
    eco_arena *arena;
    eco_arena *scratch;
} mesh_arenas;

/* A group's set-up and tear-down, whose state is a mesh_arenas. */
int open_mesh_arenas(void **state);
int close_mesh_arenas(void **state);

typedef enum pattern {
    SCATTERED,
    LATTICE,       /* whole numbers: collinear, on circles, and with copies */
    PERFECT_GRID,  /* 0.1 apart, which no double is */
    ROUNDED_RING,  /* on a circle but for rounding */
    EXACT_RING,    /* whole numbers on one circle, and its centre for an odd seed */
    STRAIGHT_LINE, /* with copies */
    ROUNDED_LINE,  /* on a line but for rounding */
    LINE_AND_ONE,
    NESTED, /* at every scale down to 2^-40 */
    ONE_SPOT,
    PATTERN_COUNT
} pattern;

/* Points from 0 to 64 each way, plus the offset. */
eco_positions make_pattern(mesh_arenas *arenas, pattern kind, size_t count, uint64_t seed,
                           double offset);

eco_mesh triangulated(mesh_arenas *arenas, eco_positions points);

double random_between(uint64_t seed, uint64_t index, double low, double high);

typedef struct place {
    double x;
    double z;
} place;

place place_of(eco_positions points, size_t index);

/* Exact signs, for coordinates whose products do not underflow. */
int true_turn(place a, place b, place c); /* 1 if counter-clockwise with north up */
int true_in_circle(place a, place b, place c, place point);
int true_nearer(place a, place b, place point); /* 1 if nearer to a */

#endif
