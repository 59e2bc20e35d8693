/* A map-like picture, encoded as the png export does and by stb_image_write as it comes. */
#include "bench.h"
#include "common/encode.h"

#include <ecotone/maths.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

enum { SIDE = 4096, PIXELS = SIDE * SIDE };

typedef struct job {
    float *heights;
    eco_color *colors;
    uint8_t *rgb;
    size_t file_size;
    const eco_parallel *parallel;
} job;

static void count_bytes(void *context, const void *bytes, size_t size) {
    (void)bytes;
    ((job *)context)->file_size += size;
}

static void count_stock_bytes(void *context, void *bytes, int size) {
    count_bytes(context, bytes, (size_t)size);
}

static void encode(job *work, bool grey) {
    eco_png png = {SIDE,
                   SIDE,
                   .write = count_bytes,
                   .context = work,
                   .scratch = eco_arena_create(),
                   .parallel = work->parallel,
                   .report = eco_report_create()};
    work->file_size = 0;
    if (!png.scratch || !png.report ||
        !(grey ? eco_png_write_grey(&png, work->heights, -1, 1)
               : eco_png_write_colors(&png, work->colors, NULL))) {
        bench_fail("cannot encode the picture");
    }
    eco_arena_destroy(png.scratch);
    eco_report_destroy(png.report);
}

static void encode_colors(void *context) {
    encode(context, false);
}

static void encode_on_two_threads(void *context) {
    job *work = context;
    eco_pool *pool = eco_pool_create(2);
    if (!pool) {
        bench_fail("cannot start a thread");
    }
    work->parallel = eco_pool_parallel(pool);
    encode(work, false);
    work->parallel = NULL;
    eco_pool_destroy(pool);
}

static void encode_grey(void *context) {
    encode(context, true);
}

static void encode_stock(void *context) {
    job *work = context;
    work->file_size = 0;
    if (!stbi_write_png_to_func(count_stock_bytes, work, SIDE, SIDE, 3, work->rgb, 0)) {
        bench_fail("stb cannot encode the picture");
    }
}

/* Shaded hills in bands of colour, above a smooth sea. */
static void paint(job *work, uint64_t seed) {
    static const float bands[][3] = {{40, 90, 150}, {120, 160, 80}, {60, 110, 60}, {150, 140, 120}};
    bench_hills(seed, 1024, SIDE, work->heights);
    for (size_t i = 0; i < PIXELS; i++) {
        float height = work->heights[i];
        float rise = i % SIDE > 0 ? height - work->heights[i - 1] : 0;
        float light = eco_clamp(1 + (height < 0 ? height : 150 * rise), 0.3F, 1.5F);
        const float *band = bands[height < 0 ? 0 : 1 + (size_t)(height * 20) % 3];
        uint8_t *rgb = &work->rgb[3 * i];
        for (size_t channel = 0; channel < 3; channel++) {
            rgb[channel] = (uint8_t)(band[channel] * light);
        }
        work->colors[i] = (eco_color){rgb[0], rgb[1], rgb[2], UINT8_MAX};
    }
}

BENCH(png) {
    static const bench_case cases[] = {
        {"png.colors", .run = encode_colors},
        {"png.colors.threads", .run = encode_on_two_threads, .wall_clock = true},
        {"png.colors.stock-stb", .run = encode_stock},
        {"png.grey", .run = encode_grey}};
    job work = {0};
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        if (!bench_wants(bench, cases[i].name)) {
            continue;
        }
        if (!work.heights) {
            work.heights = bench_allocate(PIXELS, sizeof *work.heights);
            work.colors = bench_allocate(PIXELS, sizeof *work.colors);
            work.rgb = bench_allocate(PIXELS, 3);
            paint(&work, bench_seed_number(bench));
        }
        bench_measure(bench, &(bench_case){cases[i].name, SIDE, PIXELS, "pixel", cases[i].run,
                                           .context = &work, .wall_clock = cases[i].wall_clock});
        bench_figure(bench, cases[i].name, "file", (double)work.file_size / 1e6, "MB");
    }
    free(work.heights);
    free(work.colors);
    free(work.rgb);
}
