#include "engine/output.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool eco_cannot(eco_report *report, const char *action, const char *path, int error) {
    char reason[128];
    return eco_error(report, ECO_NOWHERE, "cannot %s %s: %s", action, path,
                     strerror_r(error, reason, sizeof reason));
}

static bool note_folder(eco_made *made, const char *folder, eco_arena *arena) {
    const char **folders = eco_arena_grow(arena, made->folders, made->count, sizeof *folders);
    if (folders) {
        folders[made->count++] = folder;
        made->folders = folders;
    }
    return folders != NULL;
}

bool eco_make_folders(const char *path, eco_made *made, eco_arena *arena, eco_report *report) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *folder = slash ? eco_arena_format(arena, "%.*s", (int)(slash - path), path) : path;
    if (!folder) {
        return eco_out_of_memory(report);
    }
    if (!slash || slash == path) {
        return true;
    }
    /* From the inside out, since most of a path is there already. */
    int error = mkdir(folder, 0777) == 0 ? 0 : errno;
    if (error == ENOENT) {
        if (!eco_make_folders(folder, made, arena, report)) {
            return false;
        }
        error = mkdir(folder, 0777) == 0 ? 0 : errno;
    }
    if (error == 0 && made && !note_folder(made, folder, arena)) {
        (void)remove(folder);
        return eco_out_of_memory(report);
    }
    return error == 0 || error == EEXIST || eco_cannot(report, "make the folder", folder, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    (void)remove(path);
    return 0;
}

void eco_remove_staging(const char *path) {
    enum { MOST_OPEN = 8 };
    (void)nftw(path, remove_entry, MOST_OPEN, FTW_DEPTH | FTW_PHYS);
}

void *eco_output_begin(const eco_destination *destination, size_t size, eco_report *report) {
    eco_arena *arena = eco_arena_create();
    eco_output *output = arena ? eco_arena_clear(arena, 1, size) : NULL;
    if (!output) {
        eco_arena_destroy(arena);
        eco_out_of_memory(report);
        return NULL;
    }
    *output = (eco_output){.destination = destination,
                           .arena = arena,
                           .report = report,
                           .prefix = "",
                           .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                           .taken = json_object()};
    if (!output->c_locale || !output->taken) {
        eco_output_close(output);
        eco_out_of_memory(report);
        return NULL;
    }
    return output;
}

void eco_output_close(eco_output *output) {
    if (!output) {
        return;
    }
    for (size_t i = 0; i < output->file_count; i++) {
        eco_file_close(output->files[i]);
        free(output->files[i]->bytes);
    }
    if (output->destination->close) {
        output->destination->close(output);
    }
    if (output->c_locale) {
        freelocale(output->c_locale);
    }
    json_decref(output->taken);
    eco_arena_destroy(output->arena);
}

bool eco_stays_inside(const char *name) {
    size_t length = strlen(name);
    return length > 0 && !strchr("./", name[0]) && name[length - 1] != '/' && !strstr(name, "/.") &&
           !strstr(name, "//");
}

static bool claim_name(eco_output *output, const char *name) {
    if (!eco_stays_inside(name)) {
        return eco_error(output->report, ECO_NOWHERE, "\"%s\" cannot name an output file", name);
    }
    if (json_object_get(output->taken, name)) {
        return eco_error(output->report, ECO_NOWHERE, "two outputs would both be written to %s%s",
                         output->prefix, name);
    }
    return json_object_set_new(output->taken, name, json_null()) == 0 ||
           eco_out_of_memory(output->report);
}

eco_file *eco_output_create(eco_output *output, const char *name, bool shared) {
    if (!claim_name(output, name)) {
        return NULL;
    }
    eco_arena *arena = output->arena;
    eco_file **files = eco_arena_grow(arena, output->files, output->file_count, sizeof *files);
    eco_file *file = ECO_TAKE(arena, eco_file, 1);
    const char *kept = eco_arena_format(arena, "%s", name);
    if (!files || !file || !kept) {
        eco_out_of_memory(output->report);
        return NULL;
    }
    *file = (eco_file){output, kept, shared};
    if (!output->destination->open(output, file)) {
        return NULL;
    }
    output->files = files;
    files[output->file_count++] = file;
    return file;
}

static bool cannot_write(const eco_file *file, int error) {
    const eco_output *output = file->output;
    const char *path = eco_arena_format(output->arena, "%s%s", output->prefix, file->name);
    return path && error != ENOMEM ? eco_cannot(output->report, "write", path, error)
                                   : eco_out_of_memory(output->report);
}

bool eco_output_stage(eco_output *output, eco_file *file, const char *path) {
    if (!path) {
        return eco_out_of_memory(output->report);
    }
    file->staged = path;
    file->stream = fopen(path, "wbxe");
    return file->stream || cannot_write(file, errno);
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
        sound = sound && (!file->error || cannot_write(file, file->error));
    }
    return sound;
}

bool eco_output_list(const eco_output *output, json_t *manifest, bool apart) {
    json_t *own = json_array();
    json_t *shared = json_array();
    int faults = 0;
    for (size_t i = 0; i < output->file_count; i++) {
        const eco_file *file = output->files[i];
        faults |=
            json_array_append_new(apart && file->shared ? shared : own, json_string(file->name));
    }
    faults |= json_object_set_new(manifest, "files", own);
    if (json_array_size(shared) > 0) {
        faults |= json_object_set(manifest, "shared_files", shared);
    }
    json_decref(shared);
    return !faults || eco_out_of_memory(output->report);
}

bool eco_output_finish(eco_output *output, const char *manifest) {
    eco_file *file = manifest ? eco_output_create(output, ECO_MANIFEST, false) : NULL;
    if (file) {
        eco_file_write(file, manifest, strlen(manifest));
    }
    return file && eco_output_flush(output);
}
