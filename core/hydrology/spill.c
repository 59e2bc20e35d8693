/* Where each basin spills: Kruskal's spanning tree over the passes between basins. */
#include "hydrology/border.h"
#include "hydrology/drain.h"

#include <ecotone/maths.h>
#include <ecotone/sort.h>
#include <string.h>

enum { BASINS_A_STEP = 2048 };

/* Two neighbours in different basins. */
typedef struct pass {
    float height; /* of the first, which is the higher */
    uint32_t sites[2];
    uint32_t basins[2];
} pass;

/* A basin in the tree. Taking away its children's passes leaves its own in `passes`. */
typedef struct node {
    uint32_t degree;
    uint32_t passes; /* the exclusive or of their numbers */
} node;

typedef struct spilling {
    const eco_drain_job *job;
    size_t pass_count;
    pass *passes;
    uint32_t *leaders; /* union-find; a set's leader is its deepest basin */
    node *nodes;
} spilling;

ECO_INLINE uint32_t basin_of(const eco_drain_job *job, uint32_t site) {
    return job->labels[job->labels[site]];
}

/* Counts a saddle's passes to lower neighbours, and writes them unless `out` is NULL. Which of them
 * qualify cannot be predicted, so this has no branch on it. */
ECO_INLINE size_t passes_at(const eco_drain_job *job, eco_ring *ring, uint32_t site, pass *out) {
    const float *height = job->routing->height;
    uint32_t own = basin_of(job, site);
    uint32_t last = own;
    size_t count = 0;
    pass unwanted;
    eco_ring_move(ring, site);
    for (size_t k = 0; k < ring->count; k++) {
        uint32_t other = ring->sites[k];
        uint32_t basin = basin_of(job, other);
        uint32_t wanted = (uint32_t)(basin != own) & (basin != last) &
                          eco_is_lower(height[other], height[site], other < site);
        if (out) {
            pass *places[] = {&unwanted, &out[count]};
            *places[wanted] = (pass){height[site], {site, other}, {own, basin}};
        }
        last ^= (last ^ basin) & -wanted;
        count += wanted;
    }
    return count;
}

/* Saddles lie too far apart for the processor to foresee, and each reads three rows of a grid. */
ECO_INLINE void prefetch_saddle(const eco_drain_job *job, const uint32_t *saddles, size_t index,
                                size_t count) {
    enum { AHEAD = 8 };
    size_t site = saddles[eco_min_size(index + AHEAD, count - 1)];
    size_t columns = job->graph->grid.columns;
    size_t rows[] = {site - eco_min_size(site, columns), site,
                     eco_min_size(site + columns, job->graph->count - 1)};
    for (size_t i = 0; i < ECO_COUNT(rows); i++) {
        __builtin_prefetch(job->labels + rows[i]);
        __builtin_prefetch(job->routing->height + rows[i]);
    }
}

/* Also drops the saddles that have none. No pass leads over a wall. */
static void count_passes(void *context, size_t index) {
    const eco_drain_job *job = ((const spilling *)context)->job;
    eco_band *band = &job->bands[index];
    eco_ring ring = eco_ring_of(job->graph);
    uint32_t *saddles = job->lists + band->begin;
    uint32_t listed = eco_list_marked(job, band, ECO_DRAIN_SADDLE);
    uint32_t kept = 0;
    size_t total = 0;
    for (uint32_t i = 0; i < listed; i++) {
        prefetch_saddle(job, saddles, i, listed);
        bool wall = job->routing->height[saddles[i]] == ECO_WALL;
        size_t count = wall ? 0 : passes_at(job, &ring, saddles[i], NULL);
        saddles[kept] = saddles[i];
        kept += count > 0;
        total += count;
    }
    band->saddle_count = kept;
    band->pass_count = total;
}

static void write_passes(void *context, size_t index) {
    const spilling *work = context;
    const eco_drain_job *job = work->job;
    const eco_band *band = &job->bands[index];
    eco_ring ring = eco_ring_of(job->graph);
    pass *out = work->passes + band->first_pass;
    for (uint32_t i = 0; i < band->saddle_count; i++) {
        prefetch_saddle(job, job->lists + band->begin, i, band->saddle_count);
        out += passes_at(job, &ring, job->lists[band->begin + i], out);
    }
}

/* From the lowest; equal passes stay in order of site. */
static pass *sort_passes(const pass *from, size_t count, eco_arena *arena) {
    pass *sorted = ECO_TAKE(arena, pass, count);
    eco_mark mark = eco_arena_mark(arena);
    float *heights = ECO_TAKE(arena, float, count);
    for (size_t i = 0; heights && i < count; i++) {
        heights[i] = from[i].height;
    }
    const uint32_t *order = sorted && heights ? eco_order_by(heights, count, arena) : NULL;
    for (size_t i = 0; order && i < count; i++) {
        sorted[i] = from[order[i]];
    }
    eco_arena_rewind(arena, mark);
    return order ? sorted : NULL;
}

static bool find_passes(spilling *work) {
    const eco_drain_job *job = work->job;
    eco_parallel_for(job->parallel, job->band_count, count_passes, work);
    for (size_t i = 0; i < job->band_count; i++) {
        job->bands[i].first_pass = work->pass_count;
        work->pass_count += job->bands[i].pass_count;
    }
    work->passes = ECO_TAKE(job->scratch, pass, work->pass_count);
    if (!work->passes) {
        return false;
    }
    eco_parallel_for(job->parallel, job->band_count, write_passes, work);
    work->passes = sort_passes(work->passes, work->pass_count, job->scratch);
    return work->passes != NULL;
}

ECO_INLINE uint32_t leader_of(uint32_t *leaders, uint32_t basin) {
    while (leaders[basin] != basin) {
        leaders[basin] = leaders[leaders[basin]];
        basin = leaders[basin];
    }
    return basin;
}

/* Moves the tree's passes to the front of the array. */
static void grow_tree(const spilling *work) {
    const float *floors = work->job->floors;
    for (uint32_t basin = 0; basin < work->job->basin_count; basin++) {
        work->leaders[basin] = basin;
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < work->pass_count; i++) {
        pass way = work->passes[i];
        uint32_t a = leader_of(work->leaders, way.basins[0]);
        uint32_t b = leader_of(work->leaders, way.basins[1]);
        if (a == b) {
            continue;
        }
        bool a_leads = eco_is_lower(floors[a], floors[b], a < b);
        work->leaders[a_leads ? b : a] = a_leads ? a : b;
        for (size_t side = 0; side < 2; side++) {
            work->nodes[way.basins[side]].degree++;
            work->nodes[way.basins[side]].passes ^= kept;
        }
        work->passes[kept++] = way;
    }
}

ECO_INLINE bool is_root(const spilling *work, uint32_t basin) {
    return work->leaders[basin] == basin;
}

ECO_INLINE uint32_t across(const pass *way, uint32_t basin) {
    return way->basins[0] ^ way->basins[1] ^ basin;
}

/* Plucks leaves until only roots are left, and then sets levels from the roots outward. */
static void set_levels(const spilling *work, uint32_t *plucked) {
    const eco_drain_job *job = work->job;
    size_t count = 0;
    for (uint32_t start = 0; start < job->basin_count; start++) {
        job->levels[start] = -INFINITY;
        for (uint32_t basin = start; work->nodes[basin].degree == 1 && !is_root(work, basin);) {
            uint32_t own = work->nodes[basin].passes;
            work->nodes[basin].degree = 0;
            plucked[count++] = basin;
            basin = across(&work->passes[own], basin);
            work->nodes[basin].degree--;
            work->nodes[basin].passes ^= own;
        }
    }
    while (count > 0) {
        uint32_t basin = plucked[--count];
        const pass *way = &work->passes[work->nodes[basin].passes];
        job->levels[basin] = eco_max(way->height, job->levels[across(way, basin)]);
    }
}

/* Each path stays within its own basin, so no two steps touch the same site. */
static void reverse_paths(void *context, size_t index) {
    const spilling *work = context;
    uint32_t *receivers = work->job->out.receivers;
    uint32_t first = (uint32_t)index * BASINS_A_STEP;
    for (uint32_t basin = first; basin < first + BASINS_A_STEP && basin < work->job->basin_count;
         basin++) {
        if (is_root(work, basin)) {
            continue;
        }
        const pass *way = &work->passes[work->nodes[basin].passes];
        size_t side = way->basins[1] == basin;
        uint32_t onward = way->sites[1 - side];
        for (uint32_t site = way->sites[side]; site != onward;) {
            uint32_t below = receivers[site];
            receivers[site] = onward;
            onward = site;
            site = below;
        }
    }
}

bool eco_spill_basins(eco_drain_job *job) {
    size_t count = job->basin_count;
    spilling work = {.job = job,
                     .leaders = ECO_TAKE(job->scratch, uint32_t, count),
                     .nodes = ECO_CLEAR(job->scratch, node, count)};
    uint32_t *plucked = ECO_TAKE(job->scratch, uint32_t, count);
    job->levels = ECO_TAKE(job->scratch, float, count);
    if (!work.leaders || !work.nodes || !plucked || !job->levels || !find_passes(&work)) {
        return false;
    }
    grow_tree(&work);
    set_levels(&work, plucked);
    eco_parallel_for(job->parallel, (count - 1) / BASINS_A_STEP + 1, reverse_paths, &work);
    return true;
}
