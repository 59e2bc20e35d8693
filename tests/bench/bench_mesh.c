/* Each step from an empty square to values read at pixels. */
#include "bench.h"

#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <ecotone/mesh.h>
#include <stdlib.h>

enum { PIXELS = 2048, TILE = 64, LAYERS = 12 };

/* The sides that hold a hundred thousand points, and a million. */
enum { SMALL = 338, LARGE = 1068 };

typedef enum layout { BLUE_NOISE, RANDOM, GRID, CIRCLE, CLUSTERS } layout;

typedef struct job {
    eco_area bounds;
    eco_positions points;
    eco_mesh mesh;
    const eco_locator *locator;
    unsigned wanted;
    size_t layers; /* to read at each pixel */
    float *values;
    eco_tilt *tilts;
    eco_arena *kept;
    eco_arena *arena;
    eco_arena *scratch;
} job;

static void require(eco_mesh_status status) {
    if (status) {
        bench_fail("%s", eco_mesh_problem(status));
    }
}

static void forget(void *context) {
    eco_arena_rewind(((job *)context)->arena, (eco_mark){0});
}

static void sample(void *context) {
    job *work = context;
    eco_positions points;
    require(eco_poisson_sample(&(eco_poisson){work->bounds, 1, 1}, &points, work->arena,
                               work->scratch));
}

static void triangulate(void *context) {
    job *work = context;
    eco_mesh mesh;
    require(eco_triangulate(work->points, &mesh, work->arena, work->scratch));
}

static void make_graph(void *context) {
    job *work = context;
    eco_graph graph;
    require(eco_graph_of_mesh(&work->mesh, work->bounds, &graph, work->arena, work->scratch, NULL));
}

static void make_cells(void *context) {
    job *work = context;
    eco_cells cells;
    require(eco_voronoi(&work->mesh, work->bounds, &cells, work->arena, work->scratch));
}

static void fit_tilts(void *context) {
    job *work = context;
    eco_fit_tilts(&work->mesh, work->values, work->tilts, NULL);
}

static void read_tile(job *work, const eco_batch *tile) {
    float out[TILE * TILE];
    eco_located at;
    forget(work);
    if (!eco_locate(work->locator, tile, work->wanted, &at, work->arena)) {
        require(ECO_MESH_NO_MEMORY);
    }
    for (size_t layer = 0; layer < work->layers; layer++) {
        if (work->wanted == ECO_LOCATE_NEAREST) {
            eco_read_picked(at.count, at.nearest, work->values, sizeof(float), out);
        } else if (work->wanted == ECO_LOCATE_FACES) {
            eco_read_linear(&at, work->values, out);
        } else {
            eco_read_smooth(&at, work->values, work->tilts, out);
        }
    }
}

static void read_tiles(void *context) {
    job *work = context;
    double axis[PIXELS];
    for (int64_t i = 0; i < PIXELS; i++) {
        axis[i] = eco_cell_centre(0, work->bounds.width, PIXELS, i);
    }
    for (size_t row = 0; row < PIXELS; row += TILE) {
        for (size_t column = 0; column < PIXELS; column += TILE) {
            eco_batch tile = eco_batch_grid(TILE, axis + column, TILE, axis + row);
            read_tile(work, &tile);
        }
    }
}

/* Blue noise has about `side` squared times 0.88 points; the others have as many. */
static job begin(const bench_run *bench, layout kind, size_t side) {
    uint64_t seed = bench_seed_number(bench);
    job work = {.bounds = {0, 0, (double)side, (double)side},
                .kept = bench_present(eco_arena_create()),
                .arena = bench_present(eco_arena_create()),
                .scratch = bench_present(eco_arena_create())};
    require(eco_poisson_sample(&(eco_poisson){work.bounds, 1, seed}, &work.points, work.kept,
                               work.scratch));
    for (size_t i = 0; kind != BLUE_NOISE && i < work.points.count; i++) {
        double u = eco_hash_unit(eco_hash(seed, i));
        double v = eco_hash_unit(eco_hash(seed + 1, i));
        size_t row = i / 1000;
        double reach = kind == CIRCLE ? 1 : eco_exp(-20 * v);
        bool round = kind == CIRCLE || kind == CLUSTERS;
        work.points.x[i] = round ? reach * eco_cos(2 * ECO_PI * u) : u;
        work.points.z[i] = round ? reach * eco_sin(2 * ECO_PI * u) : v;
        if (kind == GRID) {
            work.points.x[i] = (double)(i % 1000);
            work.points.z[i] = (double)row;
        }
    }
    return work;
}

static void end(job *work) {
    eco_arena_destroy(work->kept);
    eco_arena_destroy(work->arena);
    eco_arena_destroy(work->scratch);
}

static bench_case case_of(job *work, const char *name, void (*run)(void *)) {
    size_t count = work->points.count;
    return (bench_case){name, count, (double)count, "site", run, forget, work};
}

static void measure_poisson(bench_run *bench, const char *name, size_t side) {
    if (bench_wants(bench, name)) {
        job work = begin(bench, BLUE_NOISE, side);
        bench_case sampling = case_of(&work, name, sample);
        sampling.size = side;
        sampling.peer = "poisson-npm";
        sampling.peer_counts = true;
        bench_measure(bench, &sampling);
        bench_figure(bench, name, "count", sampling.units, "points");
        end(&work);
    }
}

static void measure_delaunay(bench_run *bench, const char *name, layout kind, size_t side) {
    if (!bench_wants(bench, name)) {
        return;
    }
    job work = begin(bench, kind, side);
    double *pairs = bench_allocate(2 * work.points.count, sizeof *pairs);
    for (size_t i = 0; i < work.points.count; i++) {
        pairs[2 * i] = work.points.x[i];
        pairs[2 * i + 1] = work.points.z[i];
    }
    bench_case building = case_of(&work, name, triangulate);
    building.peer = kind <= GRID && side == LARGE ? "delaunator" : NULL;
    building.input = pairs;
    building.input_size = 2 * work.points.count * sizeof *pairs;
    bench_measure(bench, &building);
    free(pairs);
    end(&work);
}

typedef struct use {
    const char *name;
    void (*run)(void *context);
    size_t side;
    unsigned wanted;
    size_t layers;
} use;

static void measure_use(bench_run *bench, const use *how) {
    if (!bench_wants(bench, how->name)) {
        return;
    }
    job work = begin(bench, BLUE_NOISE, how->side);
    require(eco_sort_positions(work.points, NULL, work.scratch));
    require(eco_triangulate(work.points, &work.mesh, work.kept, work.scratch));
    work.locator = bench_present((void *)eco_locator_create(&work.mesh, work.kept));
    work.values = bench_present(ECO_CLEAR(work.kept, float, work.points.count));
    work.tilts = bench_present(ECO_CLEAR(work.kept, eco_tilt, work.points.count));
    work.wanted = how->wanted;
    work.layers = how->layers;
    bench_case timed = case_of(&work, how->name, how->run);
    if (how->layers > 0) {
        timed.units = PIXELS * PIXELS;
        timed.unit = "pixel";
    }
    bench_measure(bench, &timed);
    end(&work);
}

BENCH(mesh) {
    measure_poisson(bench, "mesh.poisson", 1037);
    measure_delaunay(bench, "mesh.delaunay.blue-noise", BLUE_NOISE, SMALL);
    measure_delaunay(bench, "mesh.delaunay.blue-noise", BLUE_NOISE, LARGE);
    measure_delaunay(bench, "mesh.delaunay.random", RANDOM, LARGE);
    measure_delaunay(bench, "mesh.delaunay.grid", GRID, LARGE);
    measure_delaunay(bench, "mesh.delaunay.circle", CIRCLE, LARGE);
    measure_delaunay(bench, "mesh.delaunay.clustered", CLUSTERS, LARGE);
    static const use uses[] = {
        {"mesh.graph", make_graph, SMALL},
        {"mesh.graph", make_graph, LARGE},
        {"mesh.cells", make_cells, SMALL},
        {"mesh.cells", make_cells, LARGE},
        {"mesh.tilts", fit_tilts, SMALL},
        {"mesh.tilts", fit_tilts, LARGE},
        {"mesh.nearest.coarse", read_tiles, 170, ECO_LOCATE_NEAREST, 1},
        {"mesh.nearest.fine", read_tiles, LARGE, ECO_LOCATE_NEAREST, 1},
        {"mesh.linear.coarse", read_tiles, 170, ECO_LOCATE_FACES, 1},
        {"mesh.linear.fine", read_tiles, LARGE, ECO_LOCATE_FACES, 1},
        {"mesh.linear.12-layers", read_tiles, 170, ECO_LOCATE_FACES, LAYERS},
        {"mesh.smooth.coarse", read_tiles, 170, ECO_LOCATE_SMOOTH, 1},
        {"mesh.smooth.12-layers", read_tiles, 170, ECO_LOCATE_SMOOTH, LAYERS},
    };
    for (size_t i = 0; i < ECO_COUNT(uses); i++) {
        measure_use(bench, &uses[i]);
    }
}
