/* The nearest water, measured exactly to the sides that wet cells share with dry ones. */
#include "tiling.h"

enum { WATER, SURFACE, WATERLINE };

#define POOL_PORTS \
    {"water", ECO_FIELD, "Its depth"}, { \
        "surface", ECO_FIELD, "Of a wet cell's water" \
    }

/* Counts the sides, and writes them too if there are `lines`. */
static size_t list_sides(const eco_call *call, const eco_cells *cells, eco_shapes *lines) {
    const float *water = call->in[WATER];
    const float *surface = call->in[SURFACE];
    size_t count = 0;
    for (uint32_t cell = 0; cell < cells->count; cell++) {
        for (uint32_t side = cells->first[cell]; water[cell] > 0 && side < cells->first[cell + 1];
             side++) {
            if (cells->across[side] == ECO_MESH_NONE || water[cells->across[side]] > 0) {
                continue;
            }
            uint32_t ends[] = {side, eco_next_side(cells, cell, side)};
            for (size_t end = 0; lines && end < 2; end++) {
                lines->x[2 * count + end] = cells->x[ends[end]];
                lines->z[2 * count + end] = cells->z[ends[end]];
                lines->height[2 * count + end] = surface[cell];
                lines->first[count + 1] = (uint32_t)(2 * count + 2);
            }
            count++;
        }
    }
    return count;
}

static bool trace(eco_call *call, const void *state) {
    (void)state;
    eco_cells cells;
    if (!eco_find_cells(call, &cells)) {
        return false;
    }
    size_t count = list_sides(call, &cells, NULL);
    eco_shapes *lines = eco_call_emit(call, 0, 2 * count, count);
    return lines && list_sides(call, &cells, lines) == count;
}

typedef struct search {
    eco_call *call;
    const eco_shapes *lines; /* of two vertices each */
    double reach;
} search;

/* Some of the lines, as their first vertices, rising. */
typedef struct candidates {
    size_t count;
    uint32_t *starts;
} candidates;

ECO_INLINE double squared_distance(const eco_shapes *lines, size_t start, double x, double z) {
    return eco_squared_distance_to_segment(x - lines->x[start], z - lines->z[start],
                                           lines->x[start + 1] - lines->x[start],
                                           lines->z[start + 1] - lines->z[start]);
}

static void measure_one(const search *self, candidates near, size_t index) {
    const eco_call *call = self->call;
    bool wet = ((const float *)call->in[WATER])[index] > 0;
    float level = ((const float *)call->in[SURFACE])[index];
    double least = wet ? 0 : self->reach * self->reach;
    for (size_t i = 0; !wet && i < near.count; i++) {
        double squared = squared_distance(self->lines, near.starts[i], call->batch.x[index],
                                          call->batch.z[index]);
        level = squared < least ? self->lines->height[near.starts[i]] : level;
        least = squared < least ? squared : least;
    }
    ((float *)call->out[0])[index] = level;
    ((float *)call->out[1])[index] = (float)sqrt(least);
}

/* Keeps the lines that may be the nearest to some position in `bounds`. */
static void narrow(const search *self, candidates near, eco_area bounds, candidates *kept) {
    /* Far more than rounding, so that no answer depends on what else is in the batch. */
    const double slack = 1e-3;
    double x = bounds.x + bounds.width / 2;
    double z = bounds.z + bounds.depth / 2;
    double radius = sqrt(bounds.width * bounds.width + bounds.depth * bounds.depth) / 2;
    double least = INFINITY;
    for (size_t i = 0; i < near.count; i++) {
        double squared = squared_distance(self->lines, near.starts[i], x, z);
        least = squared < least ? squared : least;
    }
    double limit = fmin(sqrt(least) + radius, self->reach) + radius + slack;
    for (size_t i = 0; i < near.count; i++) {
        kept->starts[kept->count] = near.starts[i];
        kept->count += squared_distance(self->lines, near.starts[i], x, z) <= limit * limit;
    }
}

/* Positions that are near in a batch tend to be near on the ground, so ever shorter runs of them
 * have ever fewer lines to try. */
static bool measure_run(const search *self, candidates near, size_t first, size_t count) {
    enum { FEW = 4, PARTS = 4 };
    if (count <= FEW || near.count <= FEW) {
        for (size_t i = first; i < first + count; i++) {
            measure_one(self, near, i);
        }
        return true;
    }
    eco_call *call = self->call;
    eco_mark mark = eco_arena_mark(call->scratch);
    eco_batch run = eco_batch_points(count, call->batch.x + first, call->batch.z + first);
    candidates kept = {0, ECO_TAKE(call->scratch, uint32_t, near.count)};
    bool sound = kept.starts != NULL;
    if (sound) {
        narrow(self, near, eco_batch_bounds(&run), &kept);
    }
    for (size_t part = 0; sound && part < PARTS; part++) {
        size_t start = count * part / PARTS;
        sound = measure_run(self, kept, first + start, count * (part + 1) / PARTS - start);
    }
    eco_arena_rewind(call->scratch, mark);
    return sound;
}

static bool measure(eco_call *call, const void *state) {
    (void)state;
    double reach = eco_number(call->with, "reach");
    eco_area area = eco_area_grown(eco_batch_bounds(&call->batch), reach);
    search self = {call, eco_call_stretches(call, WATERLINE, area), reach};
    if (!self.lines) {
        return false;
    }
    candidates all = {self.lines->line_count, self.lines->first};
    return measure_run(&self, all, 0, call->batch.count);
}

static const eco_stage nearness_step = {
    .kind = ECO_STAGE_FIELD,
    .inputs =
        ECO_PORTS(POOL_PORTS, {"waterline", ECO_LINES, "The sides between wet and dry cells"}),
    .outputs = ECO_PORTS(
        {"water_level", ECO_FIELD, "The surface of the nearest water within reach, else 0"},
        {"water_distance", ECO_FIELD, "Metres to the nearest water, at most the reach"}),
    .run = measure,
};

const eco_stage eco_waterline_step = {
    .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS(POOL_PORTS),
    .outputs =
        ECO_PORTS({"waterline", ECO_LINES, "The sides between wet and dry cells", ECO_PRIVATE}),
    .run = trace,
    .next = &nearness_step,
};
