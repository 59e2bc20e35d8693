/* `ecotone new`: copies a template, and adds the files that editors need. The folder's name goes
 * into no file, since a mod is named after its folder anyway. */
#include "generated.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct scaffold {
    eco_job *job;
    const eco_registry *registry;
    json_t *files;
    const char **made; /* files and folders in the order of their making, to undo a failure */
    size_t made_count;
} scaffold;

static bool is_sound(const scaffold *work) {
    return eco_report_errors(work->job->report) == 0;
}

static void note_made(scaffold *work, const char *path) {
    work->made = eco_need(
        eco_arena_grow(work->job->arena, (void *)work->made, work->made_count, sizeof path));
    work->made[work->made_count++] = path;
}

static void make_parents(scaffold *work, const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = eco_job_format(work->job, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0777) == 0) {
            note_made(work, folder);
        } else if (errno != EEXIST) {
            eco_error(work->job->report, ECO_NOWHERE, "cannot make the folder \"%s\": %s", folder,
                      strerror(errno));
            return;
        }
    }
}

/* Writes what `generate` gives, or else a copy of `source`. */
static void add_file(scaffold *work, const char *name, const char *source,
                     eco_generator *generate) {
    eco_job *job = work->job;
    const char *path = eco_job_format(job, "%s/%s", job->operands[1], name);
    if (is_sound(work)) {
        make_parents(work, path);
    }
    if (!is_sound(work)) {
        return;
    }
    FILE *out = fopen(path, "wbxe");
    if (!out) {
        eco_error(job->report, ECO_NOWHERE, "cannot make \"%s\": %s", path,
                  errno == EEXIST ? "it exists already; name a new folder" : strerror(errno));
        return;
    }
    note_made(work, path);
    if (generate) {
        generate(job, work->registry, out);
    } else {
        eco_copy_file(job, source, out);
    }
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        eco_error(job->report, ECO_NOWHERE, "cannot write \"%s\": %s", path, strerror(errno));
    }
    json_array_append_new(work->files, eco_json_text(name));
}

/* `inner` is a path within the template: empty, or ending with a slash. */
static void add_folder(scaffold *work, const char *template, const char *inner) {
    eco_job *job = work->job;
    const char *folder = eco_template_path(job, eco_job_format(job, "%s/%s", template, inner));
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        eco_error(job->report, ECO_NOWHERE, "cannot read \"%s\": %s; install Ecotone again", folder,
                  strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *source = eco_job_format(job, "%s%s", folder, name);
        struct stat status;
        if (stat(source, &status) != 0 || !S_ISDIR(status.st_mode)) {
            add_file(work, eco_job_format(job, "%s%s", inner, name), source, NULL);
        } else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            add_folder(work, template, eco_job_format(job, "%s%s/", inner, name));
        }
        free(entries[i]);
    }
    free((void *)entries);
}

/* A path as one word for a shell, and never an option. */
static const char *shell_word(eco_job *job, const char *path) {
    const char *word = *path == '-' ? "./" : "";
    if (!strpbrk(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")) {
        return eco_job_format(job, "%s%s", word, path);
    }
    for (const char *quote = strchr(path, '\''); quote; quote = strchr(path, '\'')) {
        word = eco_job_format(job, "%s%.*s'\\''", word, (int)(quote - path), path);
        path = quote + 1;
    }
    return eco_job_format(job, "'%s%s'", word, path);
}

static void print_next_steps(eco_job *job) {
    const char *folder = shell_word(job, job->operands[1]);
    eco_job_print(job, "made a %s in %s; to try it:", job->operands[0], folder);
    if (strcmp(job->operands[0], "mod") == 0) {
        eco_job_print(job, "  ecotone generate --mod %s", folder);
        return;
    }
    eco_job_print(job, "  cmake -S %s -B %s/build -DCMAKE_PREFIX_PATH=%s", folder, folder,
                  shell_word(job, eco_job_prefix(job)));
    eco_job_print(job, "  cmake --build %s/build", folder);
    eco_job_print(job, "  ecotone generate --plugins %s/build --mod %s", folder, folder);
}

static void run(eco_job *job) {
    const char *template = job->operands[0];
    if (!job->operands[1] || !*job->operands[1] ||
        (strcmp(template, "mod") != 0 && strcmp(template, "plugin") != 0)) {
        eco_job_misuse(job, "say what to make, and where: \"new mod DIR\" or \"new plugin DIR\"");
        return;
    }
    job->options.sources.world = ECO_DEFAULT_WORLD;
    eco_registry *registry = eco_registry_open(&job->options.sources, job->report);
    scaffold work = {job, registry, json_array()};
    add_folder(&work, template, "");
    add_folder(&work, "editors", "");
    add_file(&work, ".ecotone/ecotone.schema.json", NULL, eco_write_schema);
    add_file(&work, ".ecotone/ecotone.d.lua", NULL, eco_write_luals);
    if (is_sound(&work)) {
        json_object_set_new(job->result, "folder", eco_json_text(job->operands[1]));
        json_object_set(job->result, "files", work.files);
        if (!job->quiet && !job->json) {
            print_next_steps(job);
        }
    }
    while (!is_sound(&work) && work.made_count > 0) {
        remove(work.made[--work.made_count]);
    }
    json_decref(work.files);
    eco_registry_close(registry);
}

const eco_command eco_new_command = {
    .name = "new",
    .operands = "mod|plugin DIR",
    .most_operands = 2,
    .summary = "Make a mod or a plugin to start from",
    .details =
        "A mod adds a biome to the continent. A plugin is a CMake project with one stage, and\n"
        "a mod that swaps it in. Both are set up for editors. No file is ever overwritten.",
    .run = run};
