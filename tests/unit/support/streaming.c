#include "streaming.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

eco_world *open_small_world(int threads, size_t memory_bytes) {
    static const char *const settings[] = {
        "worlds.endless.sites.grid=48",
        "worlds.endless.stages.seaward.with.lua=noise('coast', 9000)",
        "worlds.endless.stages.coarse_uplift.sites.grid=24",
        "worlds.endless.stages.coarse_shape.sites.grid=24",
        "worlds.endless.stages.wind.sites.grid=8"};
    eco_options options = eco_options_defaults();
    options.sources = (eco_sources){
        .settings = settings, .setting_count = ECO_COUNT(settings), .world = "endless"};
    options.threads = threads;
    options.memory_bytes = memory_bytes;
    return open_world(&options);
}

eco_chunk_request find_border(eco_world *world) {
    eco_listener listener = {eco_report_create()};
    eco_chunk_request chunk = rich_chunk(0, 0, 1);
    for (int64_t i = 0; i < 100000; i++) {
        chunk.column = i % 192;
        chunk.row = i / 192 * 8;
        double x[] = {(double)chunk.column * 128, (double)chunk.column * 128 + 128};
        double z[] = {(double)chunk.row * 128, (double)chunk.row * 128};
        eco_batch ends = eco_batch_points(2, x, z);
        eco_region_id regions[2];
        assert_true(eco_world_regions(world, &ends, regions, &listener));
        if (memcmp(&regions[0], &regions[1], sizeof *regions) == 0) {
            continue;
        }
        eco_arena *arena = eco_arena_create();
        const eco_chunk_data *data = eco_world_chunk(world, &chunk, arena, &listener);
        bool wooded = data && data->shapes[3]->count > 10;
        eco_arena_destroy(arena);
        if (wooded) {
            eco_report_destroy(listener.report);
            return chunk;
        }
    }
    fail_msg("no border runs through a wood");
    return chunk;
}

eco_chunk_request rich_chunk(int64_t column, int64_t row, int level) {
    static const char *const layers[] = {"water", "biome", "color", "trees", "rivers"};
    return (eco_chunk_request){column, row, level, 4, 16, "height", layers, ECO_COUNT(layers)};
}

static void digest_shapes(eco_digest *digest, const eco_layer *layer, const eco_shapes *shapes) {
    eco_digest_bytes(digest, shapes->x, shapes->count * sizeof(double));
    eco_digest_bytes(digest, shapes->z, shapes->count * sizeof(double));
    eco_digest_bytes(digest, shapes->height, shapes->count * sizeof(float));
    for (size_t i = 0; i < layer->attribute_count; i++) {
        eco_digest_bytes(digest, shapes->attributes[i],
                         shapes->count * eco_value_size(layer->attributes[i].type));
    }
    if (shapes->line_count > 0) {
        eco_digest_bytes(digest, shapes->first, (shapes->line_count + 1) * sizeof(uint32_t));
    }
}

eco_digest digest_chunk(eco_world *world, const eco_chunk_request *request,
                        const eco_listener *listener) {
    eco_digest digest = {0};
    eco_arena *arena = eco_arena_create();
    if (!arena) {
        eco_out_of_memory(listener->report);
        return digest;
    }
    const eco_chunk_data *chunk = eco_world_chunk(world, request, arena, listener);
    if (chunk) {
        const eco_triangles *mesh = &chunk->mesh;
        eco_digest_bytes(&digest, mesh->positions, mesh->vertex_count * sizeof(eco_vector));
        eco_digest_bytes(&digest, mesh->normals, mesh->vertex_count * sizeof(eco_vector));
        eco_digest_bytes(&digest, mesh->corners, 3 * mesh->face_count * sizeof(uint32_t));
    }
    for (size_t i = 0; chunk && i < request->layer_count; i++) {
        const eco_layer *layer = eco_world_layer(world, request->layers[i], listener->report);
        if (chunk->shapes[i]) {
            digest_shapes(&digest, layer, chunk->shapes[i]);
        } else {
            eco_digest_bytes(&digest, chunk->values[i],
                             chunk->mesh.vertex_count * eco_value_size(layer->type));
        }
    }
    eco_arena_destroy(arena);
    return digest;
}

typedef struct runner {
    pthread_t thread;
    void (*task)(void *context, size_t index);
    void *context;
    size_t index;
} runner;

static void *run_task(void *context) {
    const runner *self = context;
    self->task(self->context, self->index);
    return NULL;
}

void run_together(size_t count, void (*task)(void *context, size_t index), void *context) {
    runner runners[16];
    assert_in_range(count, 1, ECO_COUNT(runners));
    for (size_t i = 0; i < count; i++) {
        runners[i] = (runner){.task = task, .context = context, .index = i};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run_task, &runners[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(runners[i].thread, NULL);
    }
}

void await_prefetches(eco_world *world) {
    while (eco_world_prefetching(world, ECO_ALL_TICKETS)) {
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}
