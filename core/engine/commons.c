#include "engine/commons.h"

#include <stdlib.h>

static void destroy(eco_commons *commons) {
    eco_recent_destroy(commons->recent);
    eco_cache_destroy(commons->cache);
    eco_pool_destroy(commons->pool);
    free(commons);
}

eco_commons *eco_commons_create(const eco_options *options, eco_report *report) {
    eco_commons *commons = calloc(1, sizeof *commons);
    if (!commons) {
        eco_out_of_memory(report);
        return NULL;
    }
    commons->worlds = 1;
    commons->pool = eco_pool_create(options->threads);
    commons->cache = commons->pool ? eco_cache_create(commons->pool, options->memory_bytes) : NULL;
    if (commons->cache && options->recent_bytes > 0) {
        commons->recent = eco_recent_create(commons->cache, options->recent_bytes);
    }
    if (commons->cache && (commons->recent || options->recent_bytes == 0)) {
        return commons;
    }
    if (commons->pool) {
        eco_out_of_memory(report);
    } else {
        eco_error(report, ECO_NOWHERE, "cannot start %d threads: out of memory or of processes",
                  options->threads);
    }
    destroy(commons);
    return NULL;
}

eco_commons *eco_commons_join(eco_commons *commons) {
    commons->worlds++;
    return commons;
}

void eco_commons_leave(eco_commons *commons) {
    if (commons && --commons->worlds == 0) {
        destroy(commons);
    }
}
