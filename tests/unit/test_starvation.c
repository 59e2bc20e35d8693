/* Fails one allocation in 101, each in turn, while a small world is opened, sampled and closed.
 * ECOTONE_TEST_STRIDE=1 tries every one. The program has the static library, and an arena that goes
 * to the allocator for every request, so that each of those can fail too. */
#include "modding.h"
#include "streaming.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char WORLD[] =
    "species: {reed: {color: '#5a8f3c'}}\n"
    "trees: {reeds: {density: 40, min_spacing: 6, species: {reed: {weight: 1}}}}\n"
    "biomes: {meadow: {color: '#77aa55', trees: reeds}}\n"
    "worlds:\n"
    "  farm:\n"
    "    size: 1024\n"
    "    sites: {grid: 32}\n"
    "    stages:\n"
    "      - {name: base, use: noise, out: height, with: {wavelength: 600, range: [-10, 90]}}\n"
    "      - {name: uplift, use: formula, out: uplift, with: {lua: 'math.abs(height) / 200'}}\n"
    "      - {name: rain, use: formula, out: rain, with: {lua: '900 + x / 10'}}\n"
    "      - {name: erosion, use: erosion}\n"
    "      - {name: rivers, use: rivers, with: {source_area: 10000}}\n"
    "      - {name: slope, use: slope}\n"
    "      - {name: biomes, use: biomes, with: {default: meadow}}\n"
    "      - {name: trees, use: scatter}\n";

/* The relief's loop cannot be compiled, so the interpreter runs too. */
static const char SCRIPT[] = "biome 'bog' {\n"
                             "  worlds = {'farm'}, color = '#4f6b4a', trees = 'reeds',\n"
                             "  suits = function(site) return site.x > 544 end,\n"
                             "  relief = function(site)\n"
                             "    local rest = site.z\n"
                             "    while rest > 300 do rest = rest - 300 end\n"
                             "    return rest / 300\n"
                             "  end,\n"
                             "}\n";

/* ---- The allocator, which the C library and Lua call too ---- */

#if defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#endif
#if SANITIZED || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define REAL(name) __asm__("__interceptor_" #name)
/* A sanitizer's own strdup and the like allocate unseen; it finds leaks itself. */
#define COUNTS_LEAKS false
#else
#define REAL(name) __asm__("__libc_" #name)
#define COUNTS_LEAKS true
#endif
/* They are called before the sanitizers are ready. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#define HOOK EARLY __attribute__((visibility("default")))

void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *block, size_t size) REAL(realloc);
void *real_memalign(size_t alignment, size_t size) REAL(memalign);
void real_free(void *block) REAL(free);

static atomic_long calls;
static atomic_long live;
static atomic_long first_failure;
static atomic_long last_failure = -1;

EARLY static bool may_allocate(void) {
    long call = calls++;
    if (call >= first_failure && call <= last_failure) {
        errno = ENOMEM;
        return false;
    }
    return true;
}

EARLY static void *count_in(void *block) {
    live += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
HOOK void *malloc(size_t size) {
    return may_allocate() ? count_in(real_malloc(size)) : NULL;
}

HOOK void *calloc(size_t count, size_t size) {
    return may_allocate() ? count_in(real_calloc(count, size)) : NULL;
}

HOOK void *aligned_alloc(size_t alignment, size_t size) {
    return may_allocate() ? count_in(real_memalign(alignment, size)) : NULL;
}

HOOK void *realloc(void *block, size_t size) {
    void *moved = may_allocate() ? real_realloc(block, size) : NULL;
    return block ? moved : count_in(moved);
}

HOOK void free(void *block) {
    live -= block != NULL;
    real_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- The test ---- */

typedef struct outcome {
    eco_digest digest;
    size_t errors;
    bool blames_memory;
    char first_error[256];
} outcome;

static void hear(void *context, const eco_message *message) {
    outcome *result = context;
    if (message->severity == ECO_ERROR) {
        result->blames_memory |= strstr(message->text, "memory") != NULL;
        if (result->errors++ == 0) {
            (void)snprintf(result->first_error, sizeof result->first_error, "%s", message->line);
        }
    }
}

/* Allocations from `first` to `last` fail. Whatever happened, the world must work afterwards. */
static outcome live_through(long first, long last, const outcome *expected) {
    outcome result = {0};
    long before = live;
    eco_listener listener = {eco_report_create_log(hear, &result)};
    eco_options options = eco_options_defaults();
    options.sources = (eco_sources){.world = "farm", .content = "content"};
    options.threads = 1;
    eco_chunk_request chunk = rich_chunk(32, 32, 0);
    chunk.cells = 4;
    chunk.neighbours[0][1] = 1;
    chunk.stand_points = true;

    calls = 0;
    first_failure = first;
    last_failure = last;
    eco_world *world = eco_world_open(&options, listener.report);
    if (world) {
        result.digest = digest_chunk(world, &chunk, &listener);
    }
    last_failure = -1;

    if (world && expected && result.errors > 0 &&
        !eco_digest_equal(digest_chunk(world, &chunk, &listener), expected->digest)) {
        fail_msg("after allocation %ld failed, the world was spoilt", first);
    }
    eco_world_close(world);
    eco_report_destroy(listener.report);
    if (COUNTS_LEAKS && expected && live != before) {
        fail_msg("when allocation %ld failed, %ld leaked", first, live - before);
    }
    return result;
}

/* Lua collects its garbage and tries again, and qsort does without, so a failure may do no harm. */
static void judge(long first, long last, const outcome *expected) {
    outcome result = live_through(first, last, expected);
    bool refused = eco_digest_equal(result.digest, (eco_digest){0});
    if (refused ? !result.blames_memory
                : result.errors > 0 || !eco_digest_equal(result.digest, expected->digest)) {
        fail_msg("when allocations %ld to %ld failed, there was %s result, and the error \"%s\"",
                 first, last, refused ? "no" : "a", result.first_error);
    }
}

static void each_failed_allocation_gives_an_error_and_leaks_nothing(void **state) {
    /* Some exports name these in their defaults. */
    char gradients[1 << 14];
    write_bytes("content/data/map.yaml", gradients,
                read_bytes(GRADIENTS, gradients, sizeof gradients));
    write_text("content/data/farm.yaml", WORLD);
    write_text("content/scripts/bog.lua", SCRIPT);
    outcome expected = live_through(0, -1, NULL);
    assert_string_equal(expected.first_error, "");
    live_through(0, -1, &expected);
    long count = calls;
    const char *asked = getenv("ECOTONE_TEST_STRIDE");
    long stride = asked ? strtol(asked, NULL, 10) : 101;
    assert_true(count > 1000 && stride > 0);
    print_message("%ld allocations, of which one in %ld fails\n", count, stride);
    for (long first = 0; first < count; first += stride) {
        judge(first, first, &expected);
        judge(first, INT32_MAX, &expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(each_failed_allocation_gives_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
