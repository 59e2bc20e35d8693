/* Stands in for registry/plugins.c in the static library, whose plugins are part of the program. */
#include "registry/loader.h"

#include "shipped_plugins.h"

#define DECLARE(name) extern const eco_plugin eco_plugin_##name;
#define POINT_TO(name) &eco_plugin_##name,

ECO_SHIPPED_PLUGINS(DECLARE)

const char *eco_library_file(void) {
    return "/proc/self/exe";
}

void eco_load_shipped_plugins(eco_loader *loader, const char *library_folder, bool in_place) {
    static const eco_plugin *const shipped[] = {ECO_SHIPPED_PLUGINS(POINT_TO)};
    (void)library_folder;
    (void)in_place;
    for (size_t i = 0; i < ECO_COUNT(shipped); i++) {
        eco_admit_linked(loader, shipped[i]);
    }
}

void eco_load_plugins(eco_loader *loader, const char *folder, bool in_place) {
    (void)in_place;
    eco_loader_error(loader, (eco_place){folder, 0, 0},
                     "the static library loads no plugin: link it into the program, and name it in "
                     "eco_sources.linked");
    eco_loader_unread(loader, (eco_bytes){0});
}

void eco_unload_plugins(const eco_registry *registry) {
    (void)registry;
}
