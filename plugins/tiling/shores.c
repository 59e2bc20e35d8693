/* Coasts and lakes as polygons. Each patch of cells is walked round, side by side. On a mesh those
 * sides are the shore. On a grid they would be stair steps, so each gives one vertex instead: where
 * the water ends between the two sites that it parts. No two such rings can touch or cross. */
#include "tiling.h"

enum { KIND, LEVEL };
enum { COASTS, LAKES };
/* Each halves the doubt about where a shore lies. */
enum { BISECTIONS = 8 };
enum { OUTSIDE, INSIDE, GATHERED };

typedef struct corner {
    double x;
    double z;
    /* Where the shore is sought between two sites, the way from the inner one, at x and z, to the
     * outer one; else zeros. */
    double east;
    double south;
} corner;

typedef struct loop {
    uint32_t first; /* corners; the first is not repeated */
    uint32_t end;
    uint32_t cell; /* one of its patch */
} loop;

typedef struct tracer {
    eco_call *call;
    const eco_cells *cells;
    int label;
    bool within; /* patches are the cells with that label, or else those without it */
    uint8_t *states;
    bool *walked; /* by side */
    size_t corner_count;
    corner *corners;
    size_t loop_count;
    loop *loops;
} tracer;

static bool is_inside(const tracer *self, eco_label kind) {
    return (kind == self->label) == self->within;
}

static bool is_border(const tracer *self, uint32_t side) {
    uint32_t across = self->cells->across[side];
    return across == ECO_MESH_NONE || self->states[across] == OUTSIDE;
}

static bool add_corner(tracer *self, corner at) {
    self->corners =
        eco_arena_grow(self->call->scratch, self->corners, self->corner_count, sizeof at);
    if (self->corners) {
        self->corners[self->corner_count++] = at;
    }
    return self->corners != NULL;
}

static bool add_side(tracer *self, uint32_t cell, uint32_t side) {
    const eco_cells *cells = self->cells;
    const eco_graph *graph = self->call->sites;
    uint32_t across = cells->across[side];
    if (!eco_graph_is_grid(graph)) {
        return add_corner(self, (corner){cells->x[side], cells->z[side]});
    }
    if (across != ECO_MESH_NONE) {
        double x = eco_site_x(graph, cell);
        double z = eco_site_z(graph, cell);
        return add_corner(
            self, (corner){x, z, eco_site_x(graph, across) - x, eco_site_z(graph, across) - z});
    }
    uint32_t next = eco_next_side(cells, cell, side);
    corner from = {0};
    corner to = {0};
    eco_place_corner(&graph->grid, side, &from.x, &from.z);
    eco_place_corner(&graph->grid, next, &to.x, &to.z);
    return add_corner(self, (corner){(from.x + to.x) / 2, (from.z + to.z) / 2}) &&
           (cells->across[next] != ECO_MESH_NONE || add_corner(self, to));
}

static bool walk(tracer *self, uint32_t cell, uint32_t side) {
    const eco_cells *cells = self->cells;
    loop found = {(uint32_t)self->corner_count, 0, cell};
    while (side != ECO_MESH_NONE && !self->walked[side]) {
        self->walked[side] = true;
        if (!is_border(self, side)) {
            uint32_t from = cell;
            cell = cells->across[side];
            side = eco_side_facing(cells, cell, from);
        } else if (!add_side(self, cell, side)) {
            return false;
        }
        side = side == ECO_MESH_NONE ? side : eco_next_side(cells, cell, side);
    }
    found.end = (uint32_t)self->corner_count;
    self->loops = eco_arena_grow(self->call->scratch, self->loops, self->loop_count, sizeof found);
    if (self->loops) {
        self->loops[self->loop_count++] = found;
    }
    return self->loops != NULL;
}

/* Twice the area of a loop, with each corner in doubt halfway between its sites: above 0 for the
 * outside of a patch, and below for a hole. */
static double measure(const tracer *self, loop ring) {
    double area = 0;
    for (uint32_t i = ring.first; i < ring.end; i++) {
        corner a = self->corners[i];
        corner b = self->corners[i + 1 < ring.end ? i + 1 : ring.first];
        area += (b.x + b.east / 2 - a.x - a.east / 2) * (a.z + a.south / 2 + b.z + b.south / 2);
    }
    return area;
}

/* Finds the loops of the patch around `start`, and puts the outer one first. */
static bool trace_patch(tracer *self, uint32_t start, uint32_t *members) {
    const eco_cells *cells = self->cells;
    size_t first = self->loop_count;
    size_t count = 1;
    members[0] = start;
    self->states[start] = GATHERED;
    for (size_t i = 0; i < count; i++) {
        uint32_t cell = members[i];
        for (uint32_t side = cells->first[cell]; side < cells->first[cell + 1]; side++) {
            if (is_border(self, side)) {
                if (!self->walked[side] && !walk(self, cell, side)) {
                    return false;
                }
            } else if (self->states[cells->across[side]] == INSIDE) {
                self->states[cells->across[side]] = GATHERED;
                members[count++] = cells->across[side];
            }
        }
    }
    for (size_t i = first + 1; i < self->loop_count; i++) {
        loop ring = self->loops[i];
        if (measure(self, ring) > 0) {
            self->loops[i] = self->loops[first];
            self->loops[first] = ring;
        }
    }
    return true;
}

static bool find_shores(tracer *self) {
    eco_call *call = self->call;
    size_t count = self->corner_count;
    double *x = ECO_TAKE(call->scratch, double, count);
    double *z = ECO_TAKE(call->scratch, double, count);
    if (!x || !z) {
        return false;
    }
    eco_batch middles = eco_batch_points(count, x, z);
    for (size_t round = 0; count > 0 && round <= BISECTIONS; round++) {
        for (size_t i = 0; i < count; i++) {
            corner *at = &self->corners[i];
            at->east /= 2;
            at->south /= 2;
            x[i] = at->x + at->east;
            z[i] = at->z + at->south;
        }
        bool last = round == BISECTIONS;
        const eco_label *kinds = last ? NULL : eco_call_sample_one(call, &middles, KIND);
        if (!last && !kinds) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (last || is_inside(self, kinds[i])) {
                self->corners[i].x = x[i];
                self->corners[i].z = z[i];
            }
        }
    }
    return true;
}

/* The water's surface for each loop. */
static const float *find_levels(const tracer *self) {
    eco_call *call = self->call;
    size_t count = self->loop_count;
    if (!self->within || count == 0) {
        return ECO_CLEAR(call->scratch, float, count);
    }
    double *x = ECO_TAKE(call->scratch, double, count);
    double *z = ECO_TAKE(call->scratch, double, count);
    if (!x || !z) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = eco_site_x(call->sites, self->loops[i].cell);
        z[i] = eco_site_z(call->sites, self->loops[i].cell);
    }
    eco_batch sites = eco_batch_points(count, x, z);
    return eco_call_sample_one(call, &sites, LEVEL);
}

static bool emit(const tracer *self, int output) {
    const float *levels = find_levels(self);
    eco_shapes *rings = levels
                            ? eco_call_emit(self->call, output,
                                            self->corner_count + self->loop_count, self->loop_count)
                            : NULL;
    uint32_t vertex = 0;
    for (size_t i = 0; rings && self->corners && i < self->loop_count; i++) {
        loop ring = self->loops[i];
        /* Backward, since cells turn the other way from rings. */
        for (uint32_t from = ring.end + 1; from-- > ring.first; vertex++) {
            corner at = self->corners[from < ring.end ? from : ring.first];
            rings->x[vertex] = at.x;
            rings->z[vertex] = at.z;
            rings->height[vertex] = levels[i];
            if (output == LAKES) {
                ((float *)rings->attributes[0])[vertex] = levels[i];
            }
        }
        rings->first[i + 1] = vertex;
    }
    return rings != NULL;
}

static bool trace(eco_call *call, const eco_cells *cells, int output) {
    const eco_labels *names = &eco_call_layer(call, KIND)->labels;
    tracer self = {.call = call,
                   .cells = cells,
                   .label = eco_label_find(names, output == LAKES ? "lake" : "sea"),
                   .within = output == LAKES,
                   .states = ECO_TAKE(call->scratch, uint8_t, cells->count),
                   .walked = ECO_CLEAR(call->scratch, bool, cells->first[cells->count])};
    uint32_t *members = ECO_TAKE(call->scratch, uint32_t, cells->count);
    if (!self.states || !self.walked || !members) {
        return false;
    }
    const eco_label *kinds = call->in[KIND];
    for (size_t cell = 0; cell < cells->count; cell++) {
        self.states[cell] = is_inside(&self, kinds[cell]) ? INSIDE : OUTSIDE;
    }
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        if (self.states[cell] == INSIDE && !trace_patch(&self, cell, members)) {
            return false;
        }
    }
    return (call->mesh || find_shores(&self)) && emit(&self, output);
}

static bool run(eco_call *call, const void *state) {
    (void)state;
    eco_cells cells;
    return eco_find_sides(call, &cells) && trace(call, &cells, COASTS) &&
           trace(call, &cells, LAKES);
}

const eco_stage eco_shores_stage = {
    .name = "shores",
    .help = "Outlines land and lakes: on a mesh along its cells, on a grid along the water's edge",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"water_kind", ECO_LABELS, "Where there is sea, and where lake"},
                        {"water_level", ECO_FIELD, "Each lake's surface", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"coasts", ECO_LINES, "Polygons of all that is not sea", ECO_RINGS},
                         {"lakes", ECO_LINES, "Polygons, with holes for their islands", ECO_RINGS,
                          .attributes = ECO_PORTS({"level", ECO_FIELD, "The surface, in metres"})}),
    .run = run,
};
