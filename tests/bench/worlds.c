#include "worlds.h"

#include "run.h"

#include <math.h>

enum { SURVEY = 48, SURVEYED = SURVEY * SURVEY };

eco_listener bench_listener(const bench_run *bench) {
    return (eco_listener){bench->report};
}

eco_options bench_options(const bench_run *bench, const char *world) {
    eco_options options = eco_options_defaults();
    options.sources = (eco_sources){.world = world, .plugins_in_place = true};
    options.seed = bench_seed(bench);
    options.threads = 1;
    return options;
}

void bench_reopen(void *world) {
    bench_world *self = world;
    eco_world_close(self->world);
    self->world = eco_world_open(&self->options, self->listener.report);
}

void bench_simulate(void *world) {
    bench_world *self = world;
    eco_color pixels[SURVEYED];
    bench_reopen(self);
    eco_world_sample_grid(self->world, &(eco_grid){self->area, SURVEY, SURVEY}, 1,
                          &(const char *){"color"}, &(void *){pixels}, &self->listener);
}

eco_area bench_land(eco_world *world, eco_area all, double side, const eco_listener *listener) {
    eco_area best = {all.x + (all.width - side) / 2, all.z + (all.depth - side) / 2, side, side};
    float water[SURVEYED];
    eco_world_sample_grid(world, &(eco_grid){all, SURVEY, SURVEY}, 1, &(const char *){"water"},
                          &(void *){water}, listener);
    int span = (int)ceil(SURVEY * side / fmin(all.width, all.depth));
    double most = -INFINITY;
    for (int row = 0; row + span <= SURVEY; row++) {
        for (int column = 0; column + span <= SURVEY; column++) {
            double score = -hypot(2 * row + span - SURVEY, 2 * column + span - SURVEY) / SURVEYED;
            for (int i = 0; i < span * span; i++) {
                score += water[(row + i / span) * SURVEY + column + i % span] == 0;
            }
            if (score > most) {
                most = score;
                best.x = floor(all.x + all.width * column / SURVEY);
                best.z = floor(all.z + all.depth * row / SURVEY);
            }
        }
    }
    return best;
}

const char *bench_sites_setting(bench_run *bench, const eco_value *world, double share,
                                size_t *sites) {
    const eco_value *count = eco_get(eco_get(eco_get(world, "params"), "count"), "default");
    const eco_value *grid = eco_get(eco_get(world, "sites"), "grid");
    if (count) {
        *sites = (size_t)(share * count->number);
        return bench_format(bench, "count=%zu", *sites);
    }
    if (grid) {
        size_t side = (size_t)round(sqrt(share) * grid->items[0]->number);
        *sites = side * side;
        return bench_format(bench, "worlds.%s.sites.grid=%zu", world->key, side);
    }
    return NULL;
}
