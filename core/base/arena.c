/* A stack of blocks, each filled from its start. Rewound blocks wait in a list of spares. */
#include "base/meter.h"
#include "base/prefill.h"

#include <locale.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    SMALL_ALIGNMENT = 16,
    FIRST_BLOCK = 4096,
    /* Blocks from this size are offered huge pages, whose first touch is ten times cheaper. */
    HUGE_PAGE = 2 << 20,
    /* They start this much before their first, so that the header does not push an array of whole
     * huge pages into one more. No system's ordinary pages are larger. */
    PORCH = 64 << 10,
    LARGEST_STEP = 4 << 20,
};

/* Under AddressSanitizer a gap stays poisoned between neighbours, so that overruns are caught. */
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
enum { GAP = 16 };
#else
enum { GAP = 0 };
#endif

/* A test that fails each allocation in turn builds this file with a block for every request. */
#ifndef ECO_ARENA_SHARES_BLOCKS
#define ECO_ARENA_SHARES_BLOCKS true
#endif

typedef struct block {
    struct block *next;
    size_t size; /* these two count the header */
    size_t used;
} block;

struct eco_arena {
    block *top;
    block *spares;
    size_t size;
    bool failed;
    bool rewound;
    const uint8_t *prefill;
    eco_meter *meter;
};

static size_t round_up(size_t size, size_t step) {
    return (size + step - 1) & ~(step - 1);
}

static void give_back(block *from, size_t used) {
    ASAN_POISON_MEMORY_REGION((char *)from + used, from->used - used);
    from->used = used;
}

/* The smallest spare that is large enough. */
static block *take_spare(eco_arena *arena, size_t needed) {
    block **best = NULL;
    for (block **link = &arena->spares; *link; link = &(*link)->next) {
        if ((*link)->size >= needed && (!best || (*link)->size < (*best)->size)) {
            best = link;
        }
    }
    if (!best) {
        return NULL;
    }
    block *spare = *best;
    *best = spare->next;
    return spare;
}

static void count_in(eco_arena *arena, size_t bytes) {
    arena->size += bytes;
    if (arena->meter) {
        arena->meter->bytes += bytes;
        arena->meter->make_room(arena->meter);
    }
}

static void count_out(eco_arena *arena, size_t bytes) {
    arena->size -= bytes;
    if (arena->meter) {
        arena->meter->bytes -= bytes;
    }
}

/* Large blocks come straight from the system: the allocator would keep them once they are freed,
 * where no budget counts them. */
static block *map_block(size_t size) {
    char *start =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    size_t lead = round_up((uintptr_t)start + PORCH, HUGE_PAGE) - PORCH - (uintptr_t)start;
    if (lead > 0) {
        (void)munmap(start, lead);
    }
    (void)munmap(start + lead + size, HUGE_PAGE - lead);
    (void)madvise(start + lead, size, MADV_HUGEPAGE);
    return (block *)(start + lead);
}

static void free_block(eco_arena *arena, block *spare) {
    size_t size = spare->size;
    if (size >= HUGE_PAGE) {
        ASAN_UNPOISON_MEMORY_REGION(spare, size);
        (void)munmap(spare, size);
    } else {
        free(spare);
    }
    count_out(arena, size);
}

static size_t next_size(const eco_arena *arena, size_t needed) {
    size_t size = arena->size < LARGEST_STEP ? arena->size + FIRST_BLOCK : LARGEST_STEP;
    size = needed > size ? needed : size;
    /* An arena that has come this far is likely to go on; what is kept has to come farther. */
    size_t far = arena->rewound ? HUGE_PAGE / 16 : HUGE_PAGE / 2;
    return arena->size + needed >= far && size < HUGE_PAGE ? HUGE_PAGE : size;
}

static block *allocate_block(eco_arena *arena, size_t needed) {
    size_t size = ECO_ARENA_SHARES_BLOCKS ? next_size(arena, needed) : needed;
    size =
        size >= HUGE_PAGE ? PORCH + round_up(size - PORCH, HUGE_PAGE) : round_up(size, CACHE_LINE);
    eco_arena_relieve(arena);
    count_in(arena, size);
    block *fresh = size >= HUGE_PAGE ? map_block(size) : aligned_alloc(CACHE_LINE, size);
    if (!fresh) {
        count_out(arena, size);
        return NULL;
    }
    fresh->size = fresh->used = size;
    give_back(fresh, sizeof(block));
    return fresh;
}

static bool push_block(eco_arena *arena, size_t bytes) {
    size_t needed = bytes + CACHE_LINE;
    block *next = ECO_ARENA_SHARES_BLOCKS ? take_spare(arena, needed) : NULL;
    next = next ? next : allocate_block(arena, needed);
    if (!next) {
        return false;
    }
    next->next = arena->top;
    arena->top = next;
    return true;
}

eco_arena *eco_arena_create(void) {
    return calloc(1, sizeof(eco_arena));
}

void eco_arena_destroy(eco_arena *arena) {
    if (arena) {
        eco_arena_rewind(arena, (eco_mark){0});
        eco_arena_trim(arena, 0);
        free(arena);
    }
}

void *eco_arena_take(eco_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) {
        arena->failed = true;
        return NULL;
    }
    size_t alignment = bytes >= CACHE_LINE ? CACHE_LINE : SMALL_ALIGNMENT;
    if (!ECO_ARENA_SHARES_BLOCKS || !arena->top ||
        round_up(arena->top->used, alignment) + bytes + GAP > arena->top->size) {
        if (!push_block(arena, bytes + GAP)) {
            arena->failed = true;
            return NULL;
        }
    }
    size_t start = round_up(arena->top->used, alignment);
    arena->top->used = start + bytes + GAP;
    char *memory = (char *)arena->top + start;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return arena->prefill ? memset(memory, *arena->prefill, bytes) : memory;
}

void eco_arena_meter(eco_arena *arena, eco_meter *meter) {
    if (arena->meter) {
        arena->meter->bytes -= arena->size;
    }
    arena->meter = meter;
    if (meter) {
        meter->bytes += arena->size;
    }
}

void eco_arena_relieve(eco_arena *arena) {
    if (arena->meter && arena->meter->bytes > arena->meter->ample) {
        eco_arena_trim(arena, LARGEST_STEP + 2 * PORCH);
    }
}

void eco_arena_prefill(eco_arena *arena, const uint8_t *byte) {
    arena->prefill = byte;
}

void *eco_arena_clear(eco_arena *arena, size_t count, size_t size) {
    void *memory = eco_arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *eco_arena_copy(eco_arena *arena, const void *items, size_t kept, size_t count, size_t size) {
    void *memory = eco_arena_take(arena, count, size);
    return memory && kept > 0 ? memcpy(memory, items, kept * size) : memory;
}

void *eco_arena_grow(eco_arena *arena, void *items, size_t count, size_t size) {
    bool full = (count & (count - 1)) == 0;
    return full ? eco_arena_copy(arena, items, count, count ? 2 * count : 1, size) : items;
}

char *eco_arena_vformat(eco_arena *arena, const char *format, va_list arguments) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        arena->failed = true;
        return NULL;
    }
    locale_t before = uselocale(plain);
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    char *text = ECO_TAKE(arena, char, size);
    if (text) {
        (void)vsnprintf(text, size, format, arguments);
    }
    uselocale(before);
    freelocale(plain);
    return text;
}

char *eco_arena_format(eco_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = eco_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

bool eco_arena_failed(const eco_arena *arena) {
    return arena->failed;
}

size_t eco_arena_size(const eco_arena *arena) {
    return arena->size;
}

eco_mark eco_arena_mark(const eco_arena *arena) {
    return (eco_mark){arena->top, arena->top ? arena->top->used : 0};
}

void eco_arena_rewind(eco_arena *arena, eco_mark mark) {
    arena->rewound = true;
    while (arena->top && arena->top != mark.block) {
        block *spare = arena->top;
        arena->top = spare->next;
        give_back(spare, sizeof(block));
        spare->next = arena->spares;
        arena->spares = spare;
    }
    if (arena->top) {
        give_back(arena->top, mark.used);
    }
}

void eco_arena_reset(eco_arena *arena) {
    eco_arena_rewind(arena, (eco_mark){0});
    arena->failed = false;
}

void eco_arena_trim(eco_arena *arena, size_t keep) {
    block **link = &arena->spares;
    while (*link) {
        block *spare = *link;
        if (spare->size <= keep) {
            keep -= spare->size;
            link = &spare->next;
        } else {
            *link = spare->next;
            free_block(arena, spare);
        }
    }
}
