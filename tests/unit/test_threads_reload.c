/* A plugin is replaced, and its world reloaded, while requests run on the old one. */
#include "modding.h"
#include "streaming.h"

#include <dirent.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { RELOADS = 100, PLAYERS = 3, SIDE = 96 };

static const char WORLD[] = "worlds:\n"
                            "  farm:\n"
                            "    size: 100\n"
                            "    sites: {grid: 16}\n"
                            "    stages:\n"
                            "      - {name: bedrock, use: bedrock}\n"
                            "      - {name: soil, use: soil}\n";

/* The linker puts this in place of eco_library_file, so the shipped plugins are in lib/ecotone. */
const char *pretend_library_file(void) __asm__("__wrap_eco_library_file");
const char *pretend_library_file(void) {
    return "lib/library";
}

typedef struct game {
    const char *path;
    char bytes[1 << 20]; /* of the plugin */
    size_t size;
    eco_report *report;
    pthread_mutex_t lock; /* guards these two */
    eco_world *world;
    int edition;
    atomic_bool over;
    atomic_int requests;
    atomic_int wrong;
} game;

/* Overwrites the file in place, which is the worst that a build can do. */
static void write_edition(game *self, int edition, size_t size) {
    char *digits = (char *)memmem(self->bytes, self->size, "EDITION=", 8) + 8;
    digits[0] = (char)('0' + edition / 10 % 10);
    digits[1] = (char)('0' + edition % 10);
    write_bytes(self->path, self->bytes, size);
}

static void start_game(game *self, const char *path, const char *plugins) {
    *self = (game){path, .report = eco_report_create(), .lock = PTHREAD_MUTEX_INITIALIZER};
    self->size = read_bytes(FIXTURES "/edition.so", self->bytes, sizeof self->bytes);
    write_text("lib/library", "");
    write_text("lib/ecotone/note", "");
    write_text("content/data/farm.yaml", WORLD);
    write_edition(self, 0, self->size);
    eco_options options = eco_options_defaults();
    options.threads = 2;
    options.sources = (eco_sources){.plugins = &plugins,
                                    .plugin_count = plugins != NULL,
                                    .world = "farm",
                                    .content = "content"};
    self->world = eco_world_open(&options, self->report);
    assert_non_null(self->world);
}

static void end_game(game *self) {
    eco_world_close(self->world);
    eco_report_destroy(self->report);
}

static bool is_edition(eco_world *world, int edition, const eco_listener *listener) {
    float heights[SIDE * SIDE];
    eco_grid grid = {{0, 0, 100, 100}, SIDE, SIDE};
    bool sound = eco_world_sample_grid(world, &grid, 1, (const char *[]){"height"},
                                       (void *[]){heights}, listener);
    for (size_t i = 0; sound && i < ECO_COUNT(heights); i++) {
        sound = fabsf(heights[i] - (float)(edition % 100 * 101)) < 0.1F;
    }
    return sound;
}

/* Lets go of the world in mid-request, so that often nothing but the request holds it open. */
static bool let_go(void *context, const char *work, double done) {
    eco_world **held = context;
    eco_world_close(*held);
    *held = NULL;
    sched_yield();
    return true;
}

static void play(game *self) {
    while (!self->over) {
        pthread_mutex_lock(&self->lock);
        eco_world *world = eco_world_retain(self->world);
        int edition = self->edition;
        pthread_mutex_unlock(&self->lock);
        eco_world_prefetch(world, (eco_area){0, 0, 100, 100}, 1, (const char *[]){"height"},
                           self->report);
        self->wrong += !is_edition(world, edition, &(eco_listener){self->report, let_go, &world});
        self->requests++;
    }
}

static void edit(game *self) {
    for (int edition = 1; edition <= RELOADS; edition++) {
        write_edition(self, edition, self->size);
        eco_world *old = self->world;
        eco_world *fresh = eco_world_reload(old, NULL, self->report);
        if (!fresh) {
            break;
        }
        pthread_mutex_lock(&self->lock);
        self->world = fresh;
        self->edition = edition;
        pthread_mutex_unlock(&self->lock);
        eco_world_close(old);
        self->wrong += !is_edition(fresh, edition, &(eco_listener){self->report});
        while (self->requests < edition) {
            sched_yield();
        }
    }
    self->over = true;
}

static void take_part(void *context, size_t index) {
    (index == 0 ? edit : play)(context);
}

static size_t count_open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static void assert_reloads(const char *path, const char *plugins) {
    static game self;
    size_t files = count_open_files();
    start_game(&self, path, plugins);
    run_together(1 + PLAYERS, take_part, &self);
    assert_int_equal(eco_report_errors(self.report), 0);
    assert_int_equal(self.edition, RELOADS);
    assert_int_equal(self.wrong, 0);
    end_game(&self);
    assert_int_equal(count_open_files(), files);
}

static void a_named_plugin_is_replaced_a_hundred_times(void **state) {
    assert_reloads("mine/edition.so", "mine");
}

static void a_shipped_plugin_is_replaced_a_hundred_times(void **state) {
    assert_reloads("lib/ecotone/edition.so", NULL);
}

static void assert_refused(game *self, const char *message) {
    eco_report *report = eco_report_create();
    assert_null(eco_world_reload(self->world, NULL, report));
    assert_reported(report, message);
    eco_report_destroy(report);
    assert_true(is_edition(self->world, 0, &(eco_listener){self->report}));
}

static void the_old_world_stays_if_the_new_one_is_wrong(void **state) {
    static game self;
    start_game(&self, "lib/ecotone/edition.so", NULL);
    write_text("content/data/slip.yaml", "worlds: {other: {sise: 1}}\n");
    assert_refused(&self, "slip.yaml:1:18: error: worlds.other: unknown key \"sise\"");
    write_text("content/data/slip.yaml", "");
    for (size_t part = 0; part < 16; part++) {
        write_edition(&self, 1, self.size * part / 16);
        assert_refused(&self, "edition.so: error: this is not a shared object, or only part");
    }
    /* Some linkers set the file's size first. */
    memset(self.bytes + self.size - 2048, 0, 2048);
    write_edition(&self, 1, self.size);
    assert_refused(&self, "edition.so: error: this is not a shared object, or only part");
    end_game(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(a_named_plugin_is_replaced_a_hundred_times),
        WORKSHOP_TEST(a_shipped_plugin_is_replaced_a_hundred_times),
        WORKSHOP_TEST(the_old_world_stays_if_the_new_one_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
