/* Beds, banks and shores at any positions. Each segment of a river leaves its trace on the
 * positions near it; then one pass turns those traces, the ground and the sites' fields into the
 * layers. */
#include "hydrology/canvas.h"
#include "hydrology/vectors.h"
#include "hydrology/waters.h"

#include <ecotone/hash.h>
#include <ecotone/noise.h>

#define BEYOND_REACH 1e30F

/* What the rivers have left on a vector of positions. */
typedef struct traces {
    floats edge;  /* m to the nearest water's edge, below 0 within it */
    floats claim; /* the same for a bed of its line's width, which has no bulge to overreach */
    floats level; /* of that water */
    floats depth;
    floats bank;  /* from 0 at the water's edge to 1 where the ground is left alone */
    floats floor; /* the least height of dry ground */
    /* A mean of the levels around. Banks slope to it, since the nearest level jumps inside bends.
     */
    floats weight;
    floats weighted_level;
} traces;

typedef struct segment {
    double x;
    double z;
    float east;
    float south;
    float length;
    float level[2];
    float half_width; /* of the line */
    float radius[2];
    float depth[2];
    float bar[2]; /* how much narrower the water is on the right; below 0, on the left */
} segment;

ECO_INLINE floats clamp(floats values, float low, float high) {
    return lesser(greater(values, spread(low)), spread(high));
}

ECO_INLINE floats between(const float *ends, floats share) {
    return ends[0] + (ends[1] - ends[0]) * share;
}

ECO_INLINE floats s_curve(floats share) {
    return share * share * (3 - 2 * share);
}

ECO_INLINE floats smoothstep(float from, float to, floats values) {
    return s_curve(clamp((values - from) * (1 / (to - from)), 0, 1));
}

ECO_INLINE traces blank_traces(void) {
    return (traces){.edge = spread(BEYOND_REACH),
                    .claim = spread(BEYOND_REACH),
                    .bank = spread(1),
                    .floor = spread(-BEYOND_REACH)};
}

/* ---- Traces ---------------------------------------------------------------------------------- */

ECO_INLINE floats offsets_from(double origin, const double *positions) {
    float offsets[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        offsets[lane] = (float)(positions[lane] - origin);
    }
    return load(offsets, LANES);
}

/* What a position beyond the segment's banks is given can never show in its layers. */
ECO_INLINE void trace_vector(const segment *part, float least_bank, floats east, floats south,
                             traces *out) {
    float inverse_length = 1 / part->length;
    floats along = (east * part->east + south * part->south) * (inverse_length * inverse_length);
    floats share = clamp(along, 0, 1);
    east -= share * part->east;
    south -= share * part->south;
    floats radius = between(part->radius, share);
    floats distance = square_root(east * east + south * south);
    floats outside = distance - radius;
    floats bank = clamp(outside / (least_bank + ECO_BANK_RADII * radius), 0, 1);
    /* Inside a bend, part of the bed is a dry bar. */
    floats right = (south * part->east - east * part->south) * inverse_length;
    floats bar = lesser(greater(right * between(part->bar, share), spread(0)), radius);
    floats edge = pick(bank < 1, outside + bar, spread(BEYOND_REACH));
    floats claim = pick(bank < 1, distance - part->half_width, spread(BEYOND_REACH));

    floats level = greater(between(part->level, share), spread(part->level[1]));
    out->level = pick(claim < out->claim, level, out->level);
    out->claim = lesser(claim, out->claim);
    out->edge = lesser(edge, out->edge);
    out->bank = lesser(bank, out->bank);

    floats inward = clamp(edge * (-1 / part->radius[0]), 0, 1);
    out->depth = greater(between(part->depth, share) * inward * (2 - inward), out->depth);

    /* Here and below, carrying the slope on past the ends lets neighbouring segments agree. */
    floats upstream = greater(along - ECO_BANK_TOP * inverse_length, spread(0));
    /* Beside a wider river, a line can give its level to water that is outside its own bed. */
    floats beyond = greater(lesser(outside, claim - 3) - ECO_BANK_TOP, spread(0));
    beyond = pick(bank < 1, beyond, spread(1e15F));
    out->floor = greater(between(part->level, upstream) - 0.5F * beyond * beyond, out->floor);

    floats closeness = (1 - bank) / (bank + 0.03F);
    floats weight = closeness * closeness * part->length;
    out->weight += weight;
    out->weighted_level += weight * between(part->level, clamp(along, -1, 2));
}

static void trace_window(const eco_canvas *canvas, segment part, float least_bank,
                         eco_window window, traces *restrict all) {
    size_t vector = 0;
    for (size_t row = window.first[1]; row < window.end[1]; row++) {
        size_t first = eco_canvas_start(canvas, window.first[0], row) / LANES;
        size_t end = eco_canvas_start(canvas, window.end[0], row);
        /* A vector that two rows share must be traced only once. */
        for (vector = first > vector ? first : vector; vector * LANES < end; vector++) {
            trace_vector(&part, least_bank, offsets_from(part.x, canvas->x + vector * LANES),
                         offsets_from(part.z, canvas->z + vector * LANES), &all[vector]);
        }
    }
}

ECO_INLINE float bar_of(float bend) {
    return eco_clamp(5 * bend, -1.6F, 1.6F);
}

static void trace_segment(const eco_canvas *canvas, const eco_channels *channels,
                          const float *radii, size_t i, traces *all) {
    const eco_shapes *rivers = channels->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    const float *bends = rivers->attributes[ECO_RIVER_BEND];
    float scale = eco_shaping_scale(channels->rules, channels->spacing);
    double margin = eco_bank_margin(scale, eco_max(radii[i], radii[i + 1]));
    eco_window window;
    if (!eco_canvas_window(canvas, rivers->x + i, rivers->z + i, margin, &window)) {
        return;
    }
    float east = (float)(rivers->x[i + 1] - rivers->x[i]);
    float south = (float)(rivers->z[i + 1] - rivers->z[i]);
    segment part = {.x = rivers->x[i],
                    .z = rivers->z[i],
                    .east = east,
                    .south = south,
                    .length = eco_max(sqrtf(east * east + south * south), 1e-3F),
                    .level = {rivers->height[i], rivers->height[i + 1]},
                    .half_width = widths[i] / 2,
                    .radius = {radii[i], radii[i + 1]},
                    .depth = {eco_river_depth(2 * radii[i]), eco_river_depth(2 * radii[i + 1])},
                    .bar = {bar_of(bends[i]), bar_of(bends[i + 1])}};
    trace_window(canvas, part, eco_least_bank(scale), window, all);
}

/* Half the bed's width at each vertex. Bends are wider than the reaches between them. */
static void find_radii(const eco_channels *channels, float *radii) {
    const eco_shapes *rivers = channels->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    const float *bends = rivers->attributes[ECO_RIVER_BEND];
    eco_noise noise = eco_noise_defaults();
    noise.stream = eco_hash_name(channels->rules->stream, "banks");
    noise.wavelength = 4 * channels->spacing;
    noise.octaves = 3;
    noise.gain = 0.65;
    noise.period_x = channels->rules->period_x;
    noise.period_z = channels->rules->period_z;
    eco_batch vertices = eco_batch_points(rivers->count, rivers->x, rivers->z);
    eco_noise_sample(&noise, &vertices, radii);
    for (size_t i = 0; i < rivers->count; i++) {
        float fullness =
            eco_min(0.85F + 0.4F * radii[i] + 0.15F * fabsf(bar_of(bends[i])), ECO_WIDEST_BED);
        radii[i] = widths[i] / 2 * fullness;
    }
}

/* Puts traces that were sorted into cells back in the order of the batch. */
static traces *unsort(const eco_canvas *canvas, const traces *sorted, eco_arena *scratch) {
    traces *all = ECO_CLEAR(scratch, traces, vectors_for(canvas->batch->count));
    for (size_t i = 0; all && i < canvas->batch->count; i++) {
        const float *from =
            (const float *)&sorted[canvas->places[i] / LANES] + canvas->places[i] % LANES;
        float *to = (float *)&all[i / LANES] + i % LANES;
        for (size_t member = 0; member < sizeof(traces) / sizeof(float); member += LANES) {
            to[member] = from[member];
        }
    }
    return all;
}

static const traces *trace_rivers(const eco_channels *channels, const eco_batch *batch,
                                  eco_arena *scratch) {
    const eco_shapes *rivers = channels->rivers;
    traces *all = ECO_TAKE(scratch, traces, vectors_for(batch->count));
    float *radii = ECO_TAKE(scratch, float, rivers->count);
    eco_canvas canvas;
    if (!all || !radii || !eco_canvas_lay_out(&canvas, batch, scratch)) {
        return NULL;
    }
    find_radii(channels, radii);
    for (size_t vector = 0; vector < vectors_for(batch->count); vector++) {
        all[vector] = blank_traces();
    }
    for (size_t line = 0; line < rivers->line_count; line++) {
        for (size_t i = rivers->first[line]; i + 1 < rivers->first[line + 1]; i++) {
            trace_segment(&canvas, channels, radii, i, all);
        }
    }
    return canvas.places ? unsort(&canvas, all, scratch) : all;
}

/* ---- The layers ------------------------------------------------------------------------------ */

/* Lifts ground that is below `target` by a share of the gap: exactly so at 0 and 1. */
ECO_INLINE floats lift(floats height, floats target, floats share) {
    return pick((height < target) & (share > 0), target - (target - height) * (1 - share), height);
}

/* Dry ground beside a river: a lip at the water, which is low as far as a bar reaches, and from
 * there a slope to the land as it was. */
ECO_INLINE floats shape_bank(floats ground, const traces *trace) {
    floats level = greater(trace->weighted_level / (trace->weight + 1e-30F), spread(0));
    floats bar = 0.06F + 0.003F * trace->edge + 14 * trace->bank;
    floats lip = clamp(lesser(lesser(0.4F * trace->edge, bar), ground - level), 0, 0.6F);
    floats rest = 1 - trace->bank;
    /* A cut starts steeply at the water, but an embankment has a level top. */
    floats moved = pick(ground > level, rest * rest, s_curve(rest));
    /* Round a sharp turn or a line's end the water is level, though the floor slopes on. */
    floats beyond = clamp(trace->edge - ECO_BANK_TOP, 0, 1e15F);
    floats floor = greater(trace->floor, trace->level - 0.5F * beyond * beyond);
    return greater(ground + (level + lip - ground) * moved, floor);
}

/* The water nearest to dry ground. */
typedef struct nearest {
    floats distance;
    floats level;
} nearest;

/* Rivers are measured exactly from close by. The sites place a shore only roughly, so near one the
 * ground's height above the water brings the distance to 0 where the shore really is. */
ECO_INLINE nearest find_nearest(nearest rough, floats ground, const traces *trace, float spacing) {
    floats rise = greater(ground - rough.level, rough.level - ground);
    floats distance = lesser(greater(rough.distance, lesser(rise, spread(spacing))), 100 * rise);
    distance = greater(distance, 2 * (rough.distance - spacing));
    distance = pick(rough.distance < 2 * spacing, distance, rough.distance);
    floats level = pick(distance < spacing, lesser(rough.level, ground), rough.level);
    floats lead = greater(rough.distance, spread(0)) + spacing / 4 - trace->edge;
    integers by_river = lead > 0;
    /* Only the river's own region has it in its sites, so the two must meet where its bank ends. */
    floats from_river = trace->edge + (distance - trace->edge) * s_curve(trace->bank);
    from_river += (distance - from_river) * clamp(1 - lead * (8 / spacing), 0, 1);
    return (nearest){pick(by_river, from_river, distance), pick(by_river, trace->level, level)};
}

ECO_INLINE void store_kinds(eco_label *out, size_t room, integers lake, integers still,
                            integers wet) {
    words standing = choose(lake, spread_word(ECO_WATER_LAKE), spread_word(ECO_WATER_SEA));
    words flowing = choose(wet, spread_word(ECO_WATER_RIVER), spread_word(ECO_WATER_NONE));
    typedef eco_label labels __attribute__((vector_size(LANES * sizeof(eco_label))));
    labels kinds = __builtin_convertvector(choose(still, standing, flowing), labels);
    memcpy(out, &kinds, eco_min_size(room, LANES) * sizeof *out);
}

ECO_INLINE void finish_vector(const eco_channels *in, const traces *trace, size_t at, size_t room,
                              const eco_water_layers *out) {
    floats shore = load(in->fields[ECO_LAKE_SHORE] + at, room);
    floats lake = load(in->fields[ECO_LAKE_LEVEL] + at, room);
    floats sill = 1 - smoothstep(ECO_SILL_CREST_END, ECO_SILL_OUTER, shore);
    floats ground = lift(load(in->height + at, room), lake + 0.02F,
                         sill * smoothstep(ECO_SILL_INNER, ECO_SILL_CREST, shore));
    floats bed = trace->level - trace->depth;
    integers in_lake = (shore < ECO_SILL_CREST) & (ground < lake);
    integers in_still = in_lake | (ground < 0);
    integers wet = in_still | (bed < trace->level);

    /* A river's banks must not cut a lake's sill down again. */
    floats dry = lift(shape_bank(ground, trace), lesser(ground, lake), sill);
    floats drowned = pick(trace->edge < 0, lesser(ground, bed), ground);
    floats height = pick(in_still, drowned, pick(wet, bed, dry));
    floats surface = pick(in_lake, lake, pick(in_still, spread(0), trace->level));

    nearest rough = {load(in->fields[ECO_NEAR_DISTANCE] + at, room),
                     load(in->fields[ECO_NEAR_LEVEL] + at, room)};
    nearest near = find_nearest(rough, dry, trace, in->spacing);
    float reach = in->rules->reach;
    store(out->height + at, room, height);
    store(out->depth + at, room, pick(wet, surface - height, spread(0)));
    store(out->level + at, room,
          pick(wet, surface, pick(near.distance < reach, near.level, spread(0))));
    store(out->distance + at, room, pick(wet, spread(0), clamp(near.distance, 1e-3F, reach)));
    store_kinds(out->kind + at, room, in_lake, in_still, wet);
}

bool ECO_SIMD_NAME(eco_carve)(const eco_channels *channels, const eco_batch *batch,
                              const eco_water_layers *out, eco_arena *scratch) {
    bool any = channels->rivers->line_count > 0 && batch->count > 0;
    const traces *all = any ? trace_rivers(channels, batch, scratch) : NULL;
    if (any && !all) {
        return false;
    }
    traces blank = blank_traces();
    for (size_t at = 0; at < batch->count; at += LANES) {
        const traces *trace = all ? &all[at / LANES] : &blank;
        if (batch->count - at >= LANES) {
            finish_vector(channels, trace, at, LANES, out);
        } else {
            finish_vector(channels, trace, at, batch->count - at, out);
        }
    }
    return true;
}
