/* Six octaves over a square of samples 1 m apart, asked for in each way that the engine asks. */
#include "bench.h"

#include <ecotone/hash.h>
#include <ecotone/noise.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 2048
#define OCTAVES 6
#define WAVELENGTH 512
#define FINE_WAVELENGTH 64

typedef struct job {
    eco_noise noise;
    size_t side;
    double *axis;
    double *x;
    double *z;
    float *out;
    size_t tile_side;
} job;

static void sample_tiles(void *context) {
    const job *work = context;
    size_t tile = work->tile_side;
    float *out = work->out;
    for (size_t row = 0; row < work->side; row += tile) {
        for (size_t column = 0; column < work->side; column += tile) {
            eco_batch batch = eco_batch_grid(tile, work->axis + column, tile, work->axis + row);
            eco_noise_sample(&work->noise, &batch, out);
            out += batch.count;
        }
    }
}

static void sample_points(void *context) {
    const job *work = context;
    size_t count = work->tile_side * work->tile_side;
    for (size_t first = 0; first < work->side * work->side; first += count) {
        eco_batch batch = eco_batch_points(count, work->x + first, work->z + first);
        eco_noise_sample(&work->noise, &batch, work->out + first);
    }
}

typedef struct shape {
    const char *name;
    void (*run)(void *context);
    size_t side;
    size_t tile_side; /* one call takes the square of this many positions */
    double wavelength;
    double warp;
    const char *peer;
} shape;

static const shape shapes[] = {
    {"grid", sample_tiles, SIDE, SIDE, WAVELENGTH, 0, "fastnoise2"},
    {"fine-grid", sample_tiles, SIDE, SIDE, FINE_WAVELENGTH, 0, "fastnoise2"},
    {"tiles", sample_tiles, SIDE, 64, WAVELENGTH, 0, "fastnoise2"},
    {"margined-tiles", sample_tiles, 31 * 66, 66, WAVELENGTH, 0},
    {"warped-tiles", sample_tiles, SIDE, 64, WAVELENGTH, 100},
    {"scattered", sample_points, SIDE, SIDE, WAVELENGTH, 0, "fastnoise2"},
    {"single", sample_points, SIDE / 8, 1, WAVELENGTH, 0},
};

static void measure(bench_run *bench, const char *name, eco_noise_kind kind, const shape *how) {
    size_t count = how->side * how->side;
    job work = {.noise = eco_noise_defaults(),
                .side = how->side,
                .axis = bench_allocate(how->side, sizeof(double)),
                .x = bench_allocate(count, sizeof(double)),
                .z = bench_allocate(count, sizeof(double)),
                .out = bench_allocate(count, sizeof(float)),
                .tile_side = how->tile_side};
    work.noise.stream = bench_seed_number(bench);
    work.noise.kind = kind;
    work.noise.octaves = OCTAVES;
    work.noise.wavelength = how->wavelength;
    work.noise.warp = how->warp;
    work.noise.warp_wavelength = how->wavelength;
    for (size_t i = 0; i < how->side; i++) {
        work.axis[i] = (double)i;
    }
    for (size_t i = 0; i < count; i++) {
        work.x[i] = eco_hash_unit(eco_hash(1, i)) * SIDE;
        work.z[i] = eco_hash_unit(eco_hash(2, i)) * SIDE;
    }
    bench_measure(bench, &(bench_case){.name = name,
                                       .size = how->side,
                                       .units = (double)count * OCTAVES,
                                       .unit = "sample-octave",
                                       .run = how->run,
                                       .context = &work,
                                       .peer = how->peer});
    free(work.axis);
    free(work.x);
    free(work.z);
    free(work.out);
}

BENCH(noise) {
    static const char *const kinds[] = {"perlin", "simplex", "cellular"};
    for (size_t kind = 0; kind < ECO_COUNT(kinds); kind++) {
        for (size_t i = 0; i < ECO_COUNT(shapes); i++) {
            char name[64];
            snprintf(name, sizeof name, "noise.%s.%s", kinds[kind], shapes[i].name);
            if (bench_wants(bench, name)) {
                measure(bench, name, (eco_noise_kind)kind, &shapes[i]);
            }
        }
    }
}
