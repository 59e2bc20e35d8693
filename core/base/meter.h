/* Counts the bytes that some arenas hold, on any threads. */
#ifndef ECO_BASE_METER_H
#define ECO_BASE_METER_H

#include <ecotone/arena.h>
#include <stdatomic.h>

typedef struct eco_meter {
    atomic_size_t bytes;
    size_t ample; /* below this, arenas may keep large blocks that they have rewound */
    /* Called before an arena takes a block from the system; `bytes` includes it already. */
    void (*make_room)(struct eco_meter *meter);
} eco_meter;

/* Moves what the arena holds, and will, to `meter`, which may be NULL. It makes no room. */
void eco_arena_meter(eco_arena *arena, eco_meter *meter);
/* Returns an arena's rewound blocks to the system, if they are large and its meter is past ample.
 */
void eco_arena_relieve(eco_arena *arena);

#endif
