/* Walks east through a world, a chunk at a time. */
#include <ecotone/ecotone.h>
#include <stdio.h>

static void print_message(void *stream, const eco_message *message) {
    (void)fprintf(stream, "%s\n", message->line);
}

static bool walk(eco_world *world, eco_arena *arena, eco_report *report) {
    const char *layers[] = {"biome", "trees"};
    const eco_layer *biomes = eco_world_layer(world, "biome", report);
    eco_chunk_request request = eco_chunk_defaults(); /* 64 x 64 cells of 1 m */
    request.layers = layers;
    request.layer_count = ECO_COUNT(layers);
    eco_world_prefetch(world, (eco_area){0, 0, 512, 64}, ECO_COUNT(layers), layers, report);

    for (; biomes && request.column < 8; request.column++) {
        const eco_chunk_data *chunk =
            eco_world_chunk(world, &request, arena, &(eco_listener){.report = report});
        if (!chunk) {
            return false;
        }
        const eco_label *biome = chunk->values[0]; /* one for each vertex */
        printf("at x = %.0f: %s, %.2f m high, %zu faces, %zu trees\n", chunk->area.x,
               biomes->labels.names[biome[0]], chunk->mesh.positions[0].y, chunk->mesh.face_count,
               chunk->shapes[1]->count);
        eco_arena_reset(arena);
    }
    return biomes != NULL;
}

int main(int count, char **arguments) {
    eco_options options = eco_options_defaults();
    options.sources.world = count > 1 ? arguments[1] : "endless";
    options.memory_bytes = 512 << 20;
    eco_report *report = eco_report_create_log(print_message, stderr);
    eco_arena *arena = eco_arena_create();
    eco_world *world = report && arena ? eco_world_open(&options, report) : NULL;
    bool walked = world && walk(world, arena, report);
    eco_world_close(world);
    eco_arena_destroy(arena);
    eco_report_destroy(report);
    return walked ? 0 : 1;
}
