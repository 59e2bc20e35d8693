/* Voronoi cells, as the centres of the circles of the faces round each site. A cell that reaches
 * the bounds is cut to them: Sutherland and Hodgman, "Reentrant polygon clipping" (1974). */
#include "checks.h"
#include "walk.h"

/* No centre is put farther than this from its face, so that nothing overflows. */
#define FARTHEST 1e100

/* Each of the four cuts adds at most half as many vertices again. */
enum { CUT_GROWTH = 6, FAR_VERTICES = 4 };

typedef struct vertex {
    eco_xz at;
    uint32_t across; /* the site beyond the side that starts here */
} vertex;

typedef struct outline {
    size_t count;
    vertex *vertices;
    vertex *spare;
} outline;

typedef struct diagram {
    const eco_mesh *mesh;
    eco_xz low;
    eco_xz high;
    eco_xz *centres; /* of each face */
    size_t worker_count;
    size_t room;     /* for vertices in any outline */
    vertex *buffers; /* two outlines' worth for each worker */
    const eco_cell_measures *measures;
} diagram;

static eco_xz find_centre(const eco_mesh *mesh, uint32_t face) {
    eco_xz corners[3];
    double squares[3];
    for (uint32_t k = 0; k < 3; k++) {
        corners[k] = eco_corner_at(mesh, 3 * face + k);
    }
    for (size_t k = 0; k < 3; k++) {
        eco_xz opposite = eco_xz_minus(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        squares[k] = eco_xz_dot(opposite, opposite);
    }
    /* From the widest corner, the two terms of each sum below cannot cancel. */
    uint32_t widest = squares[1] > squares[0];
    widest += (uint32_t)(squares[2] > squares[widest]) * (2 - widest);
    eco_xz a = corners[widest];
    eco_xz b = corners[eco_next_edge(widest)];
    eco_xz c = corners[eco_previous_edge(widest)];
    double divisor = 2 * eco_turn_within(b, c, a, 1e-13);
    b = eco_xz_minus(b, a);
    c = eco_xz_minus(c, a);
    eco_xz way = {b.z * eco_xz_dot(c, c) - c.z * eco_xz_dot(b, b),
                  c.x * eco_xz_dot(b, b) - b.x * eco_xz_dot(c, c)};
    divisor = eco_greater(divisor, (fabs(way.x) + fabs(way.z)) * (1 / FARTHEST));
    return (eco_xz){a.x + way.x / divisor, a.z + way.z / divisor};
}

static void find_centres(void *context, size_t block) {
    const diagram *self = context;
    size_t end = eco_mesh_block_end(block, self->mesh->face_count);
    for (size_t face = block * ECO_MESH_BLOCK; face < end; face++) {
        self->centres[face] = find_centre(self->mesh, (uint32_t)face);
    }
}

static eco_xz middle_of(eco_xz a, eco_xz b) {
    return (eco_xz){0.5 * (a.x + b.x), 0.5 * (a.z + b.z)};
}

static eco_xz unit_of(eco_xz way) {
    double size = fabs(way.x) + fabs(way.z);
    way = (eco_xz){way.x / size, way.z / size};
    double length = sqrt(eco_xz_dot(way, way));
    return (eco_xz){way.x / length, way.z / length};
}

static eco_xz right_of(eco_xz way) {
    return (eco_xz){-way.z, way.x};
}

/* A point so far along a direction that it can stand for infinity, as seen from the bounds. */
static eco_xz far_from(const diagram *self, eco_xz from, eco_xz direction, double beyond) {
    double reach = beyond + fabs(from.x - self->low.x) + fabs(from.x - self->high.x) +
                   fabs(from.z - self->low.z) + fabs(from.z - self->high.z);
    return (eco_xz){from.x + 8 * reach * direction.x, from.z + 8 * reach * direction.z};
}

/* Far along the line between the cells of two sites, to the right of the way from a to b. */
static eco_xz far_between(const diagram *self, eco_xz a, eco_xz b) {
    eco_xz way = eco_xz_minus(b, a);
    return far_from(self, middle_of(a, b), right_of(unit_of(way)), fabs(way.x) + fabs(way.z));
}

ECO_INLINE void add(outline *cell, eco_xz at, uint32_t across) {
    cell->vertices[cell->count++] = (vertex){at, across};
}

/* Closes the cell of a site on the hull, which comes from `before` and goes on to `after`. */
static void close_far_away(const diagram *self, uint32_t site, uint32_t before, uint32_t after,
                           outline *cell) {
    eco_positions sites = self->mesh->sites;
    eco_xz own = eco_xz_at(sites, site);
    eco_xz in = unit_of(eco_xz_minus(own, eco_xz_at(sites, before)));
    eco_xz out = unit_of(eco_xz_minus(eco_xz_at(sites, after), own));
    /* Both terms point straight out: one vanishes on a straight hull, the other at a spike. */
    eco_xz outward = {in.x - out.x - (in.z + out.z), in.z - out.z + (in.x + out.x)};
    add(cell, far_between(self, eco_xz_at(sites, before), own), ECO_MESH_NONE);
    add(cell, far_from(self, own, unit_of(outward), 0), ECO_MESH_NONE);
    add(cell, far_between(self, own, eco_xz_at(sites, after)), after);
}

/* The cell of a site in a mesh that has no faces: a strip, half of the plane, or all of it. */
static void trace_strip(const diagram *self, uint32_t site, outline *cell) {
    const eco_mesh *mesh = self->mesh;
    eco_xz own = eco_xz_at(mesh->sites, site);
    uint32_t last = ECO_MESH_NONE;
    for (eco_tour tour = eco_tour_of(mesh, site); eco_tour_step(&tour);) {
        last = tour.site;
        add(cell, far_between(self, own, eco_xz_at(mesh->sites, last)), last);
        add(cell, far_between(self, eco_xz_at(mesh->sites, last), own), ECO_MESH_NONE);
    }
    if (cell->count == 2) {
        eco_xz away = unit_of(eco_xz_minus(own, eco_xz_at(mesh->sites, last)));
        add(cell, far_from(self, own, away, 0), ECO_MESH_NONE);
    } else if (cell->count == 0) {
        add(cell, self->low, ECO_MESH_NONE);
        add(cell, (eco_xz){self->low.x, self->high.z}, ECO_MESH_NONE);
        add(cell, self->high, ECO_MESH_NONE);
        add(cell, (eco_xz){self->high.x, self->low.z}, ECO_MESH_NONE);
    }
}

/* True if the cell lies wholly inside the bounds, clear of their edges. */
ECO_INLINE bool trace_ring(const diagram *self, uint32_t site, outline *cell) {
    const eco_mesh *mesh = self->mesh;
    uint32_t first = mesh->spokes[site];
    uint32_t edge = first;
    bool inner = true;
    do {
        eco_xz at = self->centres[edge / 3];
        uint32_t across = mesh->corners[eco_previous_edge(edge)];
        add(cell, at, across);
        inner &= (at.x > self->low.x) & (at.x < self->high.x) & (at.z > self->low.z) &
                 (at.z < self->high.z);
        edge = eco_next_spoke(mesh, edge);
        if (edge == ECO_MESH_NONE) {
            close_far_away(self, site, across, mesh->corners[eco_next_edge(first)], cell);
            return false;
        }
    } while (edge != first);
    return inner;
}

/* Lets one routine cut along either axis. */
static eco_xz flipped(eco_xz at, bool flip) {
    return flip ? (eco_xz){at.z, at.x} : at;
}

/* Where a side meets x = limit. Between two sites it follows from them, which is accurate however
 * far away its ends are, and the same for both cells. */
static eco_xz crossing(const diagram *self, uint32_t site, vertex start, eco_xz end, bool flip,
                       double limit) {
    eco_xz from = flipped(start.at, flip);
    eco_xz to = flipped(end, flip);
    eco_xz through = from;
    eco_xz way = eco_xz_minus(to, from);
    if (start.across != ECO_MESH_NONE) {
        eco_xz own = flipped(eco_xz_at(self->mesh->sites, site), flip);
        eco_xz other = flipped(eco_xz_at(self->mesh->sites, start.across), flip);
        through = middle_of(own, other);
        way = right_of(eco_xz_minus(other, own));
    }
    double z = through.z + (limit - through.x) * way.z / way.x;
    z = eco_between(z, eco_lesser(from.z, to.z), eco_greater(from.z, to.z));
    return flipped((eco_xz){limit, z}, flip);
}

/* Keeps the part where sign * (x - limit) is not below 0. */
static void cut(const diagram *self, uint32_t site, outline *cell, bool flip, double limit,
                double sign) {
    outline kept = {0, cell->spare, cell->vertices};
    for (size_t i = 0; i < cell->count; i++) {
        vertex start = cell->vertices[i];
        eco_xz end = cell->vertices[i + 1 < cell->count ? i + 1 : 0].at;
        double from = sign * (flipped(start.at, flip).x - limit);
        double to = sign * (flipped(end, flip).x - limit);
        if (from >= 0) {
            add(&kept, start.at, from == 0 && to <= 0 ? ECO_MESH_NONE : start.across);
        }
        if ((from > 0 && to < 0) || (from < 0 && to > 0)) {
            add(&kept, crossing(self, site, start, end, flip, limit),
                to < 0 ? ECO_MESH_NONE : start.across);
        }
    }
    *cell = kept;
}

/* True if the cell is clear of the bounds' edges. */
ECO_INLINE bool trace(const diagram *self, uint32_t site, outline *cell) {
    cell->count = 0;
    if (self->mesh->originals[site] != site) {
        return false;
    }
    if (self->mesh->face_count == 0) {
        trace_strip(self, site, cell);
    } else if (trace_ring(self, site, cell)) {
        return true;
    }
    cut(self, site, cell, false, self->low.x, 1);
    cut(self, site, cell, false, self->high.x, -1);
    cut(self, site, cell, true, self->low.z, 1);
    cut(self, site, cell, true, self->high.z, -1);
    return false;
}

static outline outline_for(const diagram *self, size_t worker) {
    vertex *buffer = self->buffers + 2 * worker * self->room;
    return (outline){0, buffer, buffer + self->room};
}

ECO_INLINE void measure_cell(const diagram *self, uint32_t site, outline *cell) {
    bool inner = trace(self, site, cell);
    double twice_area = 0;
    eco_xz moment = {0, 0};
    for (size_t i = 2; i < cell->count; i++) {
        eco_xz a = eco_xz_minus(cell->vertices[i - 1].at, cell->vertices[0].at);
        eco_xz b = eco_xz_minus(cell->vertices[i].at, cell->vertices[0].at);
        double part = eco_xz_cross(a, b);
        twice_area += part;
        moment.x += part * (a.x + b.x);
        moment.z += part * (a.z + b.z);
    }
    eco_xz centroid = eco_xz_at(self->mesh->sites, site);
    if (twice_area > 0) {
        eco_xz first = cell->vertices[0].at;
        centroid.x = eco_between(first.x + moment.x / (3 * twice_area), self->low.x, self->high.x);
        centroid.z = eco_between(first.z + moment.z / (3 * twice_area), self->low.z, self->high.z);
    }
    const eco_cell_measures *out = self->measures;
    if (out->areas) {
        out->areas[site] = (float)eco_greater(0.5 * twice_area, 0);
    }
    if (out->centroid_x) {
        out->centroid_x[site] = centroid.x;
    }
    if (out->centroid_z) {
        out->centroid_z[site] = centroid.z;
    }
    if (out->flags) {
        out->flags[site] = inner ? 0 : ECO_SITE_OUTLET;
    }
}

static void measure_share(void *context, size_t worker) {
    const diagram *self = context;
    outline cell = outline_for(self, worker);
    size_t count = self->mesh->sites.count;
    size_t end = count * (worker + 1) / self->worker_count;
    for (size_t site = count * worker / self->worker_count; site < end; site++) {
        measure_cell(self, (uint32_t)site, &cell);
    }
}

static eco_mesh_status prepare(diagram *self, eco_area bounds, eco_arena *scratch,
                               const eco_parallel *parallel) {
    const eco_mesh *mesh = self->mesh;
    if (eco_check_area(bounds)) {
        return ECO_MESH_BAD_AREA;
    }
    self->low = (eco_xz){bounds.x, bounds.z};
    self->high = (eco_xz){bounds.x + bounds.width, bounds.z + bounds.depth};
    uint32_t *counts = ECO_TAKE(scratch, uint32_t, mesh->sites.count);
    self->centres = ECO_TAKE(scratch, eco_xz, mesh->face_count);
    if (!counts || !self->centres) {
        return ECO_MESH_NO_MEMORY;
    }
    eco_count_neighbours(mesh, counts);
    uint32_t most = 0;
    for (size_t site = 0; site < mesh->sites.count; site++) {
        most = counts[site] > most ? counts[site] : most;
    }
    self->room = CUT_GROWTH * ((size_t)most + FAR_VERTICES);
    /* A site with very many neighbours leaves room for fewer workers. */
    self->worker_count = 1 + mesh->sites.count / (self->room + ECO_MESH_BLOCK);
    self->buffers = ECO_TAKE(scratch, vertex, 2 * self->worker_count * self->room);
    if (!self->buffers) {
        return ECO_MESH_NO_MEMORY;
    }
    eco_parallel_for(parallel, eco_mesh_blocks(mesh->face_count), find_centres, self);
    return ECO_MESH_OK;
}

eco_mesh_status eco_measure_cells(const eco_mesh *mesh, eco_area bounds,
                                  const eco_cell_measures *measures, eco_arena *scratch,
                                  const eco_parallel *parallel) {
    eco_mark mark = eco_arena_mark(scratch);
    diagram self = {.mesh = mesh, .measures = measures};
    eco_mesh_status status = prepare(&self, bounds, scratch, parallel);
    if (!status) {
        eco_parallel_for(parallel, self.worker_count, measure_share, &self);
    }
    eco_arena_rewind(scratch, mark);
    return status;
}

/* Drops sides of no length, which sites on one circle make, and cells with nothing inside. */
static void trace_tidily(const diagram *self, uint32_t site, outline *cell) {
    trace(self, site, cell);
    outline kept = {0, cell->spare, cell->vertices};
    for (size_t i = 0; i < cell->count; i++) {
        vertex start = cell->vertices[i];
        if (!eco_xz_equal(start.at, cell->vertices[i + 1 < cell->count ? i + 1 : 0].at)) {
            add(&kept, start.at, start.across);
        }
    }
    kept.count = kept.count < 3 ? 0 : kept.count;
    *cell = kept;
}

static eco_mesh_status list_cells(const diagram *self, eco_cells *cells, eco_arena *arena) {
    size_t count = self->mesh->sites.count;
    uint32_t *first = ECO_CLEAR(arena, uint32_t, count + 1);
    if (!first) {
        return ECO_MESH_NO_MEMORY;
    }
    outline cell = outline_for(self, 0);
    for (uint32_t site = 0; site < count; site++) {
        trace_tidily(self, site, &cell);
        first[site + 1] = first[site] + (uint32_t)cell.count;
    }
    *cells =
        (eco_cells){count, first, ECO_TAKE(arena, double, first[count]),
                    ECO_TAKE(arena, double, first[count]), ECO_TAKE(arena, uint32_t, first[count])};
    if (!cells->x || !cells->z || !cells->across) {
        return ECO_MESH_NO_MEMORY;
    }
    for (uint32_t site = 0; site < count; site++) {
        trace_tidily(self, site, &cell);
        for (size_t i = 0; i < cell.count; i++) {
            cells->x[first[site] + i] = cell.vertices[i].at.x;
            cells->z[first[site] + i] = cell.vertices[i].at.z;
            cells->across[first[site] + i] = cell.vertices[i].across;
        }
    }
    return ECO_MESH_OK;
}

eco_mesh_status eco_voronoi(const eco_mesh *mesh, eco_area bounds, eco_cells *cells,
                            eco_arena *arena, eco_arena *scratch) {
    eco_mark mark = eco_arena_mark(scratch);
    diagram self = {.mesh = mesh};
    eco_mesh_status status = prepare(&self, bounds, scratch, NULL);
    status = status ? status : list_cells(&self, cells, arena);
    eco_arena_rewind(scratch, mark);
    return status;
}
