/* The water that is nearest to each site. Points on shores and rivers are handed from neighbour to
 * neighbour, and distances are taken straight to them, so they favour no direction. */
#include "hydrology/border.h"
#include "hydrology/waters.h"

#include <stdatomic.h>
#include <string.h>

/* A grid is worked on in bands of this many rows. A mesh is one band. */
enum { BAND_ROWS = 32 };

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

    bool *changed; /* the site has a seed that its neighbours have not been offered */
    bool of_lakes; /* until the sea and the rivers have their turn */

    size_t band_size;
    size_t band_count;
    uint32_t *lists; /* each band lists sites in its own part */
    size_t *listed;  /* how many, for each band */
    size_t parity;   /* of the bands that are spreading */
    atomic_bool spilled;
};

typedef struct band {
    uint32_t begin;
    uint32_t end;
} band;

static band band_of(const eco_nearness *near, size_t index) {
    size_t begin = index * near->band_size;
    return (band){(uint32_t)begin,
                  (uint32_t)eco_min_size(begin + near->band_size, near->job->graph->count)};
}

static void for_each_band(eco_nearness *near, eco_task *task) {
    eco_parallel_for(near->job->parallel, near->band_count, task, near);
}

ECO_INLINE float distance_to(const spot *at, float x, float z) {
    return sqrtf((at->x - x) * (at->x - x) + (at->z - z) * (at->z - z));
}

/* Returns whether the site has now become `changed`. Comparing squares turns nearly every offer
 * down without a root, that of the site's own seed too. */
ECO_INLINE bool offer(const eco_nearness *near, uint32_t site, uint32_t index, seed water) {
    spot *at = &near->spots[site];
    float squared = (at->x - water.x) * (at->x - water.x) + (at->z - water.z) * (at->z - water.z);
    float best = at->distance + water.radius;
    if (squared < 0.9999F * best * fabsf(best) && sqrtf(squared) - water.radius < at->distance) {
        at->distance = sqrtf(squared) - water.radius;
        at->seed = index;
        bool fresh = !near->changed[site];
        near->changed[site] = true;
        return fresh;
    }
    return false;
}

/* A circular queue of a band's changed sites. */
typedef struct queue {
    uint32_t *sites;
    size_t room;
    size_t head;
    size_t waiting;
} queue;

ECO_INLINE void push(queue *line, uint32_t site) {
    size_t tail = line->head + line->waiting++;
    line->sites[tail < line->room ? tail : tail - line->room] = site;
}

/* The queue leaps all over a mesh, so what it will soon need is fetched early. */
ECO_INLINE uint32_t pop(const eco_nearness *near, queue *line) {
    enum { AHEAD = 8 };
    const uint32_t *next = line->sites + line->head;
    if (line->waiting > AHEAD && line->head + AHEAD < line->room) {
        eco_graph_prefetch(near->job->graph, next[AHEAD / 2], next[AHEAD]);
        __builtin_prefetch(&near->spots[next[AHEAD]]);
    }
    line->head = line->head + 1 < line->room ? line->head + 1 : 0;
    line->waiting--;
    return *next;
}

static void spread_in_band(void *context, size_t index) {
    eco_nearness *near = context;
    band own = band_of(near, 2 * index + near->parity);
    queue line = {near->lists + own.begin, own.end - own.begin};
    for (const bool *next = near->changed + own.begin, *end = near->changed + own.end;
         (next = memchr(next, true, (size_t)(end - next))); next++) {
        push(&line, (uint32_t)(next - near->changed));
    }
    eco_ring ring = eco_ring_of(near->job->graph);
    while (line.waiting > 0) {
        uint32_t site = pop(near, &line);
        uint32_t nearest = near->spots[site].seed;
        seed water = near->seeds[nearest];
        near->changed[site] = false;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            if (!offer(near, ring.sites[k], nearest, water)) {
                continue;
            }
            if (ring.sites[k] - own.begin < line.room) {
                push(&line, ring.sites[k]);
            } else {
                near->spilled = true;
            }
        }
    }
}

/* A band reaches one row into the next, so even and odd bands take turns. */
static void spread(eco_nearness *near) {
    for (size_t turn = 0; atomic_exchange(&near->spilled, false) || turn < 2; turn++) {
        near->parity = turn % 2;
        eco_parallel_for(near->job->parallel, (near->band_count + 1 - near->parity) / 2,
                         spread_in_band, near);
    }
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

/* Lists the wet sites that need a seed. The open sea has the first. */
static void list_wet(void *context, size_t index) {
    const eco_nearness *near = context;
    const eco_water_job *job = near->job;
    band own = band_of(near, index);
    eco_ring ring = eco_ring_of(job->graph);
    size_t count = 0;
    for (uint32_t site = own.begin; site < own.end; site++) {
        if (near->of_lakes ? job->still[site] <= 0 : job->still[site] != 0) {
            continue;
        }
        near->spots[site].seed = 0;
        near->spots[site].distance = -2 * job->spacing;
        if (near->of_lakes || !is_open_water(job, &ring, site)) {
            near->lists[own.begin + count++] = site;
        }
    }
    near->listed[index] = count;
}

static bool seed_shores(eco_nearness *near) {
    const eco_water_job *job = near->job;
    eco_ring ring = eco_ring_of(job->graph);
    uint32_t surface = 0; /* a seed that only tells wet sites their level */
    for_each_band(near, list_wet);
    for (size_t index = 0; index < near->band_count; index++) {
        for (size_t i = 0; i < near->listed[index]; i++) {
            uint32_t site = near->lists[index * near->band_size + i];
            float level = job->still[site];
            if (level != near->seeds[surface].level) {
                surface = (uint32_t)near->seed_count;
                if (!add_seed(near, (seed){INFINITY, INFINITY, 0, level})) {
                    return false;
                }
            }
            near->spots[site].seed = surface;
            if (!is_open_water(job, &ring, site) && !seed_shore(near, &ring, site)) {
                return false;
            }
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

static void place_spots(void *context, size_t index) {
    const eco_nearness *near = context;
    band own = band_of(near, index);
    const eco_water_job *job = near->job;
    const eco_graph *graph = job->graph;
    const eco_grid *grid = &graph->grid;
    /* Far enough that every site around a position within reach, or on a sill, has its seed. */
    float limit = eco_max(job->rules->reach, 2 * job->spacing) + 2 * job->spacing;
    size_t columns = eco_graph_is_grid(graph) ? grid->columns : graph->count;
    for (size_t site = own.begin; site < own.begin + columns; site++) {
        near->spots[site] = (spot){(float)(eco_site_x(graph, site) - grid->area.x),
                                   (float)(eco_site_z(graph, site) - grid->area.z), limit, 0};
    }
    for (size_t first = own.begin + columns; first < own.end; first += columns) {
        float z = (float)(eco_site_z(graph, first) - grid->area.z);
        for (size_t column = 0; column < columns; column++) {
            near->spots[first + column] = (spot){near->spots[own.begin + column].x, z, limit, 0};
        }
    }
    memset(near->changed + own.begin, false, own.end - own.begin);
}

static void write_nearest(void *context, size_t index) {
    const eco_nearness *near = context;
    float *const *fields = near->job->fields;
    float *distances = fields[near->of_lakes ? ECO_LAKE_SHORE : ECO_NEAR_DISTANCE];
    float *levels = fields[near->of_lakes ? ECO_LAKE_LEVEL : ECO_NEAR_LEVEL];
    float unit = near->of_lakes ? 1 / near->job->spacing : 1;
    float most = near->of_lakes ? ECO_SILL_OUTER : INFINITY;
    band own = band_of(near, index);
    for (size_t site = own.begin; site < own.end; site++) {
        distances[site] = eco_min(near->spots[site].distance * unit, most);
        levels[site] = near->seeds[near->spots[site].seed].level;
    }
}

/* Where two lakes come close, both draw back far enough for each to have a sill of its own. Then a
 * sill never reaches a cell whose corners differ in level. */
static void part_lakes(void *context, size_t index) {
    const eco_water_job *job = ((const eco_nearness *)context)->job;
    band own = band_of(context, index);
    float *shore = job->fields[ECO_LAKE_SHORE];
    const float *level = job->fields[ECO_LAKE_LEVEL];
    eco_ring ring = eco_ring_of(job->graph);
    for (uint32_t site = own.begin; site < own.end; site++) {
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
    size_t size = eco_graph_is_grid(job->graph) ? BAND_ROWS * job->graph->grid.columns : count;
    size_t bands = (count - 1) / size + 1;
    *near = (eco_nearness){.job = job,
                           .spots = ECO_TAKE(job->arena, spot, count),
                           .changed = ECO_TAKE(job->arena, bool, count),
                           .of_lakes = true,
                           .band_size = size,
                           .band_count = bands,
                           .lists = ECO_TAKE(job->arena, uint32_t, count),
                           .listed = ECO_TAKE(job->arena, size_t, bands)};
    if (eco_arena_failed(job->arena) || !add_seed(near, (seed){0})) {
        return NULL;
    }
    for_each_band(near, place_spots);
    if (!seed_shores(near)) {
        return NULL;
    }
    spread(near);
    for_each_band(near, write_nearest);
    for_each_band(near, part_lakes);
    return near;
}

/* A neighbour knows nothing of this region's rivers and lakes, so over the last few sites before
 * the border they recede out of reach. */
static void recede(const eco_water_job *job) {
    enum { SITES = 5 };
    float *distances = job->fields[ECO_NEAR_DISTANCE];
    for (size_t site = 0; site < job->graph->count; site++) {
        size_t steps = SITES;
        bool inland = job->fields[ECO_NEAR_LEVEL][site] > 0 && job->still[site] == ECO_DRY;
        while (inland && steps > 0 && eco_border_within(job->graph, site, steps - 1)) {
            steps--;
        }
        float least = job->rules->reach * (1 - (float)steps / SITES);
        distances[site] = steps < SITES ? eco_max(distances[site], least) : distances[site];
    }
}

bool eco_measure_nearness(eco_nearness *near) {
    near->of_lakes = false;
    if (!seed_shores(near) || !seed_rivers(near)) {
        return false;
    }
    spread(near);
    for_each_band(near, write_nearest);
    if (near->job->bordered) {
        recede(near->job);
    }
    return true;
}
