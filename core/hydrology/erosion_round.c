/* The implicit stream-power step of Braun and Willett (2013), and soil creep.
 *
 * Routes are drawn at random, so that valleys favour no grid direction. A site therefore aims for
 * the right gradient, not for the right slope along its route: a face that has it stays smooth
 * whichever neighbour takes its water. */
#include "erosion_round.h"

#include "border.h"

#include <ecotone/maths.h>
#include <ecotone/simd.h>
#include <string.h>

enum { SITES_PER_TASK = 1 << 12, RUN = 256, BLOCK = 32 };

#define JITTER 0.65F
/* A round's length, in the time that a change takes to travel as far as a catchment is wide. */
#define PACE 0.75F
/* A floodplain's slope, as a share of what the ground would have without it. */
#define PLAIN_SLOPE 0.06F
/* A limit leaves rivers the fall that they would have under this uplift, or the sea would run far
 * up their valleys. */
#define LEAST_UPLIFT 0.008F

/* What a run of sites sees of their neighbours. */
typedef struct survey {
    float gradients[RUN];
    float means[RUN];
} survey;

typedef struct tally {
    float steepest;
    float squares;
    float rises;
} tally;

ECO_INLINE tally tally_add(tally sums, float own, float neighbour, float per_length) {
    /* The sea stands in for its floor, which may be far below. */
    float rise = eco_max(neighbour, 0) - own;
    float slope = eco_max(-rise * per_length, 0);
    return (tally){eco_max(sums.steepest, slope), sums.squares + slope * slope, sums.rises + rise};
}

/* On a plane, the squares of the slopes down to n evenly spread neighbours add up to n / 4 times
 * the gradient's, whichever way it faces. In a valley only the steepest slope tells. */
ECO_INLINE void tally_store(tally sums, float own, float per_count, survey *seen, size_t i) {
    seen->gradients[i] = eco_max(sums.steepest, sqrtf(sums.squares * eco_min(4 * per_count, 1)));
    seen->means[i] = own + sums.rises * per_count;
}

ECO_KERNEL(survey_cells,
           (const eco_ring *ring, const float *relief, size_t count, survey *restrict seen),
           (ring, relief, count, seen)) {
    const float *neighbours[8];
    float per_length[8];
    for (size_t k = 0; k < 8; k++) {
        neighbours[k] = relief + ring->offsets[k];
        per_length[k] = 1 / ring->steps[k];
    }
    for (size_t i = 0; i < count; i++) {
        tally sums = {0};
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            sums = tally_add(sums, relief[i], neighbours[k][i], per_length[k]);
        }
        tally_store(sums, relief[i], 0.125F, seen, i);
    }
}

static void survey_sites(eco_ring *ring, const float *relief, size_t first, size_t count,
                         survey *seen) {
    for (size_t i = 0; i < count; i++) {
        float own = relief[first + i];
        tally sums = {0};
        eco_ring_move(ring, (uint32_t)(first + i));
        for (size_t k = 0; k < ring->count; k++) {
            sums = tally_add(sums, own, relief[ring->sites[k]], 1 / ring->lengths[k]);
        }
        tally_store(sums, own, 1 / eco_max((float)ring->count, 1), seen, i);
    }
}

/* Surveys from one to `most` sites, and returns how many. */
static size_t survey_run(eco_ring *ring, const float *relief, size_t first, size_t most,
                         survey *seen) {
    const eco_grid *grid = &ring->graph->grid;
    if (eco_graph_is_grid(ring->graph)) {
        size_t row = first / grid->columns;
        size_t column = first % grid->columns;
        if (row > 0 && row + 1 < grid->rows && column > 0 && column + 1 < grid->columns) {
            size_t count = eco_min_size(most, grid->columns - 1 - column);
            survey_cells(ring, relief + first, count, seen);
            return count;
        }
        most = 1;
    }
    survey_sites(ring, relief, first, most, seen);
    return most;
}

typedef void run_step(const eco_terrain *terrain, size_t first, size_t count, const survey *seen);

/* A pass leaves out blocks of sites that cannot erode, and copies their relief to `drops`. */
typedef struct pass {
    const eco_terrain *terrain;
    run_step *step;
} pass;

static bool can_erode(const eco_terrain *terrain, size_t first, size_t end) {
    const uint8_t *flags = terrain->graph->flags + first;
    const float *relief = terrain->relief + first;
    if (end - first < BLOCK || eco_is_erodible(flags[0], relief[0])) {
        return true;
    }
    int any = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        any |= eco_is_erodible(flags[i], relief[i]);
    }
    return any;
}

static void pass_task(void *context, size_t index) {
    const pass *job = context;
    const eco_terrain *terrain = job->terrain;
    eco_ring ring = eco_ring_of(terrain->graph);
    size_t end = eco_min_size((index + 1) * SITES_PER_TASK, terrain->graph->count);
    survey seen;
    for (size_t first = index * SITES_PER_TASK; first < end;) {
        size_t most = 0;
        while (most < RUN && first + most < end && can_erode(terrain, first + most, end)) {
            most = eco_min_size(most + BLOCK, end - first);
        }
        if (most == 0) {
            memcpy(terrain->drops + first, terrain->relief + first, BLOCK * sizeof(float));
            first += BLOCK;
            continue;
        }
        size_t count = survey_run(&ring, terrain->relief, first, most, &seen);
        job->step(terrain, first, count, &seen);
        first += count;
    }
}

static void run_pass(const eco_terrain *terrain, run_step *step) {
    pass job = {terrain, step};
    size_t tasks = (terrain->graph->count + SITES_PER_TASK - 1) / SITES_PER_TASK;
    eco_parallel_for(terrain->parallel, tasks, pass_task, &job);
}

ECO_KERNEL(aim_sites,
           (const eco_terrain *terrain, size_t first, size_t count, const survey *seen,
            float *restrict drops, float *restrict shares, float *restrict plains),
           (terrain, first, count, seen, drops, shares, plains)) {
    const eco_erosion law = *terrain->erosion;
    const float *relief = terrain->relief + first;
    const float *uplift = terrain->uplift + first;
    const float *flow = terrain->drainage.flow + first;
    const float *lengths = terrain->drainage.lengths + first;
    const uint32_t *receivers = terrain->drainage.receivers + first;
    for (size_t i = 0; i < count; i++) {
        drops[i] = terrain->relief[receivers[i]];
    }
    for (size_t i = 0; i < count; i++) {
        float root_area = sqrtf(flow[i] + law.hillslope_area);
        float fall = relief[i] - eco_max(drops[i], 0);
        /* How far the step to the receiver goes down the gradient. */
        float advance = eco_max(fall / eco_max(seen->gradients[i], 1e-9F), 0.25F * lengths[i]);
        drops[i] = eco_steady_slope(&law, uplift[i], root_area) * (fall > 0 ? advance : lengths[i]);
        shares[i] = PACE * root_area / (PACE * root_area + lengths[i]);
        /* Width grows as the area to the power 3/8, and mountains hem it in. */
        float root = sqrtf(root_area * 0.001F);
        plains[i] = law.floodplain * root * sqrtf(root) / (1 + eco_ruggedness(uplift[i]));
    }
}

static void aim(const eco_terrain *terrain, size_t first, size_t count, const survey *seen) {
    aim_sites(terrain, first, count, seen, terrain->drops + first, terrain->shares + first,
              terrain->plains + first);
}

static void find_steady(const void *context, size_t first, size_t end) {
    const eco_terrain *terrain = context;
    const uint32_t *order = terrain->drainage.order;
    const uint32_t *receivers = terrain->drainage.receivers;
    float *steady = terrain->steady;
    for (size_t rank = end; rank-- > first;) {
        uint32_t site = order[rank];
        steady[site] = receivers[site] == site || terrain->graph->flags[site]
                           ? eco_max(terrain->relief[site], ECO_LEAST_DROP)
                           : steady[receivers[site]] + terrain->drops[site];
        terrain->limits[site] = (eco_limit){terrain->agreed[site], steady[site]};
    }
}

/* Finds each site's limit. Rivers that cross a range would otherwise lift the plain behind it above
 * a border that knows nothing of them. */
static void find_limits(const eco_terrain *terrain) {
    const uint32_t *order = terrain->drainage.order;
    eco_go_upstream(&terrain->parts, terrain->parallel, find_steady, terrain);
    for (size_t rank = 0; rank < terrain->parts.first_outlet; rank++) {
        eco_limit own = terrain->limits[order[rank]];
        if (own.agreed < own.steady) {
            eco_limit *below = &terrain->limits[terrain->drainage.receivers[order[rank]]];
            *below = own.agreed * below->steady < below->agreed * own.steady ? own : *below;
        }
    }
}

/* The share of its steady drop that a site may have, so that the way up ends at the border's
 * height. */
ECO_INLINE float room_below_limit(const eco_terrain *terrain, uint32_t site, uint32_t receiver,
                                  float floor) {
    eco_limit limit = terrain->limits[site];
    float climb = eco_max(limit.steady - terrain->steady[receiver], ECO_LEAST_DROP);
    return eco_clamp((limit.agreed - floor) / climb,
                     eco_min(LEAST_UPLIFT / eco_max(terrain->uplift[site], 1e-9F), 1), 1);
}

/* From the sea upstream, so that each site follows its receiver's new height. */
static void cut(const void *context, size_t first, size_t end) {
    const eco_terrain *terrain = context;
    const eco_drainage *drainage = &terrain->drainage;
    const uint8_t *flags = terrain->graph->flags;
    float max_slope = terrain->erosion->max_slope;
    float *relief = terrain->relief;
    for (size_t rank = end; rank-- > first;) {
        uint32_t site = drainage->order[rank];
        uint32_t receiver = drainage->receivers[site];
        if (receiver == site || !eco_is_erodible(flags[site], relief[site])) {
            terrain->plains[site] = 0;
            continue;
        }
        float length = drainage->lengths[site];
        float own = terrain->plains[site];
        float inherited = terrain->plains[receiver];
        terrain->plains[site] = eco_max(own, inherited - length);
        float flat = eco_clamp((inherited - 2 * own) / length, 0, 1);
        float drop = terrain->drops[site] * eco_mix(1, PLAIN_SLOPE, flat);
        float floor = eco_max(relief[receiver], 0);
        drop *= terrain->bordered ? room_below_limit(terrain, site, receiver, floor) : 1;
        float above = eco_mix(relief[site] - floor, drop, terrain->shares[site]);
        relief[site] = floor + eco_max(eco_min(above, max_slope * length), ECO_LEAST_DROP);
    }
}

/* Rock creeps less than soil, though it weathers on crests, and streams keep their beds. */
ECO_KERNEL(creep_sites,
           (const eco_terrain *terrain, size_t first, size_t count, const survey *seen,
            float *restrict crept),
           (terrain, first, count, seen, crept)) {
    const float *relief = terrain->relief + first;
    const float *uplift = terrain->uplift + first;
    const float *flow = terrain->drainage.flow + first;
    const uint8_t *flags = terrain->graph->flags + first;
    float per_site = (float)(1 / eco_graph_mean_area(terrain->graph));
    float most = eco_min(terrain->erosion->creep * terrain->erosion->creep * per_site, 1);

    for (size_t i = 0; i < count; i++) {
        float softness =
            eco_mix(1, seen->means[i] < relief[i] ? 0.5F : 0.25F, eco_ruggedness(uplift[i]));
        float share = most * softness / (1 + 0.02F * flow[i] * per_site);
        float moved = eco_max(eco_mix(relief[i], seen->means[i], share), ECO_LEAST_DROP);
        crept[i] = eco_is_erodible(flags[i], relief[i]) ? moved : relief[i];
    }
}

/* Writes the new relief to `drops`. */
static void creep(const eco_terrain *terrain, size_t first, size_t count, const survey *seen) {
    creep_sites(terrain, first, count, seen, terrain->drops + first);
}

static void fill_pits(const void *context, size_t first, size_t end) {
    const eco_terrain *terrain = context;
    float *relief = terrain->relief;
    for (size_t rank = end; rank-- > first;) {
        uint32_t site = terrain->drainage.order[rank];
        uint32_t receiver = terrain->drainage.receivers[site];
        if (receiver != site && eco_is_erodible(terrain->graph->flags[site], relief[site])) {
            relief[site] = eco_max(relief[site], relief[receiver] + ECO_LEAST_DROP);
        }
    }
}

bool eco_terrain_prepare(eco_terrain *terrain, eco_arena *scratch) {
    size_t count = terrain->graph->count;
    terrain->drainage = (eco_drainage){.receivers = ECO_TAKE(scratch, uint32_t, count),
                                       .lengths = ECO_TAKE(scratch, float, count),
                                       .order = ECO_TAKE(scratch, uint32_t, count),
                                       .flow = ECO_TAKE(scratch, float, count)};
    terrain->parts = eco_take_order_parts(terrain->graph, scratch);
    terrain->drops = ECO_TAKE(scratch, float, count);
    terrain->shares = ECO_TAKE(scratch, float, count);
    terrain->plains = ECO_TAKE(scratch, float, count);
    if (terrain->bordered) {
        terrain->agreed = ECO_TAKE(scratch, float, count);
        terrain->steady = ECO_TAKE(scratch, float, count);
        terrain->limits = ECO_TAKE(scratch, eco_limit, count);
    }
    if (terrain->agreed) {
        eco_list_agreed(terrain->graph, terrain->relief, terrain->agreed);
    }
    return !eco_arena_failed(scratch);
}

bool eco_terrain_round(eco_terrain *terrain, uint64_t stream, eco_arena *scratch) {
    eco_routing routing = {terrain->relief, .sea = true, .jitter = JITTER, .stream = stream};
    if (!eco_drain_in_parts(terrain->graph, &routing, &terrain->drainage, &terrain->parts, scratch,
                            terrain->parallel)) {
        return false;
    }
    run_pass(terrain, aim);
    if (terrain->bordered) {
        find_limits(terrain);
    }
    eco_go_upstream(&terrain->parts, terrain->parallel, cut, terrain);
    run_pass(terrain, creep);
    float *crept = terrain->drops;
    terrain->drops = terrain->relief;
    terrain->relief = crept;
    return true;
}

/* Goes from -1/4 up to 1/4 and back once a turn, with a slope that goes straight from 2 to -2. */
ECO_INLINE float undulate(float turns) {
    float phase = turns - floorf(turns) - 0.5F;
    return phase * (2 - 4 * fabsf(phase));
}

/* Hard beds stand as cliffs and soft ones wear back to benches. The beds arch with the uplift, and
 * two series of them overlap, so that no two are alike. */
ECO_KERNEL(expose_beds,
           (float thickness, size_t count, const uint8_t *flags, const float *uplift,
            float *restrict relief),
           (thickness, count, flags, uplift, relief)) {
    for (size_t i = 0; i < count; i++) {
        float level = relief[i] / thickness;
        float arch = 0.3F * eco_clamp(uplift[i], 0, 10);
        float shift = 0.22F * undulate(level + arch) + 0.42F * undulate(0.37F * level);
        shift *= thickness * eco_ruggedness(2 * uplift[i]) * eco_min(level, 1);
        relief[i] += eco_is_erodible(flags[i], relief[i]) ? shift : 0;
    }
}

void eco_terrain_finish(eco_terrain *terrain) {
    if (terrain->erosion->beds > 0) {
        expose_beds(eco_max(terrain->erosion->beds, 1), terrain->graph->count,
                    terrain->graph->flags, terrain->uplift, terrain->relief);
    }
    eco_go_upstream(&terrain->parts, terrain->parallel, fill_pits, terrain);
}
