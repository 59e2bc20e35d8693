/* Finds the points in a rectangle. A feature stage is run on the squares of a fixed lattice, each
 * cached, so that what it emits cannot depend on what was asked for. */
#include "engine/call.h"
#include "engine/endless.h"
#include "engine/region.h"

#include <math.h>
#include <stdlib.h>

static const void *run_feature_tile(eco_worker *worker, const eco_cell *cell, eco_arena *arena) {
    const eco_node *node = cell->node;
    eco_running running;
    eco_running_begin(&running, worker, node);
    running.keep = arena;
    running.products = ECO_CLEAR(arena, eco_product, node->output_count);
    running.call.in = ECO_CLEAR(worker->scratch, const void *, node->input_count);
    running.call.out = ECO_CLEAR(worker->scratch, void *, node->output_count);
    double size = node->tile_size;
    running.call.area =
        (eco_area){(double)cell->column * size, (double)cell->row * size, size, size};
    if (!running.products || !running.call.in || !running.call.out) {
        eco_worker_starved(worker);
        return NULL;
    }
    return eco_running_run(&running) ? running.products : NULL;
}

typedef struct tile_range {
    const eco_node *node;
    int64_t column;
    int64_t row;
    size_t columns;
    eco_entry **entries;
    const uint32_t *order; /* in which to make the tiles; may be NULL */
} tile_range;

static void obtain_tile(eco_worker *worker, const void *context, size_t index) {
    const tile_range *range = context;
    index = range->order ? range->order[index] : index;
    eco_cell cell = {range->node,
                     {0},
                     range->column + (int64_t)(index % range->columns),
                     range->row + (int64_t)(index / range->columns),
                     .minor = true};
    range->entries[index] = eco_worker_obtain(worker, &cell, run_feature_tile);
}

/* A point that is in the answer. */
typedef struct pick {
    double z;
    double x;
    uint32_t source;
    uint32_t index;
} pick;

static int compare_picks(const void *left, const void *right) {
    const pick *a = left;
    const pick *b = right;
    if (a->z != b->z) {
        return a->z < b->z ? -1 : 1;
    }
    if (a->x != b->x) {
        return a->x < b->x ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static void sort_picks(pick *picks, size_t count) {
    enum { FEW = 16 };
    if (count > FEW) {
        qsort(picks, count, sizeof *picks, compare_picks);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        pick moved = picks[i];
        size_t to = i;
        for (; to > 0 && compare_picks(&moved, &picks[to - 1]) < 0; to--) {
            picks[to] = picks[to - 1];
        }
        picks[to] = moved;
    }
}

/* The area's points, dealt into as many strips from north to south as there are points, so that
 * sorting them takes linear time. */
typedef struct dealing {
    eco_area area;
    const eco_shapes *const *sources;
    size_t source_count;
    size_t strips;
    uint32_t *ends; /* by strip: first a count, then where its next pick goes */
    pick *picks;    /* NULL while counting */
} dealing;

static void deal(const dealing *deck) {
    double scale = (double)(deck->strips - 1) / deck->area.depth;
    for (size_t source = 0; source < deck->source_count; source++) {
        const eco_shapes *from = deck->sources[source];
        for (size_t i = 0; i < from->count; i++) {
            if (eco_area_holds(deck->area, from->x[i], from->z[i])) {
                uint32_t slot = deck->ends[(size_t)((from->z[i] - deck->area.z) * scale)]++;
                if (deck->picks) {
                    deck->picks[slot] =
                        (pick){from->z[i], from->x[i], (uint32_t)source, (uint32_t)i};
                }
            }
        }
    }
}

const eco_shapes *eco_merge_points(eco_worker *worker, const eco_shape_query *query,
                                   const eco_shapes *const *sources, size_t source_count) {
    const eco_layer *layer = &query->version->layer;
    dealing deck = {query->area, sources, source_count, 1};
    for (size_t i = 0; i < source_count; i++) {
        deck.strips += sources[i]->count;
    }
    if (deck.strips > ECO_MAX_VERTICES) {
        eco_error(worker->report, ECO_NOWHERE,
                  "the area holds more than %d points of \"%s\": ask for less at a time",
                  ECO_MAX_VERTICES, layer->name);
        eco_worker_fail(worker);
        return NULL;
    }
    deck.ends = ECO_CLEAR(worker->values, uint32_t, deck.strips);
    if (!deck.ends) {
        eco_worker_starved(worker);
        return NULL;
    }
    deal(&deck);
    uint32_t count = 0;
    for (size_t strip = 0; strip < deck.strips; strip++) {
        uint32_t start = count;
        count += deck.ends[strip];
        deck.ends[strip] = start;
    }
    deck.picks = ECO_TAKE(worker->values, pick, count);
    eco_shapes *found = ECO_TAKE(query->arena, eco_shapes, 1);
    if (!deck.picks || !found || !eco_shapes_allocate(found, layer, count, 0, query->arena)) {
        eco_worker_starved(worker);
        return NULL;
    }
    deal(&deck);
    for (size_t strip = 0, start = 0; strip < deck.strips; start = deck.ends[strip++]) {
        sort_picks(deck.picks + start, deck.ends[strip] - start);
    }
    for (size_t i = 0; i < count; i++) {
        eco_shapes_copy(layer, found, i, sources[deck.picks[i].source], deck.picks[i].index, 1);
    }
    return found;
}

bool eco_check_point_area(const eco_version *version, eco_area area, eco_report *report) {
    const eco_node *node = version->node;
    if (node->stage->kind != ECO_STAGE_FEATURE) {
        return true;
    }
    double tile = node->tile_size;
    double most = ECO_MAX_FEATURE_TILES * tile * tile;
    most = node->density * most > ECO_MAX_VERTICES ? ECO_MAX_VERTICES / node->density : most;
    return (area.width + 2 * tile) * (area.depth + 2 * tile) <= most ||
           eco_error(report, ECO_NOWHERE,
                     "the points of \"%s\" can be found for at most %.0f km² at a time: ask for a "
                     "smaller area",
                     version->layer.name, most / 1e6);
}

static const eco_shapes *find_in_tiles(eco_worker *worker, const eco_shape_query *query) {
    const eco_node *node = query->version->node;
    const eco_area *area = &query->area;
    double west = floor(area->x / node->tile_size);
    double north = floor(area->z / node->tile_size);
    double columns = ceil((area->x + area->width) / node->tile_size) - west;
    double rows = ceil((area->z + area->depth) / node->tile_size) - north;
    if (!eco_check_point_area(query->version, *area, worker->report)) {
        eco_worker_fail(worker);
        return NULL;
    }
    size_t count = (size_t)(columns * rows);
    tile_range range = {node, (int64_t)west, (int64_t)north, (size_t)columns,
                        ECO_CLEAR(worker->values, eco_entry *, count)};
    const eco_shapes **sources = ECO_TAKE(worker->values, const eco_shapes *, count);
    if (!range.entries || !sources) {
        eco_worker_starved(worker);
        return NULL;
    }
    if (node->regional && (!eco_check_squares_in(worker, *area) ||
                           !eco_order_tiles(worker, range.columns, (size_t)rows, &range.order))) {
        return NULL;
    }
    const eco_shapes *found = NULL;
    if (eco_worker_loop(worker, query->rank, query->work, count, obtain_tile, &range)) {
        for (size_t i = 0; i < count; i++) {
            const eco_product *products = range.entries[i]->value;
            sources[i] = &products[query->version->slot].set.shapes;
        }
        found = eco_merge_points(worker, query, sources, count);
    }
    for (size_t i = 0; i < count; i++) {
        eco_cache_unpin(worker->request->world->cache, range.entries[i]);
    }
    return found;
}

const eco_shapes *eco_find_features(eco_worker *worker, const eco_shape_query *query) {
    eco_mark mark = eco_arena_mark(worker->values);
    const eco_shapes *found = find_in_tiles(worker, query);
    eco_arena_rewind(worker->values, mark);
    return found;
}
