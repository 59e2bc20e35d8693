/* The face that holds a position, and the weights of its corners there. A position well inside a
 * face takes plain arithmetic, a vector of them at a time along a row; one on or near an edge, or
 * outside the hull, is settled exactly. Which it is depends on the position alone. */
#include "locator.h"

#include <ecotone/simd.h>

/* An area above this share of the terms that it came from is as accurate as a float. */
#define CLEAR_SHARE 1e-8

static void record(const eco_located *out, size_t index, uint32_t face, const uint32_t *corners,
                   const double *shares) {
    double total = shares[0] + shares[1] + shares[2];
    out->faces[index] = face;
    for (size_t k = 0; k < 3; k++) {
        out->corners[k][index] = corners[k];
        out->weights[k][index] = (float)(shares[k] / total);
    }
}

/* The nearest point between two sites. */
static void record_between(const eco_mesh *mesh, const eco_located *out, size_t index,
                           uint32_t face, uint32_t from, uint32_t to, eco_xz point) {
    eco_xz a = eco_xz_at(mesh->sites, from);
    eco_xz b = eco_xz_at(mesh->sites, to);
    double shares[3] = {from == to ? 1 : eco_greater(eco_ahead(b, a, point), 0),
                        from == to ? 0 : eco_greater(eco_ahead(a, b, point), 0), 0};
    record(out, index, face, (uint32_t[]){from, to, to}, shares);
}

static bool is_ahead(const eco_mesh *mesh, uint32_t from, uint32_t toward, eco_xz point) {
    return eco_ahead(eco_xz_at(mesh->sites, from), eco_xz_at(mesh->sites, toward), point) > 0;
}

static void settle_on_line(const eco_mesh *mesh, const eco_located *out, size_t index,
                           eco_xz point) {
    size_t low = 0;
    size_t high = mesh->hull_count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (is_ahead(mesh, mesh->hull[middle], mesh->hull[middle + 1], point)) {
            low = middle;
        } else {
            high = middle;
        }
    }
    record_between(mesh, out, index, ECO_MESH_NONE, mesh->hull[low], mesh->hull[high], point);
}

static uint32_t end_of(const eco_mesh *mesh, uint32_t edge) {
    return mesh->corners[eco_next_edge(edge)];
}

static uint32_t hull_edge_before(const eco_mesh *mesh, uint32_t edge) {
    while (eco_next_spoke(mesh, edge) != ECO_MESH_NONE) {
        edge = eco_next_spoke(mesh, edge);
    }
    return eco_previous_edge(edge);
}

/* From a half-edge of the hull that the point lies beyond, slides to the nearest one and returns
 * it. A corner belongs to the half-edge that leaves it. */
static uint32_t settle_outside(const eco_mesh *mesh, const eco_located *out, size_t index,
                               uint32_t edge, eco_xz point) {
    while (!is_ahead(mesh, mesh->corners[edge], end_of(mesh, edge), point)) {
        uint32_t before = hull_edge_before(mesh, edge);
        if (!is_ahead(mesh, mesh->corners[edge], mesh->corners[before], point)) {
            break;
        }
        edge = before;
    }
    while (!is_ahead(mesh, end_of(mesh, edge), mesh->corners[edge], point)) {
        edge = mesh->spokes[end_of(mesh, edge)];
    }
    record_between(mesh, out, index, edge / 3, mesh->corners[edge], end_of(mesh, edge), point);
    return edge;
}

static uint32_t lowest_face_around(const eco_mesh *mesh, uint32_t site) {
    uint32_t edge = mesh->spokes[site];
    uint32_t lowest = edge;
    do {
        lowest = edge < lowest ? edge : lowest;
        edge = eco_next_spoke(mesh, edge);
    } while (edge != ECO_MESH_NONE && edge != mesh->spokes[site]);
    return lowest / 3;
}

/* Twice the area between the point and the side opposite a corner. */
static double share_of(const eco_mesh *mesh, uint32_t corner, eco_xz point) {
    return eco_turn_within(eco_corner_at(mesh, eco_next_edge(corner)),
                           eco_corner_at(mesh, eco_previous_edge(corner)), point, CLEAR_SHARE);
}

static uint32_t lowest_face_at(const eco_mesh *mesh, uint32_t face, eco_xz point) {
    uint32_t lowest = face;
    for (uint32_t corner = 3 * face; corner < 3 * face + 3; corner++) {
        if (eco_xz_equal(eco_corner_at(mesh, corner), point)) {
            return lowest_face_around(mesh, mesh->corners[corner]);
        }
        uint32_t beyond = mesh->twins[eco_next_edge(corner)] / 3;
        if (beyond < lowest && share_of(mesh, corner, point) == 0) {
            lowest = beyond;
        }
    }
    return lowest;
}

static void settle_inside(const eco_mesh *mesh, const eco_located *out, size_t index, uint32_t face,
                          eco_xz point) {
    face = lowest_face_at(mesh, face, point);
    double shares[3];
    for (uint32_t k = 0; k < 3; k++) {
        shares[k] = share_of(mesh, 3 * face + k, point);
    }
    record(out, index, face, mesh->corners + 3 * face, shares);
}

/* Writes the face and its weights for `lanes` positions along a row, and returns how many of them,
 * from the first, lie well inside it. */
ECO_INLINE size_t weigh(const eco_mesh *mesh, const eco_located *out, size_t index, uint32_t face,
                        const double *x, double z, size_t lanes) {
    const uint32_t sites[3] = {mesh->corners[3 * face], mesh->corners[3 * face + 1],
                               mesh->corners[3 * face + 2]};
    eco_xz first = eco_xz_at(mesh->sites, sites[0]);
    eco_xz second = eco_xz_at(mesh->sites, sites[1]);
    eco_xz third = eco_xz_at(mesh->sites, sites[2]);
    uint64_t clear = 0;
#pragma GCC ivdep
#pragma GCC unroll 1
    for (size_t k = 0; k < lanes; k++) {
        eco_xz a = {first.x - x[k], first.z - z};
        eco_xz b = {second.x - x[k], second.z - z};
        eco_xz c = {third.x - x[k], third.z - z};
        double share_a = eco_xz_cross(b, c);
        double share_b = eco_xz_cross(c, a);
        double share_c = eco_xz_cross(a, b);
        double doubt = (fabs(a.x) + fabs(b.x) + fabs(c.x)) *
                           (CLEAR_SHARE * (fabs(a.z) + fabs(b.z) + fabs(c.z))) +
                       ECO_UNDERFLOW;
        clear |= (uint64_t)(eco_lesser(share_a, eco_lesser(share_b, share_c)) > doubt) << k;
        double scale = 1 / (share_a + share_b + share_c);
        out->weights[0][index + k] = (float)(share_a * scale);
        out->weights[1][index + k] = (float)(share_b * scale);
        out->weights[2][index + k] = (float)(share_c * scale);
        out->corners[0][index + k] = sites[0];
        out->corners[1][index + k] = sites[1];
        out->corners[2][index + k] = sites[2];
        out->faces[index + k] = face;
    }
    return (size_t)__builtin_ctzll(~clear);
}

/* Locates the first of `lanes` positions by walking from `*edge`, and any that follow in the same
 * face. Returns how many that was. */
ECO_INLINE size_t locate_run(const eco_mesh *mesh, const eco_located *out, size_t index,
                             uint32_t *edge, const double *x, double z, size_t lanes) {
    eco_xz point = {x[0], z};
    if (!eco_walk(mesh, point, edge)) {
        *edge = settle_outside(mesh, out, index, *edge, point);
        return 1;
    }
    size_t run = weigh(mesh, out, index, *edge / 3, x, z, lanes);
    if (run == 0) {
        settle_inside(mesh, out, index, *edge / 3, point);
        return 1;
    }
    return run;
}

ECO_INLINE uint32_t edge_near(const eco_locator *locator, double x, double z) {
    return locator->mesh.spokes[eco_site_near(locator, (eco_xz){x, z})];
}

/* A run may spill past the end of its row, where the next row overwrites it. */
ECO_KERNEL(scan, (const eco_locator *locator, const eco_batch *batch, const eco_located *located),
           (locator, batch, located)) {
    const eco_located out = *located;
    for (size_t row = 0; row < batch->rows; row++) {
        double z = batch->row_z[row];
        uint32_t edge = 0;
        for (size_t column = 0; column < batch->columns;) {
            const double *x = batch->column_x + column;
            if (eco_is_leap(locator, batch->column_x, column)) {
                edge = edge_near(locator, *x, z);
            }
            column += locate_run(&locator->mesh, &out, row * batch->columns + column, &edge, x, z,
                                 ECO_LOCATE_LANES);
        }
    }
}

void eco_find_faces(const eco_locator *locator, const eco_batch *batch,
                    const eco_located *located) {
    const eco_mesh *mesh = &locator->mesh;
    if (mesh->face_count == 0) {
        for (size_t i = 0; i < batch->count; i++) {
            settle_on_line(mesh, located, i,
                           (eco_xz){eco_batch_x(batch, i), eco_batch_z(batch, i)});
        }
    } else if (batch->columns > 0) {
        scan(locator, batch, located);
    } else {
        for (size_t i = 0; i < batch->count; i++) {
            uint32_t edge = edge_near(locator, batch->x[i], batch->z[i]);
            locate_run(mesh, located, i, &edge, batch->x + i, batch->z[i], 1);
        }
    }
}
