/* An export has files for outputs, so it is verified by writing them more than once. */
#include "verify.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEVERAL_THREADS = 4, OPEN_FOLDERS = 16 };

static const struct attempt {
    int threads;
    const char *fault;
} attempts[] = {{1},
                {1, "keeps state between calls"},
                {SEVERAL_THREADS, "depends on how its work is divided among threads"}};

static FILE *open_written(eco_job *job, const char *folder, size_t attempt, const char *name) {
    return fopen(eco_job_format(job, "%s/%zu/%s", folder, attempt, name), "rb");
}

/* Whether an attempt wrote a file as the first did. `*same` is how many of its bytes agree. */
static bool is_repeated(eco_job *job, const char *folder, size_t attempt, const char *name,
                        size_t *same) {
    FILE *files[] = {open_written(job, folder, 0, name), open_written(job, folder, attempt, name)};
    bool agree = files[0] && files[1];
    for (*same = 0; agree; ++*same) {
        int byte = getc_unlocked(files[0]);
        agree = byte == getc_unlocked(files[1]);
        if (!agree || byte == EOF) {
            break;
        }
    }
    for (size_t i = 0; i < ECO_COUNT(files); i++) {
        if (files[i]) {
            (void)fclose(files[i]);
        }
    }
    return agree;
}

static size_t compare(eco_job *job, const eco_stage_entry *format, const char *folder,
                      size_t attempt) {
    json_t *manifest =
        eco_read_json(job, eco_job_format(job, "%s/%zu", folder, attempt), "manifest.json");
    const json_t *files = json_object_get(manifest, "files");
    size_t compared = 0;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        size_t same = 0;
        if (!is_repeated(job, folder, attempt, name, &same)) {
            eco_error(job->report, (eco_place){format->origin, 0, 0},
                      "export \"%s\" %s: %s differs from byte %zu when it is written again",
                      format->stage->name, attempts[attempt].fault, name, same);
            break;
        }
        compared += same;
    }
    json_decref(manifest);
    return compared;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

/* What an export tells its user about files that are thrown away is of no use here. */
static void pass_on_faults(void *report, const eco_message *message) {
    if (message->severity != ECO_NOTE) {
        eco_report_add(report, message->severity, message->place, "%s", message->text);
    }
}

size_t eco_verify_export(eco_job *job, const eco_stage_entry *format, const char *world,
                         const eco_listener *listener) {
    char *folder = eco_temporary_pattern(job);
    if (!mkdtemp(folder)) {
        eco_error(job->report, ECO_NOWHERE, "cannot make %s: %s", folder, strerror(errno));
        return 0;
    }
    eco_listener quiet = *listener;
    quiet.report = eco_report_create_log(pass_on_faults, job->report);
    if (!quiet.report) {
        eco_out_of_memory(job->report);
    }
    eco_world *opened = NULL;
    size_t compared = 0;
    for (size_t i = 0; i < ECO_COUNT(attempts) && eco_report_errors(job->report) == 0; i++) {
        if (!opened || attempts[i].threads != job->options.threads) {
            eco_world_close(opened);
            job->options.threads = attempts[i].threads;
            opened = eco_job_world(job, world);
        }
        if (!opened) {
            break;
        }
        eco_area all = eco_world_describe(opened)->area;
        eco_area middle = {all.x + all.width * 0.4, all.z + all.depth * 0.4, all.width / 8,
                           all.depth / 8};
        eco_export request = {{middle, 257, 257},
                              eco_job_format(job, "%s/%zu", folder, i),
                              &format->stage->name,
                              1,
                              .loose_size = true};
        if (eco_world_export(opened, &request, &quiet)) {
            compared += i > 0 ? compare(job, format, folder, i) : 0;
        } else if (eco_report_errors(job->report) == 0) {
            /* The one failure that a log does not hear. */
            eco_error(job->report, ECO_NOWHERE, "cancelled");
        }
    }
    eco_report_destroy(quiet.report);
    eco_world_close(opened);
    (void)nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return compared;
}
