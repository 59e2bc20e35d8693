/* Finds the nearest position with a label. Ever wider grids find some such position; one fine grid
 * over the disc that it bounds finds any nearer patch; ever smaller grids then close in. */
#include "engine/request.h"

#include <math.h>

enum {
    TILE_SIDE = 256,
    COARSE_SIDE = 512,
    FINE_SIDE = 4096,
    CLOSE_SIDE = 32,
    MOST_CLOSINGS = 256,
    FIRST_REACH = 64 /* m */
};

/* Positions are whole centimetres, so that they are the same when printed and read back. */
static const double PER_METRE = 100;
static const double FINEST_SWEEP = 0.25;
static const double GOLDEN = 0.6180339887498949;

typedef struct hunt {
    eco_world *world;
    const eco_search *search;
    const eco_listener *listener;
    double low[2]; /* pairs are along x and z */
    double high[2];
    double from[2];
    eco_label *labels;
    eco_sighting best; /* until one is found, its distance is the greatest that counts */
} hunt;

static double distance_to(const hunt *self, double x, double z) {
    return sqrt((x - self->from[0]) * (x - self->from[0]) +
                (z - self->from[1]) * (z - self->from[1]));
}

static bool look(hunt *self, const eco_batch *batch) {
    void *values = self->labels;
    if (batch->count > 0 &&
        !eco_world_sample(self->world, batch, 1, &self->search->layer, &values, self->listener)) {
        return false;
    }
    eco_sighting *best = &self->best;
    for (size_t i = 0; i < batch->count; i++) {
        if (self->labels[i] == self->search->label) {
            double x = eco_batch_x(batch, i);
            double z = eco_batch_z(batch, i);
            double distance = distance_to(self, x, z);
            if (distance < best->distance || (!best->found && distance == best->distance)) {
                *best = (eco_sighting){true, x, z, distance, best->pitch};
            }
        }
    }
    return true;
}

/* Of `side` lines from `start`, those within the bounds. */
static size_t list_lines(const hunt *self, int axis, double start, double pitch, size_t side,
                         double *lines) {
    size_t count = 0;
    for (size_t i = 0; i < side; i++) {
        lines[count] = round((start + (double)i * pitch) * PER_METRE) / PER_METRE + 0.0;
        count += lines[count] >= self->low[axis] && lines[count] < self->high[axis];
    }
    return count;
}

static bool look_at_square(hunt *self, double x, double z, double pitch, size_t side) {
    double columns[TILE_SIDE];
    double rows[TILE_SIDE];
    eco_batch batch = eco_batch_grid(list_lines(self, 0, x, pitch, side, columns), columns,
                                     list_lines(self, 1, z, pitch, side, rows), rows);
    return look(self, &batch);
}

/* Covers the square within `reach` with at most `side` lines each way. Each tile's lines are
 * shifted by another share of the pitch, so that a long strip cannot lie between them all. */
static bool sweep(hunt *self, double reach, size_t side) {
    double start[2];
    double span[2];
    for (int axis = 0; axis < 2; axis++) {
        start[axis] = fmax(self->from[axis] - reach, self->low[axis]);
        span[axis] = fmin(self->from[axis] + reach, self->high[axis]) - start[axis];
    }
    double pitch = fmax(fmax(span[0], span[1]) / (double)side, FINEST_SWEEP);
    double size = pitch * TILE_SIDE;
    self->best.pitch = pitch;
    bool sound = true;
    for (int row = 0; sound && row * size < span[1]; row++) {
        for (int column = 0; sound && column * size < span[0]; column++) {
            double x = start[0] + column * size;
            double z = start[1] + row * size;
            double nearest = distance_to(self, fmin(fmax(self->from[0], x), x + size),
                                         fmin(fmax(self->from[1], z), z + size));
            sound = nearest > self->best.distance ||
                    look_at_square(self, x + fmod(0.5 + row * GOLDEN, 1) * pitch,
                                   z + fmod(0.5 + column * GOLDEN, 1) * pitch, pitch, TILE_SIDE);
        }
    }
    return sound;
}

static bool look_around(hunt *self, double x, double z, double pitch) {
    double half = 0.5 * pitch * CLOSE_SIDE;
    return look_at_square(self, x - half, z - half, pitch, CLOSE_SIDE + 1);
}

/* Follows the patch's edge for as long as that leads nearer, and then looks more finely. */
static bool close_in(hunt *self) {
    double pitch = self->best.pitch / 2;
    bool sound = true;
    for (int i = 0; sound && i < MOST_CLOSINGS && pitch * PER_METRE >= 1; i++) {
        double before = self->best.distance;
        sound = look_around(self, self->best.x, self->best.z, pitch);
        pitch /= before - self->best.distance > pitch / 16 ? 1 : 4;
    }
    return sound;
}

/* Prefers whole metres, if the patch has some close by; and in a world that wraps, its bounds. */
static bool tidy(hunt *self) {
    enum { DETOUR = 2 };
    const eco_extent *extent = &self->world->plan.extent;
    double width = extent->area.width;
    double depth = extent->area.depth;
    double east = extent->wraps ? -floor(self->best.x / width) * width : 0;
    double south = extent->wraps ? -floor(self->best.z / depth) * depth : 0;
    hunt whole = *self;
    whole.from[0] += east;
    whole.from[1] += south;
    if (extent->wraps) {
        whole.low[0] = whole.low[1] = 0;
        whole.high[0] = width;
        whole.high[1] = depth;
    }
    whole.best.found = false;
    whole.best.distance = fmin(self->best.distance + DETOUR, self->search->radius);
    bool sound = look_around(&whole, round(self->best.x + east), round(self->best.z + south), 1);
    self->best = whole.best.found ? whole.best : self->best;
    return sound;
}

/* Returns the distance to the farthest position that counts. */
static double set_bounds(hunt *self) {
    const eco_extent *extent = &self->world->plan.extent;
    double sizes[] = {extent->area.width, extent->area.depth};
    double farthest[2];
    for (int axis = 0; axis < 2; axis++) {
        double from = self->from[axis];
        double low = extent->wraps ? from - sizes[axis] / 2 : 0;
        self->low[axis] = extent->bounded ? fmax(low, -ECO_MAX_COORDINATE) : -ECO_MAX_COORDINATE;
        self->high[axis] =
            extent->bounded ? fmin(low + sizes[axis], ECO_MAX_COORDINATE) : ECO_MAX_COORDINATE;
        farthest[axis] =
            from - self->low[axis] > self->high[axis] - from ? self->low[axis] : self->high[axis];
    }
    return fmin(self->search->radius, distance_to(self, farthest[0], farthest[1]));
}

static bool pursue(hunt *self) {
    double limit = set_bounds(self);
    self->best.distance = limit;
    bool inside = self->from[0] >= self->low[0] && self->from[0] < self->high[0] &&
                  self->from[1] >= self->low[1] && self->from[1] < self->high[1];
    eco_batch start = eco_batch_points(inside, &self->from[0], &self->from[1]);
    bool sound = look(self, &start);
    if (!sound || self->best.found) {
        return sound;
    }
    double reach = 0;
    while (sound && !self->best.found && reach < limit) {
        reach = fmin(fmax(2 * reach, FIRST_REACH), limit);
        sound = sweep(self, reach, COARSE_SIDE);
    }
    sound = sound && sweep(self, self->best.distance, FINE_SIDE);
    return sound && (!self->best.found || (close_in(self) && tidy(self)));
}

bool eco_world_locate(eco_world *world, const eco_search *search, eco_sighting *sighting,
                      const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    const eco_layer *layer = eco_world_layer(world, search->layer, listener->report);
    if (!layer) {
        return false;
    }
    if (layer->type != ECO_LABELS || search->label >= layer->labels.count) {
        return eco_error(listener->report, ECO_NOWHERE, "the layer \"%s\" has no label number %d",
                         search->layer, search->label);
    }
    if (!(fabs(search->x) <= ECO_MAX_COORDINATE && fabs(search->z) <= ECO_MAX_COORDINATE &&
          search->radius > 0)) {
        return eco_error(listener->report, ECO_NOWHERE,
                         "a search must start within %.0e m of the origin, with a radius above 0",
                         ECO_MAX_COORDINATE);
    }
    eco_arena *arena = eco_arena_create();
    hunt self = {eco_world_retain(world), search, listener, .from = {search->x, search->z},
                 .labels =
                     arena ? ECO_TAKE(arena, eco_label, (size_t)TILE_SIDE * TILE_SIDE) : NULL};
    bool sound = self.labels ? pursue(&self) : eco_out_of_memory(listener->report);
    *sighting = self.best;
    eco_world_close(world);
    eco_arena_destroy(arena);
    return sound;
}
