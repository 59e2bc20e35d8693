/* Stages that place the sites of a mesh. */
#include <ecotone/plugin.h>

/* What a Poisson-disc sample holds for each square of its spacing. */
static const double POISSON_CROWDING = 0.88;

static bool succeeded(const eco_call *call, eco_mesh_status status) {
    return status == ECO_MESH_OK ||
           eco_error(call->report, call->place, "%s", eco_mesh_problem(status));
}

static bool declare_count(eco_setup *setup, void *state) {
    (void)state;
    setup->sites = eco_number(setup->with, "count");
    return true;
}

static bool place_sorted(eco_call *call, eco_positions points) {
    eco_positions *sites = eco_call_place_sites(call, points.count);
    if (!sites) {
        return false;
    }
    memcpy(sites->x, points.x, points.count * sizeof(double));
    memcpy(sites->z, points.z, points.count * sizeof(double));
    return succeeded(call, eco_sort_positions(*sites, NULL, call->scratch));
}

/* Adds points all round an area, at most `spacing` apart, to those that there are. */
static bool add_ring(eco_positions *points, eco_area area, double spacing, eco_arena *arena) {
    size_t across = (size_t)ceil(area.width / spacing);
    size_t down = (size_t)ceil(area.depth / spacing);
    size_t count = points->count + 2 * (across + down);
    double *x = eco_arena_copy(arena, points->x, points->count, count, sizeof *x);
    double *z = eco_arena_copy(arena, points->z, points->count, count, sizeof *z);
    if (!x || !z) {
        return false;
    }
    for (size_t i = 0, next = points->count; i < across + down; i++, next += 2) {
        bool northern = i < across;
        double east = northern ? area.width * (double)i / (double)across : area.width;
        double south = northern ? 0 : area.depth * (double)(i - across) / (double)down;
        x[next] = area.x + east;
        z[next] = area.z + south;
        x[next + 1] = area.x + (area.width - east);
        z[next + 1] = area.z + (area.depth - south);
    }
    *points = (eco_positions){count, x, z};
    return true;
}

/* ---- poisson_sites --------------------------------------------------------------------------- */

static void keep_within(eco_positions *points, eco_area area) {
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        if (eco_area_holds(area, points->x[i], points->z[i])) {
            points->x[kept] = points->x[i];
            points->z[kept++] = points->z[i];
        }
    }
    points->count = kept;
}

static bool emit_peaks(eco_call *call, eco_positions peaks) {
    eco_shapes *points = eco_call_emit(call, 1, peaks.count, 0);
    for (size_t i = 0; points && i < peaks.count; i++) {
        points->x[i] = peaks.x[i];
        points->z[i] = peaks.z[i];
        points->height[i] = 0;
    }
    return points != NULL;
}

static bool sample_discs(eco_call *call, eco_arena *work) {
    double ground = call->area.width * call->area.depth;
    double spacing = sqrt(POISSON_CROWDING * ground / eco_number(call->with, "count"));
    double peak_spacing = eco_number_or(call->with, "peak_spacing", 0);
    eco_positions points = {0};
    /* Peaks have a stream of their own, so that they stay put when the count changes. */
    eco_poisson peaks = {call->area, fmax(peak_spacing, spacing),
                         eco_hash_name(call->stream, "peaks")};
    bool guarded = eco_number(call->with, "guard") != 0;
    if (peak_spacing > 0) {
        if (!succeeded(call, eco_poisson_sample(&peaks, &points, call->scratch, work))) {
            return false;
        }
        /* One that is nearer to the border would be joined to the guard, across it. */
        keep_within(&points, eco_area_grown(call->area, guarded ? -spacing / 2 : 0));
        if (!emit_peaks(call, points)) {
            return false;
        }
    }
    if (guarded && !add_ring(&points, call->area, spacing, call->scratch)) {
        return false;
    }
    eco_poisson rest = {call->area, spacing, call->stream, .given = points};
    if (!succeeded(call, eco_poisson_sample(&rest, &points, call->scratch, work))) {
        return false;
    }
    return (!guarded ||
            add_ring(&points, eco_area_grown(call->area, spacing), spacing, call->scratch)) &&
           place_sorted(call, points);
}

static bool run_poisson(eco_call *call, const void *state) {
    (void)state;
    eco_arena *work = eco_arena_create();
    bool sound = work ? sample_discs(call, work) : eco_out_of_memory(call->report);
    eco_arena_destroy(work);
    return sound;
}

#define COUNT_RANGE "[3, 20000000]"

static const eco_stage poisson_sites = {
    .name = "poisson_sites",
    .help = "Sites that keep their distance, for an even mesh of triangles",
    .kind = ECO_STAGE_SITES,
    .outputs = ECO_PORTS(
        {"sites", ECO_SITES, "On which the region stages below it run"},
        {"peaks", ECO_POINTS, "The sites that were placed first, farther apart", ECO_ON_REQUEST}),
    .params = ECO_PARAMS(
        {"count", ECO_INTEGER, "About how many", "25000", COUNT_RANGE},
        {"peak_spacing", ECO_NUMBER, "The least distance between peaks; without it there are none",
         NULL, "(0, 1e10]", "m"},
        {"guard", ECO_BOOLEAN,
         "Adds rings of sites on the border and just outside, so that faces cover the map",
         "true"}),
    .prepare = declare_count,
    .run = run_poisson,
};

/* ---- random_sites ---------------------------------------------------------------------------- */

static bool run_random(eco_call *call, const void *state) {
    (void)state;
    eco_positions *sites = eco_call_place_sites(call, (size_t)eco_number(call->with, "count"));
    for (size_t i = 0; sites && i < sites->count; i++) {
        sites->x[i] =
            call->area.x + call->area.width * eco_hash_unit(eco_hash(call->stream, 2 * i));
        sites->z[i] =
            call->area.z + call->area.depth * eco_hash_unit(eco_hash(call->stream, 2 * i + 1));
    }
    return sites && succeeded(call, eco_sort_positions(*sites, NULL, call->scratch));
}

static const eco_stage random_sites = {
    .name = "random_sites",
    .help = "Sites anywhere, each without regard to the others",
    .kind = ECO_STAGE_SITES,
    .outputs = ECO_PORTS({"sites", ECO_SITES, "On which the region stages below it run"}),
    .params = ECO_PARAMS({"count", ECO_INTEGER, "How many", "1024", COUNT_RANGE}),
    .prepare = declare_count,
    .run = run_random,
};

/* ---- relax ----------------------------------------------------------------------------------- */

static bool run_relax(eco_call *call, const void *state) {
    (void)state;
    const eco_sites *before = eco_call_sites(call, 0);
    eco_positions *after = before ? eco_call_place_sites(call, before->mesh.sites.count) : NULL;
    if (!after) {
        return false;
    }
    eco_cell_measures centroids = {.centroid_x = after->x, .centroid_z = after->z};
    return succeeded(call, eco_measure_cells(&before->mesh, call->area, &centroids, call->scratch,
                                             call->parallel));
}

static const eco_stage relax = {
    .name = "relax",
    .help = "One round of Lloyd's relaxation: each site moves to the middle of its cell",
    .kind = ECO_STAGE_SITES,
    .inputs = ECO_PORTS({"sites", ECO_SITES, "As they were"}),
    .outputs = ECO_PORTS({"sites", ECO_SITES, "More evenly spread"}),
    .run = run_relax,
};

/* ---- border_sites ---------------------------------------------------------------------------- */

static bool run_border(eco_call *call, const void *state) {
    (void)state;
    const eco_sites *before = eco_call_sites(call, 0);
    if (!before) {
        return false;
    }
    eco_positions points = before->mesh.sites;
    double spacing = sqrt(call->area.width * call->area.depth / (double)points.count);
    return add_ring(&points, call->area, spacing, call->scratch) && place_sorted(call, points);
}

static const eco_stage border_sites = {
    .name = "border_sites",
    .help = "Adds a ring of sites on the border, so that the faces of random sites cover the map",
    .kind = ECO_STAGE_SITES,
    .inputs = ECO_PORTS({"sites", ECO_SITES, "All within the map"}),
    .outputs = ECO_PORTS({"sites", ECO_SITES, "The same, and the ring"}),
    .run = run_border,
};

ECO_PLUGIN("sites", .stages = ECO_STAGES(&poisson_sites, &random_sites, &relax, &border_sites));
