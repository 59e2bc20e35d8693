/* Memory that is freed all at once. An arena belongs to one thread at a time. */
#ifndef ECOTONE_ARENA_H
#define ECOTONE_ARENA_H

#include <ecotone/api.h>
#include <stdarg.h>

typedef struct eco_arena eco_arena;

/* A moment in an arena's life, to rewind to. */
typedef struct eco_mark {
    void *block;
    size_t used;
} eco_mark;

/* NULL when out of memory. */
ECO_API eco_arena *eco_arena_create(void);
/* Accepts NULL. */
ECO_API void eco_arena_destroy(eco_arena *arena);

/* Room for `count` items, not cleared; 64 bytes or more are aligned to 64. Returns NULL only
 * when out of memory, which eco_arena_failed then reports too: a count of 0 is fine. */
ECO_API void *eco_arena_take(eco_arena *arena, size_t count, size_t size);
/* The same, filled with zeros. */
ECO_API void *eco_arena_clear(eco_arena *arena, size_t count, size_t size);
/* The same, starting with a copy of the `kept` items at `items`. */
ECO_API void *eco_arena_copy(eco_arena *arena, const void *items, size_t kept, size_t count,
                             size_t size);
/* As printf, with a point for decimals in any locale. */
ECO_API char *eco_arena_format(eco_arena *arena, const char *format, ...) ECO_PRINTF(2, 3);
ECO_API char *eco_arena_vformat(eco_arena *arena, const char *format, va_list arguments)
    ECO_PRINTF(2, 0);

/* Returns `items`, or a larger copy, with room for item number `count`. For an array that starts
 * empty and grows by one item at a time: its capacity follows from its count. */
ECO_API void *eco_arena_grow(eco_arena *arena, void *items, size_t count, size_t size);

#define ECO_TAKE(arena, type, count) ((type *)eco_arena_take((arena), (count), sizeof(type)))
#define ECO_CLEAR(arena, type, count) ((type *)eco_arena_clear((arena), (count), sizeof(type)))

/* Whether any request has failed, so that several can be checked at once. */
ECO_API bool eco_arena_failed(const eco_arena *arena);
/* The bytes that the arena holds. */
ECO_API size_t eco_arena_size(const eco_arena *arena);

/* Rewinding gives back everything taken since the mark. The pages stay warm for the next use. */
ECO_API eco_mark eco_arena_mark(const eco_arena *arena);
ECO_API void eco_arena_rewind(eco_arena *arena, eco_mark mark);
/* Gives back everything, and forgets any failure. */
ECO_API void eco_arena_reset(eco_arena *arena);
/* Returns to the system the memory that rewinding left idle, beyond `keep` bytes of it. */
ECO_API void eco_arena_trim(eco_arena *arena, size_t keep);

#endif
