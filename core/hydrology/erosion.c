/* Erosion from coarse to fine. A change creeps upstream a few sites a round, so a grid settles its
 * large valleys on half as many rows and columns first, and then needs only a few rounds itself. */
#include "border.h"
#include "erosion_round.h"

#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <ecotone/noise.h>
#include <ecotone/resample.h>
#include <ecotone/simd.h>

enum {
    COARSEST_COUNT = 80 * 80,
    COARSEST_SIDE = 16,
    FIRST_ROUNDS = 32, /* on the sites that start from the heights given */
    TILE_COLUMNS = 64,
    TILE_ROWS = 16,
    TILE = TILE_COLUMNS * TILE_ROWS
};

/* m: over which the ground is stretched to meet a region's border. */
#define BORDER_REACH 900.0
/* m: coarser cells are bent further, which gathers parallel valleys into branching ones. */
#define GATHERING 56
/* m²: ground with no way out that is this large has its lowest point halved. */
#define SINK_AREA 2e6F

typedef struct job {
    const eco_erosion *erosion;
    eco_arena *scratch;
    const eco_parallel *parallel;
    double work; /* in rounds times sites */
    double done;
} job;

eco_erosion eco_erosion_defaults(void) {
    return (eco_erosion){.steepness = 340,
                         .hillslope_area = 1500,
                         .least_slope = 0.23F,
                         .max_slope = 1.8F,
                         .creep = 60,
                         .floodplain = 45,
                         .roughness = 1,
                         .effort = 1};
}

static bool has_coarser(const eco_grid *grid) {
    return grid->columns * grid->rows > COARSEST_COUNT && grid->columns > COARSEST_SIDE &&
           grid->rows > COARSEST_SIDE;
}

static eco_grid coarser(const eco_grid *grid) {
    return (eco_grid){grid->area, (grid->columns + 1) / 2, (grid->rows + 1) / 2};
}

/* Each finer grid costs four times as much a round, and gets half as many. */
static size_t rounds_for(const eco_erosion *erosion, const eco_grid *grid, size_t count) {
    double usual = has_coarser(grid) ? floor(2048 / sqrt((double)count) + 0.5) : FIRST_ROUNDS;
    return (size_t)ceil((usual < 2 ? 2 : usual) * erosion->effort);
}

static double work_for(const eco_erosion *erosion, const eco_grid *grid, size_t count) {
    double work = (double)rounds_for(erosion, grid, count) * (double)count;
    if (!has_coarser(grid)) {
        return work;
    }
    eco_grid next = coarser(grid);
    return work + work_for(erosion, &next, next.columns * next.rows);
}

/* ---- From a grid to the next coarser one ----------------------------------------------------- */

typedef struct coarse_level {
    eco_graph graph;
    const eco_terrain *fine;
    uint8_t *flags;
    float *uplift;
    float *relief;
} coarse_level;

/* A cell is the mean of the four that it covers, or stands for the lowest outlet among them. It is
 * fixed only if they all are, so that no narrow way to the sea is closed. */
static void coarsen_row(void *context, size_t row) {
    const coarse_level *coarse = context;
    const eco_terrain *fine = coarse->fine;
    const eco_grid *from = &fine->graph->grid;
    const eco_grid *to = &coarse->graph.grid;
    size_t top = row * (from->rows - 2) / (to->rows - 1);
    for (size_t column = 0; column < to->columns; column++) {
        size_t left = column * (from->columns - 2) / (to->columns - 1);
        float uplift = 0;
        float relief = 0;
        float held = INFINITY;
        unsigned outlet = 0;
        unsigned fixed = ECO_SITE_FIXED;
        for (size_t k = 0; k < 4; k++) {
            size_t site = (top + k / 2) * from->columns + left + k % 2;
            unsigned own = fine->graph->flags[site];
            uplift += 0.25F * fine->uplift[site];
            relief += 0.25F * fine->relief[site];
            outlet |= own & ECO_SITE_OUTLET;
            fixed &= own;
            held = own & ECO_SITE_OUTLET ? eco_min(held, fine->relief[site]) : held;
        }
        size_t cell = row * to->columns + column;
        coarse->flags[cell] = (uint8_t)(outlet | fixed);
        coarse->uplift[cell] = uplift;
        coarse->relief[cell] = outlet ? held : relief;
    }
}

/* ---- And back -------------------------------------------------------------------------------- */

typedef struct refinement {
    const eco_terrain *fine;
    eco_raster coarse;
    uint64_t stream;
} refinement;

/* Perlin noise would leave valleys along its diagonals. */
static void sample_noise(uint64_t stream, double wavelength, const eco_batch *batch, float *out) {
    eco_noise noise = eco_noise_defaults();
    noise.kind = ECO_NOISE_SIMPLEX;
    noise.stream = stream;
    noise.wavelength = wavelength;
    eco_noise_sample(&noise, batch, out);
}

/* Moves a row of cells by noise. Rivers wander more on plains than in mountains. */
ECO_KERNEL(bend_row,
           (float reach, const float *uplift, const float *east, const float *south,
            const eco_batch *tile, size_t row, double *restrict x, double *restrict z),
           (reach, uplift, east, south, tile, row, x, z)) {
    for (size_t i = 0; i < tile->columns; i++) {
        float bend = reach * eco_mix(3.7F, 2.3F, eco_ruggedness(uplift[i]));
        x[i] = tile->column_x[i] + bend * east[i];
        z[i] = tile->row_z[row] + bend * south[i];
    }
}

/* Bumps are in proportion to the slopes that they are to disturb. */
ECO_KERNEL(roughen_row,
           (const eco_terrain *fine, size_t first, size_t count, const float *coarse,
            const float *bumps, float *restrict relief),
           (fine, first, count, coarse, bumps, relief)) {
    const eco_erosion law = *fine->erosion;
    const float *uplift = fine->uplift + first;
    const uint8_t *flags = fine->graph->flags + first;
    float cell_area = (float)eco_graph_mean_area(fine->graph);
    float root_area = sqrtf(4 * cell_area + law.hillslope_area);
    float reach = law.roughness * sqrtf(cell_area);
    for (size_t i = 0; i < count; i++) {
        float size = reach * eco_steady_slope(&law, uplift[i], root_area) *
                     eco_mix(0.4F, 1.4F, eco_ruggedness(uplift[i]));
        float rough = eco_max(coarse[i] + size * bumps[i], ECO_LEAST_DROP);
        relief[i] = eco_is_erodible(flags[i], relief[i]) ? rough : relief[i];
    }
}

static bool has_land(const eco_terrain *fine, const eco_batch *tile, size_t first) {
    int land = 0;
    for (size_t row = 0; row < tile->rows && !land; row++) {
        const float *relief = fine->relief + first + row * fine->graph->grid.columns;
        const uint8_t *flags = fine->graph->flags + (relief - fine->relief);
        for (size_t i = 0; i < tile->columns; i++) {
            land |= eco_is_erodible(flags[i], relief[i]);
        }
    }
    return land;
}

/* Reads the coarse relief a little off each cell, which bends its straight valleys, and adds the
 * bumps from which new ones start. Wavelengths are a few cells, and no multiple of one. */
static void refine_tile(const refinement *step, const eco_batch *tile, size_t first) {
    const eco_terrain *fine = step->fine;
    size_t stride = fine->graph->grid.columns;
    double cell = sqrt(eco_graph_mean_area(fine->graph));
    float east[TILE];
    float south[TILE];
    double x[TILE];
    double z[TILE];
    sample_noise(eco_hash(step->stream, 0), 13.1 * cell, tile, east);
    sample_noise(eco_hash(step->stream, 1), 14.3 * cell, tile, south);
    float reach =
        (float)cell * fine->erosion->roughness * eco_clamp((float)cell / GATHERING, 1, 2.3F);
    for (size_t row = 0, i = 0; row < tile->rows; row++, i += tile->columns) {
        bend_row(reach, fine->uplift + first + row * stride, east + i, south + i, tile, row, x + i,
                 z + i);
    }
    float coarse[TILE];
    float bumps[TILE];
    eco_batch moved = eco_batch_points(tile->count, x, z);
    eco_raster_sample(&step->coarse, ECO_SMOOTH, &moved, coarse);
    sample_noise(eco_hash(step->stream, 2), 7.7 * cell, tile, bumps);
    for (size_t row = 0, i = 0; row < tile->rows; row++, i += tile->columns) {
        size_t site = first + row * stride;
        roughen_row(fine, site, tile->columns, coarse + i, bumps + i, fine->relief + site);
    }
}

static size_t list_centres(double start, double span, size_t count, size_t first, size_t most,
                           double *centres) {
    size_t listed = count - first < most ? count - first : most;
    for (size_t i = 0; i < listed; i++) {
        centres[i] = eco_cell_centre(start, span, count, (int64_t)(first + i));
    }
    return listed;
}

static void refine_band(void *context, size_t band) {
    const refinement *step = context;
    const eco_grid *grid = &step->fine->graph->grid;
    double column_x[TILE_COLUMNS];
    double row_z[TILE_ROWS];
    size_t top = band * TILE_ROWS;
    size_t rows = list_centres(grid->area.z, grid->area.depth, grid->rows, top, TILE_ROWS, row_z);
    for (size_t left = 0; left < grid->columns; left += TILE_COLUMNS) {
        size_t columns = list_centres(grid->area.x, grid->area.width, grid->columns, left,
                                      TILE_COLUMNS, column_x);
        eco_batch tile = eco_batch_grid(columns, column_x, rows, row_z);
        size_t first = top * grid->columns + left;
        if (has_land(step->fine, &tile, first)) {
            refine_tile(step, &tile, first);
        }
    }
}

/* ---- The levels ------------------------------------------------------------------------------ */

static bool settle(job *whole, eco_terrain *terrain, uint64_t stream, bool finest);

static bool start_from_coarser(job *whole, const eco_terrain *fine, uint64_t stream) {
    eco_mark mark = eco_arena_mark(whole->scratch);
    eco_grid grid = coarser(&fine->graph->grid);
    size_t count = grid.columns * grid.rows;
    coarse_level level = {.fine = fine,
                          .flags = ECO_TAKE(whole->scratch, uint8_t, count),
                          .uplift = ECO_TAKE(whole->scratch, float, count),
                          .relief = ECO_TAKE(whole->scratch, float, count)};
    if (!level.flags || !level.uplift || !level.relief) {
        return false;
    }
    level.graph = (eco_graph){.count = count, .flags = level.flags, .grid = grid};
    eco_parallel_for(whole->parallel, grid.rows, coarsen_row, &level);
    eco_terrain coarse = {&level.graph, whole->erosion,  level.uplift,
                          level.relief, whole->parallel, fine->bordered};
    if (!settle(whole, &coarse, stream, false)) {
        return false;
    }
    refinement step = {fine, {grid, false, coarse.relief}, eco_hash(stream, ~count)};
    size_t bands = (fine->graph->grid.rows + TILE_ROWS - 1) / TILE_ROWS;
    eco_parallel_for(whole->parallel, bands, refine_band, &step);
    eco_arena_rewind(whole->scratch, mark);
    return true;
}

/* Walled-in ground would keep the height that it was given, and have no room for its valleys. */
static void deepen_sinks(const eco_terrain *terrain) {
    const eco_drainage *drainage = &terrain->drainage;
    for (size_t site = 0; site < terrain->graph->count; site++) {
        if (drainage->receivers[site] == site &&
            eco_is_erodible(terrain->graph->flags[site], terrain->relief[site])) {
            terrain->relief[site] /= 1 + drainage->flow[site] / SINK_AREA;
        }
    }
}

/* Streams follow from the number of sites, so a finer grid keeps the valleys of a coarser one. */
static bool run_rounds(job *whole, eco_terrain *terrain, uint64_t stream) {
    const eco_erosion *erosion = whole->erosion;
    const eco_graph *graph = terrain->graph;
    size_t rounds = rounds_for(erosion, &graph->grid, graph->count);
    for (size_t round = 0; round < rounds; round++) {
        uint64_t own = eco_hash(eco_hash(stream, graph->count), round);
        whole->done += (double)graph->count;
        if (!eco_terrain_round(terrain, own, whole->scratch) ||
            (erosion->progress &&
             !erosion->progress(erosion->context, whole->done / whole->work))) {
            return false;
        }
        if (round == 0 && terrain->bordered && !has_coarser(&graph->grid)) {
            deepen_sinks(terrain);
        }
    }
    return true;
}

static bool meet_border(const job *whole, const eco_terrain *terrain) {
    return eco_meet_border(terrain->graph, terrain->agreed, BORDER_REACH, terrain->relief,
                           whole->scratch, whole->parallel);
}

/* Makes the first heights fall away from the border, so that rivers and sinks start far from it. */
static bool dish(const job *whole, const eco_terrain *terrain) {
    for (size_t site = 0; site < terrain->graph->count; site++) {
        bool land = eco_is_erodible(terrain->graph->flags[site], terrain->relief[site]);
        terrain->relief[site] *= land ? 0.3F : 1;
    }
    return meet_border(whole, terrain);
}

/* Every level meets the border, which leaves the next less to make up. */
static bool settle(job *whole, eco_terrain *terrain, uint64_t stream, bool finest) {
    const eco_graph *graph = terrain->graph;
    bool coarsest = !has_coarser(&graph->grid);
    bool meets = terrain->bordered && eco_graph_is_grid(graph);
    if ((!coarsest && !start_from_coarser(whole, terrain, stream)) ||
        !eco_terrain_prepare(terrain, whole->scratch) ||
        (meets && coarsest && !dish(whole, terrain)) || !run_rounds(whole, terrain, stream)) {
        return false;
    }
    if (finest) {
        eco_terrain_finish(terrain);
    }
    return !meets || meet_border(whole, terrain);
}

static bool erode(job *whole, const eco_graph *graph, const float *uplift, float *height) {
    float base_level = whole->erosion->base_level;
    float *relief = ECO_TAKE(whole->scratch, float, graph->count);
    if (!relief) {
        return false;
    }
    for (size_t site = 0; site < graph->count; site++) {
        relief[site] = height[site] - base_level;
    }
    eco_terrain terrain = {graph,  whole->erosion,  uplift,
                           relief, whole->parallel, eco_has_border(graph)};
    if (!settle(whole, &terrain, whole->erosion->stream, true)) {
        return false;
    }
    for (size_t site = 0; site < graph->count; site++) {
        bool eroded = eco_is_erodible(graph->flags[site], terrain.relief[site]);
        height[site] = eroded ? terrain.relief[site] + base_level : height[site];
    }
    return true;
}

bool eco_erode(const eco_graph *graph, const eco_erosion *erosion, const float *uplift,
               float *height, eco_arena *scratch, const eco_parallel *parallel) {
    job whole = {erosion, scratch, parallel, work_for(erosion, &graph->grid, graph->count)};
    eco_mark mark = eco_arena_mark(scratch);
    bool finished = erode(&whole, graph, uplift, height);
    eco_arena_rewind(scratch, mark);
    return finished;
}
