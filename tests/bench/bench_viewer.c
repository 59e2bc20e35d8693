/* What the viewer asks of the engine for a window of the continent, on one thread: every tile from
 * cold, again after an edit, and new tiles as in a pan. tests/browser/measure.cjs times the same
 * from the saving of a file to the page's last pixel. */
#include "worlds.h"

#include <ecotone/maths.h>
#include <stdio.h>
#include <stdlib.h>

/* The page asks for blocks of about this many rows of its window, which is in whole tiles. */
enum { BLOCK_ROWS = 384, TEXT_SIZE = 160 };

typedef struct window {
    const char *name;
    double x;
    double z;
    double pixel;
    size_t columns;
    size_t rows;
} window;

typedef struct session {
    bench_world scene;
    window view;
    const char *path; /* that the edit sets */
    const char *stem; /* of its value, which ends in two digits */
    int round;
    void *picture;
} session;

static void draw(session *self) {
    const window *view = &self->view;
    for (size_t row = 0; row < view->rows; row += BLOCK_ROWS) {
        size_t rows = eco_min_size(BLOCK_ROWS, view->rows - row);
        eco_grid grid = {{view->x, view->z + (double)row * view->pixel,
                          (double)view->columns * view->pixel, (double)rows * view->pixel},
                         view->columns,
                         rows};
        eco_world_sample_grid(self->scene.world, &grid, 1, &(const char *){"map"}, &self->picture,
                              &self->scene.listener);
    }
}

static void close_world(void *context) {
    session *self = context;
    eco_world_close(self->scene.world);
    self->scene.world = NULL;
}

static void draw_cold(void *context) {
    bench_reopen(context);
    draw(context);
}

static void draw_edited(void *context) {
    session *self = context;
    char text[TEXT_SIZE];
    const char *setting = text;
    /* Far from the last, and new for 40 rounds. */
    int digits = 10 + ++self->round * 17 % 40;
    (void)snprintf(text, sizeof text, "%s=%s%d", self->path, self->stem, digits);
    eco_options options = self->scene.options;
    options.sources.settings = &setting;
    options.sources.setting_count = 1;
    eco_world *edited = eco_world_reload(self->scene.world, &options, self->scene.listener.report);
    eco_world_close(self->scene.world);
    self->scene.world = edited;
    draw(self);
}

static void draw_panned(void *context) {
    session *self = context;
    self->view.x += self->view.pixel / 2;
    draw(self);
}

static void measure(bench_run *bench, session *self, const char *task, void (*run)(void *)) {
    char name[TEXT_SIZE];
    (void)snprintf(name, sizeof name, "viewer.%s.%s", self->view.name, task);
    if (run != draw_cold && !self->scene.world && bench_wants(bench, name)) {
        draw_cold(self);
    }
    size_t pixels = self->view.columns * self->view.rows;
    bench_measure(bench, &(bench_case){name, self->view.columns, (double)pixels, "pixel", run,
                                       run == draw_cold ? close_world : NULL, self});
}

BENCH(viewer) {
    static const window views[] = {{"whole", 0, 0, 22.5, 728, 728},
                                   {"close", 7680, 9984, 2, 1280, 768}};
    /* Each changes both pictures. */
    static const char *const edits[][3] = {{"colour", "biomes.steppe.color", "#aaa0"},
                                           {"claim", "biomes.cliffs.where.slope.min", "1."},
                                           {"trees", "trees.steppe.density", ""}};
    for (size_t i = 0; i < ECO_COUNT(views); i++) {
        session self = {{bench_options(bench, "continent"), bench_listener(bench)},
                        views[i],
                        .picture =
                            bench_allocate(views[i].columns * BLOCK_ROWS, sizeof(eco_color))};
        eco_options *options = &self.scene.options;
        options->seed = "1"; /* for the close view */
        options->sources.plugins_in_place = false;
        options->recent_bytes = options->memory_bytes / 4;
        measure(bench, &self, "cold", draw_cold);
        for (size_t edit = 0; edit < ECO_COUNT(edits); edit++) {
            self.path = edits[edit][1];
            self.stem = edits[edit][2];
            measure(bench, &self, edits[edit][0], draw_edited);
        }
        measure(bench, &self, "pan", draw_panned);
        close_world(&self);
        free(self.picture);
    }
}
