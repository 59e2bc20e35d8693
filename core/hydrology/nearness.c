/* The water that is nearest to each site. Points on shores and rivers are handed from neighbour to
 * neighbour, and distances are taken straight to them, so they favour no direction. */
#include "hydrology/waters.h"

/* A disc of water. Positions are from the corner of the graph's bounds. */
typedef struct seed {
    float x;
    float z;
    float radius;
    float level;
} seed;

typedef struct spot {
    float x;
    float z;
    float distance; /* below 0 under water, which stops seeds from spreading there */
    uint32_t seed;
} spot;

struct eco_nearness {
    eco_water_job *job;
    spot *spots;
    size_t seed_count;
    seed *seeds; /* the first is the open sea, and stands for nothing within reach too */

    /* A circular queue of the sites whose seeds have changed. */
    uint32_t *queue;
    bool *queued;
    size_t head;
    size_t waiting;
};

ECO_INLINE float distance_to(const spot *at, float x, float z) {
    return sqrtf((at->x - x) * (at->x - x) + (at->z - z) * (at->z - z));
}

/* Comparing squares turns nearly every offer down without a root, that of the site's own seed too.
 */
ECO_INLINE void offer(eco_nearness *near, uint32_t site, uint32_t index, seed water) {
    spot *at = &near->spots[site];
    float squared = (at->x - water.x) * (at->x - water.x) + (at->z - water.z) * (at->z - water.z);
    float best = at->distance + water.radius;
    if (squared < 0.9999F * best * fabsf(best) && sqrtf(squared) - water.radius < at->distance) {
        at->distance = sqrtf(squared) - water.radius;
        at->seed = index;
        if (!near->queued[site]) {
            size_t tail = near->head + near->waiting++;
            size_t count = near->job->graph->count;
            near->queue[tail < count ? tail : tail - count] = site;
            near->queued[site] = true;
        }
    }
}

/* The queue leaps all over the map, so the spots that it will soon need are fetched early. */
ECO_INLINE void look_ahead(const eco_nearness *near) {
    enum { AHEAD = 8 };
    const eco_graph *graph = near->job->graph;
    if (near->waiting > AHEAD && near->head + AHEAD < graph->count) {
        size_t site = near->queue[near->head + AHEAD];
        size_t row = graph->grid.columns;
        __builtin_prefetch(&near->spots[site >= row ? site - row : site]);
        eco_graph_prefetch(graph, near->queue[near->head + AHEAD / 2], (uint32_t)site);
        __builtin_prefetch(&near->spots[site]);
        __builtin_prefetch(&near->spots[site + row < graph->count ? site + row : site]);
    }
}

static void spread(eco_nearness *shared) {
    eco_nearness near = *shared;
    eco_ring ring = eco_ring_of(near.job->graph);
    while (near.waiting > 0) {
        uint32_t site = near.queue[near.head];
        near.head = near.head + 1 < near.job->graph->count ? near.head + 1 : 0;
        near.waiting--;
        near.queued[site] = false;
        look_ahead(&near);
        uint32_t index = near.spots[site].seed;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            offer(&near, ring.sites[k], index, near.seeds[index]);
        }
    }
    *shared = near;
}

static bool add_seed(eco_nearness *near, seed water) {
    near->seeds = eco_arena_grow(near->job->arena, near->seeds, near->seed_count, sizeof(seed));
    if (near->seeds) {
        near->seeds[near->seed_count++] = water;
    }
    return near->seeds != NULL;
}

/* Seeds the points at which the ground rises out of the water between a wet site and dry ones. */
static bool seed_shore(eco_nearness *near, eco_ring *ring, uint32_t site) {
    const eco_water_job *job = near->job;
    const float *height = job->land->height;
    float level = job->still[site];
    spot *wet = &near->spots[site];

    eco_ring_move(ring, site);
    for (size_t k = 0; k < ring->count; k++) {
        uint32_t other = ring->sites[k];
        if (eco_is_wet(job, other)) {
            continue;
        }
        const spot *dry = &near->spots[other];
        float share =
            height[other] > level ? (level - height[site]) / (height[other] - height[site]) : 1;
        seed shore = {eco_mix(wet->x, dry->x, share), eco_mix(wet->z, dry->z, share), 0, level};
        if (!add_seed(near, shore)) {
            return false;
        }
        offer(near, other, (uint32_t)near->seed_count - 1, shore);
        wet->distance = eco_max(wet->distance, -share * ring->lengths[k]);
    }
    return true;
}

/* A quick test that spares most of a grid's water the search for a shore. */
ECO_INLINE bool is_open_water(const eco_water_job *job, const eco_ring *ring, size_t site) {
    size_t margin = job->graph->grid.columns + 1;
    if (!eco_graph_is_grid(job->graph) || site < margin || site + margin >= job->graph->count) {
        return false;
    }
    float least = 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; k++) {
        least = eco_min((job->still + site)[ring->offsets[k]], least);
    }
    return least == 0;
}

static bool seed_shores(eco_nearness *near, bool of_lakes) {
    const eco_water_job *job = near->job;
    eco_ring ring = eco_ring_of(job->graph);
    uint32_t surface = 0; /* a seed that only tells wet sites their level */
    for (uint32_t site = 0; site < job->graph->count; site++) {
        float level = job->still[site];
        if (of_lakes ? level <= 0 : level != 0) {
            continue;
        }
        if (level != near->seeds[surface].level) {
            surface = (uint32_t)near->seed_count;
            if (!add_seed(near, (seed){INFINITY, INFINITY, 0, level})) {
                return false;
            }
        }
        near->spots[site].seed = surface;
        near->spots[site].distance = -2 * job->spacing;
        if (!is_open_water(job, &ring, site) && !seed_shore(near, &ring, site)) {
            return false;
        }
    }
    return true;
}

/* Steps from `site` to ever nearer neighbours. */
static uint32_t walk_to(const eco_nearness *near, eco_ring *ring, uint32_t site, float x, float z) {
    float least = distance_to(&near->spots[site], x, z);
    for (uint32_t from = ECO_NO_INDEX; from != site;) {
        from = site;
        eco_ring_move(ring, from);
        for (size_t k = 0; k < ring->count; k++) {
            float distance = distance_to(&near->spots[ring->sites[k]], x, z);
            site = distance < least ? ring->sites[k] : site;
            least = eco_min(least, distance);
        }
    }
    return site;
}

static bool seed_rivers(eco_nearness *near) {
    const eco_water_job *job = near->job;
    const eco_shapes *rivers = job->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    const eco_area *area = &job->graph->grid.area;
    size_t stride = job->pieces > 1 ? job->pieces / 2 : 1;
    eco_ring ring = eco_ring_of(job->graph);
    for (size_t line = 0; line < rivers->line_count; line++) {
        uint32_t site = eco_source_of(job, &job->courses[line]);
        for (size_t i = rivers->first[line]; i < rivers->first[line + 1]; i += stride) {
            seed water = {(float)(rivers->x[i] - area->x), (float)(rivers->z[i] - area->z),
                          widths[i] / 2, rivers->height[i]};
            uint32_t index = (uint32_t)near->seed_count;
            if (!add_seed(near, water)) {
                return false;
            }
            site = walk_to(near, &ring, site, water.x, water.z);
            offer(near, site, index, water);
            for (size_t k = 0; k < ring.count; k++) {
                offer(near, ring.sites[k], index, water);
            }
        }
    }
    return true;
}

static void place_spots(const eco_nearness *near) {
    const eco_water_job *job = near->job;
    const eco_graph *graph = job->graph;
    const eco_grid *grid = &graph->grid;
    /* Far enough that every site around a position within reach, or on a sill, has its seed. */
    float limit = eco_max(job->rules->reach, 2 * job->spacing) + 2 * job->spacing;
    size_t columns = eco_graph_is_grid(graph) ? grid->columns : graph->count;
    for (size_t site = 0; site < columns; site++) {
        near->spots[site] = (spot){(float)(eco_site_x(graph, site) - grid->area.x),
                                   (float)(eco_site_z(graph, site) - grid->area.z), limit, 0};
    }
    for (size_t first = columns; first < graph->count; first += columns) {
        float z = (float)(eco_site_z(graph, first) - grid->area.z);
        for (size_t column = 0; column < columns; column++) {
            near->spots[first + column] = (spot){near->spots[column].x, z, limit, 0};
        }
    }
}

static void write_nearest(const eco_nearness *near, float unit, float most, float *distances,
                          float *levels) {
    for (size_t site = 0, count = near->job->graph->count; site < count; site++) {
        distances[site] = eco_min(near->spots[site].distance * unit, most);
        levels[site] = near->seeds[near->spots[site].seed].level;
    }
}

/* Where two lakes come close, both draw back far enough for each to have a sill of its own. Then a
 * sill never reaches a cell whose corners differ in level. */
static void part_lakes(eco_water_job *job) {
    float *shore = job->fields[ECO_LAKE_SHORE];
    const float *level = job->fields[ECO_LAKE_LEVEL];
    eco_ring ring = eco_ring_of(job->graph);
    for (uint32_t site = 0; site < job->graph->count; site++) {
        if (shore[site] >= ECO_SILL_OUTER) {
            continue;
        }
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            if (level[ring.sites[k]] != level[site]) {
                shore[site] = ECO_SILL_OUTER;
                job->still[site] = job->still[site] > 0 ? ECO_DRY : job->still[site];
            }
        }
    }
}

eco_nearness *eco_outline_lakes(eco_water_job *job) {
    size_t count = job->graph->count;
    eco_nearness *near = ECO_TAKE(job->arena, eco_nearness, 1);
    if (!near) {
        return NULL;
    }
    *near = (eco_nearness){.job = job,
                           .spots = ECO_TAKE(job->arena, spot, count),
                           .queue = ECO_TAKE(job->arena, uint32_t, count),
                           .queued = ECO_CLEAR(job->arena, bool, count)};
    if (eco_arena_failed(job->arena) || !add_seed(near, (seed){0})) {
        return NULL;
    }
    place_spots(near);
    if (!seed_shores(near, true)) {
        return NULL;
    }
    spread(near);
    write_nearest(near, 1 / job->spacing, ECO_SILL_OUTER, job->fields[ECO_LAKE_SHORE],
                  job->fields[ECO_LAKE_LEVEL]);
    part_lakes(job);
    return near;
}

bool eco_measure_nearness(eco_nearness *near) {
    if (!seed_shores(near, false) || !seed_rivers(near)) {
        return false;
    }
    spread(near);
    float *const *fields = near->job->fields;
    write_nearest(near, 1, INFINITY, fields[ECO_NEAR_DISTANCE], fields[ECO_NEAR_LEVEL]);
    return true;
}
