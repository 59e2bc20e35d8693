#include "pattern.h"

#include <math.h>

/* The share of candidates that stay, for a spacing of 0, 1/8, 2/8, ... cells. Measured on 4 million
 * cells each; tests/unit/test_pattern.c checks the densities that follow from it. */
static const double KEPT[] = {1,       0.99741, 0.98034, 0.93689, 0.86145, 0.75834, 0.64390,
                              0.53609, 0.44434, 0.37037, 0.31254, 0.26692, 0.23041, 0.20074,
                              0.17654, 0.15641, 0.13938, 0.12515, 0.11292, 0.10237, 0.09324};
static const double KEPT_STEP = 0.125;

/* Points on each square of the spacing, when that is `ratio` cells. */
static double crowding_at(double ratio) {
    size_t index = (size_t)(ratio / KEPT_STEP);
    double share = ratio / KEPT_STEP - (double)index;
    return (KEPT[index] + (KEPT[index + 1] - KEPT[index]) * share) * ratio * ratio;
}

static double cell_for(double density, double spacing) {
    double crowding = fmin(density * spacing * spacing, ECO_MOST_CROWDING);
    if (crowding < 1e-6) {
        return 1 / sqrt(density);
    }
    double low = 0;
    double high = KEPT_STEP * (double)(ECO_COUNT(KEPT) - 1);
    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;
        *(crowding_at(middle) < crowding ? &low : &high) = middle;
    }
    return spacing / low;
}

eco_pattern eco_pattern_make(uint64_t stream, double density, double spacing, eco_extent extent) {
    eco_pattern pattern = {stream, spacing * 1000};
    double cell = cell_for(density, spacing);
    double spans[] = {extent.area.width, extent.area.depth};
    for (int axis = 0; axis < 2; axis++) {
        double cells = fmax(floor(spans[axis] / cell + 0.5), 1);
        pattern.period[axis] = extent.wraps ? (int64_t)cells : 0;
        pattern.cell[axis] = 1000 * (extent.wraps ? spans[axis] / cells : cell);
        /* Snapping can move a candidate a millimetre out of its cell. */
        pattern.reach[axis] =
            spacing > 0 ? (int64_t)ceil((pattern.spacing + 1) / pattern.cell[axis]) : 0;
    }
    return pattern;
}

static int64_t wrapped(int64_t index, int64_t period) {
    return period > 0 ? (index % period + period) % period : index;
}

static eco_spot candidate_in(const eco_pattern *pattern, int64_t column, int64_t row) {
    uint64_t bits = eco_hash_cell(pattern->stream, wrapped(column, pattern->period[0]),
                                  wrapped(row, pattern->period[1]));
    double east = (double)(uint32_t)bits * 0x1p-32;
    double south = (double)(uint32_t)(bits >> 32) * 0x1p-32;
    return (eco_spot){floor(((double)column + east) * pattern->cell[0]),
                      floor(((double)row + south) * pattern->cell[1]), eco_hash(bits, 0)};
}

typedef enum fate { UNSETTLED, STAYS, GOES } fate;

/* The cells around an area, whose candidates and fates are remembered. */
typedef struct window {
    const eco_pattern *pattern;
    int64_t column;
    int64_t row;
    int64_t columns;
    int64_t rows;
    eco_spot *spots;
    uint8_t *fates;
} window;

/* The cell's place in the window, or -1. */
ECO_INLINE int64_t slot_of(const window *near, int64_t column, int64_t row) {
    column -= near->column;
    row -= near->row;
    bool inside = column >= 0 && column < near->columns && row >= 0 && row < near->rows;
    return inside ? row * near->columns + column : -1;
}

ECO_INLINE eco_spot spot_in(const window *near, int64_t column, int64_t row) {
    int64_t slot = slot_of(near, column, row);
    return slot >= 0 ? near->spots[slot] : candidate_in(near->pattern, column, row);
}

static bool stays(const window *near, int64_t column, int64_t row);

static bool is_crowded_out(const window *near, int64_t column, int64_t row) {
    const eco_pattern *pattern = near->pattern;
    eco_spot own = spot_in(near, column, row);
    for (int64_t down = row - pattern->reach[1]; down <= row + pattern->reach[1]; down++) {
        for (int64_t across = column - pattern->reach[0]; across <= column + pattern->reach[0];
             across++) {
            eco_spot rival = spot_in(near, across, down);
            if ((rival.bits > own.bits) & eco_too_close(&own, &rival, pattern->spacing) &&
                stays(near, across, down)) {
                return true;
            }
        }
    }
    return false;
}

static bool stays(const window *near, int64_t column, int64_t row) {
    int64_t slot = slot_of(near, column, row);
    if (slot < 0) {
        return !is_crowded_out(near, column, row);
    }
    if (near->fates[slot] == UNSETTLED) {
        near->fates[slot] = is_crowded_out(near, column, row) ? GOES : STAYS;
    }
    return near->fates[slot] == STAYS;
}

eco_spot *eco_pattern_find(const eco_pattern *pattern, eco_area area, eco_spot_filter *filter,
                           const void *context, eco_arena *arena, size_t *count) {
    int64_t west = (int64_t)floor((area.x * 1000 - 1) / pattern->cell[0]);
    int64_t north = (int64_t)floor((area.z * 1000 - 1) / pattern->cell[1]);
    int64_t east = (int64_t)floor(((area.x + area.width) * 1000 + 1) / pattern->cell[0]);
    int64_t south = (int64_t)floor(((area.z + area.depth) * 1000 + 1) / pattern->cell[1]);
    eco_spot *found = ECO_TAKE(arena, eco_spot, (size_t)((east - west + 1) * (south - north + 1)));
    eco_mark mark = eco_arena_mark(arena);
    /* Chains that leave this margin are rare, and are worked out each time that they are met. */
    int64_t margin = 2 * pattern->reach[0];
    window near = {pattern, west - margin, north - margin, east - west + 1 + 2 * margin,
                   south - north + 1 + 2 * margin};
    near.spots = ECO_TAKE(arena, eco_spot, (size_t)(near.columns * near.rows));
    near.fates = ECO_CLEAR(arena, uint8_t, (size_t)(near.columns * near.rows));
    if (!found || !near.spots || !near.fates) {
        return NULL;
    }
    for (int64_t row = 0; row < near.rows; row++) {
        for (int64_t column = 0; column < near.columns; column++) {
            near.spots[row * near.columns + column] =
                candidate_in(pattern, near.column + column, near.row + row);
        }
    }
    *count = 0;
    for (int64_t row = north; row <= south; row++) {
        for (int64_t column = west; column <= east; column++) {
            eco_spot spot = spot_in(&near, column, row);
            if (eco_area_holds(area, spot.x / 1000, spot.z / 1000) &&
                (!filter || filter(context, &spot)) && stays(&near, column, row)) {
                found[(*count)++] = spot;
            }
        }
    }
    eco_arena_rewind(arena, mark);
    return found;
}
