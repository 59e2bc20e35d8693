#ifndef ECO_BASE_PREFILL_H
#define ECO_BASE_PREFILL_H

#include <ecotone/arena.h>

/* Fills what the arena hands out with `*byte`, until it is called with NULL. A result that changes
 * with the byte has come from memory that nothing wrote. */
void eco_arena_prefill(eco_arena *arena, const uint8_t *byte);

#endif
