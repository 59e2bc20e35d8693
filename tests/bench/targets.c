/* What Ecotone aims at, each as a ratio between two results of one run. */
#include "run.h"

#include <string.h>

#define MOST_GROWTH 12

typedef enum direction { AT_LEAST, AT_MOST } direction;

typedef struct target {
    const char *work;
    direction way;
    double bound;
    const char *name;  /* of the result to divide by */
    const char *above; /* of the result to divide; NULL for the time of `name`'s peer */
    bool larger;       /* take the second size of `name` */
} target;

static const target TARGETS[] = {
    {"Perlin on a grid, against FastNoise2", AT_LEAST, 4, "noise.perlin.grid"},
    {"Simplex on a grid, against FastNoise2", AT_LEAST, 2, "noise.simplex.grid"},
    {"Cellular on a grid, against FastNoise2", AT_LEAST, 2, "noise.cellular.grid"},
    {"Perlin, scattered, against FastNoise2", AT_LEAST, 0.7, "noise.perlin.scattered"},
    {"Simplex, scattered, against FastNoise2", AT_LEAST, 0.7, "noise.simplex.scattered"},
    {"Cellular, scattered, against FastNoise2", AT_LEAST, 0.7, "noise.cellular.scattered"},
    {"Drainage at 2048², against RichDEM", AT_LEAST, 12, "drainage.hills"},
    {"Drainage at 4096², against RichDEM", AT_LEAST, 12, "drainage.hills", .larger = true},
    {"Delaunay of 1M points, against delaunator-cpp", AT_LEAST, 2, "mesh.delaunay.blue-noise",
     .larger = true},
    {"Poisson sampling, against the npm package", AT_LEAST, 3, "mesh.poisson"},
    {"Its points, over that package's", AT_LEAST, 1, "mesh.poisson.peer-count",
     "mesh.poisson.count"},
    {"`island` at 25,000 sites, against mapgen4", AT_LEAST, 4, "island.mesh"},
    {"`island` at 1M sites, against mapgen4", AT_LEAST, 8, "island.mesh", .larger = true},
    {"`generate continent --pixels 1024`, against WorldEngine (different work)", AT_LEAST, 100,
     "command.generate.1024"},
    {"A ten-branch biome function, against Lua 5.4 given a table", AT_LEAST, 20,
     "script.biome.compiled", "script.biome.lua-table"},
    {"The same, against Lua 5.4 given arguments", AT_LEAST, 20, "script.biome.compiled",
     "script.biome.lua-arguments"},
    {"A PNG of 4096², against stock stb_image_write", AT_LEAST, 7, "png.colors",
     "png.colors.stock-stb"},
    {"Its size, over stock stb_image_write's", AT_MOST, 1, "png.colors.stock-stb.file",
     "png.colors.file"},
    {"The default `generate` on two threads, against one", AT_LEAST, 1.7,
     "command.generate.two-threads", "command.generate.one-thread"},
    {"Peak memory of `generate --pixels 8192` beyond the region's, over its raw pixels", AT_MOST, 3,
     "command.generate.8192.raw-pixels", "command.generate.8192.beyond-region"},
    {"Peak memory of a 500 km flight, over its budget", AT_MOST, 1, "chunks.flight.budget",
     "chunks.flight.resident"},
    {"A sweep of chunks with 1 m cells, over one request", AT_MOST, 1.5, "chunks.sweep.1m.at-once",
     "chunks.sweep.1m"},
    {"The same with 4 m cells", AT_MOST, 1.5, "chunks.sweep.4m.at-once", "chunks.sweep.4m"},
    {"The same with 16 m cells", AT_MOST, 1.5, "chunks.sweep.16m.at-once", "chunks.sweep.16m"},
};

typedef struct sheet {
    bench_run *bench;
    FILE *out;
    const char *heading; /* until it has been printed */
} sheet;

/* A ratio below 0 was not measured. Only a whole run has a row for that. */
static void print_row(sheet *table, const char *work, double ratio, direction way, double bound) {
    if (ratio < 0 && table->bench->filter_count > 0) {
        return;
    }
    bool met = way == AT_LEAST ? ratio >= bound : ratio <= bound;
    fprintf(table->out, "%s| %s | %s | at %s %gx | %s |\n", table->heading, work,
            ratio < 0 ? "" : bench_format(table->bench, "%sx", results_number(table->bench, ratio)),
            way == AT_LEAST ? "least" : "most", bound,
            ratio < 0 ? "not measured"
            : met     ? "met"
                      : "**missed**");
    table->heading = "";
}

static void print_target(sheet *table, const target *aim) {
    const bench_result *below = results_find(table->bench, aim->name, aim->larger);
    const bench_result *above = aim->above ? results_find(table->bench, aim->above, false) : NULL;
    double ratio = -1;
    if (below && (aim->above ? above != NULL : below->peer != NULL)) {
        ratio = (above ? above->value : below->peer_seconds) / below->value;
    }
    print_row(table, aim->work, ratio, aim->way, aim->bound);
}

static void print_redraws(sheet *table) {
    static const char *const views[] = {"whole", "close"};
    static const char *const edits[][2] = {
        {"colour", "a biome's colour"}, {"claim", "a biome's claim"}, {"trees", "a tree table"}};
    bench_run *bench = table->bench;
    for (size_t i = 0; i < ECO_COUNT(views) * ECO_COUNT(edits); i++) {
        const char *view = views[i / ECO_COUNT(edits)];
        const char *const *edit = edits[i % ECO_COUNT(edits)];
        print_target(
            table,
            &(target){bench_format(bench,
                                   "The engine's redraw of the %s view after editing %s, over cold",
                                   view, edit[1]),
                      AT_MOST, 0.2, bench_format(bench, "viewer.%s.cold", view),
                      bench_format(bench, "viewer.%s.%s", view, edit[0])});
    }
}

/* A row for each case in that unit that misses, or else for the worst. */
static void print_growth(sheet *table, const char *unit, const char *plural) {
    bench_run *bench = table->bench;
    const char *work = bench_format(bench, "Ten times the %s", plural);
    const char *worst = work;
    double most = -1;
    for (size_t i = 0; i < bench->result_count; i++) {
        const bench_result *result = &bench->results[i];
        double growth =
            result->unit && strcmp(result->unit, unit) == 0 ? results_growth(bench, result) : 0;
        if (growth > MOST_GROWTH) {
            print_row(table, bench_format(bench, "%s: `%s`", work, result->name), growth, AT_MOST,
                      MOST_GROWTH);
        }
        if (growth > 0 && growth > most) {
            most = growth;
            worst = bench_format(bench, "%s, at worst: `%s`", work, result->name);
        }
    }
    if (most <= MOST_GROWTH) {
        print_row(table, worst, most, AT_MOST, MOST_GROWTH);
    }
}

void targets_print(bench_run *bench, FILE *out) {
    sheet table = {bench, out, "\n| Work | Ratio | Target | |\n| --- | --: | --- | --- |\n"};
    for (size_t i = 0; i < ECO_COUNT(TARGETS); i++) {
        print_target(&table, &TARGETS[i]);
    }
    print_redraws(&table);
    print_growth(&table, "pixel", "pixels");
    print_growth(&table, "site", "sites");
    print_growth(&table, "tree", "trees");
    print_growth(&table, "hectare", "ground under trees");
    const bench_result *first = results_find(bench, "chunks.first", false);
    const bench_result *median = results_find(bench, "chunks.flight.median", false);
    const bench_result *tail = results_find(bench, "chunks.flight.99th-percentile", false);
    if (first && median && tail) {
        fprintf(
            out,
            "\nThe first chunk takes %s ms. In the flight, the median chunk takes %s ms and the "
            "99th percentile %s ms.\n",
            results_number(bench, first->value * 1e3), results_number(bench, median->value),
            results_number(bench, tail->value));
    }
    fprintf(out, "%s%s", *bench->gaps ? "\n" : "", bench->gaps);
}
