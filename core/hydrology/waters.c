/* Routes the rain and picks the depressions that hold lakes, then runs the other steps. */
#include "hydrology/waters.h"

#include "hydrology/border.h"
#include "hydrology/upstream.h"

#include <ecotone/hash.h>
#include <ecotone/hydrology.h>
#include <ecotone/noise.h>

/* Fewer sites than this do not give a lake a shape. */
enum { LEAST_LAKE_SITES = 4 };
/* A new sink can leave other hollows around it. */
enum { MOST_ROUTINGS = 4 };

/* A lake with no outflow is this large a part of the ground that feeds it. */
#define TERMINAL_SHARE 0.02
/* m: a hollow by the border that is deeper than this keeps its water, which would else cut a slot.
 */
#define DEEPEST_CUT 35.0F

eco_water_rules eco_water_defaults(void) {
    return (eco_water_rules){.source_area = 250000,
                             .width = 6,
                             .widening = 0.48F,
                             .max_width = 150,
                             .meander = 1,
                             .lake_area = 20000,
                             .lake_depth = 1,
                             .reach = 256};
}

float eco_site_spacing(const eco_graph *graph) {
    if (!eco_graph_is_grid(graph)) {
        return (float)sqrt(eco_graph_mean_area(graph));
    }
    eco_ring ring = eco_ring_of(graph);
    return eco_max(ring.steps[4], ring.steps[6]);
}

typedef struct swelling {
    const eco_water_job *job;
    eco_batch sites;
    size_t part_size; /* in whole rows, on a grid */
    float *swollen;
} swelling;

static void swell_part(void *context, size_t index) {
    const swelling *work = context;
    const eco_batch *all = &work->sites;
    size_t first = index * work->part_size;
    size_t count = eco_min_size(work->part_size, all->count - first);
    eco_batch part = all->columns > 0
                         ? eco_batch_grid(all->columns, all->column_x, count / all->columns,
                                          all->row_z + first / all->columns)
                         : eco_batch_points(count, all->x + first, all->z + first);
    eco_noise swell = eco_noise_defaults();
    swell.kind = ECO_NOISE_SIMPLEX;
    swell.stream = eco_hash_name(work->job->rules->stream, "swell");
    swell.wavelength = 40 * work->job->spacing;
    swell.octaves = 2;
    float *swollen = work->swollen + first;
    const float *height = work->job->land->height + first;
    eco_noise_sample(&swell, &part, swollen);
    for (size_t i = 0; i < count; i++) {
        swollen[i] = height[i] * (1 + 6e-5F * swollen[i]);
    }
}

/* Water would cross level ground in the order of its sites. A swell of a few hundred units in the
 * last place gives it valleys to wander along there, and leaves every real slope as it is. */
static bool add_swell(const eco_water_job *job, float *swollen) {
    enum { PART_ROWS = 64, PART_SITES = 1 << 16 };
    const eco_graph *graph = job->graph;
    bool grid = eco_graph_is_grid(graph);
    swelling work = {job, eco_batch_points(graph->count, graph->x, graph->z),
                     grid ? PART_ROWS * graph->grid.columns : PART_SITES, swollen};
    if (grid && !eco_grid_batch(&graph->grid, job->arena, &work.sites)) {
        return false;
    }
    eco_parallel_for(job->parallel, (graph->count - 1) / work.part_size + 1, swell_part, &work);
    return true;
}

static void weigh_rain(const eco_water_job *job, float *weights) {
    const eco_graph *graph = job->graph;
    float mean = (float)eco_graph_mean_area(graph);
    for (size_t site = 0; site < graph->count; site++) {
        float area = graph->areas ? graph->areas[site] : mean;
        weights[site] = area * eco_max(job->land->rain[site], 0) * 0.001F;
    }
}

typedef struct filling {
    const eco_water_job *job;
    const uint32_t *order;
    float *filled;
} filling;

static void fill(const void *context, size_t first, size_t end) {
    const filling *work = context;
    const eco_water_job *job = work->job;
    float *filled = work->filled;
    for (size_t rank = end; rank-- > first;) {
        uint32_t site = work->order[rank];
        uint32_t receiver = job->receivers[site];
        bool held = receiver == site || (job->graph->flags[site] & ECO_SITE_FIXED);
        filled[site] = eco_max(job->land->height[site], held ? -INFINITY : filled[receiver]);
    }
}

/* `filled` follows the routes over the true heights, so that no swell shows in a lake's level. */
static bool route(eco_water_job *job, uint32_t *order, float *filled) {
    size_t count = job->graph->count;
    const eco_land *land = job->land;
    float *weights = land->rain ? job->still : NULL;
    if (weights) {
        weigh_rain(job, weights);
    }
    eco_routing routing = {filled, true, 0.7F, eco_hash_name(job->rules->stream, "routes"),
                           weights};
    eco_drainage drainage = {.receivers = job->receivers, .order = order, .flow = job->flow};
    /* Edges are there to be seen, so water takes the steepest as it is. */
    if (job->rules->along_edges) {
        routing = (eco_routing){land->height, true, .weights = weights};
    } else if (!add_swell(job, filled)) {
        return false;
    }
    eco_order_parts parts = eco_take_order_parts(job->graph, job->arena);
    if (!parts.starts ||
        !eco_drain_in_parts(job->graph, &routing, &drainage, &parts, job->arena, job->parallel)) {
        return false;
    }
    eco_go_upstream(&parts, job->parallel, fill, &(filling){job, order, filled});
    if (job->fed) {
        for (size_t site = 0; site < count; site++) {
            job->fed[site] = land->springs[site] > 0 ? 1 : 0;
        }
        eco_accumulate(count, job->receivers, order, job->fed);
    }
    return true;
}

/* Whether a lake's sill might reach the border from here, where the neighbour would not see it. */
static bool is_near_border(const eco_water_job *job, uint32_t site) {
    return job->bordered && eco_border_within(job->graph, site, 3);
}

/* Lists the sites around a sink that lie below `level`, marking them in `still`, and returns how
 * many; 0 if they cover more than `most` m² or come near the border. */
static size_t try_level(eco_water_job *job, uint32_t sink, float level, double most,
                        uint32_t *members) {
    eco_ring ring = eco_ring_of(job->graph);
    size_t count = 1;
    members[0] = sink;
    job->still[sink] = level;
    for (size_t i = 0; i < count && most >= 0; i++) {
        most = is_near_border(job, members[i]) ? -1 : most - eco_site_area(job->graph, members[i]);
        eco_ring_move(&ring, members[i]);
        for (size_t k = 0; k < ring.count; k++) {
            uint32_t other = ring.sites[k];
            if (job->still[other] == ECO_DRY && job->land->height[other] < level) {
                job->still[other] = level;
                members[count++] = other;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        job->still[members[i]] = ECO_DRY;
    }
    return most >= 0 ? count : 0;
}

/* Water that is walled in rises until it evaporates as fast as it comes. */
static void fill_sink(eco_water_job *job, uint32_t sink, float *filled, uint32_t *members) {
    double most = fmax(TERMINAL_SHARE * job->flow[sink], 2 * job->rules->lake_area);
    float level = job->land->height[sink];
    for (int power = 8; power > -7; power--) {
        float rise = ldexpf(1, power);
        level += try_level(job, sink, level + rise, most, members) > 0 ? rise : 0;
    }
    for (size_t i = try_level(job, sink, level, most, members); i-- > 0;) {
        filled[members[i]] = level;
    }
}

/* Gathers the depression around `start` in `members`, and empties it in `filled` to mark it.
 * Returns its lowest site if that must become a sink, or else ECO_NO_INDEX. */
static uint32_t flood(eco_water_job *job, float *filled, uint32_t start, uint32_t *members) {
    const float *height = job->land->height;
    eco_ring ring = eco_ring_of(job->graph);
    float level = filled[start];
    uint32_t lowest = start;
    double area = 0;
    bool inland = true;
    bool terminal = false;
    size_t count = 1;
    members[0] = start;
    filled[start] = height[start];
    for (size_t i = 0; i < count; i++) {
        lowest = height[members[i]] < height[lowest] ? members[i] : lowest;
        area += eco_site_area(job->graph, members[i]);
        inland = inland && !is_near_border(job, members[i]);
        terminal = terminal || job->receivers[members[i]] == members[i];
        eco_ring_move(&ring, members[i]);
        for (size_t k = 0; k < ring.count; k++) {
            uint32_t other = ring.sites[k];
            if (filled[other] == level && height[other] < level) {
                filled[other] = height[other];
                members[count++] = other;
            }
        }
    }
    float depth = level - height[lowest];
    bool large = area >= job->rules->lake_area && depth >= job->rules->lake_depth;
    if (count >= LEAST_LAKE_SITES && inland && (large || terminal)) {
        for (size_t i = 0; i < count; i++) {
            job->still[members[i]] = level;
        }
    }
    return !inland && depth > DEEPEST_CUT ? lowest : ECO_NO_INDEX;
}

/* Returns whether it made new sinks in `flags`, the graph's own, so that routes must be found
 * again. */
static bool find_still_water(eco_water_job *job, float *filled, uint32_t *members, uint8_t *flags) {
    const float *height = job->land->height;
    size_t count = job->graph->count;
    for (size_t site = 0; site < count; site++) {
        job->still[site] = height[site] > 0 ? ECO_DRY : 0;
    }
    for (uint32_t site = 0; job->bordered && site < count; site++) {
        if (job->receivers[site] == site && height[site] > 0 && !(flags[site] & ECO_SITE_FIXED)) {
            fill_sink(job, site, filled, members);
        }
    }
    bool sunk = false;
    for (uint32_t site = 0; site < count; site++) {
        uint32_t sink =
            filled[site] > height[site] ? flood(job, filled, site, members) : ECO_NO_INDEX;
        if (sink != ECO_NO_INDEX) {
            flags[sink] |= ECO_SITE_OUTLET;
            sunk = true;
        }
    }
    return sunk;
}

const eco_shapes *eco_find_waters(const eco_graph *graph, const eco_water_rules *rules,
                                  const eco_land *land, float *const *fields, eco_arena *arena,
                                  const eco_parallel *parallel) {
    size_t count = graph->count;
    eco_graph own = *graph;
    uint8_t *flags = eco_arena_copy(arena, graph->flags, count, count, 1);
    own.flags = flags;
    /* Two of the results are written last, and serve as room until then. */
    eco_water_job job = {.graph = &own,
                         .rules = rules,
                         .land = land,
                         .fields = fields,
                         .arena = arena,
                         .parallel = parallel,
                         .spacing = eco_site_spacing(graph),
                         .bordered = eco_has_border(graph),
                         .receivers = ECO_TAKE(arena, uint32_t, count),
                         .flow = fields[ECO_NEAR_DISTANCE],
                         .fed = land->springs ? ECO_TAKE(arena, float, count) : NULL,
                         .still = ECO_TAKE(arena, float, count)};
    float *filled = fields[ECO_NEAR_LEVEL];
    eco_mark mark = eco_arena_mark(arena);
    uint32_t *sites = ECO_TAKE(arena, uint32_t, count);
    bool unsettled = true;
    for (int round = 0; round < MOST_ROUTINGS && unsettled; round++) {
        if (eco_arena_failed(arena) || !route(&job, sites, filled)) {
            return NULL;
        }
        unsettled = find_still_water(&job, filled, sites, flags);
    }
    eco_arena_rewind(arena, mark);
    eco_nearness *near = eco_outline_lakes(&job);
    bool done = near && eco_trace_courses(&job) && eco_draw_lines(&job) && eco_grade_lines(&job) &&
                eco_measure_nearness(near);
    return done ? job.rivers : NULL;
}

double eco_channel_margin(const eco_water_rules *rules, float spacing) {
    return eco_bank_margin(eco_shaping_scale(rules, spacing),
                           rules->max_width / 2 * ECO_WIDEST_BED);
}

bool eco_cut_channels(const eco_channels *channels, const eco_batch *batch,
                      const eco_water_layers *out, eco_arena *scratch) {
    eco_mark mark = eco_arena_mark(scratch);
    bool done = ECO_SIMD_PICK(eco_carve)(channels, batch, out, scratch);
    eco_arena_rewind(scratch, mark);
    return done;
}
