/* Warms the cache for an area by asking for its layers, a piece at a time, and dropping the
 * answers. */
#include "engine/prefetch.h"

#include "engine/sample.h"
#include "engine/shapes.h"

#include <math.h>

enum {
    /* In metres. A piece keeps all that it needs in memory until it is done. */
    PIECE = 1024,
    LARGEST_SIDE = 64 * PIECE,
    /* Values are not kept, only the regions behind them: so many cells a side reach all of those.
     */
    CELLS = 16,
    MOST_ERRANDS = 4096,
};

typedef struct eco_errand {
    struct eco_errand *next;
    eco_arena *arena; /* holds the errand */
    eco_cancel *cancel;
    eco_ticket ticket;
    eco_area area;
    size_t layer_count;
    const eco_version **layers;
} eco_errand;

static void destroy_errand(eco_errand *errand) {
    eco_cancel_destroy(errand->cancel);
    eco_arena_destroy(errand->arena);
}

static bool fetch_layer(eco_worker *worker, const eco_version *version, eco_area area) {
    if (eco_has_shapes(version->layer.type)) {
        eco_shape_query query = {version, area, false, ECO_TOP_RANK, NULL, worker->scratch, true};
        return eco_find_shapes(worker, &query) != NULL;
    }
    /* Its outermost cells have their centres on the edges of the area. */
    double width = area.width / CELLS;
    double depth = area.depth / CELLS;
    eco_grid grid = {
        {area.x - width / 2, area.z - depth / 2, area.width + width, area.depth + depth},
        CELLS + 1,
        CELLS + 1};
    eco_batch batch;
    void *values = ECO_TAKE(worker->scratch, float, grid.columns *grid.rows);
    if (!values || !eco_grid_batch(&grid, worker->scratch, &batch)) {
        return eco_worker_starved(worker);
    }
    return eco_evaluate(worker, &(eco_demand){1, &version, &values, ECO_TOP_RANK}, &batch, NULL);
}

static bool fetch_piece(eco_world *world, const eco_errand *errand, eco_area piece,
                        const eco_listener *listener) {
    eco_request request;
    bool sound = eco_request_begin_background(&request, world, listener);
    for (size_t i = 0; sound && i < errand->layer_count; i++) {
        sound = fetch_layer(request.worker, errand->layers[i], piece);
    }
    return eco_request_end(&request);
}

/* No one hears of a failure here: the request that needs the result will meet it too. */
static void run_errand(eco_world *world, const eco_errand *errand) {
    eco_listener listener = {eco_report_create(), .cancel = errand->cancel};
    size_t columns = (size_t)ceil(errand->area.width / PIECE);
    size_t rows = (size_t)ceil(errand->area.depth / PIECE);
    eco_area piece = {.width = errand->area.width / (double)columns,
                      .depth = errand->area.depth / (double)rows};
    bool sound = listener.report != NULL;
    for (size_t row = 0; sound && row < rows; row++) {
        for (size_t column = 0; sound && column < columns; column++) {
            piece.x = errand->area.x + (double)column * piece.width;
            piece.z = errand->area.z + (double)row * piece.depth;
            sound = fetch_piece(world, errand, piece, &listener);
        }
    }
    eco_report_destroy(listener.report);
}

static void *run_errands(void *context) {
    eco_world *world = context;
    eco_prefetcher *self = &world->prefetcher;
    pthread_mutex_lock(&world->lock);
    while (self->errands || !self->stopping) {
        eco_errand *errand = self->errands;
        if (!errand) {
            pthread_cond_wait(&self->changed, &world->lock);
            continue;
        }
        pthread_mutex_unlock(&world->lock);
        run_errand(world, errand);
        pthread_mutex_lock(&world->lock);
        self->errands = errand->next;
        destroy_errand(errand);
    }
    pthread_mutex_unlock(&world->lock);
    return NULL;
}

static bool enqueue(eco_world *world, eco_errand *errand, eco_report *report) {
    eco_prefetcher *self = &world->prefetcher;
    size_t count = 0;
    eco_errand **link = &self->errands;
    for (; *link; link = &(*link)->next) {
        count++;
    }
    if (count == MOST_ERRANDS) {
        return eco_error(report, ECO_NOWHERE,
                         "%d prefetches are waiting already: cancel those that are not needed",
                         MOST_ERRANDS);
    }
    self->started = self->started || pthread_create(&self->thread, NULL, run_errands, world) == 0;
    if (!self->started) {
        return eco_error(report, ECO_NOWHERE,
                         "cannot start a thread to prefetch: out of memory or of processes");
    }
    errand->ticket = ++self->last_ticket;
    *link = errand;
    pthread_cond_signal(&self->changed);
    return true;
}

static eco_errand *create_errand(eco_area area, size_t count) {
    eco_arena *arena = eco_arena_create();
    eco_errand *errand = arena ? ECO_TAKE(arena, eco_errand, 1) : NULL;
    if (!errand) {
        eco_arena_destroy(arena);
        return NULL;
    }
    *errand = (eco_errand){.arena = arena,
                           .cancel = eco_cancel_create(),
                           .area = area,
                           .layer_count = count,
                           .layers = ECO_TAKE(arena, const eco_version *, count)};
    if (!errand->cancel || !errand->layers) {
        destroy_errand(errand);
        return NULL;
    }
    return errand;
}

eco_ticket eco_world_prefetch(eco_world *world, eco_area area, size_t count,
                              const char *const *layers, eco_report *report) {
    if (!eco_check_asked_area(area, report)) {
        return 0;
    }
    if (area.width > LARGEST_SIDE || area.depth > LARGEST_SIDE) {
        eco_error(report, ECO_NOWHERE, "a prefetch may cover at most %d m a side", LARGEST_SIDE);
        return 0;
    }
    eco_errand *errand = create_errand(area, count);
    if (!errand) {
        eco_out_of_memory(report);
        return 0;
    }
    eco_ticket ticket = 0;
    if (eco_find_chunk_layers(&world->plan, count, layers, errand->layers, report)) {
        pthread_mutex_lock(&world->lock);
        ticket = enqueue(world, errand, report) ? errand->ticket : 0;
        pthread_mutex_unlock(&world->lock);
    }
    if (!ticket) {
        destroy_errand(errand);
    }
    return ticket;
}

static bool answers_to(const eco_errand *errand, eco_ticket ticket) {
    return ticket == ECO_ALL_TICKETS || errand->ticket == ticket;
}

bool eco_world_prefetching(eco_world *world, eco_ticket ticket) {
    pthread_mutex_lock(&world->lock);
    const eco_errand *errand = world->prefetcher.errands;
    while (errand && !answers_to(errand, ticket)) {
        errand = errand->next;
    }
    pthread_mutex_unlock(&world->lock);
    return errand != NULL;
}

void eco_world_cancel_prefetch(eco_world *world, eco_ticket ticket) {
    pthread_mutex_lock(&world->lock);
    eco_errand *first = world->prefetcher.errands;
    for (eco_errand *before = first; before && before->next;) {
        eco_errand *errand = before->next;
        if (answers_to(errand, ticket)) {
            before->next = errand->next;
            destroy_errand(errand);
        } else {
            before = errand;
        }
    }
    if (first && answers_to(first, ticket)) {
        eco_cancel_raise(first->cancel);
    }
    pthread_mutex_unlock(&world->lock);
}

void eco_prefetcher_stop(eco_world *world) {
    eco_prefetcher *self = &world->prefetcher;
    if (self->started) {
        eco_world_cancel_prefetch(world, ECO_ALL_TICKETS);
        pthread_mutex_lock(&world->lock);
        self->stopping = true;
        pthread_cond_signal(&self->changed);
        pthread_mutex_unlock(&world->lock);
        pthread_join(self->thread, NULL);
    }
}
