/* Detail that looks eroded but needs no simulation: stripes that run down the slope, as in phasor
 * noise (Tricard and others, 2019). Each octave follows the slope that the earlier ones left, so
 * small gullies branch off large ones. They cut across the slope, which keeps water running. */
#include "stages.h"

enum { RUN = 64, MOST_OCTAVES = 8, PERIOD = 1 << 16 };

/* With sides as steep as the last octave's, the smallest gullies would look like fur. */
#define FADING 0.8F
/* Below this slope stripes spread out, or they would swirl where it turns on crests and saddles. */
#define CREST_SLOPE 0.35F
/* m: above the floor, over which they fade in. */
#define FLOOR_FADE 6

/* Along one axis. */
typedef struct lattice {
    double per_metre;
    uint32_t period; /* in cells of the first octave: a power of two, up to PERIOD */
} lattice;

/* What tells one lattice point of an octave from another. */
typedef struct hashing {
    uint32_t salt;
    uint32_t column_mask;
    uint32_t row_mask;
} hashing;

typedef struct settings {
    double spacing;
    lattice x;
    lattice z;
    int octaves;
    float depth;
    float gentle;
    float floor;
    hashing keys[MOST_OCTAVES];
} settings;

/* A run of positions on their way through the octaves. */
typedef struct ground {
    uint32_t columns[RUN]; /* the lattice cell, and the place within it */
    uint32_t rows[RUN];
    float across[RUN];
    float down[RUN];
    float east[RUN]; /* the gradient */
    float south[RUN];
    float strength[RUN]; /* the slope of a gully's sides */
    float cut[RUN];      /* in spacings */
} ground;

typedef struct phasor {
    float cosine;
    float sine;
} phasor;

/* Two parabolas that are close to the cosine, of an angle in turns that is not negative. */
ECO_INLINE float wave(float turns) {
    float quarter = fabsf(turns - (float)(int32_t)turns - 0.5F) - 0.25F;
    return quarter * (8 - 16 * fabsf(quarter));
}

/* Adds the stripes of one lattice point, `turns` away from it. They are centred on a spot near it,
 * which keeps them the same when the slope turns round, so that they leave no crease on a crest. */
ECO_INLINE phasor add_stripes(phasor sum, hashing key, uint32_t column, uint32_t row, float turns,
                              const float *jitter, float weight) {
    uint32_t point = (column & key.column_mask) + (row & key.row_mask) * PERIOD;
    uint32_t bits = (point ^ key.salt) * 0x9e3779b1U;
    bits = (bits ^ (bits >> 15)) * 0x85ebca77U;
    turns += (float)(int32_t)bits * jitter[0] + (float)(int32_t)(bits << 12) * jitter[1];
    return (phasor){sum.cosine + weight * wave(turns), sum.sine + weight * wave(turns - 0.25F)};
}

/* Moves to a lattice of half the pitch, whose lines miss those of this one. */
ECO_INLINE void halve(uint32_t *cell, float *within, float shift) {
    float doubled = 2 * *within + shift;
    int32_t whole = (int32_t)doubled;
    *cell = 2 * *cell + (uint32_t)whole;
    *within = doubled - (float)whole;
}

ECO_INLINE void cut_octave(ground *run, size_t i, hashing key, float scale) {
    float east = run->east[i];
    float south = run->south[i];
    float per_slope = 1 / sqrtf(east * east + south * south + CREST_SLOPE * CREST_SLOPE);
    /* Stripes repeat along the contour. */
    float along[] = {-south * per_slope, east * per_slope};
    float jitter[] = {0x1p-32F * along[0], 0x1p-32F * along[1]};
    float turns = 4 + run->across[i] * along[0] + run->down[i] * along[1];
    float right = eco_smoothstep(0, 1, run->across[i]);
    float below = eco_smoothstep(0, 1, run->down[i]);
    uint32_t column = run->columns[i];
    uint32_t row = run->rows[i];
    phasor sum = {0};
    sum = add_stripes(sum, key, column, row, turns, jitter, (1 - right) * (1 - below));
    sum = add_stripes(sum, key, column + 1, row, turns - along[0], jitter, right * (1 - below));
    sum = add_stripes(sum, key, column, row + 1, turns - along[1], jitter, (1 - right) * below);
    sum = add_stripes(sum, key, column + 1, row + 1, turns - along[0] - along[1], jitter,
                      right * below);
    /* Stripes keep their depth where neighbours disagree, short of cancelling altogether. */
    float strength = run->strength[i] / sqrtf(sum.cosine * sum.cosine + sum.sine * sum.sine + 0.2F);
    run->cut[i] += strength * sum.cosine * scale;
    run->east[i] -= strength * sum.sine * along[0];
    run->south[i] -= strength * sum.sine * along[1];
    run->strength[i] *= FADING;
    halve(&run->columns[i], &run->across[i], 0.37F);
    halve(&run->rows[i], &run->down[i], 0.61F);
}

ECO_INLINE void locate(double cells, uint32_t *cell, float *within) {
    double wrapped = cells - PERIOD * floor(cells / PERIOD);
    int32_t whole = (int32_t)wrapped;
    *cell = (uint32_t)whole;
    *within = (float)(wrapped - whole);
}

/* `heights` are those at each position, and a step to its east and south. */
ECO_KERNEL(cut_run,
           (const settings *with, const eco_batch *batch, const float *const *heights, size_t first,
            size_t count, float *restrict out),
           (with, batch, heights, first, count, out)) {
    const float *height = heights[0] + first;
    float per_step = (float)(16 / with->spacing);
    ground run;
    int steep = 0;
    for (size_t i = 0; i < count; i++) {
        run.east[i] = (heights[1][first + i] - height[i]) * per_step;
        run.south[i] = (heights[2][first + i] - height[i]) * per_step;
        float slope = sqrtf(run.east[i] * run.east[i] + run.south[i] * run.south[i]);
        run.strength[i] = with->depth * eco_min(slope, 1) *
                          eco_smoothstep(0.2F * with->gentle, with->gentle, slope) *
                          eco_smoothstep(with->floor, with->floor + FLOOR_FADE, height[i]);
        run.cut[i] = 0;
        steep |= run.strength[i] > 0;
    }
    if (steep) {
        for (size_t i = 0; i < count; i++) {
            locate(batch->x[first + i] * with->x.per_metre, &run.columns[i], &run.across[i]);
            locate(batch->z[first + i] * with->z.per_metre, &run.rows[i], &run.down[i]);
        }
        for (int octave = 0; octave < with->octaves; octave++) {
            float scale = (float)(0.5 / ECO_PI) / (float)(1 << octave);
            for (size_t i = 0; i < count; i++) {
                cut_octave(&run, i, with->keys[octave], scale);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = height[i] + run.cut[i] * (float)with->spacing;
    }
}

/* Across a world that wraps lie a power of two of cells, so that a mask repeats them. */
static lattice fit_lattice(double spacing, double length, bool wraps) {
    if (!wraps) {
        return (lattice){1 / spacing, PERIOD};
    }
    double cells = 1;
    while (cells * sqrt(2) * spacing < length) {
        cells *= 2;
    }
    return (lattice){cells / length, (uint32_t)fmin(cells, PERIOD)};
}

static bool prepare(eco_setup *setup, void *state) {
    settings *with = state;
    *with = (settings){.spacing = eco_number(setup->with, "spacing"),
                       .octaves = (int)eco_number(setup->with, "octaves"),
                       .depth = (float)eco_number(setup->with, "depth"),
                       .gentle = (float)eco_number(setup->with, "gentle"),
                       .floor = (float)eco_number(setup->with, "floor")};
    with->x = fit_lattice(with->spacing, setup->extent.area.width, setup->extent.wraps);
    with->z = fit_lattice(with->spacing, setup->extent.area.depth, setup->extent.wraps);
    for (size_t octave = 0; octave < MOST_OCTAVES; octave++) {
        with->keys[octave] = (hashing){(uint32_t)eco_hash(setup->stream, octave),
                                       ((with->x.period << octave) - 1) % PERIOD,
                                       ((with->z.period << octave) - 1) % PERIOD};
    }
    eco_setup_samples(setup, 0, 2);
    return true;
}

static bool run(eco_call *call, const void *state) {
    const settings *with = state;
    const eco_batch *batch = &call->batch;
    const float *heights[] = {call->in[0],
                              eco_call_sample_beside(call, batch, 0, with->spacing / 16, 0),
                              eco_call_sample_beside(call, batch, 0, 0, with->spacing / 16)};
    if (!heights[1] || !heights[2]) {
        return false;
    }
    float *out = call->out[0];
    for (size_t first = 0; first < batch->count; first += RUN) {
        size_t left = batch->count - first;
        cut_run(with, batch, heights, first, left < RUN ? left : RUN, out + first);
    }
    return true;
}

const eco_stage eco_gullies_stage = {
    .name = "gullies",
    .help = "Cuts branching gullies down slopes, at scales too small to simulate",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS(
        {"height", ECO_FIELD, "Metres; flats and what is below `floor` are as they were"}),
    .params = ECO_PARAMS(
        {"spacing", ECO_NUMBER, "From one of the largest gullies to the next", "60",
         "[0.1, 100000]", "m"},
        {"octaves", ECO_INTEGER, "How many sizes, each half the last", "5", "[1, 8]"},
        {"depth", ECO_NUMBER, "The slope of their sides, as a share of the hill's", "0.34",
         "[0, 1]"},
        {"gentle", ECO_NUMBER, "The slope below which they fade out", "0.05", "[0.001, 10]"},
        {"floor", ECO_NUMBER,
         "Lower ground is left alone. Below 0, they cut coves into steep coasts", "0",
         "[-10000, 10000]", "m"}),
    .state_size = sizeof(settings),
    .prepare = prepare,
    .run = run};
