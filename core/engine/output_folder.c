/* A folder of output. Files are written into a hidden folder inside it and renamed into place only
 * when all are whole, so a run that fails leaves what was there. */
#include "engine/manifest.h"
#include "engine/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct folder_output {
    eco_output output;
    const char *staging; /* NULL until the lock is held */
    bool opened;
    int descriptor;
    json_t *owned; /* the names that the earlier manifest lists, as keys */
    eco_made made;
} folder_output;

static const char *path_of(const eco_output *output, const char *name) {
    return eco_arena_format(output->arena, "%s%s", output->prefix, name);
}

static bool fail(const eco_output *output, const char *action, const char *name, int error) {
    const char *path = path_of(output, name);
    return path ? eco_cannot(output->report, action, path, error)
                : eco_out_of_memory(output->report);
}

static bool exists(const folder_output *self, const char *name) {
    struct stat status;
    return fstatat(self->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool refuse_foreign(const eco_output *output, const char *name) {
    return eco_error(output->report, ECO_NOWHERE,
                     "%s%s is in the way, and Ecotone did not write it: move it, or choose another "
                     "folder",
                     output->prefix, name);
}

/* Learns from the earlier manifest which files are Ecotone's to replace. */
static bool read_ownership(folder_output *self) {
    const eco_output *output = &self->output;
    if (!exists(self, ECO_MANIFEST)) {
        return true;
    }
    int descriptor = openat(self->descriptor, ECO_MANIFEST, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return fail(output, "read", ECO_MANIFEST, errno);
    }
    json_t *manifest = json_loadfd(descriptor, 0, NULL);
    close(descriptor);
    const json_t *lists[] = {json_object_get(manifest, "files"),
                             json_object_get(manifest, "earlier_files")};
    bool ours = json_is_array(lists[0]) && json_object_get(manifest, "fingerprint");
    int faults = json_object_set_new(self->owned, ECO_MANIFEST, json_null());
    for (size_t list = 0; list < ECO_COUNT(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            const char *name = json_string_value(json_array_get(lists[list], i));
            faults |= name ? json_object_set_new(self->owned, name, json_null()) : 0;
        }
    }
    json_decref(manifest);
    return ours ? !faults || eco_out_of_memory(output->report)
                : refuse_foreign(output, ECO_MANIFEST);
}

static bool start(folder_output *self, const char *folder) {
    eco_output *output = &self->output;
    output->prefix = eco_arena_format(output->arena, "%s/", folder);
    self->owned = json_object();
    const char *staging = output->prefix ? path_of(output, ".ecotone-staging") : NULL;
    if (!staging || !self->owned) {
        return eco_out_of_memory(output->report);
    }
    if (!eco_make_folders(staging, &self->made, output->arena, output->report)) {
        return false;
    }
    self->descriptor = open(folder, O_DIRECTORY | O_CLOEXEC);
    self->opened = self->descriptor >= 0;
    if (!self->opened) {
        return eco_cannot(output->report, "write in", folder, errno);
    }
    if (flock(self->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return eco_error(output->report, ECO_NOWHERE, "another run is writing in %s", folder);
    }
    self->staging = staging;
    /* A run that was killed leaves it behind. */
    eco_remove_staging(staging);
    return read_ownership(self) &&
           (mkdir(staging, 0777) == 0 || eco_cannot(output->report, "write in", folder, errno));
}

static bool open_file(eco_output *output, eco_file *file) {
    const folder_output *self = (const folder_output *)output;
    struct stat status;
    if (fstatat(self->descriptor, file->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (S_ISDIR(status.st_mode) || !json_object_get(self->owned, file->name))) {
        return refuse_foreign(output, file->name);
    }
    return eco_output_stage(
        output, file, eco_arena_format(output->arena, "%s/%zu", self->staging, output->file_count));
}

/* Files of earlier runs stay where they are, and stay Ecotone's to replace. */
static bool list_earlier_files(const folder_output *self, json_t *manifest) {
    json_t *earlier = json_array();
    int faults = 0;
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(self->owned, name, unused) {
        if (!json_object_get(self->output.taken, name) && strcmp(name, ECO_MANIFEST) != 0 &&
            exists(self, name)) {
            faults |= json_array_append_new(earlier, json_string(name));
        }
    }
    if (json_array_size(earlier) > 0) {
        faults |= json_object_set(manifest, "earlier_files", earlier);
    }
    json_decref(earlier);
    return !faults || eco_out_of_memory(self->output.report);
}

static bool commit(eco_output *output, json_t *manifest) {
    folder_output *self = (folder_output *)output;
    bool sound = eco_output_list(output, manifest, false) && list_earlier_files(self, manifest) &&
                 eco_output_finish(output, eco_json_spell(manifest, output->arena, output->report));
    for (size_t i = 0; sound && i < output->file_count; i++) {
        const char *name = output->files[i]->name;
        sound = !strchr(name, '/') ||
                eco_make_folders(path_of(output, name), &self->made, output->arena, output->report);
    }
    for (size_t i = 0; sound && i < output->file_count; i++) {
        const eco_file *file = output->files[i];
        sound = renameat(AT_FDCWD, file->staged, self->descriptor, file->name) == 0 ||
                fail(output, "replace", file->name, errno);
    }
    return sound;
}

static void close_folder(eco_output *output) {
    folder_output *self = (folder_output *)output;
    if (self->staging) {
        eco_remove_staging(self->staging);
    }
    if (self->opened) {
        close(self->descriptor);
    }
    /* Only those that are still empty go. */
    while (self->made.count > 0) {
        (void)rmdir(self->made.folders[--self->made.count]);
    }
    json_decref(self->owned);
}

eco_output *eco_output_to_folder(const char *folder, eco_report *report) {
    static const eco_destination destination = {open_file, commit, close_folder};
    if (!folder || !*folder) {
        eco_error(report, ECO_NOWHERE, "no output folder was named");
        return NULL;
    }
    folder_output *self = eco_output_begin(&destination, sizeof *self, report);
    if (self && !start(self, folder)) {
        eco_output_close(&self->output);
        return NULL;
    }
    return (eco_output *)self;
}
