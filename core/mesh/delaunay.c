/* Delaunay triangulation by insertion: Bowyer, "Computing Dirichlet tessellations", and Watson,
 * "Computing the n-dimensional Delaunay tessellation" (both 1981). Sites go in by rounds of rising
 * density, each along a Hilbert curve: Amenta, Choi and Rote, "Incremental constructions con BRIO"
 * (2003). A ghost site at infinity closes the mesh, so that the hull needs no code of its own. */
#include "checks.h"
#include "walk.h"

#include <ecotone/simd.h>
#include <stdlib.h>

/* Each round has this many times the sites of the one before. */
enum { ROUND_GROWTH = 8 };

/* A side of the hole that a new site makes, and the half-edge that faces it from outside. */
typedef struct side {
    uint32_t from;
    uint32_t to;
    uint32_t outer;
} side;

/* Sites are numbered along the curve here. The ghost comes last, and its position is NaN. */
typedef struct builder {
    eco_mesh mesh;
    uint32_t *labels;   /* the caller's number for each site */
    uint32_t *standing; /* the site that stands for each in the mesh: usually itself */

    uint32_t *queue; /* half-edges of faces that may join the hole */
    uint32_t *slots; /* the first half-edge of each face in the hole */
    side *sides;
    uint32_t *slot_from; /* for each site round the hole, the new face whose side leaves it */
} builder;

/* Finds three sites that run counter-clockwise. False if all lie on one line. */
static bool find_face(eco_positions sites, uint32_t *corners) {
    uint32_t second = 1;
    while (second < sites.count && eco_xz_equal(eco_xz_at(sites, 0), eco_xz_at(sites, second))) {
        second++;
    }
    for (uint32_t third = second + 1; third < sites.count; third++) {
        double turn =
            eco_turn(eco_xz_at(sites, 0), eco_xz_at(sites, second), eco_xz_at(sites, third));
        if (turn != 0) {
            corners[0] = 0;
            corners[1] = turn > 0 ? second : third;
            corners[2] = turn > 0 ? third : second;
            return true;
        }
    }
    return false;
}

static bool is_ghost(const eco_mesh *mesh, size_t face) {
    const uint32_t *corners = mesh->corners + 3 * face;
    size_t ghost = mesh->sites.count;
    return (corners[0] == ghost) | (corners[1] == ghost) | (corners[2] == ghost);
}

/* The half-edge of a ghost face that runs along the hull. */
static uint32_t solid_edge(const eco_mesh *mesh, uint32_t edge) {
    while (mesh->corners[eco_previous_edge(edge)] != mesh->sites.count) {
        edge = eco_next_edge(edge);
    }
    return edge;
}

/* Whether a face's circle holds the point. A ghost face's is all that lies beyond the hull's edge,
 * and the edge between its ends. */
static bool surely_conflicts(const eco_mesh *mesh, uint32_t edge, eco_xz point) {
    bool ghost = is_ghost(mesh, edge / 3);
    edge = ghost ? solid_edge(mesh, edge) : edge;
    eco_xz a = eco_corner_at(mesh, edge);
    eco_xz b = eco_corner_at(mesh, eco_next_edge(edge));
    if (!ghost) {
        return eco_in_circle(a, b, eco_corner_at(mesh, eco_previous_edge(edge)), point) > 0;
    }
    double turn = eco_turn(a, b, point);
    return turn > 0 || (turn == 0 && eco_ahead(a, b, point) > 0 && eco_ahead(b, a, point) > 0);
}

/* Gathers the faces whose circles hold the point, from one that does, and returns how many sides
 * the hole has. No branch depends on a circle test, so several tests are in flight at once. */
ECO_INLINE size_t dig(const builder *self, uint32_t face, eco_xz point) {
    const eco_mesh *mesh = &self->mesh;
    size_t queued = 3;
    size_t slot_count = 1;
    size_t side_count = 0;
    self->slots[0] = 3 * face;
    for (uint32_t k = 0; k < 3; k++) {
        self->queue[k] = mesh->twins[3 * face + k];
    }
    for (size_t head = 0; head < queued; head++) {
        uint32_t edge = self->queue[head];
        uint32_t next = eco_next_edge(edge);
        uint32_t previous = eco_previous_edge(edge);
        double inside = 0;
        if (__builtin_expect(!eco_guess_in_circle(eco_corner_at(mesh, edge),
                                                  eco_corner_at(mesh, next),
                                                  eco_corner_at(mesh, previous), point, &inside),
                             0)) {
            inside = surely_conflicts(mesh, edge, point);
        }
        size_t joins = inside > 0;
        self->sides[side_count] = (side){mesh->corners[next], mesh->corners[edge], edge};
        self->queue[queued] = mesh->twins[next];
        self->queue[queued + 1] = mesh->twins[previous];
        self->slots[slot_count] = edge / 3 * 3;
        queued += 2 * joins;
        slot_count += joins;
        side_count += 1 - joins;
    }
    return side_count;
}

/* Joins a site to each side of the hole, which takes two more faces than were dug out. */
ECO_INLINE void fill(builder *self, uint32_t site, size_t side_count) {
    uint32_t *corners = self->mesh.corners;
    uint32_t *twins = self->mesh.twins;
    self->slots[side_count - 2] = 3 * (uint32_t)self->mesh.face_count++;
    self->slots[side_count - 1] = 3 * (uint32_t)self->mesh.face_count++;
    for (size_t i = 0; i < side_count; i++) {
        size_t slot = self->slots[i];
        side wall = self->sides[i];
        corners[slot] = wall.from;
        corners[slot + 1] = wall.to;
        corners[slot + 2] = site;
        twins[slot] = wall.outer;
        twins[wall.outer] = (uint32_t)slot;
        self->slot_from[wall.from] = (uint32_t)slot;
    }
    for (size_t i = 0; i < side_count; i++) {
        uint32_t inward = self->slots[i] + 1;
        uint32_t outward = self->slot_from[self->sides[i].to] + 2;
        twins[inward] = outward;
        twins[outward] = inward;
    }
}

/* If a corner of the face has the site's position, lets it stand for both under the lower label. */
ECO_INLINE bool merge(builder *self, uint32_t face, uint32_t site) {
    for (uint32_t edge = 3 * face; edge < 3 * face + 3; edge++) {
        uint32_t corner = self->mesh.corners[edge];
        if (eco_xz_equal(eco_xz_at(self->mesh.sites, corner), eco_xz_at(self->mesh.sites, site))) {
            uint32_t label = self->labels[site];
            if (label < self->labels[corner]) {
                self->labels[site] = self->labels[corner];
                self->labels[corner] = label;
            }
            self->standing[site] = corner;
            return true;
        }
    }
    return false;
}

/* Starts from a half-edge of a solid face, and returns another that is near the site. */
ECO_INLINE uint32_t insert(builder *self, uint32_t site, uint32_t edge) {
    const eco_mesh *mesh = &self->mesh;
    eco_xz point = eco_xz_at(mesh->sites, site);
    if (!eco_walk(mesh, point, &edge)) {
        edge = mesh->twins[edge];
    } else if (merge(self, edge / 3, site)) {
        return edge;
    }
    self->standing[site] = site;
    fill(self, site, dig(self, edge / 3, point));
    edge = self->slots[0];
    return is_ghost(mesh, edge / 3) ? mesh->twins[solid_edge(mesh, edge)] : edge;
}

ECO_KERNEL(insert_all, (builder * self), (self)) {
    size_t count = self->mesh.sites.count;
    size_t stride = 1;
    while (stride * ROUND_GROWTH < count) {
        stride *= ROUND_GROWTH;
    }
    uint32_t edge = 0;
    for (; stride > 0; stride /= ROUND_GROWTH) {
        for (size_t turn = 1; turn * stride < count; turn++) {
            if (turn % ROUND_GROWTH != 0) {
                edge = insert(self, (uint32_t)(turn * stride), edge);
            }
        }
    }
}

/* One face, which has site 0, and the three ghosts around it. */
static void begin(builder *self) {
    uint32_t *corners = self->mesh.corners;
    find_face(self->mesh.sites, corners);
    self->standing[0] = 0;
    self->mesh.face_count = 2;
    self->slots[0] = 3;
    for (uint32_t edge = 0; edge < 3; edge++) {
        self->sides[edge] = (side){corners[eco_next_edge(edge)], corners[edge], edge};
    }
    fill(self, (uint32_t)self->mesh.sites.count, 3);
}

static void move_face(eco_mesh *mesh, size_t from, size_t to) {
    for (size_t k = 0; k < 3; k++) {
        uint32_t twin = mesh->twins[3 * from + k];
        mesh->corners[3 * to + k] = mesh->corners[3 * from + k];
        mesh->twins[3 * to + k] = twin;
        mesh->twins[twin] = (uint32_t)(3 * to + k);
    }
}

/* Moves the last faces into the ghosts' places. Twins along the hull are left pointing past the
 * last face of all. */
static void drop_ghosts(eco_mesh *mesh) {
    uint32_t beyond = 3 * (uint32_t)mesh->face_count;
    size_t end = mesh->face_count;
    for (size_t face = end; face-- > 0;) {
        if (is_ghost(mesh, face)) {
            mesh->twins[mesh->twins[solid_edge(mesh, 3 * (uint32_t)face)]] = beyond;
            if (face < --end) {
                move_face(mesh, end, face);
            }
        }
    }
    mesh->hull_count = mesh->face_count - end;
    mesh->face_count = end;
}

/* Gives the mesh the caller's numbers. Returns a site on the hull. */
static uint32_t finish(const builder *self, eco_mesh *mesh) {
    mesh->face_count = self->mesh.face_count;
    mesh->hull_count = self->mesh.hull_count;
    for (size_t site = 0; site < mesh->sites.count; site++) {
        mesh->originals[self->labels[site]] = self->labels[self->standing[site]];
        mesh->spokes[site] = ECO_MESH_NONE;
    }
    uint32_t edge_count = 3 * (uint32_t)mesh->face_count;
    size_t hull_count = 0;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        mesh->corners[edge] = self->labels[mesh->corners[edge]];
        mesh->spokes[mesh->corners[edge]] = edge;
        if (mesh->twins[edge] >= edge_count) {
            mesh->twins[edge] = ECO_MESH_NONE;
            self->queue[hull_count++] = edge;
        }
    }
    uint32_t lowest = ECO_MESH_NONE;
    for (size_t i = 0; i < hull_count; i++) {
        uint32_t site = mesh->corners[self->queue[i]];
        mesh->spokes[site] = self->queue[i];
        lowest = site < lowest ? site : lowest;
    }
    return lowest;
}

static bool prepare(builder *self, eco_positions sites, eco_arena *scratch) {
    size_t count = sites.count;
    eco_positions sorted = {count,
                            eco_arena_copy(scratch, sites.x, count, count + 1, sizeof(double)),
                            eco_arena_copy(scratch, sites.z, count, count + 1, sizeof(double))};
    self->labels = ECO_TAKE(scratch, uint32_t, count);
    if (!sorted.x || !sorted.z || !self->labels ||
        eco_sort_positions(sorted, self->labels, scratch)) {
        return false;
    }
    sorted.x[count] = NAN;
    sorted.z[count] = NAN;
    self->mesh.sites = sorted;
    /* A hole has at most one side for each site. */
    self->standing = ECO_TAKE(scratch, uint32_t, count);
    self->queue = ECO_TAKE(scratch, uint32_t, 2 * count + 4);
    self->slots = ECO_TAKE(scratch, uint32_t, count + 1);
    self->sides = ECO_TAKE(scratch, side, count + 1);
    self->slot_from = ECO_TAKE(scratch, uint32_t, count + 1);
    return self->standing && self->queue && self->slots && self->sides && self->slot_from;
}

static bool build_faces(eco_mesh *mesh, eco_arena *arena, eco_arena *scratch) {
    /* With the ghosts there are under two faces a site. */
    mesh->corners = ECO_TAKE(arena, uint32_t, 6 * mesh->sites.count);
    mesh->twins = ECO_TAKE(arena, uint32_t, 6 * mesh->sites.count);
    eco_mark mark = eco_arena_mark(scratch);
    builder self = {*mesh};
    uint32_t site = ECO_MESH_NONE;
    if (mesh->corners && mesh->twins && prepare(&self, mesh->sites, scratch)) {
        begin(&self);
        insert_all(&self);
        drop_ghosts(&self.mesh);
        site = finish(&self, mesh);
    }
    eco_arena_rewind(scratch, mark);
    mesh->hull = site == ECO_MESH_NONE ? NULL : ECO_TAKE(arena, uint32_t, mesh->hull_count);
    for (size_t i = 0; mesh->hull && i < mesh->hull_count; i++) {
        mesh->hull[i] = site;
        site = mesh->corners[eco_next_edge(mesh->spokes[site])];
    }
    return mesh->hull;
}

typedef struct bead {
    eco_xz at;
    uint32_t site;
} bead;

static int compare_beads(const void *first, const void *second) {
    const bead *a = first;
    const bead *b = second;
    if (a->at.x != b->at.x) {
        return a->at.x < b->at.x ? -1 : 1;
    }
    if (a->at.z != b->at.z) {
        return a->at.z < b->at.z ? -1 : 1;
    }
    return (a->site > b->site) - (a->site < b->site);
}

static bool build_line(eco_mesh *mesh, eco_arena *arena, eco_arena *scratch) {
    size_t count = mesh->sites.count;
    mesh->hull = ECO_TAKE(arena, uint32_t, count);
    eco_mark mark = eco_arena_mark(scratch);
    bead *beads = mesh->hull ? ECO_TAKE(scratch, bead, count) : NULL;
    if (!beads) {
        return false;
    }
    for (uint32_t site = 0; site < count; site++) {
        beads[site] = (bead){eco_xz_at(mesh->sites, site), site};
    }
    qsort(beads, count, sizeof *beads, compare_beads);
    for (size_t i = 0; i < count; i++) {
        uint32_t site = beads[i].site;
        mesh->spokes[site] = ECO_MESH_NONE;
        if (i == 0 || !eco_xz_equal(beads[i].at, beads[i - 1].at)) {
            mesh->spokes[site] = (uint32_t)mesh->hull_count;
            mesh->hull[mesh->hull_count++] = site;
        }
        mesh->originals[site] = mesh->hull[mesh->hull_count - 1];
    }
    eco_arena_rewind(scratch, mark);
    return true;
}

/* No result is taken while anything is held in `scratch`, so eco_relax can pass one arena twice. */
eco_mesh_status eco_triangulate(eco_positions sites, eco_mesh *mesh, eco_arena *arena,
                                eco_arena *scratch) {
    eco_mesh_status status = eco_check_positions(sites);
    if (status) {
        return status;
    }
    *mesh = (eco_mesh){.sites = sites};
    mesh->spokes = ECO_TAKE(arena, uint32_t, sites.count);
    mesh->originals = ECO_TAKE(arena, uint32_t, sites.count);
    uint32_t corners[3];
    bool built = mesh->spokes && mesh->originals &&
                 (find_face(sites, corners) ? build_faces : build_line)(mesh, arena, scratch);
    return built ? ECO_MESH_OK : ECO_MESH_NO_MEMORY;
}
