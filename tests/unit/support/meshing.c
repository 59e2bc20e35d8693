#include "meshing.h"

#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/maths.h>

int open_mesh_arenas(void **state) {
    mesh_arenas *arenas = test_malloc(sizeof *arenas);
    *arenas = (mesh_arenas){eco_arena_create(), eco_arena_create()};
    *state = arenas;
    return arenas->arena && arenas->scratch ? 0 : -1;
}

int close_mesh_arenas(void **state) {
    mesh_arenas *arenas = *state;
    eco_arena_destroy(arenas->arena);
    eco_arena_destroy(arenas->scratch);
    test_free(arenas);
    return 0;
}

double random_between(uint64_t seed, uint64_t index, double low, double high) {
    return low + (high - low) * eco_hash_unit(eco_hash(eco_hash(seed, 0), index));
}

/* 1105 is a sum of two squares in 32 ways. */
static place on_exact_ring(uint64_t bits) {
    static const double legs[4][2] = {{4, 33}, {9, 32}, {12, 31}, {23, 24}};
    const double *pair = legs[bits & 3];
    return (place){32 + (bits & 4 ? 0.5 : -0.5) * pair[bits >> 4 & 1],
                   32 + (bits & 8 ? 0.5 : -0.5) * pair[~bits >> 4 & 1]};
}

static place pattern_point(pattern kind, size_t count, uint64_t seed, size_t i) {
    double u = random_between(seed, 2 * i, 0, 64);
    double v = random_between(seed, 2 * i + 1, 0, 64);
    size_t side = (size_t)sqrt((double)count);
    size_t row = i / side;
    double scale = ldexp(1, -(int)(i % 40));
    switch (kind) {
    case LATTICE:
        return (place){8 * floor(u / 7.2), 8 * floor(v / 7.2)};
    case PERFECT_GRID:
        return (place){30 + 0.1 * (double)(i % side), 30 + 0.1 * (double)row};
    case ROUNDED_RING:
        return (place){32 + 20 * eco_cos(u), 32 + 20 * eco_sin(u)};
    case EXACT_RING:
        return i == 5 && seed % 2 ? (place){32, 32} : on_exact_ring(eco_hash(seed, i));
    case STRAIGHT_LINE:
        return (place){seed % 3 == 0 ? 7 : floor(u), seed % 3 == 1 ? 9 : 60 - floor(u) / 2};
    case ROUNDED_LINE:
        return (place){u, u / 3 + 10};
    case LINE_AND_ONE:
        return i == count / 2 ? (place){5, 60} : (place){u, 16};
    case NESTED:
        return (place){32 + (u - 32) * scale, 32 + (v - 32) * scale};
    case ONE_SPOT:
        return (place){3, 4};
    default:
        return (place){u, v};
    }
}

eco_positions make_pattern(mesh_arenas *arenas, pattern kind, size_t count, uint64_t seed,
                           double offset) {
    eco_positions points = {count, ECO_TAKE(arenas->arena, double, count),
                            ECO_TAKE(arenas->arena, double, count)};
    for (size_t i = 0; i < count; i++) {
        place at = pattern_point(kind, count, seed, i);
        points.x[i] = at.x + offset;
        points.z[i] = at.z + offset;
    }
    return points;
}

eco_mesh triangulated(mesh_arenas *arenas, eco_positions points) {
    eco_mesh mesh;
    assert_int_equal(eco_triangulate(points, &mesh, arenas->arena, arenas->scratch), ECO_MESH_OK);
    return mesh;
}

place place_of(eco_positions points, size_t index) {
    return (place){points.x[index], points.z[index]};
}

/* An exact sum, as doubles that do not overlap, from the smallest up. */
typedef struct expansion {
    size_t count;
    double parts[100];
} expansion;

static void add_value(expansion *sum, double value) {
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        double total = value + sum->parts[i];
        double taken = total - value;
        double lost = (value - (total - taken)) + (sum->parts[i] - taken);
        if (lost != 0) {
            sum->parts[kept++] = lost;
        }
        value = total;
    }
    sum->parts[kept] = value;
    sum->count = kept + (value != 0);
}

static void add_product(expansion *sum, double value, const double *factors, size_t count) {
    if (count == 0) {
        add_value(sum, value);
    } else if (value != 0) {
        double product = value * factors[0];
        add_product(sum, product, factors + 1, count - 1);
        add_product(sum, fma(value, factors[0], -product), factors + 1, count - 1);
    }
}

static int sign_of(const expansion *sum) {
    return sum->count == 0 ? 0 : sum->parts[sum->count - 1] > 0 ? 1 : -1;
}

/* Adds sign * factor² * twice the area of a, b, c. */
static void add_area(expansion *sum, double sign, double factor, place a, place b, place c) {
    const place ring[] = {a, b, c, a};
    for (size_t i = 0; i < 3; i++) {
        add_product(sum, sign * ring[i].z, (double[]){ring[i + 1].x, factor, factor}, 3);
        add_product(sum, -sign * ring[i].x, (double[]){ring[i + 1].z, factor, factor}, 3);
    }
}

int true_turn(place a, place b, place c) {
    expansion sum = {0};
    add_area(&sum, 1, 1, a, b, c);
    return sign_of(&sum);
}

int true_in_circle(place a, place b, place c, place point) {
    const place ring[] = {a, b, c, point, a, b, c};
    expansion sum = {0};
    for (size_t i = 0; i < 4; i++) {
        add_area(&sum, i % 2 ? -1 : 1, ring[i].x, ring[i + 1], ring[i + 2], ring[i + 3]);
        add_area(&sum, i % 2 ? -1 : 1, ring[i].z, ring[i + 1], ring[i + 2], ring[i + 3]);
    }
    return sign_of(&sum);
}

int true_nearer(place a, place b, place point) {
    const double terms[][2] = {{b.x, b.x},  {b.z, b.z},  {-2 * b.x, point.x}, {-2 * b.z, point.z},
                               {-a.x, a.x}, {-a.z, a.z}, {2 * a.x, point.x},  {2 * a.z, point.z}};
    expansion sum = {0};
    for (size_t i = 0; i < ECO_COUNT(terms); i++) {
        add_product(&sum, terms[i][0], &terms[i][1], 1);
    }
    return sign_of(&sum);
}
