/* Poisson-disc sampling by boundary sampling: Dunbar and Humphreys, "A spatial data structure for
 * fast Poisson-disk sample generation" (2006). Each point in turn puts new ones on the free arcs of
 * the circle around it. Here the arcs are 32 directions, tested at once and kept as bits. */
#include "checks.h"

#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <ecotone/simd.h>

enum {
    /* Positions are whole steps. A cell's diagonal is under the spacing, so it holds one point. */
    STEP_BITS = 15,
    CELL = 1 << STEP_BITS,
    SPACING = 46341,
    /* These margins cover the rounding of positions to steps, and of floats and doubles. */
    CLEARANCE = SPACING + 6,
    STRIDE = SPACING + 8,
    /* Cells each way that can hold a point within two spacings. */
    REACH = 3,
    WINDOW_ROWS = 2 * REACH + 1,
    WINDOW_COLUMNS = 8,
    WINDOW = WINDOW_ROWS * WINDOW_COLUMNS,
    /* Points up to two cells outside the area matter, and each has a window. */
    BORDER = 2 + REACH + 2,
    DIRECTIONS = 32,
    TURNS = 16,
};

#define OCCUPIED 0x80000000U
/* The directions less than 60° from direction 0. */
#define SIBLING_ARC 0xf800003fU

/* In steps from the corner of the grid. */
typedef struct spot {
    int64_t x;
    int64_t z;
} spot;

/* A cell's number, and OCCUPIED with the steps east and south within the cell. */
typedef struct packed {
    uint32_t cell;
    uint32_t within;
} packed;

/* A given point that found its cell taken. Links count from 1. */
typedef struct lodger {
    uint32_t within;
    uint32_t next;
} lodger;

typedef struct fan {
    float x[DIRECTIONS];
    float z[DIRECTIONS];
} fan;

typedef struct sampler {
    const eco_poisson *poisson;
    eco_arena *scratch;
    double step; /* m */
    spot end;    /* the first steps past the area */
    uint32_t columns;
    uint32_t rows;
    uint32_t *cells;
    fan fans[TURNS];
    uint64_t draws;

    packed *active;
    size_t active_count;
    uint32_t *made; /* the cells of new points */
    size_t made_count;

    /* NULL until a cell is wanted twice. */
    uint32_t *first_lodger;
    bool *near_lodger;
    lodger *lodgers;
    uint32_t lodger_count;
} sampler;

static const int64_t origin = (int64_t)BORDER * CELL;

ECO_INLINE int32_t east_of(uint32_t within) {
    return (int32_t)(within & (CELL - 1));
}

ECO_INLINE int32_t south_of(uint32_t within) {
    return (int32_t)(within >> STEP_BITS & (CELL - 1));
}

ECO_INLINE packed pack(const sampler *self, spot at) {
    return (packed){(uint32_t)((at.z >> STEP_BITS) * self->columns + (at.x >> STEP_BITS)),
                    OCCUPIED | (uint32_t)((at.z & (CELL - 1)) << STEP_BITS | (at.x & (CELL - 1)))};
}

ECO_INLINE spot unpack(const sampler *self, packed point) {
    return (spot){(int64_t)(point.cell % self->columns) * CELL + east_of(point.within),
                  (int64_t)(point.cell / self->columns) * CELL + south_of(point.within)};
}

ECO_INLINE double metres(const sampler *self, int64_t steps) {
    return (double)(steps - origin) * self->step;
}

ECO_INLINE uint32_t rotate(uint32_t bits, uint32_t by) {
    return bits << (by & 31) | bits >> (-by & 31);
}

ECO_INLINE uint64_t draw(sampler *self) {
    return eco_hash(self->poisson->stream, self->draws++);
}

/* The cell at one of the WINDOW places around another. */
ECO_INLINE size_t window_cell(const sampler *self, uint32_t centre, size_t place) {
    return centre + (place / WINDOW_COLUMNS - REACH) * self->columns + place % WINDOW_COLUMNS -
           REACH;
}

static void lodge(sampler *self, packed point) {
    size_t cells = (size_t)self->columns * self->rows;
    if (self->lodger_count == 0) {
        self->first_lodger = ECO_CLEAR(self->scratch, uint32_t, cells);
        self->near_lodger = ECO_CLEAR(self->scratch, bool, cells);
    }
    self->lodgers =
        eco_arena_grow(self->scratch, self->lodgers, self->lodger_count, sizeof(lodger));
    self->lodger_count++;
    if (!self->first_lodger || !self->near_lodger || !self->lodgers) {
        self->cells = NULL;
        return;
    }
    self->lodgers[self->lodger_count - 1] = (lodger){point.within, self->first_lodger[point.cell]};
    self->first_lodger[point.cell] = self->lodger_count;
    for (size_t place = 0; place < WINDOW; place++) {
        self->near_lodger[window_cell(self, point.cell, place)] = true;
    }
}

/* Adds a point that is not one of the results, in metres from the area's corner, if it is near
 * enough to matter. Out of memory, it takes `cells` away. */
static void add_obstacle(sampler *self, double x, double z) {
    double east = floor(x / self->step + 0.5) + (double)origin;
    double south = floor(z / self->step + 0.5) + (double)origin;
    if (!self->cells || east < (double)(origin - STRIDE) || south < (double)(origin - STRIDE) ||
        east > (double)(self->end.x + STRIDE) || south > (double)(self->end.z + STRIDE)) {
        return;
    }
    packed point = pack(self, (spot){(int64_t)east, (int64_t)south});
    if (self->cells[point.cell]) {
        lodge(self, point);
        return;
    }
    self->cells[point.cell] = point.within;
    self->active[self->active_count++] = point;
}

/* Adds the copies of a point that lie round a periodic area. */
static void add_images(sampler *self, double x, double z) {
    eco_area area = self->poisson->area;
    for (int place = 0; place < 9; place++) {
        int east = place % 3 - 1;
        int south = place / 3 - 1;
        if (east != 0 || south != 0) {
            add_obstacle(self, x + east * area.width, z + south * area.depth);
        }
    }
}

/* True if the point has images, which may block arcs that were free. */
ECO_INLINE bool add_point(sampler *self, spot at) {
    packed point = pack(self, at);
    self->cells[point.cell] = point.within;
    self->active[self->active_count++] = point;
    self->made[self->made_count++] = point.cell;
    if (!self->poisson->periodic || (at.x > origin + STRIDE && at.z > origin + STRIDE &&
                                     at.x < self->end.x - STRIDE && at.z < self->end.z - STRIDE)) {
        return false;
    }
    add_images(self, metres(self, at.x), metres(self, at.z));
    return true;
}

/* Lowers each direction's room, which is below 0 where the point at x, z is too near its tip. */
ECO_INLINE void crowd(float *restrict room, const fan *tips, float x, float z) {
    float limit =
        0.5F * (x * x + z * z + (float)((double)STRIDE * STRIDE - (double)CLEARANCE * CLEARANCE));
    for (size_t k = 0; k < DIRECTIONS; k++) {
        room[k] = eco_min(room[k], limit - (tips->x[k] * x + tips->z[k] * z));
    }
}

/* From a point to another, in the cell at a place in its window. */
ECO_INLINE spot offset_to(packed from, size_t place, uint32_t within) {
    return (spot){((int64_t)(place % WINDOW_COLUMNS) - REACH) * CELL + east_of(within) -
                      east_of(from.within),
                  ((int64_t)(place / WINDOW_COLUMNS) - REACH) * CELL + south_of(within) -
                      south_of(from.within)};
}

/* A bit for each place in the window that holds a point. */
ECO_INLINE uint64_t occupied_places(const sampler *self, uint32_t centre) {
    uint32_t halves[2][WINDOW_COLUMNS] = {{0}};
    for (size_t row = 0; row < WINDOW_ROWS; row++) {
        const uint32_t *line = self->cells + window_cell(self, centre, row * WINDOW_COLUMNS);
#pragma GCC unroll 1
        for (size_t k = 0; k < WINDOW_COLUMNS; k++) {
            halves[row / 4][k] |= line[k] >> 31 << (row % 4 * WINDOW_COLUMNS);
        }
    }
    uint64_t places = 0;
    for (size_t k = 0; k < WINDOW_COLUMNS; k++) {
        places |= ((uint64_t)halves[1][k] << 32 | halves[0][k]) << k;
    }
    return places;
}

ECO_INLINE uint32_t free_directions(const sampler *self, packed from, const fan *tips) {
    /* The window less the column that only rounds it up to a vector. */
    const uint64_t within_reach = 0x7f7f7f7f7f7f7fU;
    float room[DIRECTIONS] = {0};
    uint64_t places = occupied_places(self, from.cell) & within_reach;
    for (; places; places &= places - 1) {
        size_t place = (size_t)__builtin_ctzll(places);
        spot to = offset_to(from, place, self->cells[window_cell(self, from.cell, place)]);
        crowd(room, tips, (float)to.x, (float)to.z);
    }
    for (size_t place = 0; self->lodgers && self->near_lodger[from.cell] && place < WINDOW;
         place++) {
        uint32_t link = self->first_lodger[window_cell(self, from.cell, place)];
        for (; link; link = self->lodgers[link - 1].next) {
            spot to = offset_to(from, place, self->lodgers[link - 1].within);
            crowd(room, tips, (float)to.x, (float)to.z);
        }
    }
    uint32_t open = 0;
    for (uint32_t k = 0; k < DIRECTIONS; k++) {
        open |= (uint32_t)(room[k] >= 0) << k;
    }
    return open;
}

ECO_INLINE bool is_inside(const sampler *self, spot at) {
    return at.x >= origin && at.z >= origin && at.x < self->end.x && at.z < self->end.z;
}

ECO_INLINE void surround(sampler *self, packed from) {
    uint64_t bits = draw(self);
    const fan *tips = &self->fans[bits % TURNS];
    uint32_t open = free_directions(self, from, tips);
    spot centre = unpack(self, from);
    while (open) {
        bits = bits >> 6 | bits << 58;
        uint32_t turned = rotate(open, -(uint32_t)bits);
        int nearest = bits & DIRECTIONS ? __builtin_ctz(turned) : 31 - __builtin_clz(turned);
        uint32_t k = ((uint32_t)bits + (uint32_t)nearest) % DIRECTIONS;
        spot at = {centre.x + (int64_t)tips->x[k], centre.z + (int64_t)tips->z[k]};
        if (!is_inside(self, at)) {
            open &= ~(1U << k);
        } else if (add_point(self, at)) {
            self->active[self->active_count++] = from;
            return;
        } else {
            open &= ~rotate(SIBLING_ARC, k);
        }
    }
}

/* Newest first, which keeps the work in cache and leaves no straight seams. */
ECO_KERNEL(spread, (sampler * self), (self)) {
    while (self->active_count > 0 && self->cells) {
        surround(self, self->active[--self->active_count]);
    }
}

static bool is_clear(packed point, size_t place, uint32_t within) {
    spot to = offset_to(point, place, within);
    return !within || to.x * to.x + to.z * to.z >= (int64_t)CLEARANCE * CLEARANCE;
}

/* Tries a random position in a rectangle of steps, and spreads from it. */
static void throw_dart(sampler *self, spot corner, int64_t width, int64_t depth) {
    spot at = corner;
    at.x += (int64_t)(draw(self) % (uint64_t)width);
    at.z += (int64_t)(draw(self) % (uint64_t)depth);
    if (!self->cells || !is_inside(self, at)) {
        return;
    }
    packed point = pack(self, at);
    for (size_t place = 0; place < WINDOW; place++) {
        size_t cell = window_cell(self, point.cell, place);
        bool clear = is_clear(point, place, self->cells[cell]);
        for (uint32_t link = self->lodgers ? self->first_lodger[cell] : 0; link && clear;
             link = self->lodgers[link - 1].next) {
            clear = is_clear(point, place, self->lodgers[link - 1].within);
        }
        if (!clear) {
            return;
        }
    }
    add_point(self, at);
    spread(self);
}

static void fill(sampler *self) {
    const eco_poisson *poisson = self->poisson;
    for (size_t i = 0; i < poisson->given.count; i++) {
        double x = poisson->given.x[i] - poisson->area.x;
        double z = poisson->given.z[i] - poisson->area.z;
        if (poisson->periodic) {
            x -= floor(x / poisson->area.width) * poisson->area.width;
            z -= floor(z / poisson->area.depth) * poisson->area.depth;
            add_images(self, x, z);
        }
        add_obstacle(self, x, z);
    }
    spread(self);
    int64_t width = self->end.x - origin;
    int64_t depth = self->end.z - origin;
    throw_dart(self, (spot){origin, origin}, width, depth);
    /* Every direction can miss a narrow area, so darts follow two of its sides. */
    for (int64_t x = origin; x < self->end.x; x += CELL) {
        throw_dart(self, (spot){x, origin}, CELL, depth < CELL ? depth : CELL);
    }
    for (int64_t z = origin; z < self->end.z; z += CELL) {
        throw_dart(self, (spot){origin, z}, width < CELL ? width : CELL, CELL);
    }
}

static eco_mesh_status check(const eco_poisson *poisson) {
    eco_area area = poisson->area;
    eco_mesh_status status = eco_check_area(area);
    status = status ? status : eco_check_positions(poisson->given);
    if (status) {
        return status;
    }
    double spacing = poisson->spacing;
    if (!(spacing > 0 && spacing <= ECO_MESH_MAX_COORDINATE) ||
        (poisson->periodic && (spacing > area.width || spacing > area.depth))) {
        return ECO_MESH_BAD_SPACING;
    }
    double most = (area.width / spacing + 2 * BORDER) * (area.depth / spacing + 2 * BORDER);
    if (most + (double)poisson->given.count > (double)ECO_MAX_SITES) {
        return ECO_MESH_TOO_MANY;
    }
    double farthest = fmax(fmax(fabs(area.x), fabs(area.x + area.width)),
                           fmax(fabs(area.z), fabs(area.z + area.depth)));
    return spacing < 1e-11 * farthest ? ECO_MESH_BAD_SPACING : ECO_MESH_OK;
}

/* A whole step short of the far side, so that no rounding puts a point on it. */
static int64_t end_of(double span, double step) {
    return origin + (int64_t)fmax(1, floor(span / step));
}

static bool prepare(sampler *self) {
    eco_area area = self->poisson->area;
    self->step = self->poisson->spacing / SPACING;
    self->end = (spot){end_of(area.width, self->step), end_of(area.depth, self->step)};
    self->columns = (uint32_t)(self->end.x / CELL + 1 + BORDER);
    self->rows = (uint32_t)(self->end.z / CELL + 1 + BORDER);
    for (size_t k = 0; k < (size_t)DIRECTIONS * TURNS; k++) {
        double angle = 2 * ECO_PI * (double)k / (DIRECTIONS * TURNS);
        self->fans[k % TURNS].x[k / TURNS] = (float)floor(STRIDE * eco_cos(angle) + 0.5);
        self->fans[k % TURNS].z[k / TURNS] = (float)floor(STRIDE * eco_sin(angle) + 0.5);
    }
    size_t cells = (size_t)self->columns * self->rows;
    self->cells = ECO_CLEAR(self->scratch, uint32_t, cells);
    self->active = ECO_TAKE(self->scratch, packed, cells);
    self->made = ECO_TAKE(self->scratch, uint32_t, cells);
    return self->cells && self->active && self->made;
}

static bool collect(const sampler *self, eco_positions *points, eco_arena *arena) {
    eco_positions given = self->poisson->given;
    size_t count = given.count + self->made_count;
    double *x = eco_arena_copy(arena, given.x, given.count, count, sizeof *x);
    double *z = eco_arena_copy(arena, given.z, given.count, count, sizeof *z);
    if (!x || !z) {
        return false;
    }
    for (size_t i = 0; i < self->made_count; i++) {
        spot at = unpack(self, (packed){self->made[i], self->cells[self->made[i]]});
        x[given.count + i] = self->poisson->area.x + metres(self, at.x);
        z[given.count + i] = self->poisson->area.z + metres(self, at.z);
    }
    *points = (eco_positions){count, x, z};
    return true;
}

eco_mesh_status eco_poisson_sample(const eco_poisson *poisson, eco_positions *points,
                                   eco_arena *arena, eco_arena *scratch) {
    eco_mesh_status status = check(poisson);
    if (status) {
        return status;
    }
    eco_mark mark = eco_arena_mark(scratch);
    sampler self = {.poisson = poisson, .scratch = scratch};
    bool done = prepare(&self);
    if (done) {
        fill(&self);
        done = self.cells && collect(&self, points, arena);
    }
    eco_arena_rewind(scratch, mark);
    return done ? ECO_MESH_OK : ECO_MESH_NO_MEMORY;
}
