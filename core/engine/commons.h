/* What a world shares with those that are reloaded from it. */
#ifndef ECO_ENGINE_COMMONS_H
#define ECO_ENGINE_COMMONS_H

#include "engine/recent.h"

#include <ecotone/ecotone.h>

typedef struct eco_commons {
    atomic_size_t worlds;
    eco_pool *pool;
    eco_cache *cache;
    eco_recent *recent; /* NULL unless the options ask for it */
} eco_commons;

/* For one world. NULL, with an error, on failure. */
eco_commons *eco_commons_create(const eco_options *options, eco_report *report);
eco_commons *eco_commons_join(eco_commons *commons);
/* The last world to leave destroys it. Accepts NULL. */
void eco_commons_leave(eco_commons *commons);

#endif
