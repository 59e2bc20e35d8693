/* Paths, folders and whole files. */
#include "registry/loader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_DATA_BYTES ((size_t)2048 << 20)

/* Returns what went wrong, or NULL. */
static const char *read_open_file(int descriptor, size_t limit, eco_arena *arena,
                                  eco_bytes *whole) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return "it is not a regular file";
    }
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        const char *why =
            eco_arena_format(arena, "it is larger than the limit of %zu MiB", limit >> 20);
        return why ? why : "it is too large";
    }
    char *bytes = ECO_TAKE(arena, char, size + 1);
    if (!bytes) {
        return "out of memory";
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = read(descriptor, bytes + done, size - done);
        if (got <= 0) {
            return got < 0 ? strerror(errno) : "it changed while it was being read";
        }
        done += (size_t)got;
    }
    bytes[size] = '\0';
    *whole = (eco_bytes){bytes, size};
    return NULL;
}

eco_bytes eco_read_whole(eco_found file, size_t limit, eco_place blame, eco_arena *arena,
                         eco_report *report) {
    eco_bytes whole = {0};
    /* Opening a pipe must not wait, and a link put in the file's place must not be followed. */
    int descriptor = open(file.real, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    const char *problem =
        descriptor < 0 ? strerror(errno) : read_open_file(descriptor, limit, arena, &whole);
    if (problem) {
        eco_error(report, blame, "cannot read \"%s\": %s", file.shown, problem);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return whole;
}

const char *eco_registry_read_file(const eco_value *file, eco_arena *arena, size_t *size,
                                   eco_report *report) {
    eco_found found = {file->text, file->text};
    eco_bytes whole = eco_read_whole(found, MOST_DATA_BYTES, file->place, arena, report);
    *size = whole.size;
    return whole.bytes;
}

const char *eco_real_path(eco_loader *loader, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? eco_loader_format(loader, "%s", real) : NULL;
}

const char *eco_folder_of(eco_loader *loader, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return ".";
    }
    return slash == path ? "/" : eco_loader_format(loader, "%.*s", (int)(slash - path), path);
}

bool eco_is_inside(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool eco_has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void eco_sort_names(const char **names, size_t count) {
    eco_sort((void *)names, count, sizeof *names, compare_names);
}

bool eco_list_folder(eco_loader *loader, eco_found folder, eco_labels *names) {
    *names = (eco_labels){0};
    DIR *listing = opendir(folder.real);
    if (!listing) {
        return eco_loader_error(loader, ECO_NOWHERE, "cannot read the folder \"%s\": %s",
                                folder.shown, strerror(errno));
    }
    const char **list = NULL;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        /* Editors mark their lock files and backups in these ways, or with a further extension. */
        if (!strchr(".~", entry->d_name[0]) && entry->d_name[strlen(entry->d_name) - 1] != '~') {
            const char *name = eco_loader_format(loader, "%s", entry->d_name);
            ECO_PUSH(loader, loader->scratch, list, names->count, name);
        }
    }
    closedir(listing);
    eco_sort_names(list, names->count);
    names->names = list;
    return true;
}

static const char *join(eco_loader *loader, const char *folder, const char *name) {
    bool closed = *folder && folder[strlen(folder) - 1] == '/';
    return eco_loader_format(loader, "%s%s%s", folder, closed ? "" : "/", name);
}

eco_found eco_found_in(eco_loader *loader, eco_found folder, const char *name) {
    return (eco_found){join(loader, folder.shown, name), join(loader, folder.real, name)};
}
