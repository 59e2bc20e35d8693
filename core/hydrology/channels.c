/* Beds, banks and shores at any positions. Each segment of a river leaves its trace on the positions
 * near it; then one pass turns those traces, the ground and the sites' fields into the layers. */
#include "hydrology/waters.h"

#include <ecotone/simd.h>
#include <string.h>

/* Positions are worked on in whole blocks, so that no loop has a remainder. */
enum { BLOCK = 16 };

/* m: dry ground this close to a river is no lower than its water, even where that falls steeply. */
#define BANK_TOP 1.5F
#define BEYOND_REACH 1e30F

/* What the rivers have left on a block of positions. */
typedef struct traces {
    float edge[BLOCK];  /* m to the nearest water's edge, below 0 within it */
    float level[BLOCK]; /* of that water */
    float depth[BLOCK];
    float bank[BLOCK];  /* from 0 at the water's edge to 1 where the ground is left alone */
    float floor[BLOCK]; /* the least height of dry ground */
    /* A mean of the levels around. Banks slope to it, since the nearest level jumps inside bends. */
    float weight[BLOCK];
    float weighted_level[BLOCK];
} traces;

typedef struct segment {
    double x;
    double z;
    float east;
    float south;
    float length;
    float level[2];
    float radius[2];
    float depth[2];
} segment;

/* The positions, row by row of some grid of cells, and padded to whole blocks. */
typedef struct canvas {
    const eco_batch *batch;
    eco_area bounds;
    size_t columns;
    size_t rows;
    const uint32_t *starts; /* each cell's first position; NULL if the batch is itself the grid */
    const uint32_t *places; /* then too: where each position of the batch has gone */
    const double *x;
    const double *z;
    traces *blocks;
} canvas;

ECO_INLINE float bank_width(float spacing, float radius) {
    return eco_max(spacing, 4 * BANK_TOP) + 1.5F * radius;
}

static double margin_of(float spacing, float radius) {
    return 1.01 * (radius + bank_width(spacing, radius));
}

double eco_channel_margin(const eco_water_rules *rules, float spacing) {
    return margin_of(spacing, rules->max_width / 2);
}

/* ---- Traces ---------------------------------------------------------------------------------- */

/* A position beyond the segment's banks is left exactly as it was. */
ECO_INLINE void trace_block(segment part, float spacing, const double *restrict x,
                            const double *restrict z, traces *restrict out) {
    float inverse_length = 1 / part.length;
    float inverse_radius = 1 / part.radius[0];
    for (size_t i = 0; i < BLOCK; i++) {
        float east = (float)(x[i] - part.x);
        float south = (float)(z[i] - part.z);
        float along = (east * part.east + south * part.south) * (inverse_length * inverse_length);
        float share = eco_clamp(along, 0, 1);
        east -= share * part.east;
        south -= share * part.south;
        float radius = eco_mix(part.radius[0], part.radius[1], share);
        float edge = sqrtf(east * east + south * south) - radius;
        float bank = eco_clamp(edge / bank_width(spacing, radius), 0, 1);
        edge = bank < 1 ? edge : BEYOND_REACH;

        float level = eco_max(eco_mix(part.level[0], part.level[1], share), part.level[1]);
        out->level[i] = edge < out->edge[i] ? level : out->level[i];
        out->edge[i] = eco_min(edge, out->edge[i]);
        out->bank[i] = eco_min(bank, out->bank[i]);

        float inward = eco_clamp(-edge * inverse_radius, 0, 1);
        float depth = eco_mix(part.depth[0], part.depth[1], share) * inward * (2 - inward);
        out->depth[i] = eco_max(depth, out->depth[i]);

        float upstream = eco_clamp(along - BANK_TOP * inverse_length, 0, 1);
        float beyond = eco_clamp(edge - BANK_TOP, 0, 1e6F);
        float floor = eco_mix(part.level[0], part.level[1], upstream) - beyond * beyond / 2;
        out->floor[i] = eco_max(floor, out->floor[i]);

        /* Carrying the slope on past the ends lets neighbouring segments agree. */
        float closeness = (1 - bank) / (bank + 0.03F);
        float weight = closeness * closeness * part.length;
        out->weight[i] += weight;
        out->weighted_level[i] += weight * eco_mix(part.level[0], part.level[1], eco_clamp(along, -1, 2));
    }
}

/* Cells from `first` up to `end`, as a column and a row each. */
typedef struct window {
    size_t first[2];
    size_t end[2];
} window;

ECO_KERNEL(trace_window, (const canvas *on, const segment *part, float spacing, const window *cells),
           (on, part, spacing, cells)) {
    size_t block = 0;
    for (size_t row = cells->first[1]; row < cells->end[1]; row++) {
        size_t begin = row * on->columns + cells->first[0];
        size_t end = row * on->columns + cells->end[0];
        begin = on->starts ? on->starts[begin] : begin;
        end = on->starts ? on->starts[end] : end;
        /* A block that two rows share must be traced only once. */
        block = begin / BLOCK > block ? begin / BLOCK : block;
        for (; block * BLOCK < end; block++) {
            trace_block(*part, spacing, on->x + block * BLOCK, on->z + block * BLOCK, &on->blocks[block]);
        }
    }
}

static size_t count_below(const double *rising, size_t count, double value) {
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        bool below = rising[low + half] < value;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}

static size_t cell_of(double value, double start, double span, size_t count) {
    double cell = span > 0 ? (value - start) / span * (double)count : 0;
    return cell < 0 ? 0 : cell < (double)count ? (size_t)cell : count - 1;
}

/* Narrows one axis of the window to what lies within `margin` of a to b; false if nothing does. */
static bool narrow(const canvas *on, size_t axis, double a, double b, double margin, window *cells) {
    double low = (a < b ? a : b) - margin;
    double high = (a < b ? b : a) + margin;
    double start = axis ? on->bounds.z : on->bounds.x;
    double span = axis ? on->bounds.depth : on->bounds.width;
    size_t count = axis ? on->rows : on->columns;
    if (high < start || low > start + span) {
        return false;
    }
    const double *lines = axis ? on->batch->row_z : on->batch->column_x;
    cells->first[axis] = on->starts ? cell_of(low, start, span, count) : count_below(lines, count, low);
    cells->end[axis] = on->starts ? cell_of(high, start, span, count) + 1 : count_below(lines, count, high);
    return cells->first[axis] < cells->end[axis];
}

static void trace_segment(const canvas *on, const eco_channels *channels, size_t i) {
    const eco_shapes *rivers = channels->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    double margin = margin_of(channels->spacing, eco_max(widths[i], widths[i + 1]) / 2);
    window cells;
    if (!narrow(on, 0, rivers->x[i], rivers->x[i + 1], margin, &cells) ||
        !narrow(on, 1, rivers->z[i], rivers->z[i + 1], margin, &cells)) {
        return;
    }
    float east = (float)(rivers->x[i + 1] - rivers->x[i]);
    float south = (float)(rivers->z[i + 1] - rivers->z[i]);
    segment part = {rivers->x[i], rivers->z[i], east, south,
                    eco_max(sqrtf(east * east + south * south), 1e-3F),
                    {rivers->height[i], rivers->height[i + 1]},
                    {widths[i] / 2, widths[i + 1] / 2},
                    {eco_river_depth(widths[i]), eco_river_depth(widths[i + 1])}};
    trace_window(on, &part, channels->spacing, &cells);
}

/* ---- The canvas ------------------------------------------------------------------------------ */

static size_t block_count(size_t count) {
    return (count + BLOCK - 1) / BLOCK;
}

static size_t cell_at(const canvas *on, size_t i) {
    return cell_of(on->batch->z[i], on->bounds.z, on->bounds.depth, on->rows) * on->columns +
           cell_of(on->batch->x[i], on->bounds.x, on->bounds.width, on->columns);
}

/* A counting sort of scattered positions into cells that hold a few each. */
static bool sort_into_cells(canvas *on, double *x, double *z, eco_arena *scratch) {
    size_t count = on->batch->count;
    on->columns = on->rows = (size_t)sqrt((double)count / 4) + 1;
    size_t cells = on->columns * on->rows;
    uint32_t *starts = ECO_CLEAR(scratch, uint32_t, cells + 2);
    uint32_t *places = ECO_TAKE(scratch, uint32_t, count);
    if (!starts || !places) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        places[i] = (uint32_t)cell_at(on, i);
        starts[places[i] + 2]++;
    }
    for (size_t cell = 2; cell < cells + 2; cell++) {
        starts[cell] += starts[cell - 1];
    }
    for (size_t i = 0; i < count; i++) {
        places[i] = starts[places[i] + 1]++;
        x[places[i]] = on->batch->x[i];
        z[places[i]] = on->batch->z[i];
    }
    on->starts = starts;
    on->places = places;
    return true;
}

static bool lay_out(canvas *on, eco_arena *scratch) {
    const eco_batch *batch = on->batch;
    size_t padded = block_count(batch->count) * BLOCK;
    if (batch->columns > 0 && padded == batch->count) {
        return true;
    }
    double *x = eco_arena_copy(scratch, batch->x, batch->count, padded, sizeof *x);
    double *z = eco_arena_copy(scratch, batch->z, batch->count, padded, sizeof *z);
    if (!x || !z) {
        return false;
    }
    for (size_t i = batch->count; i < padded; i++) {
        x[i] = x[0];
        z[i] = z[0];
    }
    on->x = x;
    on->z = z;
    return batch->columns > 0 || sort_into_cells(on, x, z, scratch);
}

/* The traces of the batch's positions from `first` on, which sorting has moved. */
static void gather(const canvas *on, size_t first, size_t count, traces *out) {
    for (size_t i = 0; i < count; i++) {
        const traces *from = &on->blocks[on->places[first + i] / BLOCK];
        size_t lane = on->places[first + i] % BLOCK;
        out->edge[i] = from->edge[lane];
        out->level[i] = from->level[lane];
        out->depth[i] = from->depth[lane];
        out->bank[i] = from->bank[lane];
        out->floor[i] = from->floor[lane];
        out->weight[i] = from->weight[lane];
        out->weighted_level[i] = from->weighted_level[lane];
    }
}

/* ---- The layers ------------------------------------------------------------------------------ */

/* Lifts ground that is below `target` by a share of the gap: exactly so at 0 and 1. */
ECO_INLINE float lift(float height, float target, float share) {
    float lifted = target - (target - height) * (1 - share);
    return (height < target) & (share > 0) ? lifted : height;
}

/* Dry ground beside a river: a lip at the water, and from there a slope to the land as it was. */
ECO_INLINE float shape_bank(float ground, const traces *trace, size_t i) {
    float level = eco_max(trace->weighted_level[i] / (trace->weight[i] + 1e-30F), 0);
    float lip = eco_clamp(eco_min(0.4F * trace->edge[i], ground - level), 0, 0.6F);
    float rest = 1 - trace->bank[i];
    /* A cut starts steeply at the water, but an embankment has a level top. */
    float kept = ground > level ? rest * rest : rest * rest * (3 - 2 * rest);
    return eco_max(ground + (level + lip - ground) * kept, trace->floor[i]);
}

/* The sites place a shore only roughly. Close to it, the height above the water says the rest. */
ECO_INLINE float shore_distance(float rough, float rise, float spacing) {
    return eco_max(eco_min(eco_max(rough, eco_min(rise, spacing)), 100 * rise), 2 * (rough - spacing));
}

ECO_INLINE void finish_block(const eco_channels *in, const traces *restrict trace, size_t first,
                             size_t count, float *restrict height, float *restrict depth,
                             eco_label *restrict kind, float *restrict level, float *restrict distance) {
    const float *grounds = in->height + first;
    const float *shores = in->fields[ECO_LAKE_SHORE] + first;
    const float *lakes = in->fields[ECO_LAKE_LEVEL] + first;
    const float *roughs = in->fields[ECO_NEAR_DISTANCE] + first;
    const float *levels = in->fields[ECO_NEAR_LEVEL] + first;
    float spacing = in->spacing;
    float reach = in->rules->reach;
    for (size_t i = 0; i < count; i++) {
        float shore = shores[i];
        float lake = lakes[i];
        float sill = 1 - eco_smoothstep(ECO_SILL_CREST_END, ECO_SILL_OUTER, shore);
        float ground = lift(grounds[i], lake + 0.02F, sill * eco_smoothstep(ECO_SILL_INNER, ECO_SILL_CREST, shore));
        bool in_lake = (shore < ECO_SILL_CREST) & (ground < lake);
        bool in_still = in_lake | (ground < 0);
        float edge = trace->edge[i];
        float river = trace->level[i];
        float bed = river - trace->depth[i];
        bool wet = in_still | (bed < river);

        float dry = lift(shape_bank(ground, trace, i), eco_min(ground, lake), sill);
        float drowned = edge < 0 ? eco_min(ground, bed) : ground;
        float final = in_still ? drowned : wet ? bed : dry;
        float surface = in_lake ? lake : in_still ? 0 : river;

        float rough = roughs[i];
        bool by_river = edge < eco_max(rough, 0) + spacing / 4;
        float nearby = levels[i];
        nearby = rough < spacing ? eco_min(nearby, dry) : nearby;
        float away = by_river ? edge : shore_distance(rough, dry - nearby, spacing);
        nearby = by_river ? river : nearby;

        height[i] = final;
        depth[i] = wet ? surface - final : 0;
        int flowing = wet ? ECO_WATER_RIVER : ECO_WATER_NONE;
        int standing = in_lake ? ECO_WATER_LAKE : ECO_WATER_SEA;
        kind[i] = (eco_label)(in_still ? standing : flowing);
        level[i] = wet ? surface : away < reach ? nearby : 0;
        distance[i] = wet ? 0 : eco_clamp(away, 1e-3F, reach);
    }
}

ECO_KERNEL(finish, (const eco_channels *in, const canvas *on, const traces *blank, const eco_water_layers *out),
           (in, on, blank, out)) {
    size_t total = on->batch->count;
    traces gathered;
    for (size_t first = 0; first < total; first += BLOCK) {
        size_t count = total - first < BLOCK ? total - first : BLOCK;
        const traces *trace = on->blocks ? &on->blocks[first / BLOCK] : blank;
        if (on->places) {
            gather(on, first, count, &gathered);
            trace = &gathered;
        }
        finish_block(in, trace, first, count, out->height + first, out->depth + first, out->kind + first,
                     out->level + first, out->distance + first);
    }
}

static bool trace_rivers(canvas *on, const eco_channels *channels, const traces *blank,
                         eco_arena *scratch) {
    const eco_shapes *rivers = channels->rivers;
    size_t blocks = block_count(on->batch->count);
    on->bounds = eco_batch_bounds(on->batch);
    on->blocks = ECO_TAKE(scratch, traces, blocks);
    if (!on->blocks || !lay_out(on, scratch)) {
        return false;
    }
    for (size_t block = 0; block < blocks; block++) {
        on->blocks[block] = *blank;
    }
    for (size_t line = 0; line < rivers->line_count; line++) {
        for (size_t i = rivers->first[line]; i + 1 < rivers->first[line + 1]; i++) {
            trace_segment(on, channels, i);
        }
    }
    return true;
}

bool eco_cut_channels(const eco_channels *channels, const eco_batch *batch,
                      const eco_water_layers *out, eco_arena *scratch) {
    traces blank = {0};
    for (size_t i = 0; i < BLOCK; i++) {
        blank.edge[i] = BEYOND_REACH;
        blank.bank[i] = 1;
        blank.floor[i] = -BEYOND_REACH;
    }
    canvas on = {.batch = batch, .columns = batch->columns, .rows = batch->rows, .x = batch->x, .z = batch->z};
    eco_mark mark = eco_arena_mark(scratch);
    bool none = channels->rivers->line_count == 0 || batch->count == 0;
    bool done = none || trace_rivers(&on, channels, &blank, scratch);
    if (done) {
        finish(channels, &on, &blank, out);
    }
    eco_arena_rewind(scratch, mark);
    return done;
}
