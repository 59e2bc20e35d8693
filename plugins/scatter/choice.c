/* Decides what stands on each position. */
#include "scatter.h"

#include <math.h>

typedef struct ground {
    float height;
    float water;
    double above_water;
    float water_distance;
} ground;

/* The first rule by which a species declines a position, or ECO_PLACED. */
static eco_cause objection(const eco_species_rule *rule, const ground *at, uint64_t bits) {
    if (at->water > rule->max_water_depth) {
        return ECO_IN_WATER;
    }
    if (at->height < rule->min_height || at->height > rule->max_height) {
        return ECO_WRONG_HEIGHT;
    }
    if (at->above_water < rule->avoids_water_below) {
        return ECO_SHORE;
    }
    bool near = at->above_water < rule->water_proximity_height;
    if (at->water_distance > rule->max_water_distance ||
        (!near && eco_hash_unit(eco_hash(bits, 1)) < rule->water_affinity)) {
        return ECO_INLAND;
    }
    return ECO_PLACED;
}

/* Each species runs a race of its own, whose time is exponential with its weight as the rate. So a
 * changed weight moves one runner, and leaves the others in their order. */
static void choose(eco_site *site, const ground *at) {
    /* If none may stand here, the cause is that of the species that got furthest. */
    static const int progress[] = {[ECO_IN_WATER] = 1,
                                   [ECO_WRONG_HEIGHT] = 2,
                                   [ECO_SHORE] = 3,
                                   [ECO_INLAND] = 4,
                                   [ECO_PLACED] = 5};
    double fastest = INFINITY;
    site->cause = at->water > 0 ? ECO_IN_WATER : ECO_WRONG_HEIGHT;
    for (size_t i = 0; i < site->table->rule_count; i++) {
        const eco_species_rule *rule = &site->table->rules[i];
        if (rule->weight == 0) {
            continue;
        }
        uint64_t bits = eco_hash(site->spot.bits, rule->stream);
        eco_cause cause = objection(rule, at, bits);
        site->cause = progress[cause] > progress[site->cause] ? cause : site->cause;
        double time = cause == ECO_PLACED ? -eco_log(eco_hash_unit(bits)) / rule->weight : INFINITY;
        if (time < fastest) {
            fastest = time;
            site->species = rule->species;
        }
    }
}

static bool choose_all(eco_call *call, const eco_scatter *scatter, eco_site *sites, size_t count) {
    int inputs[] = {HEIGHT, WATER, WATER_LEVEL, scatter->water_distance};
    const void *values[ECO_COUNT(inputs)];
    eco_batch batch;
    if (!eco_sites_batch(sites, count, call->scratch, &batch) ||
        !eco_call_sample(call, &batch, ECO_COUNT(inputs), inputs, values)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        float read[ECO_COUNT(inputs)];
        for (size_t k = 0; k < ECO_COUNT(inputs); k++) {
            read[k] = values[k] ? ((const float *)values[k])[i] : 0;
        }
        ground at = {read[0], read[1], (double)read[0] - read[2], read[3]};
        sites[i].height = at.height;
        if (sites[i].cause == ECO_PLACED) {
            choose(&sites[i], &at);
        }
    }
    return true;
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
    eco_batch batch;
    if (!eco_sites_batch(tested, tested_count, call->scratch, &batch) ||
        !eco_call_slope(call, &batch, HEIGHT, 1, slopes)) {
        return false;
    }
    for (size_t i = 0, next = 0; i < count; i++) {
        if (needs_slope(&sites[i]) && slopes[next++] > sites[i].table->max_slope) {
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

static bool keep_clear(eco_call *call, eco_clearance from, eco_site *sites, size_t count) {
    const eco_shapes *others =
        eco_call_shapes(call, from.input, eco_area_grown(call->area, from.distance + 1));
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
        sound = keep_clear(call, scatter->clearances[i], sites, count);
    }
    return sound;
}
