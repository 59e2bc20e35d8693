/* The face and weights of a position that plain arithmetic cannot settle: one on or near an edge,
 * or outside the hull. */
#include "locator.h"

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

void eco_settle_on_line(const eco_mesh *mesh, const eco_located *out, size_t index, eco_xz point) {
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

/* A corner belongs to the half-edge that leaves it. */
uint32_t eco_settle_outside(const eco_mesh *mesh, const eco_located *out, size_t index,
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
                           eco_corner_at(mesh, eco_previous_edge(corner)), point, ECO_CLEAR_SHARE);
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

void eco_settle_inside(const eco_mesh *mesh, const eco_located *out, size_t index, uint32_t face,
                       eco_xz point) {
    face = lowest_face_at(mesh, face, point);
    double shares[3];
    for (uint32_t k = 0; k < 3; k++) {
        shares[k] = share_of(mesh, 3 * face + k, point);
    }
    record(out, index, face, mesh->corners + 3 * (size_t)face, shares);
}
