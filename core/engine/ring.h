/* Bytes by digest, for any threads, in a fixed room where the newest overwrite the oldest. Nothing
 * is allocated for them, and the memory stays level. */
#ifndef ECO_ENGINE_RING_H
#define ECO_ENGINE_RING_H

#include "base/digest.h"

#include <ecotone/arena.h>

typedef struct eco_ring eco_ring;

/* It lives as long as the arena. NULL when out of memory. */
eco_ring *eco_ring_create(size_t bytes, eco_arena *arena);
/* Replaces what the key had. What is too large for the ring is not kept. */
void eco_ring_put(eco_ring *ring, eco_digest key, const void *bytes, size_t size);
/* The same, where the key is a digest of the bytes: those that are there are not written again. */
void eco_ring_share(eco_ring *ring, eco_digest key, const void *bytes, size_t size);
/* Copies the key's bytes, if there are from 1 to `room` of them. Returns how many there are. */
size_t eco_ring_get(eco_ring *ring, eco_digest key, void *bytes, size_t room);

#endif
