/* Bytes by digest, for any threads, in a fixed room where the newest overwrite the oldest. Nothing
 * is allocated for them, and the memory stays level. */
#ifndef ECO_ENGINE_STASH_H
#define ECO_ENGINE_STASH_H

#include "base/digest.h"

#include <ecotone/arena.h>

typedef struct eco_stash eco_stash;

/* It lives as long as the arena. NULL when out of memory. */
eco_stash *eco_stash_create(size_t bytes, eco_arena *arena);
/* Has the system supply the pages that will be written next, which can take longer than an edit. */
void eco_stash_ready(eco_stash *stash);
/* Replaces what the key had. What is too large for the stash is not kept. */
void eco_stash_put(eco_stash *stash, eco_digest key, const void *bytes, size_t size);
/* The same, where the key is a digest of the bytes: those that are there are not written again. */
void eco_stash_share(eco_stash *stash, eco_digest key, const void *bytes, size_t size);
/* Copies the key's bytes, if there are from 1 to `room` of them. Returns how many there are. */
size_t eco_stash_get(eco_stash *stash, eco_digest key, void *bytes, size_t room);

#endif
