/* Opens shared objects. The static library has package/linked.c in place of this file. */
#include "registry/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_PLUGIN_BYTES ((size_t)256 << 20)

/* dlopen crashes on a file that is cut short or has stretches of zeros, as one does while it is
 * being written. The table of sections comes last. */
static bool is_whole(eco_bytes file) {
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    if (file.size < sizeof header) {
        return false;
    }
    memcpy(&header, file.bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shoff > file.size ||
        header.e_shnum * sizeof names > file.size - header.e_shoff ||
        header.e_shstrndx >= header.e_shnum) {
        return false;
    }
    memcpy(&names, file.bytes + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    return names.sh_type == SHT_STRTAB;
}

static bool is_loaded(const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (handle) {
        dlclose(handle);
    }
    return handle != NULL;
}

/* Copies a plugin to a file in memory, whose path no loaded library has: dlopen would return that
 * library, and one that could not be unloaded keeps its path for good. Returns -1 on failure. */
static int copy_privately(eco_bytes file, char *path, size_t room) {
    int copy = memfd_create("ecotone-plugin", MFD_CLOEXEC);
    if (copy >= 0 && write(copy, file.bytes, file.size) != (ssize_t)file.size) {
        close(copy);
        return -1;
    }
    /* A debugger would take "self" for itself, and hang on a file of its own. */
    char process[12] = "";
    if (readlink("/proc/self", process, sizeof process - 1) <= 0) {
        (void)snprintf(process, sizeof process, "self");
    }
    while (copy >= 0) {
        (void)snprintf(path, room, "/proc/%s/fd/%d", process, copy);
        if (!is_loaded(path)) {
            break;
        }
        int higher = fcntl(copy, F_DUPFD_CLOEXEC, copy + 1);
        close(copy);
        copy = higher;
    }
    return copy;
}

/* A copy cannot find libraries by their place relative to the original, but can use those that the
 * original has brought in. */
static void *open_copy(const char *copy, const char *original) {
    void *handle = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        void *guide = dlopen(original, RTLD_NOW | RTLD_LOCAL);
        handle = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
        if (guide) {
            dlclose(guide);
        }
    }
    return handle ? handle : dlopen(copy, RTLD_NOW | RTLD_LOCAL); /* for its dlerror */
}

static const eco_library *find_library(const eco_registry *registry, eco_digest digest) {
    for (size_t i = 0; registry && i < registry->library_count; i++) {
        if (eco_digest_equal(registry->libraries[i].digest, digest)) {
            return &registry->libraries[i];
        }
    }
    return NULL;
}

/* Takes another reference to the earlier registry's private copy, if it has one. */
static bool share_library(const eco_loader *loader, eco_library *library) {
    const eco_library *same = find_library(loader->earlier, library->digest);
    struct link_map *loaded = NULL;
    if (same && same->handle && same->copy >= 0 &&
        dlinfo(same->handle, RTLD_DI_LINKMAP, (void *)&loaded) == 0) {
        library->handle = dlopen(loaded->l_name, RTLD_NOW | RTLD_NOLOAD);
        library->copy = library->handle ? fcntl(same->copy, F_DUPFD_CLOEXEC, 0) : -1;
    }
    return library->handle != NULL;
}

static bool open_library(eco_loader *loader, eco_library *library, eco_found found, eco_bytes file,
                         bool in_place) {
    eco_place place = {found.shown, 0, 0};
    char private_path[32];
    const char *path = in_place ? found.real : private_path;
    if (!is_whole(file)) {
        eco_loader_error(loader, place, "this is not a shared object, or only part of one");
        return false;
    }
    if (!in_place) {
        library->copy = copy_privately(file, private_path, sizeof private_path);
        if (library->copy < 0) {
            eco_loader_error(loader, place, "cannot copy the plugin: %s", strerror(errno));
            return false;
        }
        if (access(private_path, F_OK) != 0) {
            eco_loader_error(loader, place,
                             "cannot load the plugin, since its private copy is reached through "
                             "/proc/self/fd: mount /proc");
            return false;
        }
    }
    library->handle = in_place ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : open_copy(path, found.real);
    if (!library->handle) {
        const char *why = dlerror();
        size_t skip = strncmp(why, path, strlen(path)) == 0 ? strlen(path) + strlen(": ") : 0;
        eco_loader_error(loader, place, "cannot load the plugin: %s", why + skip);
        return false;
    }
    return true;
}

static bool load_bytes(eco_loader *loader, eco_found found, eco_bytes file, bool in_place) {
    eco_registry *registry = loader->registry;
    eco_library fresh = {.copy = -1};
    eco_digest_bytes(&fresh.digest, file.bytes, file.size);
    if (find_library(registry, fresh.digest)) {
        return true;
    }
    if (!ECO_PUSH(loader, loader->arena, registry->libraries, registry->library_count, fresh)) {
        return false;
    }
    eco_library *library = &registry->libraries[registry->library_count - 1];
    if (!share_library(loader, library) && !open_library(loader, library, found, file, in_place)) {
        return false;
    }
    const eco_plugin *plugin = dlsym(library->handle, "ecotone_plugin");
    if (!plugin) {
        return eco_loader_error(
            loader, (eco_place){found.shown, 0, 0},
            "this is not an Ecotone plugin, as it has no symbol \"ecotone_plugin\": "
            "define that with ECO_PLUGIN");
    }
    return eco_admit_plugin(loader, plugin, found.shown, library->digest);
}

static void load_plugin(eco_loader *loader, eco_found found, bool in_place) {
    const char *real = eco_real_path(loader, found.real);
    found.real = real ? real : found.real;
    eco_arena *arena = eco_arena_create();
    if (!arena) {
        eco_out_of_memory(loader->report);
        return;
    }
    eco_bytes file = eco_read_whole(found, MOST_PLUGIN_BYTES, ECO_NOWHERE, arena, loader->report);
    if (!file.bytes || !load_bytes(loader, found, file, in_place)) {
        eco_loader_unread(loader, file);
    }
    eco_arena_destroy(arena);
}

void eco_load_plugins(eco_loader *loader, const char *folder, bool in_place) {
    eco_found found = {eco_loader_format(loader, "%s", folder), folder};
    struct stat status;
    if (stat(folder, &status) == 0 && S_ISREG(status.st_mode)) {
        load_plugin(loader, found, in_place);
        return;
    }
    eco_labels names;
    if (!eco_list_folder(loader, found, &names)) {
        eco_loader_unread(loader, (eco_bytes){0});
        return;
    }
    bool any = false;
    for (size_t i = 0; i < names.count; i++) {
        if (eco_has_extension(names.names[i], "so")) {
            load_plugin(loader, eco_found_in(loader, found, names.names[i]), in_place);
            any = true;
        }
    }
    if (!any) {
        eco_report_add(loader->report, ECO_WARNING, (eco_place){folder, 0, 0},
                       "this folder holds no plugin: name the one with the built .so files");
    }
}

const char *eco_library_file(void) {
    /* Its address tells which file this code was loaded from. */
    static const char landmark = 0;
    Dl_info library = {0};
    return dladdr(&landmark, &library) ? library.dli_fname : "";
}

void eco_load_shipped_plugins(eco_loader *loader, const char *library_folder, bool in_place) {
    eco_load_plugins(loader, eco_loader_format(loader, "%s/ecotone", library_folder), in_place);
}

void eco_unload_plugins(const eco_registry *registry) {
    for (size_t i = registry->library_count; i-- > 0;) {
        const eco_library *library = &registry->libraries[i];
        if (library->handle) {
            dlclose(library->handle);
        }
        if (library->copy >= 0) {
            close(library->copy);
        }
    }
}
