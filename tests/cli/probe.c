/* probe WORLD SEED LAYER [MOD]: samples a layer through the public API, as a game would. It reads
 * doubles, all of x and then all of z, from its standard input, and writes the raw values. */
#include <ecotone/ecotone.h>
#include <stdio.h>

enum { MOST_POSITIONS = 1 << 20 };

static bool sample(eco_world *world, const char *name, eco_arena *arena, eco_report *report) {
    const eco_layer *layer = eco_world_layer(world, name, report);
    double *positions = ECO_TAKE(arena, double, 2 * (size_t)MOST_POSITIONS);
    void *values = ECO_TAKE(arena, float, MOST_POSITIONS);
    if (!layer || !positions || !values) {
        return false;
    }
    size_t count = fread(positions, 2 * sizeof(double), MOST_POSITIONS, stdin);
    eco_batch batch = eco_batch_points(count, positions, positions + count);
    return eco_world_sample(world, &batch, 1, &name, &values, &(eco_listener){report}) &&
           fwrite(values, eco_value_size(layer->type), count, stdout) == count;
}

int main(int count, char **arguments) {
    if (count < 4) {
        return 2;
    }
    eco_options options = eco_options_defaults();
    options.sources.world = arguments[1];
    options.seed = arguments[2];
    options.sources.mods = (const char *const *)arguments + 4;
    options.sources.mod_count = (size_t)count - 4;
    eco_report *report = eco_report_create();
    eco_arena *arena = eco_arena_create();
    eco_world *world = report && arena ? eco_world_open(&options, report) : NULL;
    bool sound = world && sample(world, arguments[3], arena, report);
    for (size_t i = 0; report && i < eco_report_count(report); i++) {
        (void)fprintf(stderr, "%s\n", eco_report_message(report, i)->line);
    }
    eco_world_close(world);
    eco_arena_destroy(arena);
    eco_report_destroy(report);
    return sound ? 0 : 1;
}
