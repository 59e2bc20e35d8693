/* A mesh in which each cell is level, with an upright wall down to each lower neighbour. A cell
 * has vertices of its own, numbered as its sides are, and a wall joins those of two cells. */
#include "tiling.h"

typedef struct builder {
    const eco_cells *cells;
    const float *height;
    eco_surface *surface;
    uint32_t *owners; /* by face, its cell */
    uint32_t *rims;   /* by side, the half-edge of the cell's top that runs along it */
    uint32_t edge_count;
} builder;

static bool prepare(eco_setup *setup, void *inputs) {
    return eco_carry_layers(setup, ECO_PER_FACE, inputs);
}

/* The side of a neighbour that lies along `side`, or ECO_MESH_NONE. */
static uint32_t facing(const eco_cells *cells, uint32_t cell, uint32_t side) {
    uint32_t other = cells->across[side];
    return other == ECO_MESH_NONE ? other : eco_side_facing(cells, other, cell);
}

static size_t count_faces(const eco_cells *cells, const float *height) {
    size_t count = 0;
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        for (uint32_t side = cells->first[cell]; side < cells->first[cell + 1]; side++) {
            bool walled = facing(cells, cell, side) != ECO_MESH_NONE &&
                          height[cells->across[side]] < height[cell];
            count += (side >= cells->first[cell] + 2 ? 1U : 0U) + (walled ? 2U : 0U);
        }
    }
    return count;
}

/* Returns the half-edge from a to b. */
static uint32_t add_face(builder *self, uint32_t cell, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t edge = self->edge_count;
    uint32_t corners[] = {a, b, c};
    memcpy(self->surface->corners + edge, corners, sizeof corners);
    self->owners[edge / 3] = cell;
    self->edge_count += 3;
    return edge;
}

static void join(const builder *self, uint32_t edge, uint32_t twin) {
    self->surface->twins[edge] = twin;
    self->surface->twins[twin] = edge;
}

static void add_top(builder *self, uint32_t cell) {
    uint32_t first = self->cells->first[cell];
    uint32_t end = self->cells->first[cell + 1];
    for (uint32_t side = first; side < end; side++) {
        self->surface->height[side] = self->height[cell];
    }
    for (uint32_t side = first + 1; side + 1 < end; side++) {
        uint32_t edge = add_face(self, cell, first, side, side + 1);
        self->rims[side] = edge + 1;
        self->rims[side + 1] = edge + 2;
        if (side == first + 1) {
            self->rims[first] = edge;
        } else {
            join(self, edge, edge - 1);
        }
    }
}

/* A wall's upright edges have no twins, since three walls of different heights meet there. */
static void add_walls(builder *self, uint32_t cell) {
    const eco_cells *cells = self->cells;
    for (uint32_t side = cells->first[cell]; side < cells->first[cell + 1]; side++) {
        uint32_t other = cells->across[side];
        uint32_t foot = facing(cells, cell, side);
        if (foot == ECO_MESH_NONE || self->height[other] > self->height[cell]) {
            continue;
        }
        if (self->height[other] == self->height[cell]) {
            join(self, self->rims[side], self->rims[foot]);
            continue;
        }
        uint32_t under = eco_next_side(cells, other, foot);
        uint32_t next = eco_next_side(cells, cell, side);
        uint32_t upper = add_face(self, cell, next, side, under);
        uint32_t lower = add_face(self, cell, under, foot, next);
        join(self, upper, self->rims[side]);
        join(self, lower, self->rims[foot]);
        join(self, upper + 2, lower + 2);
    }
}

static bool run(eco_call *call, const void *state) {
    const int *inputs = state;
    eco_cells cells;
    if (!eco_find_cells(call, &cells)) {
        return false;
    }
    size_t vertices = cells.first[cells.count];
    size_t faces = count_faces(&cells, call->in[0]);
    eco_surface *surface = eco_call_emit_surface(call, 0, vertices, faces);
    builder self = {&cells, call->in[0], surface, ECO_TAKE(call->scratch, uint32_t, faces),
                    ECO_TAKE(call->scratch, uint32_t, vertices)};
    if (!surface || !self.owners || !self.rims) {
        return false;
    }
    memcpy(surface->x, cells.x, vertices * sizeof *cells.x);
    memcpy(surface->z, cells.z, vertices * sizeof *cells.z);
    memset(surface->twins, 0xff, 3 * faces * sizeof *surface->twins);
    for (uint32_t cell = 0; cell < cells.count; cell++) {
        add_top(&self, cell);
    }
    for (uint32_t cell = 0; cell < cells.count; cell++) {
        add_walls(&self, cell);
    }
    for (size_t i = 0; i < eco_get(call->with, "layers")->count; i++) {
        eco_read_picked(faces, self.owners, call->in[inputs[i]],
                        eco_value_size(eco_call_layer(call, inputs[i])->type),
                        surface->attributes[i]);
    }
    return true;
}

const eco_stage eco_prisms_stage = {
    .name = "prisms",
    .help = "A mesh of level cells with upright walls, whose faces carry the layers at the site",
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"mesh", ECO_MESH, "A wall belongs to the higher of its two cells"}),
    .params = ECO_PARAMS({"layers", ECO_LIST, "The fields, labels and colours to carry", "[]",
                          "[0, 16]", .item = ECO_ITEM(ECO_TEXT)}),
    .state_size = ECO_MAX_ATTRIBUTES * sizeof(int),
    .prepare = prepare,
    .run = run,
};
