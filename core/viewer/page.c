/* The files of the page, which are read once, at the start. */
#include "server.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *type_of(const char *name) {
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < ECO_COUNT(types); i++) {
        if (strcmp(extension, types[i][0]) == 0) {
            return types[i][1];
        }
    }
    return NULL;
}

static const char *read_file(const char *path, eco_arena *arena, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return NULL;
    }
    struct stat status;
    *size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = ECO_TAKE(arena, char, *size);
    bool whole = bytes && fread(bytes, 1, *size, file) == *size;
    fclose(file);
    return whole ? bytes : NULL;
}

static bool add_file(eco_server *server, const char *folder, const char *name, const char *cure,
                     eco_report *report) {
    eco_arena *arena = server->arena;
    const char *path = eco_arena_format(arena, "%s/%s", folder, name);
    eco_page_file file = {eco_arena_format(arena, "/%s", name), type_of(name)};
    server->files = eco_arena_grow(arena, server->files, server->file_count, sizeof file);
    if (!path || !file.url || !server->files) {
        return eco_out_of_memory(report);
    }
    file.bytes = read_file(path, arena, &file.size);
    server->files[server->file_count++] = file;
    return file.bytes || eco_error(report, ECO_NOWHERE, "cannot read \"%s\": %s; %s", path,
                                   strerror(errno), cure);
}

bool eco_load_page(eco_server *server, eco_report *report) {
    const char *own = "install Ecotone again";
    const char *packaged = "install Leaflet, which Debian calls libjs-leaflet";
    const char *folder = eco_arena_format(server->arena, "%s/viewer", server->viewing->shared);
    if (!folder) {
        return eco_out_of_memory(report);
    }
    static const char *const names[] = {ECO_PAGE_FILES};
    for (size_t i = 0; i < ECO_COUNT(names); i++) {
        if (!add_file(server, folder, names[i], own, report)) {
            return false;
        }
    }
    return add_file(server, ECO_LEAFLET_FOLDER, "leaflet.js", packaged, report) &&
           add_file(server, ECO_LEAFLET_FOLDER, "leaflet.css", packaged, report);
}
