#include "engine/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGING ".ecotone-staging"

struct eco_file {
    eco_output *output;
    const char *name;
    const char *staged; /* relative to the folder */
    FILE *stream;       /* NULL once closed */
    int error;          /* of the first write that failed */
};

struct eco_output {
    eco_arena *arena;
    eco_report *report;
    const char *folder;
    int descriptor;
    bool locked;
    locale_t c_locale;
    json_t *owned; /* the names that the earlier manifest lists, as keys */
    json_t *taken; /* those of this run's files */
    size_t file_count;
    size_t closed_count;
    eco_file **files;
    size_t made_count; /* folders that this run made, outermost first */
    const char **made;
};

static bool fail(const eco_output *output, const char *action, const char *name, int error) {
    char reason[128];
    return eco_error(output->report, ECO_NOWHERE, "cannot %s %s%s%s: %s", action, output->folder,
                     name ? "/" : "", name ? name : "", strerror_r(error, reason, sizeof reason));
}

/* Makes each folder that comes before a slash in `path`. */
static bool make_folders(eco_output *output, const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char **made =
            eco_arena_grow(output->arena, output->made, output->made_count, sizeof *made);
        const char *folder = eco_arena_format(output->arena, "%.*s", (int)(slash - path), path);
        if (!made || !folder) {
            return eco_out_of_memory(output->report);
        }
        output->made = made;
        if (mkdir(folder, 0777) == 0) {
            made[output->made_count++] = folder;
        } else if (errno != EEXIST) {
            return fail(output, "make the folder", NULL, errno);
        }
    }
    return true;
}

static bool make_folders_for(eco_output *output, const char *name) {
    const char *path = eco_arena_format(output->arena, "%s/%s", output->folder, name);
    return path ? make_folders(output, path) : eco_out_of_memory(output->report);
}

/* This also clears up after a run that was killed. */
static void remove_staging(const eco_output *output) {
    int staging = openat(output->descriptor, STAGING, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = staging < 0 ? NULL : fdopendir(staging);
    if (listing) {
        for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
            (void)unlinkat(staging, entry->d_name, 0);
        }
        closedir(listing);
    } else if (staging >= 0) {
        close(staging);
    }
    (void)unlinkat(output->descriptor, STAGING, AT_REMOVEDIR);
}

static bool exists(const eco_output *output, const char *name) {
    struct stat status;
    return fstatat(output->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool refuse_foreign(const eco_output *output, const char *name) {
    return eco_error(
        output->report, ECO_NOWHERE,
        "%s/%s is in the way, and Ecotone did not write it: move it, or choose another "
        "folder",
        output->folder, name);
}

/* Learns from the earlier manifest which files are Ecotone's to replace. */
static bool read_ownership(eco_output *output) {
    if (!exists(output, ECO_MANIFEST)) {
        return true;
    }
    int descriptor = openat(output->descriptor, ECO_MANIFEST, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return fail(output, "read", ECO_MANIFEST, errno);
    }
    json_t *manifest = json_loadfd(descriptor, 0, NULL);
    close(descriptor);
    const json_t *lists[] = {json_object_get(manifest, "files"),
                             json_object_get(manifest, "earlier_files")};
    bool ours = json_is_array(lists[0]) && json_object_get(manifest, "fingerprint");
    int faults = json_object_set_new(output->owned, ECO_MANIFEST, json_null());
    for (size_t list = 0; list < ECO_COUNT(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            const char *name = json_string_value(json_array_get(lists[list], i));
            faults |= name ? json_object_set_new(output->owned, name, json_null()) : 0;
        }
    }
    json_decref(manifest);
    return ours ? !faults || eco_out_of_memory(output->report)
                : refuse_foreign(output, ECO_MANIFEST);
}

static bool start(eco_output *output) {
    if (!output->folder || !output->c_locale || !output->owned || !output->taken) {
        return eco_out_of_memory(output->report);
    }
    if (!make_folders_for(output, "")) {
        return false;
    }
    output->descriptor = open(output->folder, O_DIRECTORY | O_CLOEXEC);
    if (output->descriptor < 0) {
        return fail(output, "write in", NULL, errno);
    }
    if (flock(output->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return eco_error(output->report, ECO_NOWHERE, "another run is writing in %s",
                         output->folder);
    }
    output->locked = true;
    remove_staging(output);
    return read_ownership(output) && (mkdirat(output->descriptor, STAGING, 0777) == 0 ||
                                      fail(output, "write in", NULL, errno));
}

eco_output *eco_output_open(const char *folder, eco_report *report) {
    if (!folder || !*folder) {
        eco_error(report, ECO_NOWHERE, "no output folder was named");
        return NULL;
    }
    eco_arena *arena = eco_arena_create();
    eco_output *output = arena ? ECO_TAKE(arena, eco_output, 1) : NULL;
    if (!output) {
        eco_arena_destroy(arena);
        eco_out_of_memory(report);
        return NULL;
    }
    *output = (eco_output){.arena = arena,
                           .report = report,
                           .folder = eco_arena_format(arena, "%s", folder),
                           .descriptor = -1,
                           .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                           .owned = json_object(),
                           .taken = json_object()};
    if (!start(output)) {
        eco_output_close(output);
        return NULL;
    }
    return output;
}

void eco_output_close(eco_output *output) {
    if (!output) {
        return;
    }
    for (size_t i = output->closed_count; i < output->file_count; i++) {
        eco_file_close(output->files[i]);
    }
    if (output->locked) {
        remove_staging(output);
    }
    if (output->descriptor >= 0) {
        close(output->descriptor);
    }
    /* Only those that are still empty go. */
    while (output->made_count > 0) {
        (void)rmdir(output->made[--output->made_count]);
    }
    if (output->c_locale) {
        freelocale(output->c_locale);
    }
    json_decref(output->owned);
    json_decref(output->taken);
    eco_arena_destroy(output->arena);
}

/* No part of the name is empty or starts with a dot, so it cannot leave the folder. */
static bool stays_inside(const char *name) {
    size_t length = strlen(name);
    return length > 0 && !strchr("./", name[0]) && name[length - 1] != '/' && !strstr(name, "/.") &&
           !strstr(name, "//");
}

static bool claim_name(eco_output *output, const char *name) {
    if (!stays_inside(name)) {
        return eco_error(output->report, ECO_NOWHERE, "\"%s\" cannot name an output file", name);
    }
    if (json_object_get(output->taken, name)) {
        return eco_error(output->report, ECO_NOWHERE, "two outputs would both be written to %s/%s",
                         output->folder, name);
    }
    struct stat status;
    if (fstatat(output->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (S_ISDIR(status.st_mode) || !json_object_get(output->owned, name))) {
        return refuse_foreign(output, name);
    }
    return json_object_set_new(output->taken, name, json_null()) == 0 ||
           eco_out_of_memory(output->report);
}

eco_file *eco_output_create(eco_output *output, const char *name) {
    if (!claim_name(output, name)) {
        return NULL;
    }
    eco_arena *arena = output->arena;
    eco_file **files = eco_arena_grow(arena, output->files, output->file_count, sizeof *files);
    eco_file *file = ECO_TAKE(arena, eco_file, 1);
    const char *kept = eco_arena_format(arena, "%s", name);
    const char *staged = eco_arena_format(arena, STAGING "/%zu", output->file_count);
    if (!files || !file || !kept || !staged) {
        eco_out_of_memory(output->report);
        return NULL;
    }
    int descriptor =
        openat(output->descriptor, staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *file = (eco_file){output, kept, staged, descriptor < 0 ? NULL : fdopen(descriptor, "wb")};
    if (!file->stream) {
        fail(output, "write", name, errno);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return NULL;
    }
    output->files = files;
    files[output->file_count++] = file;
    return file;
}

void eco_file_write(eco_file *file, const void *bytes, size_t size) {
    if (!file->error && size > 0 && fwrite_unlocked(bytes, 1, size, file->stream) != size) {
        file->error = errno;
    }
}

void eco_file_print(eco_file *file, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    locale_t before = uselocale(file->output->c_locale);
    if (!file->error && vfprintf(file->stream, format, arguments) < 0) {
        file->error = errno;
    }
    uselocale(before);
    va_end(arguments);
}

void eco_file_close(eco_file *file) {
    if (file->stream && fclose(file->stream) != 0 && !file->error) {
        file->error = errno;
    }
    file->stream = NULL;
}

bool eco_output_flush(eco_output *output) {
    bool sound = true;
    for (; output->closed_count < output->file_count; output->closed_count++) {
        eco_file *file = output->files[output->closed_count];
        eco_file_close(file);
        sound = sound && (!file->error || fail(output, "write", file->name, file->error));
    }
    return sound;
}

/* Files of earlier runs stay where they are, and stay Ecotone's to replace. */
static bool list_files(const eco_output *output, json_t *manifest) {
    json_t *files = json_array();
    json_t *earlier = json_array();
    int faults = 0;
    for (size_t i = 0; i < output->file_count; i++) {
        faults |= json_array_append_new(files, json_string(output->files[i]->name));
    }
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(output->owned, name, unused) {
        if (!json_object_get(output->taken, name) && strcmp(name, ECO_MANIFEST) != 0 &&
            exists(output, name)) {
            faults |= json_array_append_new(earlier, json_string(name));
        }
    }
    faults |= json_object_set_new(manifest, "files", files);
    if (json_array_size(earlier) > 0) {
        faults |= json_object_set(manifest, "earlier_files", earlier);
    }
    json_decref(earlier);
    return !faults;
}

static bool write_manifest(eco_output *output, json_t *manifest) {
    char *text = list_files(output, manifest) ? json_dumps(manifest, JSON_INDENT(2)) : NULL;
    if (!text) {
        return eco_out_of_memory(output->report);
    }
    eco_file *file = eco_output_create(output, ECO_MANIFEST);
    if (file) {
        eco_file_print(file, "%s\n", text);
    }
    free(text);
    return file && eco_output_flush(output);
}

bool eco_output_commit(eco_output *output, json_t *manifest) {
    bool sound = write_manifest(output, manifest);
    for (size_t i = 0; sound && i < output->file_count; i++) {
        const char *name = output->files[i]->name;
        sound = !strchr(name, '/') || make_folders_for(output, name);
    }
    for (size_t i = 0; sound && i < output->file_count; i++) {
        const eco_file *file = output->files[i];
        sound = renameat(output->descriptor, file->staged, output->descriptor, file->name) == 0 ||
                fail(output, "replace", file->name, errno);
    }
    return sound;
}
