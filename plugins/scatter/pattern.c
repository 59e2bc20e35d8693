#include "pattern.h"

#include <math.h>

enum { PARTS = 6, RATIOS = 21 };

/* The share of candidates that stay. Rows are for a time 0, 1/6, 2/6, ... of the way through a
 * level, and columns for a spacing of 0, 1/8, 2/8, ... times the mean one between candidates.
 * Each was measured on a million cells; tests/cli/test_scatter.py checks the densities that
 * follow, at every crowding. */
static const double KEPT[PARTS][RATIOS] = {
    {1,      0.9975, 0.9804, 0.9368, 0.8607, 0.7574, 0.6418, 0.5343, 0.4418, 0.3675, 0.3092,
     0.2636, 0.2277, 0.1987, 0.1746, 0.1547, 0.1380, 0.1241, 0.1121, 0.1015, 0.0924},
    {1,      0.9979, 0.9828, 0.9416, 0.8647, 0.7573, 0.6384, 0.5295, 0.4389, 0.3667, 0.3092,
     0.2635, 0.2272, 0.1982, 0.1745, 0.1547, 0.1381, 0.1238, 0.1118, 0.1014, 0.0924},
    {1,      0.9981, 0.9849, 0.9492, 0.8807, 0.7787, 0.6593, 0.5444, 0.4485, 0.3727, 0.3133,
     0.2665, 0.2290, 0.1993, 0.1750, 0.1551, 0.1386, 0.1242, 0.1121, 0.1015, 0.0925},
    {1,      0.9973, 0.9794, 0.9344, 0.8560, 0.7521, 0.6383, 0.5304, 0.4402, 0.3678, 0.3105,
     0.2650, 0.2284, 0.1986, 0.1743, 0.1546, 0.1377, 0.1238, 0.1118, 0.1013, 0.0923},
    {1,      0.9973, 0.9787, 0.9324, 0.8521, 0.7464, 0.6324, 0.5272, 0.4376, 0.3657, 0.3095,
     0.2645, 0.2282, 0.1988, 0.1745, 0.1543, 0.1378, 0.1237, 0.1115, 0.1012, 0.0922},
    {1,      0.9973, 0.9793, 0.9341, 0.8551, 0.7491, 0.6340, 0.5274, 0.4371, 0.3649, 0.3082,
     0.2637, 0.2277, 0.1986, 0.1746, 0.1545, 0.1376, 0.1237, 0.1116, 0.1011, 0.0923},
};
static const double RATIO_STEP = 0.125;
static const double MOST_RATIO = 2.5;

static double kept_in_row(size_t row, double ratio) {
    double steps = ratio / RATIO_STEP;
    const double *below = &KEPT[row % PARTS][(size_t)steps];
    return below[0] + (below[1] - below[0]) * (steps - floor(steps));
}

/* Points per mm² at a time that is counted in levels. Infinite once hardly any more will stay. */
static double density_at(const eco_supply *supply, double time, double spacing) {
    double level = floor(time);
    double part = time - level;
    double per_cell = level == 0 ? part : ldexp(1 + 3 * part, 2 * (int)level - 2);
    double arrived = per_cell / (supply->cell[0] * supply->cell[1]);
    double ratio = spacing * sqrt(arrived);
    if (ratio >= MOST_RATIO) {
        return INFINITY;
    }
    double rows = level == 0 ? 0 : part * PARTS;
    double before = kept_in_row((size_t)rows, ratio);
    double after = kept_in_row((size_t)rows + 1, ratio);
    return arrived * (before + (after - before) * (rows - floor(rows)));
}

eco_pattern eco_pattern_make(const eco_supply *supply, uint32_t name, double density,
                             double spacing) {
    double crowding = density * spacing * spacing;
    double wanted = crowding > ECO_MOST_CROWDING ? density * ECO_MOST_CROWDING / crowding : density;
    double low = 0;
    double high = ECO_MOST_LEVELS;
    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;
        *(density_at(supply, middle, spacing * 1000) < wanted / 1e6 ? &low : &high) = middle;
    }
    return (eco_pattern){spacing * 1000, (uint64_t)(low * (double)ECO_LEVEL_TIME), name};
}

ECO_INLINE bool is_rival(const eco_spot *own, const eco_spot *other, double spacing) {
    return (other->time < own->time) & eco_too_close(own, other, spacing);
}

/* Of the candidate in this cell of a level that may be later than its own. */
ECO_INLINE bool rival_stays(const eco_pattern *pattern, const eco_pyramid *pyramid,
                            const eco_spot *rival, size_t level, int64_t column, int64_t row) {
    size_t older = level - eco_level_at(rival->time);
    return eco_pattern_keeps(pattern, pyramid, rival, column >> older, row >> older);
}

/* Every earlier candidate has a cell on the level where this one arrives. */
static bool is_crowded_out(const eco_pattern *pattern, const eco_pyramid *pyramid,
                           const eco_spot *spot, size_t level) {
    const eco_window *window = &pyramid->levels[level];
    double spacing = pattern->spacing;
    eco_block near = eco_block_over(window, spot->x - spacing, spot->z - spacing, spot->x + spacing,
                                    spot->z + spacing);
    bool inside = eco_window_holds(window, near.west, near.north) &&
                  eco_window_holds(window, near.east, near.south);
    for (int64_t row = near.north; row <= near.south; row++) {
        for (int64_t column = near.west; column <= near.east; column++) {
            eco_spot other = inside ? eco_window_spot(window, eco_window_slot(window, column, row))
                                    : eco_pyramid_spot(pyramid, level, column, row);
            if (is_rival(spot, &other, spacing) &&
                rival_stays(pattern, pyramid, &other, level, column, row)) {
                return true;
            }
        }
    }
    return false;
}

bool eco_pattern_keeps(const eco_pattern *pattern, const eco_pyramid *pyramid, const eco_spot *spot,
                       int64_t column, int64_t row) {
    if (pattern->spacing == 0) {
        return true;
    }
    size_t level = eco_level_at(spot->time);
    const eco_window *window = &pyramid->levels[level];
    uint32_t forgotten = 0;
    uint32_t *note = eco_window_holds(window, column, row)
                         ? &window->notes[eco_window_slot(window, column, row)]
                         : &forgotten;
    if (*note >> 1 != pattern->name) {
        *note = pattern->name << 1 | !is_crowded_out(pattern, pyramid, spot, level);
    }
    return *note & 1;
}
