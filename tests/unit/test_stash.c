/* The stash gives back exactly what a key was last given, or nothing. */
#include "engine/stash.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <string.h>

enum { ROOM = 1 << 16, PIECE = 1 << 10, PIECES = ROOM / PIECE };

static eco_digest key_of(uint64_t number) {
    return (eco_digest){eco_hash(1, number), eco_hash(2, number)};
}

static void give(eco_stash *stash, uint64_t number, int byte, bool shared) {
    char bytes[PIECE];
    memset(bytes, byte, sizeof bytes);
    (shared ? eco_stash_share : eco_stash_put)(stash, key_of(number), bytes, sizeof bytes);
}

/* The byte that fills the key's piece, or -1. */
static int byte_of(eco_stash *stash, uint64_t number) {
    unsigned char bytes[PIECE];
    if (eco_stash_get(stash, key_of(number), bytes, sizeof bytes) == 0) {
        return -1;
    }
    assert_memory_equal(bytes, bytes + 1, PIECE - 1);
    return bytes[0];
}

static void a_key_has_its_last_bytes_until_they_are_overwritten(void **state) {
    eco_stash *stash = eco_stash_create(ROOM, *state);
    assert_int_equal(byte_of(stash, 0), -1);
    give(stash, 0, 7, false);
    give(stash, 0, 8, false);
    eco_stash_ready(stash);
    assert_int_equal(byte_of(stash, 0), 8);
    char small[4] = "abc";
    assert_int_equal(eco_stash_get(stash, key_of(0), small, sizeof small), PIECE);
    assert_string_equal(small, "abc");
    for (int i = 1; i <= PIECES; i++) {
        give(stash, 1, i, false);
    }
    assert_int_equal(byte_of(stash, 0), -1);
    assert_int_equal(byte_of(stash, 1), PIECES);
}

static void shared_bytes_take_room_once(void **state) {
    eco_stash *stash = eco_stash_create(ROOM, *state);
    give(stash, 0, 7, false);
    for (int i = 0; i < 10 * PIECES; i++) {
        give(stash, 1, 9, true);
    }
    assert_int_equal(byte_of(stash, 0), 7);
    assert_int_equal(byte_of(stash, 1), 9);
}

static void what_is_read_or_shared_again_stays(void **state) {
    eco_stash *stash = eco_stash_create(ROOM, *state);
    give(stash, 0, 7, false);
    for (int i = 0; i < 10 * PIECES; i++) {
        give(stash, 1, 9, true);
        give(stash, 2, i, false);
        assert_int_equal(byte_of(stash, 0), 7);
    }
    assert_int_equal(byte_of(stash, 1), 9);
}

static void what_is_too_large_is_not_kept(void **state) {
    eco_stash *stash = eco_stash_create(PIECE - 1, *state);
    give(stash, 0, 7, false);
    assert_int_equal(byte_of(stash, 0), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_key_has_its_last_bytes_until_they_are_overwritten),
        ARENA_TEST(shared_bytes_take_room_once), ARENA_TEST(what_is_read_or_shared_again_stays),
        ARENA_TEST(what_is_too_large_is_not_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
