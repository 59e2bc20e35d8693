/* Loads the input as a mod's one file, with the shipped stages and kinds, and wires every world. */
#include "engine/plan.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PLUGINS = 64 };

static const eco_plugin *plugins[MOST_PLUGINS + 1];
static char folder[] = P_tmpdir "/ecotone-fuzz-XXXXXX";
static char path[sizeof folder + sizeof INPUT];
static char parent[sizeof path];

static void require(bool holds, const char *what) {
    if (!holds) {
        (void)fprintf(stderr, "failed: %s\n", what);
        abort();
    }
}

static void remove_mod(void) {
    (void)remove(path);
    (void)remove(parent);
    (void)remove(folder);
}

/* Whether the mods load and every world can be wired. */
static bool load(const eco_sources *sources, eco_report *report) {
    eco_registry *registry = eco_registry_open_bare(sources, plugins, report);
    bool sound = registry != NULL;
    for (size_t i = 0; registry && eco_registry_blueprint(registry, i); i++) {
        eco_plan plan;
        sound &=
            eco_plan_build(&plan, registry, eco_registry_blueprint(registry, i), 1, true, report);
        eco_plan_release(&plan);
    }
    eco_registry_close(registry);
    return sound;
}

/* An error in the ground would pass for the message of every input that fails without one. */
static void check_ground(void) {
    eco_report *report = eco_report_create();
    bool sound = load(&(eco_sources){(const char *const[]){GROUND}, 1}, report);
    for (size_t i = 0; i < eco_report_count(report); i++) {
        (void)fprintf(stderr, "%s\n", eco_report_message(report, i)->line);
    }
    require(sound && eco_report_errors(report) == 0, "the ground alone has no errors");
    eco_report_destroy(report);
}

static void start(void) {
    glob_t found;
    require(glob(PLUGINS "/*.so", 0, NULL, &found) == 0 && found.gl_pathc <= MOST_PLUGINS, PLUGINS);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        void *library = dlopen(found.gl_pathv[i], RTLD_NOW);
        require(library, found.gl_pathv[i]);
        plugins[i] = dlsym(library, "ecotone_plugin");
    }
    globfree(&found);
    check_ground();
    require(mkdtemp(folder) && atexit(remove_mod) == 0, folder);
    (void)snprintf(path, sizeof path, "%s/%s", folder, INPUT);
    (void)snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(path, '/') - path), path);
    require(mkdir(parent, 0700) == 0, parent);
}

/* libFuzzer follows only the libraries that are loaded by the time that this returns. */
int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, path);
    eco_report *report = eco_report_create();
    bool sound = load(&(eco_sources){(const char *const[]){GROUND, folder}, 2}, report);
    require(sound || eco_report_errors(report) > 0, "a failure has a message");
    for (size_t i = 0; i < eco_report_count(report); i++) {
        const eco_message *message = eco_report_message(report, i);
        require(!strchr(message->line, '\n') &&
                    (message->place.file || message->severity != ECO_ERROR),
                message->line);
    }
    eco_report_destroy(report);
    return 0;
}
