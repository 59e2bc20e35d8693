/* Draws a mesh's sites, triangles and cells. Each pixel finds its own distance to them. */
#include "draw.h"

enum { SITES, PICTURE };

/* In pixels. Ink fades out as the sites draw together from ROOMY to CROWDED. */
static const float LINE_WIDTH = 1.2F;
static const float ROOMY = 10;
static const float CROWDED = 2;

typedef struct state {
    bool points;
    bool triangles;
    bool outlines;
    double ground; /* m² */
} state;

static bool prepare(eco_setup *setup, void *context) {
    *(state *)context =
        (state){eco_number(setup->with, "points") != 0, eco_number(setup->with, "triangles") != 0,
                eco_number(setup->with, "outlines") != 0,
                setup->extent.area.width * setup->extent.area.depth};
    return true;
}

/* A cell is convex, so its nearest side lies on the nearest of the lines halfway to a neighbour. */
static double to_outline(const eco_mesh *mesh, uint32_t site, double x, double z) {
    eco_positions sites = mesh->sites;
    double least = INFINITY;
    uint32_t first = mesh->spokes[site];
    uint32_t edge = first;
    do {
        uint32_t next = eco_next_spoke(mesh, edge);
        /* On the hull, the last neighbour has no spoke that leads to it. */
        uint32_t ends[] = {eco_next_edge(edge), eco_previous_edge(edge)};
        for (size_t k = 0; k < (next == ECO_MESH_NONE ? 2 : 1); k++) {
            double east = sites.x[mesh->corners[ends[k]]] - sites.x[site];
            double south = sites.z[mesh->corners[ends[k]]] - sites.z[site];
            double squared = east * east + south * south;
            double beyond = squared / 2 - (x - sites.x[site]) * east - (z - sites.z[site]) * south;
            double distance = beyond * beyond / squared;
            least = distance < least ? distance : least;
        }
        edge = next;
    } while (edge != first && edge != ECO_MESH_NONE);
    return sqrt(least);
}

static double to_edges(const eco_mesh *mesh, uint32_t face, double x, double z) {
    eco_positions sites = mesh->sites;
    double least = INFINITY;
    for (uint32_t edge = 3 * face; edge < 3 * face + 3; edge++) {
        uint32_t from = mesh->corners[edge];
        uint32_t to = mesh->corners[eco_next_edge(edge)];
        double squared = eco_squared_distance_to_segment(x - sites.x[from], z - sites.z[from],
                                                         sites.x[to] - sites.x[from],
                                                         sites.z[to] - sites.z[from]);
        least = squared < least ? squared : least;
    }
    return sqrt(least);
}

static double to_site(const eco_mesh *mesh, uint32_t site, double x, double z) {
    double east = x - mesh->sites.x[site];
    double south = z - mesh->sites.z[site];
    return sqrt(east * east + south * south);
}

static bool draw_mesh(eco_call *call, const state *self, const eco_sites *sites) {
    const eco_mesh *mesh = &sites->mesh;
    double pixel = eco_pixel_size(call);
    float spacing = (float)(sqrt(self->ground / (double)mesh->sites.count) / pixel);
    const eco_color *ink = &eco_get(call->with, "ink")->color;
    float strength = eco_smoothstep(CROWDED, ROOMY, spacing) * (float)ink->alpha / UINT8_MAX;
    if (strength == 0) {
        return true;
    }
    bool triangles = self->triangles && mesh->face_count > 0;
    bool outlines = self->outlines && mesh->face_count > 0;
    unsigned wanted = ECO_LOCATE_NEAREST | (triangles ? ECO_LOCATE_FACES : 0);
    eco_located located;
    if (!eco_locate(sites->locator, &call->batch, wanted, &located, call->scratch)) {
        return false;
    }
    double radius = eco_clamp(spacing / 12, 1, 4);
    eco_color *out = call->out[0];
    for (size_t i = 0; i < located.count; i++) {
        double x = call->batch.x[i];
        double z = call->batch.z[i];
        double line = outlines ? to_outline(mesh, located.nearest[i], x, z) : INFINITY;
        line = triangles ? fmin(line, to_edges(mesh, located.faces[i], x, z)) : line;
        double inside = LINE_WIDTH / 2 - line / pixel;
        if (self->points) {
            inside = fmax(inside, radius - to_site(mesh, located.nearest[i], x, z) / pixel);
        }
        float cover = strength * eco_clamp((float)inside + 0.5F, 0, 1);
        eco_rgb_store(&out[i], eco_rgb_mix(eco_rgb_load(&out[i]), eco_rgb_load(ink), cover));
    }
    return true;
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    const eco_color *picture = call->in[PICTURE];
    eco_color paper = eco_get(call->with, "paper")->color;
    eco_color *out = call->out[0];
    for (size_t i = 0; i < call->batch.count; i++) {
        out[i] = picture ? picture[i] : paper;
    }
    if (!self->points && !self->triangles && !self->outlines) {
        return true;
    }
    const eco_sites *sites = eco_call_sites(call, SITES);
    return sites && draw_mesh(call, self, sites);
}

const eco_stage eco_wireframe_stage = {
    .name = "wireframe",
    .help = "Draws a mesh's sites, triangles or cells, which fade out when too small to see",
    .kind = ECO_STAGE_DRAW,
    .inputs =
        ECO_PORTS({"sites", ECO_SITES, "The mesh"},
                  {"under", ECO_COLORS, "What to draw on; without it, `paper`", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"wireframe", ECO_COLORS, "The picture"}),
    .params =
        ECO_PARAMS({"points", ECO_BOOLEAN, "Draws a dot at each site", "false"},
                   {"triangles", ECO_BOOLEAN, "Draws the Delaunay triangles", "false"},
                   {"outlines", ECO_BOOLEAN, "Draws the Voronoi cells", "true"},
                   {"ink", ECO_COLOR, "Of dots and lines; it may be translucent", "\"#2e2a3a\""},
                   {"paper", ECO_COLOR, "The background", "\"#f4ecd8\""}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
