/* What the cases that open worlds share. */
#ifndef WORLDS_H
#define WORLDS_H

#include "bench.h"

#include <ecotone/ecotone.h>

/* Any error that it hears ends the run, so its calls need no checking. */
eco_listener bench_listener(const bench_run *bench);

/* One thread, and the area's seed. */
eco_options bench_options(const bench_run *bench, const char *world);

typedef struct bench_world {
    eco_options options;
    eco_listener listener;
    eco_world *world;
    eco_area area;
} bench_world;

/* These two take a bench_world, or a struct that starts with one. */

/* Opens the world again, with nothing in its cache. */
void bench_reopen(void *world);
/* The same, but leaves the regions under its area in the cache, and next to nothing else. */
void bench_simulate(void *world);

/* The square of that side, within the square `all`, that has most dry land; and of those, the one
 * nearest the middle. */
eco_area bench_land(eco_world *world, eco_area all, double side, const eco_listener *listener);

/* A setting that gives a world `share` times its usual sites, or NULL if it has none. `sites` is
 * how many that makes, in each region. */
const char *bench_sites_setting(bench_run *bench, const eco_value *world, double share,
                                size_t *sites);

#endif
