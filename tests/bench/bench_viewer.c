/* What the viewer asks of the engine for a window of the continent, on one thread: every tile from
 * cold, again after an edit, and new tiles as in a pan. tests/browser/measure.cjs times the same
 * from the saving of a file to the page's last pixel. */
#include "bench.h"

#include <ecotone/ecotone.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, TEXT_SIZE = 160 };

typedef struct window {
    const char *name;
    double x;
    double z;
    double pixel;
    size_t across; /* tiles */
    size_t down;
} window;

typedef struct session {
    window view;
    const char *path; /* that the edit sets */
    const char *stem; /* of its value, which ends in two digits */
    int round;
    eco_report *report;
    eco_world *world;
    void *picture;
} session;

static void require(const session *self, bool sound) {
    if (!sound) {
        size_t count = eco_report_count(self->report);
        bench_fail("%s", count ? eco_report_message(self->report, count - 1)->line : "no memory");
    }
}

static eco_options viewers_options(void) {
    eco_options options = eco_options_defaults();
    options.sources.world = "continent";
    options.threads = 1;
    options.recent_bytes = options.memory_bytes / 4;
    return options;
}

static void draw(session *self) {
    const window *view = &self->view;
    const char *layer = "map";
    double width = SIDE * view->pixel;
    for (size_t row = 0; row < view->down; row++) {
        for (size_t column = 0; column < view->across; column++) {
            eco_grid grid = {
                {view->x + (double)column * width, view->z + (double)row * width, width, width},
                SIDE,
                SIDE};
            require(self, eco_world_sample_grid(self->world, &grid, 1, &layer, &self->picture,
                                                &(eco_listener){self->report}));
        }
    }
}

static void close_world(void *context) {
    session *self = context;
    eco_world_close(self->world);
    self->world = NULL;
}

static void draw_cold(void *context) {
    session *self = context;
    eco_options options = viewers_options();
    self->world = eco_world_open(&options, self->report);
    require(self, self->world != NULL);
    draw(self);
}

static void draw_edited(void *context) {
    session *self = context;
    char text[TEXT_SIZE];
    const char *setting = text;
    /* Far from the last, and new for 40 rounds. */
    int digits = 10 + ++self->round * 17 % 40;
    (void)snprintf(text, sizeof text, "%s=%s%d", self->path, self->stem, digits);
    eco_options options = viewers_options();
    options.sources.settings = &setting;
    options.sources.setting_count = 1;
    eco_world *edited = eco_world_reload(self->world, &options, self->report);
    require(self, edited != NULL);
    eco_world_close(self->world);
    self->world = edited;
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
    if (run != draw_cold && !self->world && bench_wants(bench, name)) {
        draw_cold(self);
    }
    size_t tiles = self->view.across * self->view.down;
    bench_measure(bench, &(bench_case){name, tiles, (double)tiles, "tile", run,
                                       run == draw_cold ? close_world : NULL, self});
}

BENCH(viewer) {
    static const window views[] = {{"whole", 0, 0, 21.5, 3, 3}, {"close", 7680, 9728, 2, 5, 4}};
    /* Each changes both pictures. */
    static const char *const edits[][3] = {{"colour", "biomes.steppe.color", "#aaa0"},
                                           {"claim", "biomes.cliffs.where.slope.min", "1."},
                                           {"trees", "trees.steppe.density", ""}};
    for (size_t i = 0; i < ECO_COUNT(views); i++) {
        session self = {views[i], .report = eco_report_create(),
                        .picture = bench_allocate((size_t)SIDE * SIDE, sizeof(eco_color))};
        require(&self, self.report != NULL);
        measure(bench, &self, "cold", draw_cold);
        for (size_t edit = 0; edit < ECO_COUNT(edits); edit++) {
            self.path = edits[edit][1];
            self.stem = edits[edit][2];
            measure(bench, &self, edits[edit][0], draw_edited);
        }
        measure(bench, &self, "pan", draw_panned);
        close_world(&self);
        eco_report_destroy(self.report);
        free(self.picture);
    }
}
