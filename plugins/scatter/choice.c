/* Decides what stands on each position. */
#include "rules.h"

#include <math.h>

/* By the number of its rules that a species passes. If none may stand at a position, the cause is
 * that of the one that got furthest. */
enum { TOO_DEEP, WRONG_HEIGHT };
static const eco_cause CAUSES[] = {ECO_IN_WATER, ECO_WRONG_HEIGHT, ECO_SHORE, ECO_INLAND,
                                   ECO_PLACED};

/* Each species runs a race of its own at each position, whose time is exponential with its weight
 * as the rate. So a changed weight moves one runner, and leaves the others in their order. */
typedef struct race {
    eco_ground ground;
    uint64_t *bits;
    int32_t *progress;
    float *fastest;
    int32_t *winner;
} race;

/* The low 23 bits as a number between 0 and 1, and never either. */
ECO_INLINE float unit_from(uint64_t bits) {
    return ((float)(int32_t)((uint32_t)bits & 0x7fffff) + 0.5F) * 0x1p-23F;
}

/* Minus the logarithm of such a number, to a few parts in a million. Unlike eco_log it vectorises.
 */
ECO_INLINE float waiting_time(float unit) {
    const int32_t root_of_half = 0x3f3504f3;
    int32_t word = 0;
    memcpy(&word, &unit, sizeof word);
    int32_t doublings = (root_of_half + 0x7fffff - word) >> 23;
    word += doublings << 23;
    float near_one = 0;
    memcpy(&near_one, &word, sizeof word);
    float s = (1 - near_one) / (1 + near_one);
    float square = s * s;
    return (float)doublings * 0.69314718F + s * (2 + square * (0.66666667F + square * 0.41F));
}

ECO_KERNEL(run_species,
           (eco_species_rule rule, race all, size_t first, size_t end, int32_t *restrict progress,
            float *restrict fastest, int32_t *restrict winner),
           (rule, all, first, end, progress, fastest, winner)) {
    for (size_t i = first; i < end; i++) {
        uint64_t bits = eco_hash(all.bits[i], rule.stream);
        eco_passes passes = eco_test_rules(&rule, &all.ground, i);
        int32_t shallow = passes.max_water_depth;
        int32_t fits = shallow & passes.min_height & passes.max_height;
        int32_t clear = fits & passes.avoids_water_below;
        int32_t eligible = clear & passes.max_water_distance &
                           (passes.near_water | (unit_from(bits >> 32) >= rule.water_affinity));
        int32_t reached = shallow + fits + clear + eligible;
        progress[i] = reached > progress[i] ? reached : progress[i];
        float time = waiting_time(unit_from(bits)) * rule.pace;
        int32_t wins = eligible & (time < fastest[i]);
        winner[i] = wins ? rule.species : winner[i];
        fastest[i] = wins ? time : fastest[i];
    }
}

bool eco_read_ground(eco_call *call, const eco_scatter *scatter, const eco_batch *batch,
                     eco_ground *ground) {
    int inputs[] = {HEIGHT, WATER, WATER_LEVEL, scatter->water_distance};
    const void *values[ECO_COUNT(inputs)];
    if (!eco_call_sample(call, batch, ECO_COUNT(inputs), inputs, values)) {
        return false;
    }
    for (size_t i = 0; i < ECO_COUNT(inputs); i++) {
        values[i] = values[i] ? values[i] : ECO_CLEAR(call->scratch, float, batch->count);
    }
    *ground = (eco_ground){values[0], values[1], values[2], values[3]};
    return !eco_arena_failed(call->scratch);
}

static bool begin_race(eco_call *call, const eco_scatter *scatter, const eco_site *sites,
                       size_t count, race *all) {
    eco_batch batch;
    eco_ground ground;
    if (!eco_sites_batch(sites, count, call->scratch, &batch) ||
        !eco_read_ground(call, scatter, &batch, &ground)) {
        return false;
    }
    *all = (race){ground, ECO_TAKE(call->scratch, uint64_t, count),
                  ECO_TAKE(call->scratch, int32_t, count), ECO_TAKE(call->scratch, float, count),
                  ECO_CLEAR(call->scratch, int32_t, count)};
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        all->bits[i] = sites[i].spot.time;
        all->progress[i] = ground.water[i] > 0 ? TOO_DEEP : WRONG_HEIGHT;
        all->fastest[i] = INFINITY;
    }
    return true;
}

static bool choose_all(eco_call *call, const eco_scatter *scatter, eco_site *sites, size_t count) {
    race all;
    if (!begin_race(call, scatter, sites, count, &all)) {
        return false;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        const eco_table *table = sites[first].table;
        while (end < count && sites[end].table == table) {
            end++;
        }
        for (size_t i = 0; i < table->rule_count; i++) {
            if (table->rules[i].pace < INFINITY) {
                run_species(table->rules[i], all, first, end, all.progress, all.fastest,
                            all.winner);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        sites[i].height = all.ground.height[i];
        sites[i].species = (eco_label)all.winner[i];
        sites[i].cause = sites[i].cause == ECO_PLACED ? CAUSES[all.progress[i]] : sites[i].cause;
    }
    return true;
}

bool eco_read_slopes(eco_call *call, const eco_batch *batch, float *slopes) {
    return eco_call_slope(call, batch, HEIGHT, 1, slopes);
}

static bool needs_slope(const eco_site *site) {
    return site->cause == ECO_PLACED && site->table->max_slope < INFINITY;
}

/* Slope costs four more heights, so it comes last, and only where something would stand. */
static bool drop_steep(eco_call *call, eco_site *sites, size_t count) {
    eco_site *tested = ECO_TAKE(call->scratch, eco_site, count);
    float *slopes = ECO_TAKE(call->scratch, float, count);
    if (!tested || !slopes) {
        return false;
    }
    size_t tested_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (needs_slope(&sites[i])) {
            tested[tested_count++] = sites[i];
        }
    }
    if (tested_count == 0) {
        return true;
    }
    eco_batch batch;
    if (!eco_sites_batch(tested, tested_count, call->scratch, &batch) ||
        !eco_read_slopes(call, &batch, slopes)) {
        return false;
    }
    for (size_t i = 0, next = 0; i < count; i++) {
        if (needs_slope(&sites[i]) && eco_is_too_steep(sites[i].table, slopes[next++])) {
            sites[i].cause = ECO_SLOPE;
        }
    }
    return true;
}

/* `others` run from north to south. */
static bool is_within(const eco_shapes *others, double x, double z, double distance) {
    size_t low = 0;
    for (size_t high = others->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (others->z[middle] < z - distance) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < others->count && others->z[low] <= z + distance; low++) {
        double east = others->x[low] - x;
        double south = others->z[low] - z;
        if (east * east + south * south <= distance * distance) {
            return true;
        }
    }
    return false;
}

bool eco_keep_clear(eco_call *call, eco_clearance from, eco_area area, eco_site *sites,
                    size_t count) {
    const eco_shapes *others =
        eco_call_shapes(call, from.input, eco_area_grown(area, from.distance + 1));
    for (size_t i = 0; others && i < count; i++) {
        if (sites[i].cause == ECO_PLACED &&
            is_within(others, sites[i].spot.x / 1000, sites[i].spot.z / 1000, from.distance)) {
            sites[i].cause = ECO_CLEARANCE;
        }
    }
    return others != NULL;
}

bool eco_choose_species(eco_call *call, const eco_scatter *scatter, eco_site *sites, size_t count) {
    bool sound = choose_all(call, scatter, sites, count) && drop_steep(call, sites, count);
    for (size_t i = 0; sound && i < scatter->clearance_count; i++) {
        sound = eco_keep_clear(call, scatter->clearances[i], call->area, sites, count);
    }
    return sound;
}
