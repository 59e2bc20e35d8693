/* Simplifies terrain with meshoptimizer, which collapses edges by the quadric error of Garland and
 * Heckbert, "Surface simplification using quadric error metrics", 1997. */
#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <ecotone/terrain.h>
#include <math.h>
#include <meshoptimizer.h>
#include <string.h>

/* A result with a fold is tried again at a lower tolerance, this many times in all. */
enum { ATTEMPTS = 6 };

/* Flattens a copy of the positions to gentle slopes. meshoptimizer measures error at right angles
 * to faces, and keeps them from turning over in space; on such slopes these become what terrain
 * needs: error in height, and no folds on the map. Returns the factor on heights. */
static float flatten(const eco_triangles *mesh, eco_vector *flat) {
    const float gentle = 0x1p-18F;
    float steepest = 0x1p-10F;
    for (size_t i = 0; i < 3 * mesh->face_count; i++) {
        eco_vector from = mesh->positions[mesh->corners[i]];
        eco_vector to = mesh->positions[mesh->corners[i % 3 == 2 ? i - 2 : i + 1]];
        float run = (to.x - from.x) * (to.x - from.x) + (to.z - from.z) * (to.z - from.z);
        steepest = run > 0 ? eco_max(steepest, (to.y - from.y) * (to.y - from.y) / run) : steepest;
    }
    float factor = gentle / sqrtf(steepest);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        flat[i] = mesh->positions[i];
        flat[i].y *= factor;
    }
    return factor;
}

/* Three corners in a line make a face with no upper side, which a later collapse could turn either
 * way. Moving each by a hair leaves none in a line, and is too little to turn any other face. */
static void jitter(eco_vector *flat, size_t count, float extent) {
    double hair = extent * 0x1p-17;
    eco_vector origin = flat[0];
    for (size_t i = 0; i < count; i++) {
        double x = (double)flat[i].x - origin.x;
        double z = (double)flat[i].z - origin.z;
        uint64_t bits = eco_hash_cell(0, (int64_t)(x / hair), (int64_t)(z / hair));
        flat[i].x = (float)(x + hair * eco_hash_unit(bits));
        flat[i].z = (float)(z + hair * eco_hash_unit(bits << 32));
    }
}

static bool has_fold(const eco_vector *positions, const uint32_t *corners, size_t count) {
    bool folded = false;
    for (size_t i = 0; i < count; i += 3) {
        folded |= eco_upward_area(positions[corners[i]], positions[corners[i + 1]],
                                  positions[corners[i + 2]]) < 0;
    }
    return folded;
}

/* Moves the kept faces to the front and copies the others to `loose`. Their edges are then borders,
 * which stay. Returns the number of loose corners. */
static size_t set_aside(eco_triangles *mesh, const uint8_t *kept, uint32_t *loose) {
    size_t kept_count = 0;
    size_t loose_count = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint32_t *to =
            kept && kept[face] ? mesh->corners + 3 * kept_count++ : loose + 3 * loose_count++;
        memmove(to, mesh->corners + 3 * face, 3 * sizeof *to);
    }
    mesh->face_count = kept_count;
    return 3 * loose_count;
}

static void simplify(eco_triangles *mesh, const eco_simplifying *rules, eco_vector *flat,
                     uint32_t *loose) {
    float error = rules->tolerance * flatten(mesh, flat);
    float extent = meshopt_simplifyScale(&flat->x, mesh->vertex_count, sizeof *flat);
    if (extent == 0) {
        return;
    }
    error /= extent;
    jitter(flat, mesh->vertex_count, extent);
    size_t loose_count = set_aside(mesh, rules->kept, loose);
    uint32_t *result = mesh->corners + 3 * mesh->face_count;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        size_t count = meshopt_simplify(result, loose, loose_count, &flat->x, mesh->vertex_count,
                                        sizeof *flat, 0, error, meshopt_SimplifyLockBorder, NULL);
        if (!has_fold(flat, result, count)) {
            mesh->face_count += count / 3;
            return;
        }
        error *= 0.7F;
    }
    memcpy(result, loose, loose_count * sizeof *loose);
    mesh->face_count += loose_count / 3;
}

bool eco_terrain_simplify(eco_triangles *mesh, const eco_simplifying *rules, eco_arena *scratch) {
    eco_mark mark = eco_arena_mark(scratch);
    eco_vector *flat = ECO_TAKE(scratch, eco_vector, mesh->vertex_count);
    uint32_t *loose = ECO_TAKE(scratch, uint32_t, 3 * mesh->face_count);
    if (flat && loose && mesh->face_count > 0) {
        simplify(mesh, rules, flat, loose);
    }
    eco_arena_rewind(scratch, mark);
    return flat && loose;
}
