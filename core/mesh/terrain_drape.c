/* Stands points on triangles. The points are sorted into a square of buckets, and each face visits
 * those under it, so the faces can come a chunk at a time and need not be kept. */
#include <ecotone/maths.h>
#include <ecotone/terrain.h>
#include <math.h>

typedef struct axis {
    float low;
    float high;
    double scale; /* buckets for each metre */
} axis;

struct eco_drape {
    eco_vector *points;
    axis east;
    axis south;
    size_t side;
    uint32_t *first; /* by bucket, and one more: where its points start in `order` */
    uint32_t *order;
};

static size_t bucket_along(const axis *along, float position) {
    return (size_t)(int64_t)(((double)eco_clamp(position, along->low, along->high) - along->low) *
                             along->scale);
}

static size_t bucket_of(const eco_drape *drape, eco_vector point) {
    return bucket_along(&drape->south, point.z) * drape->side + bucket_along(&drape->east, point.x);
}

static axis including(axis range, float position) {
    return (axis){eco_min(range.low, position), eco_max(range.high, position)};
}

static axis divided(axis range, size_t side) {
    range.scale =
        range.high > range.low ? ((double)side - 0.5) / ((double)range.high - range.low) : 0;
    return range;
}

const eco_drape *eco_drape_create(eco_vector *points, size_t count, eco_arena *arena) {
    size_t side = (size_t)sqrt((double)count) + 1;
    eco_drape *drape = ECO_TAKE(arena, eco_drape, 1);
    uint32_t *first = ECO_CLEAR(arena, uint32_t, side * side + 1);
    uint32_t *order = ECO_TAKE(arena, uint32_t, count);
    if (!drape || !first || !order) {
        return NULL;
    }
    axis east = {INFINITY, -INFINITY};
    axis south = east;
    for (size_t i = 0; i < count; i++) {
        east = including(east, points[i].x);
        south = including(south, points[i].z);
    }
    *drape = (eco_drape){points, divided(east, side), divided(south, side), side, first, order};
    for (size_t i = 0; i < count; i++) {
        first[bucket_of(drape, points[i])]++;
    }
    for (size_t bucket = 0; bucket < side * side; bucket++) {
        first[bucket + 1] += first[bucket];
    }
    for (uint32_t i = 0; i < count; i++) {
        order[--first[bucket_of(drape, points[i])]] = i;
    }
    return drape;
}

static void stand(eco_vector *point, eco_vector a, eco_vector b, eco_vector c) {
    double at_a = eco_upward_area(*point, b, c);
    double at_b = eco_upward_area(*point, c, a);
    double at_c = eco_upward_area(*point, a, b);
    double total = at_a + at_b + at_c;
    if ((at_a >= 0) & (at_b >= 0) & (at_c >= 0) & (total > 0)) {
        point->y = (float)((at_a * a.y + at_b * b.y + at_c * c.y) / total);
    }
}

static bool overlaps(axis one, axis other) {
    return one.low <= other.high && other.low <= one.high;
}

void eco_drape_over(const eco_drape *drape, const eco_triangles *mesh) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        eco_vector a = mesh->positions[mesh->corners[3 * face]];
        eco_vector b = mesh->positions[mesh->corners[3 * face + 1]];
        eco_vector c = mesh->positions[mesh->corners[3 * face + 2]];
        axis east = including(including((axis){a.x, a.x}, b.x), c.x);
        axis south = including(including((axis){a.z, a.z}, b.z), c.z);
        if (!overlaps(east, drape->east) || !overlaps(south, drape->south)) {
            continue;
        }
        size_t start = bucket_along(&drape->east, east.low);
        size_t end = bucket_along(&drape->east, east.high) + 1;
        size_t last_row = bucket_along(&drape->south, south.high);
        for (size_t row = bucket_along(&drape->south, south.low); row <= last_row; row++) {
            const uint32_t *first = drape->first + row * drape->side;
            for (uint32_t i = first[start]; i < first[end]; i++) {
                stand(&drape->points[drape->order[i]], a, b, c);
            }
        }
    }
}
