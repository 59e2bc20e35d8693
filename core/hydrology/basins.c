/* Lake basins. A disc of ground around a river sinks as a whole, with a rim that bends down to it.
 * The lake is much smaller than the disc, so the valleys give it its outline. */
#include <ecotone/erosion.h>

#include <ecotone/hash.h>
#include <ecotone/hydrology.h>
#include <ecotone/maths.h>
#include <ecotone/simd.h>

enum { BINS = 256, LEAST_SITES = 12, TRIES_PER_LAKE = 120 };

#define DISC_PER_LAKE 5.5      /* by area */
#define CATCHMENT_PER_LAKE 3.0 /* the least that keeps a lake full */
#define LEAST_SPREAD 1.5       /* a round lake's is 1, and one 2.6 times as long as wide has 1.5 */
#define RIM 0.45F              /* of the radius */
#define RIM_SLOPE 0.13F        /* any steeper, and the disc would show as a crater */
#define LOWEST_BED 0.2F        /* of the height that it had */

typedef struct search {
    const eco_graph *graph;
    const eco_basins *basins;
    float *height;
    eco_drainage drainage;
    uint32_t *rivers; /* sites where a lake might lie */
    size_t river_count;

    uint32_t *marks; /* HELD, or on a mesh the last try that reached each site */
    uint32_t *sites; /* of the disc in hand */
    float *weights;  /* how much of the subsidence each of them gets */
    size_t count;
} search;

/* The site has sunk already, or has flags. */
#define HELD UINT32_MAX

typedef struct disc {
    double x;
    double z;
    double radius;
} disc;

eco_basins eco_basins_defaults(void) {
    return (eco_basins){
        .share = 0.02, .areas = {3e4, 1.2e6}, .depths = {5, 60}, .surfaces = {3, 600}};
}

/* 0 at the centre, 1 on the edge. */
static float way_out(const eco_graph *graph, const disc *place, size_t site) {
    double east = eco_site_x(graph, site) - place->x;
    double south = eco_site_z(graph, site) - place->z;
    return (float)(sqrt(east * east + south * south) / place->radius);
}

/* The height at which the river leaves the disc; false if it ends first or meets another basin. */
static bool find_sill(const search *state, const disc *place, uint32_t site, float *sill) {
    while (way_out(state->graph, place, site) < 1) {
        if (state->drainage.receivers[site] == site || state->marks[site] == HELD) {
            return false;
        }
        site = state->drainage.receivers[site];
    }
    *sill = state->height[site];
    return *sill >= state->basins->surfaces[0] && *sill <= state->basins->surfaces[1];
}

ECO_INLINE float weight_at(float out) {
    return eco_smoothstep(1, 1 - RIM, out);
}

/* Whether a site may not move, or would let the lake run out through lower ground. */
ECO_INLINE uint32_t is_unfit(uint32_t mark, float height, float sill, float weight) {
    return (mark == HELD) | ((height < sill ? weight : 0) > 0.25F);
}

/* Cells of one row. Lengths are in the disc's radii, from its centre. */
typedef struct chord {
    uint32_t first;
    int32_t count;
    float east;
    float south;
    float step;
} chord;

ECO_KERNEL(list_chord,
           (const search *state, chord cells, float sill, uint32_t *restrict sites,
            float *restrict weights, bool *restrict unfit),
           (state, cells, sill, sites, weights, unfit)) {
    const uint32_t *marks = state->marks + cells.first;
    const float *height = state->height + cells.first;
    uint32_t any = 0;
    for (int32_t i = 0; i < cells.count; i++) {
        float east = cells.east + cells.step * (float)i;
        sites[i] = cells.first + (uint32_t)i;
        weights[i] = weight_at(sqrtf(east * east + cells.south * cells.south));
    }
    for (int32_t i = 0; i < cells.count; i++) {
        any |= is_unfit(marks[i], height[i], sill, weights[i]);
    }
    *unfit = any != 0;
}

/* How many of `count` cells of `size` have their centres before `offset`. */
static size_t cells_before(double offset, double size, size_t count) {
    double cells = offset / size + 0.5;
    return cells <= 0 ? 0 : cells < (double)count ? (size_t)cells : count;
}

/* Lists the disc's sites, as does the next; false if any of them is unfit. */
static bool gather_cells(search *state, const disc *place, float sill) {
    const eco_grid *grid = &state->graph->grid;
    double width = grid->area.width / (double)grid->columns;
    double depth = grid->area.depth / (double)grid->rows;
    double radius = place->radius;
    size_t bottom = cells_before(place->z + radius - grid->area.z, depth, grid->rows);
    size_t row = cells_before(place->z - radius - grid->area.z, depth, grid->rows);
    bool unfit = false;
    for (state->count = 0; row < bottom && !unfit; row++) {
        double south = eco_grid_z(grid, (int64_t)row) - place->z;
        double half = sqrt(fmax(radius * radius - south * south, 0));
        size_t left = cells_before(place->x - half - grid->area.x, width, grid->columns);
        size_t right = cells_before(place->x + half - grid->area.x, width, grid->columns);
        chord cells = {(uint32_t)(row * grid->columns + left), (int32_t)(right - left),
                       (float)((eco_grid_x(grid, (int64_t)left) - place->x) / radius),
                       (float)(south / radius), (float)(width / radius)};
        list_chord(state, cells, sill, state->sites + state->count, state->weights + state->count,
                   &unfit);
        state->count += right - left;
    }
    return !unfit;
}

static bool gather_sites(search *state, const disc *place, float sill, uint32_t centre,
                         uint32_t mark) {
    eco_ring ring = eco_ring_of(state->graph);
    state->sites[0] = centre;
    state->weights[0] = 1;
    state->marks[centre] = mark;
    state->count = 1;
    for (size_t next = 0; next < state->count; next++) {
        eco_ring_move(&ring, state->sites[next]);
        for (size_t k = 0; k < ring.count; k++) {
            uint32_t site = ring.sites[k];
            float out = state->marks[site] == mark ? 1 : way_out(state->graph, place, site);
            if (out >= 1) {
                continue;
            }
            if (is_unfit(state->marks[site], state->height[site], sill, weight_at(out))) {
                return false;
            }
            state->marks[site] = mark;
            state->sites[state->count] = site;
            state->weights[state->count++] = weight_at(out);
        }
    }
    return true;
}

/* How far the disc must sink to put `area` below the sill; 0 if no depth allowed does it. */
static float find_depth(const search *state, const disc *place, float sill, double area) {
    float deepest = eco_min((float)state->basins->depths[1], sill / LOWEST_BED / 2);
    deepest = eco_min(deepest, RIM_SLOPE * RIM * (float)place->radius);
    double flooded[BINS] = {0};
    const float *areas = state->graph->areas;
    float cell_area = eco_site_area(state->graph, 0);
    for (size_t i = 0; i < state->count; i++) {
        float above = state->height[state->sites[i]] - sill;
        if (above >= 0 && above < deepest * state->weights[i]) {
            size_t bin = (size_t)(above / (deepest * state->weights[i]) * (BINS - 1));
            flooded[bin] += areas ? areas[state->sites[i]] : cell_area;
        }
    }
    double sum = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        sum += flooded[bin];
        if (sum >= area) {
            float depth = deepest * (float)(bin + 1) / (BINS - 1);
            return depth >= state->basins->depths[0] ? depth : 0;
        }
    }
    return 0;
}

/* Whether the lake would be long or branched, by how far it spreads from its centroid. */
static bool is_shapely(const search *state, const disc *place, float sill, float depth) {
    double area = 0;
    double east = 0;
    double south = 0;
    double squares = 0;
    for (size_t i = 0; i < state->count; i++) {
        uint32_t site = state->sites[i];
        float above = state->height[site] - sill;
        if (above >= 0 && above < depth * state->weights[i]) {
            double own = eco_site_area(state->graph, site);
            double x = eco_site_x(state->graph, site) - place->x;
            double z = eco_site_z(state->graph, site) - place->z;
            area += own;
            east += own * x;
            south += own * z;
            squares += own * (x * x + z * z);
        }
    }
    double moment = squares - (east * east + south * south) / area;
    return moment >= LEAST_SPREAD * area * area / (2 * ECO_PI);
}

static bool try_lake(search *state, uint32_t centre, double area, uint32_t mark) {
    const eco_graph *graph = state->graph;
    disc place = {eco_site_x(graph, centre), eco_site_z(graph, centre),
                  sqrt(area * DISC_PER_LAKE / ECO_PI)};
    float sill = 0;
    if (state->drainage.flow[centre] < CATCHMENT_PER_LAKE * area ||
        !find_sill(state, &place, centre, &sill) ||
        !(eco_graph_is_grid(graph) ? gather_cells(state, &place, sill)
                                   : gather_sites(state, &place, sill, centre, mark))) {
        return false;
    }
    float depth = find_depth(state, &place, sill, area);
    if (depth == 0 || !is_shapely(state, &place, sill, depth)) {
        return false;
    }
    for (size_t i = 0; i < state->count; i++) {
        float *height = &state->height[state->sites[i]];
        *height =
            eco_max(*height - depth * state->weights[i], eco_min(*height * LOWEST_BED, *height));
        state->marks[state->sites[i]] = HELD;
    }
    return true;
}

/* Lists the river sites, holds those with flags, and returns the area of the land. */
static double survey(search *state, double smallest) {
    const eco_graph *graph = state->graph;
    const uint32_t *receivers = state->drainage.receivers;
    const float *flow = state->drainage.flow;
    uint32_t *restrict marks = state->marks;
    uint32_t *restrict rivers = state->rivers;
    uint32_t count = (uint32_t)graph->count;
    uint32_t dry = 0;
    for (uint32_t site = 0; site < count; site++) {
        marks[site] = graph->flags[site] ? HELD : 0;
        dry += receivers[site] != site;
    }
    size_t listed = 0;
    for (uint32_t site = 0; site < count; site++) {
        if (flow[site] >= CATCHMENT_PER_LAKE * smallest && receivers[site] != site) {
            rivers[listed++] = site;
        }
    }
    state->river_count = listed;
    double land = graph->areas ? 0 : (double)dry * eco_site_area(graph, 0);
    for (uint32_t site = 0; graph->areas && site < count; site++) {
        land += receivers[site] != site ? graph->areas[site] : 0;
    }
    return land;
}

/* Large lakes go first, while there is room. Each halving of the area gets an equal part of what
 * is still to be covered, so small lakes outnumber large ones. */
static void place_lakes(search *state) {
    const eco_basins *basins = state->basins;
    double smallest = fmax(basins->areas[0], LEAST_SITES * eco_graph_mean_area(state->graph));
    double wanted = basins->share * survey(state, smallest);
    uint32_t mark = 0;
    for (int halvings = 0; state->river_count > 0; halvings++) {
        double most = ldexp(basins->areas[1], -halvings);
        if (most < smallest) {
            return;
        }
        double part = most < 2 * smallest ? wanted : 0.4 * wanted;
        size_t tries = TRIES_PER_LAKE * (size_t)ceil(part / most);
        for (; tries > 0 && part > 0.4 * most && mark < HELD - 1; tries--) {
            uint64_t bits = eco_hash(basins->stream, ++mark);
            double area = fmax(most * (1 - 0.5 * eco_hash_unit(eco_hash(bits, 0))), smallest);
            if (try_lake(state, state->rivers[bits % state->river_count], area, mark)) {
                part -= area;
                wanted = fmax(wanted - area, 0);
            }
        }
    }
}

bool eco_sink_basins(const eco_graph *graph, const eco_basins *basins, float *height,
                     eco_arena *scratch, const eco_parallel *parallel) {
    eco_mark start = eco_arena_mark(scratch);
    search state = {.graph = graph,
                    .basins = basins,
                    .height = height,
                    .drainage = {.receivers = ECO_TAKE(scratch, uint32_t, graph->count),
                                 .flow = ECO_TAKE(scratch, float, graph->count)},
                    .rivers = ECO_TAKE(scratch, uint32_t, graph->count),
                    .marks = ECO_TAKE(scratch, uint32_t, graph->count),
                    .sites = ECO_TAKE(scratch, uint32_t, graph->count),
                    .weights = ECO_TAKE(scratch, float, graph->count)};
    eco_routing routing = {height, .sea = true};
    bool drained = !eco_arena_failed(scratch) &&
                   eco_drain(graph, &routing, &state.drainage, scratch, parallel);
    if (drained) {
        place_lakes(&state);
    }
    eco_arena_rewind(scratch, start);
    return drained;
}
