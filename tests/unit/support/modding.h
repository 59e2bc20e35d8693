/* Writes mods into a temporary folder, which is the current one, and loads them with a small set
 * of stages and kinds in place of the shipped ones. */
#ifndef MODDING_H
#define MODDING_H

#include "registry/lookup.h"
#include "testing.h"

typedef struct workshop {
    char folder[64];
    eco_report *report;
    eco_registry *registry;
    const eco_plugin *extra; /* a second plugin, if a test sets it */
    eco_sources sources;     /* a test may set all but the mods */
} workshop;

int open_workshop(void **state);
int close_workshop(void **state);
#define WORKSHOP_TEST(test) cmocka_unit_test_setup_teardown(test, open_workshop, close_workshop)

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Reads a whole file, which must be smaller than `room`, and returns its size. */
size_t read_bytes(const char *path, void *bytes, size_t room);
/* These make the folders on the way. */
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* Each drops the registry and the messages so far. `mods` ends with NULL. */
void load_mods(workshop *shop, const char *const *mods);
/* As the one file "m/data/a.yaml", or "m/scripts/a.lua", with the other one emptied. */
void load_yaml(workshop *shop, const char *text);
void load_lua(workshop *shop, const char *text);

/* The value at a path such as "worlds.farm.stages.0.with", or NULL. */
const eco_value *value_at(const workshop *shop, const char *path);
void assert_number_at(const workshop *shop, const char *path, double expected);
void assert_text_at(const workshop *shop, const char *path, const char *expected);
/* Of what all the definitions mean. */
eco_digest digest_definitions(const workshop *shop);
/* Fails unless there is exactly one message, and its line contains `part`. */
void assert_only_message(const workshop *shop, const char *part);

/* Loads each source in turn, and expects its message alone. */
void assert_mistakes(workshop *shop, void (*load)(workshop *, const char *),
                     const mistake *mistakes, size_t count);

#endif
