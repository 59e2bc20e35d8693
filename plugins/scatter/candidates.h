/* One world-wide supply of candidate positions, which all of a stage's tables share, so that one
 * look at a candidate's biome serves them all. Any part of it can be found alone.
 *
 * Candidates arrive over time, and however many have arrived are spread evenly. Level 0 is a coarse
 * lattice with one in each cell. Each later level quarters the cells, and fills the three quarters
 * that are empty. This is progressive jittered sampling (Christensen, Kensler and Kilpatrick,
 * "Progressive Multi-Jittered Sample Sequences", 2018).
 *
 * Lengths are in millimetres, and positions are whole numbers of them. Pairs are along x and z. */
#ifndef CANDIDATES_H
#define CANDIDATES_H

#include <ecotone/plugin.h>

/* Enough for cells of 4 mm, finer than any table needs. */
enum { ECO_MOST_LEVELS = 20 };

/* The time that a level takes: twelve steps, each with 52 random bits of lateness. */
#define ECO_LEVEL_TIME ((uint64_t)12 << 52)

typedef struct eco_supply {
    uint64_t stream;
    double cell[2];    /* of level 0 */
    int64_t period[2]; /* in those cells; 0 for none */
} eco_supply;

eco_supply eco_supply_make(uint64_t stream, eco_extent extent);

typedef struct eco_spot {
    double x;
    double z;
    uint64_t time; /* when it arrives, and the source of all that is random about it */
} eco_spot;

ECO_INLINE size_t eco_level_at(uint64_t time) {
    return (size_t)(time / ECO_LEVEL_TIME);
}

/* A rectangle of one level's cells, row by row. A cell's candidate arrived on that level or an
 * earlier one. */
typedef struct eco_window {
    double cell[2];
    double per_millimetre[2];
    int64_t column;
    int64_t row;
    int64_t columns;
    int64_t rows;
    double *x;
    double *z;
    uint64_t *times;
    uint64_t *places; /* the candidate's, as two 32-bit fractions of the cell */
    uint64_t *seeds;
    uint32_t *notes; /* zeros, for the caller's use */
} eco_window;

typedef struct eco_pyramid {
    const eco_supply *supply;
    eco_window levels[ECO_MOST_LEVELS];
} eco_pyramid;

/* Works out the cells that lie within margins[level] of `area`, which is in metres. Margins may not
 * grow from one level to the next. False when out of memory. */
bool eco_pyramid_build(eco_pyramid *pyramid, const eco_supply *supply, eco_area area,
                       size_t level_count, const double *margins, eco_arena *arena);

/* The candidate in any cell of a level that was built, inside its window or not. */
eco_spot eco_pyramid_spot(const eco_pyramid *pyramid, size_t level, int64_t column, int64_t row);

/* The first and last columns and rows of some cells. */
typedef struct eco_block {
    int64_t west;
    int64_t north;
    int64_t east;
    int64_t south;
} eco_block;

/* The cells that may hold a candidate of a rectangle. Snapping can move one out of its cell. */
ECO_INLINE eco_block eco_block_over(const eco_window *level, double west, double north, double east,
                                    double south) {
    const double *scale = level->per_millimetre;
    return (eco_block){
        (int64_t)floor((west - 2) * scale[0]), (int64_t)floor((north - 2) * scale[1]),
        (int64_t)floor((east + 2) * scale[0]), (int64_t)floor((south + 2) * scale[1])};
}

/* The same for an area in metres, and a margin around it. */
ECO_INLINE eco_block eco_block_around(const eco_window *level, eco_area area, double margin) {
    return eco_block_over(level, area.x * 1000 - margin, area.z * 1000 - margin,
                          (area.x + area.width) * 1000 + margin,
                          (area.z + area.depth) * 1000 + margin);
}

ECO_INLINE bool eco_window_holds(const eco_window *level, int64_t column, int64_t row) {
    return (uint64_t)(column - level->column) < (uint64_t)level->columns &&
           (uint64_t)(row - level->row) < (uint64_t)level->rows;
}

ECO_INLINE int64_t eco_window_slot(const eco_window *level, int64_t column, int64_t row) {
    return (row - level->row) * level->columns + column - level->column;
}

ECO_INLINE eco_spot eco_window_spot(const eco_window *level, int64_t slot) {
    return (eco_spot){level->x[slot], level->z[slot], level->times[slot]};
}

#endif
