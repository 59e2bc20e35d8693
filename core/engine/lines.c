/* Finds the lines that may cross a rectangle. Lines are cut into short pieces, which are filed in
 * the buckets of a grid. */
#include "engine/shapes.h"

#include <math.h>
#include <stdlib.h>

enum {
    PIECE_SEGMENTS = 16,
    MOST_BUCKETS_A_SIDE = 512,
    /* If long pieces would be filed more often than this on average, the grid is made coarser. */
    MOST_COPIES = 8,
};

typedef struct piece {
    eco_area bounds;
    uint32_t line;
    uint32_t first; /* vertices */
    uint32_t last;
} piece;

typedef struct eco_line_index {
    size_t piece_count;
    piece *pieces;
    eco_area bounds;
    size_t side;
    uint32_t *starts; /* side² + 1, into `filed` */
    uint32_t *filed;
} eco_line_index;

typedef struct bucket_range {
    size_t west;
    size_t north;
    size_t east; /* inclusive */
    size_t south;
} bucket_range;

static eco_area bounds_of(const eco_shapes *lines, size_t first, size_t last) {
    eco_batch vertices = eco_batch_points(last - first + 1, lines->x + first, lines->z + first);
    return eco_batch_bounds(&vertices);
}

static bool touches(eco_area a, eco_area b) {
    return a.x <= b.x + b.width && b.x <= a.x + a.width && a.z <= b.z + b.depth &&
           b.z <= a.z + a.depth;
}

static size_t bucket_at(double position, double start, double span, size_t side) {
    double bucket = (position - start) / (span + 1) * (double)side;
    return bucket < 0 ? 0 : bucket >= (double)side ? side - 1 : (size_t)bucket;
}

static bucket_range buckets_of(const eco_line_index *index, eco_area area) {
    const eco_area *all = &index->bounds;
    return (bucket_range){bucket_at(area.x, all->x, all->width, index->side),
                          bucket_at(area.z, all->z, all->depth, index->side),
                          bucket_at(area.x + area.width, all->x, all->width, index->side),
                          bucket_at(area.z + area.depth, all->z, all->depth, index->side)};
}

static size_t count_copies(const eco_line_index *index) {
    size_t copies = 0;
    for (size_t i = 0; i < index->piece_count; i++) {
        bucket_range range = buckets_of(index, index->pieces[i].bounds);
        copies += (range.east - range.west + 1) * (range.south - range.north + 1);
    }
    return copies;
}

/* Counts each bucket's pieces; or, once `starts` holds the buckets' ends, files them backward. */
static void file_pieces(eco_line_index *index, bool counting) {
    for (size_t i = 0; i < index->piece_count; i++) {
        bucket_range range = buckets_of(index, index->pieces[i].bounds);
        for (size_t row = range.north; row <= range.south; row++) {
            for (size_t column = range.west; column <= range.east; column++) {
                uint32_t *start = &index->starts[row * index->side + column];
                if (counting) {
                    ++*start;
                } else {
                    index->filed[--*start] = (uint32_t)i;
                }
            }
        }
    }
}

bool eco_shape_set_index(eco_shape_set *set, eco_arena *arena) {
    const eco_shapes *lines = &set->shapes;
    if (lines->line_count == 0) {
        return true;
    }
    eco_line_index *index = ECO_TAKE(arena, eco_line_index, 1);
    piece *pieces = ECO_TAKE(arena, piece, lines->count / PIECE_SEGMENTS + lines->line_count);
    if (!index || !pieces) {
        return false;
    }
    *index = (eco_line_index){0, pieces, bounds_of(lines, 0, lines->count - 1), 1};
    for (uint32_t line = 0; line < lines->line_count; line++) {
        uint32_t end = lines->first[line + 1] - 1;
        for (uint32_t first = lines->first[line]; first < end; first += PIECE_SEGMENTS) {
            uint32_t last = end - first < PIECE_SEGMENTS ? end : first + PIECE_SEGMENTS;
            pieces[index->piece_count++] =
                (piece){bounds_of(lines, first, last), line, first, last};
        }
    }
    index->side = (size_t)fmin(sqrt((double)index->piece_count), MOST_BUCKETS_A_SIDE);
    while (count_copies(index) > MOST_COPIES * index->piece_count) {
        index->side /= 2;
    }
    size_t buckets = index->side * index->side;
    index->starts = ECO_CLEAR(arena, uint32_t, buckets + 1);
    index->filed = ECO_TAKE(arena, uint32_t, count_copies(index));
    if (!index->starts || !index->filed) {
        return false;
    }
    file_pieces(index, true);
    for (size_t i = 0; i < buckets; i++) {
        index->starts[i + 1] += index->starts[i];
    }
    file_pieces(index, false);
    set->index = index;
    return true;
}

static int compare_indices(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The pieces whose bounds touch the area, in order, some more than once. */
static uint32_t *find_pieces(const eco_line_index *index, eco_area area, eco_arena *arena,
                             size_t *count) {
    bucket_range range = buckets_of(index, area);
    size_t most = 0;
    for (size_t row = range.north; row <= range.south; row++) {
        const uint32_t *starts = index->starts + row * index->side;
        most += starts[range.east + 1] - starts[range.west];
    }
    uint32_t *found = ECO_TAKE(arena, uint32_t, most);
    if (!found) {
        return NULL;
    }
    for (size_t row = range.north; row <= range.south; row++) {
        const uint32_t *starts = index->starts + row * index->side;
        for (size_t i = starts[range.west]; i < starts[range.east + 1]; i++) {
            if (touches(index->pieces[index->filed[i]].bounds, area)) {
                found[(*count)++] = index->filed[i];
            }
        }
    }
    qsort(found, *count, sizeof *found, compare_indices);
    return found;
}

/* Vertices `first` to `last` of one line. */
typedef struct run {
    uint32_t first;
    uint32_t last;
} run;

static size_t find_runs(const eco_shape_set *set, const eco_shape_query *query,
                        const uint32_t *pieces, size_t piece_count, run *runs) {
    const eco_shapes *lines = &set->shapes;
    size_t count = 0;
    for (size_t i = 0; i < piece_count; i++) {
        const piece *part = &set->index->pieces[pieces[i]];
        for (uint32_t vertex = part->first; vertex < part->last; vertex++) {
            bool taken = count > 0 && runs[count - 1].last > vertex;
            if (taken || !touches(bounds_of(lines, vertex, vertex + 1), query->area)) {
                continue;
            }
            if (query->whole_lines) {
                runs[count++] = (run){lines->first[part->line], lines->first[part->line + 1] - 1};
            } else if (count > 0 && runs[count - 1].last == vertex) {
                runs[count - 1].last++;
            } else {
                runs[count++] = (run){vertex, vertex + 1};
            }
        }
    }
    return count;
}

static run *find_lines(const eco_shape_set *set, const eco_shape_query *query, eco_arena *arena,
                       size_t *count) {
    size_t piece_count = 0;
    const uint32_t *pieces =
        set->index ? find_pieces(set->index, query->area, arena, &piece_count) : NULL;
    run *runs = ECO_TAKE(arena, run, piece_count * (PIECE_SEGMENTS / 2));
    if (!runs || (set->index && !pieces)) {
        return NULL;
    }
    *count = find_runs(set, query, pieces, piece_count, runs);
    return runs;
}

/* The index is no help here, since a polygon can cover an area that none of its rings comes near.
 */
static run *find_polygons(const eco_shapes *rings, eco_area area, eco_arena *arena, size_t *count) {
    run *runs = ECO_TAKE(arena, run, rings->line_count);
    bool taken = false;
    for (size_t i = 0; runs && i < rings->line_count; i++) {
        run ring = {rings->first[i], rings->first[i + 1] - 1};
        if (eco_line_area(rings, i) >= 0) {
            taken = touches(bounds_of(rings, ring.first, ring.last), area);
        }
        runs[*count] = ring;
        *count += taken;
    }
    return runs;
}

static const eco_shapes *extract(const eco_shape_set *set, const eco_shape_query *query,
                                 eco_arena *temporary) {
    size_t run_count = 0;
    const run *runs = query->whole_lines && query->version->layer.rings
                          ? find_polygons(&set->shapes, query->area, temporary, &run_count)
                          : find_lines(set, query, temporary, &run_count);
    eco_shapes *found = ECO_TAKE(query->arena, eco_shapes, 1);
    if (!runs || !found) {
        return NULL;
    }
    size_t vertices = 0;
    for (size_t i = 0; i < run_count; i++) {
        vertices += runs[i].last - runs[i].first + 1;
    }
    if (query->may_borrow && vertices > 0 && vertices == set->shapes.count &&
        run_count == set->shapes.line_count) {
        return &set->shapes;
    }
    const eco_layer *layer = &query->version->layer;
    if (!eco_shapes_allocate(found, layer, vertices, run_count, query->arena)) {
        return NULL;
    }
    for (size_t i = 0; i < run_count; i++) {
        uint32_t length = runs[i].last - runs[i].first + 1;
        eco_shapes_copy(layer, found, found->first[i], &set->shapes, runs[i].first, length);
        found->first[i + 1] = found->first[i] + length;
    }
    return found;
}

const eco_shapes *eco_find_lines(eco_worker *worker, const eco_shape_query *query,
                                 const eco_shape_set *set) {
    eco_mark mark = eco_arena_mark(worker->values);
    const eco_shapes *found = extract(set, query, worker->values);
    eco_arena_rewind(worker->values, mark);
    if (!found) {
        eco_worker_starved(worker);
    }
    return found;
}
