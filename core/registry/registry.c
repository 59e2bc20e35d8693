/* Opens a registry, and answers questions about it. */
#include "registry/loader.h"
#include "script/sandbox.h"

#include <locale.h>
#include <string.h>

/* In a build, the shipped mod's data is a link into the source tree, which is then its folder. */
static const char *find_content(eco_loader *loader, const char *content,
                                const char *library_folder) {
    const char *prefix = eco_folder_of(loader, library_folder);
    const char *data = content ? eco_loader_format(loader, "%s/data", content)
                               : eco_loader_format(loader, "%s/share/ecotone/data", prefix);
    const char *real = eco_real_path(loader, data);
    if (!real && !content) {
        /* The library may lie one folder deeper, as in lib/x86_64-linux-gnu. */
        real = eco_real_path(loader, eco_loader_format(loader, "%s/../share/ecotone/data", prefix));
    }
    if (!real) {
        eco_loader_error(loader, ECO_NOWHERE,
                         "cannot find the shipped worlds at \"%s\": install Ecotone again, or set "
                         "eco_sources.content to the folder that holds data and scripts",
                         data);
        return NULL;
    }
    return eco_folder_of(loader, real);
}

/* Loads the shipped plugins, and returns the folder of the shipped mod. */
static const char *load_shipped(eco_loader *loader, const eco_sources *sources) {
    const char *file = eco_real_path(loader, eco_library_file());
    const char *folder = file ? eco_folder_of(loader, file) : "";
    const char *content = find_content(loader, sources->content, folder);
    if (content) {
        eco_load_shipped_plugins(loader, folder, sources->plugins_in_place);
    }
    return content;
}

void eco_admit_linked(eco_loader *loader, const eco_plugin *plugin) {
    eco_digest digest = {0};
    eco_digest_text(&digest, plugin->name);
    eco_admit_plugin(loader, plugin, plugin->name, digest);
}

/* In order of their paths, since the first plugin to declare a key decides its default. */
static void load_named_plugins(eco_loader *loader, const eco_sources *sources) {
    const char **folders = ECO_SCRATCH(loader, const char *, sources->plugin_count);
    for (size_t i = 0; folders && i < sources->plugin_count; i++) {
        folders[i] = sources->plugins[i];
    }
    if (folders) {
        eco_sort_names(folders, sources->plugin_count);
    }
    for (size_t i = 0; folders && i < sources->plugin_count; i++) {
        eco_load_plugins(loader, folders[i], false);
    }
}

static void check_shelf(eco_loader *loader, eco_shelf *shelf) {
    const eco_value **items = ECO_KEEP(loader, const eco_value *, shelf->count);
    for (size_t i = 0; items && i < shelf->count; i++) {
        eco_check_definition(loader, shelf, &shelf->definitions[i]);
        if (shelf->definitions[i].value) {
            items[shelf->listing.count++] = shelf->definitions[i].value;
        }
    }
    eco_sort_by_key(items, shelf->listing.count);
    shelf->listing.items = items;
}

static bool load(eco_loader *loader, const eco_sources *sources, const eco_plugin *const *bare) {
    eco_add_core_kinds(loader);
    for (size_t i = 0; bare && bare[i]; i++) {
        eco_admit_linked(loader, bare[i]);
    }
    const char *shipped = bare ? NULL : load_shipped(loader, sources);
    if (!bare && !shipped) {
        return false;
    }
    for (size_t i = 0; i < sources->linked_count; i++) {
        eco_admit_linked(loader, sources->linked[i]);
    }
    load_named_plugins(loader, sources);
    loader->plugins_lost = loader->registry->unread_count > 0;
    eco_close_kinds(loader);
    if (loader->exhausted) {
        return false;
    }
    eco_read_mods(loader, shipped, sources);
    eco_close_definitions(loader);
    eco_read_settings(loader, sources);
    eco_merge_definitions(loader);
    eco_close_stages(loader);
    eco_check_worlds(loader);
    for (size_t i = 0; i < loader->registry->shelf_count; i++) {
        check_shelf(loader, &loader->registry->shelves[i]);
    }
    return !loader->exhausted;
}

static eco_registry *open_registry(const eco_registry *earlier, const eco_sources *sources,
                                   const eco_plugin *const *plugins, eco_report *report) {
    eco_loader loader = {.earlier = earlier,
                         .arena = eco_arena_create(),
                         .scratch = eco_arena_create(),
                         .report = report,
                         .wrong = {.form = ECO_FORM_WRONG, .text = ""}};
    /* Numbers are read and written with a point, whatever locale the host has chosen. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (loader.arena && loader.scratch && plain) {
        loader.registry = ECO_CLEAR(loader.arena, eco_registry, 1);
    }
    if (loader.registry) {
        loader.registry->arena = loader.arena;
        locale_t before = uselocale(plain);
        if (!load(&loader, sources, plugins)) {
            eco_registry_close(loader.registry);
            loader.registry = NULL;
        }
        uselocale(before);
    } else {
        eco_out_of_memory(report);
        eco_arena_destroy(loader.arena);
    }
    if (plain) {
        freelocale(plain);
    }
    eco_sandbox_destroy(loader.expressions);
    eco_arena_destroy(loader.scratch);
    return loader.registry;
}

eco_registry *eco_registry_open(const eco_sources *sources, eco_report *report) {
    return open_registry(NULL, sources, NULL, report);
}

eco_registry *eco_registry_reopen(const eco_registry *earlier, const eco_sources *sources,
                                  eco_report *report) {
    return open_registry(earlier, sources, NULL, report);
}

eco_registry *eco_registry_open_bare(const eco_sources *sources, const eco_plugin *const *plugins,
                                     eco_report *report) {
    return open_registry(NULL, sources, plugins, report);
}

void eco_registry_close(eco_registry *registry) {
    if (registry) {
        eco_unload_plugins(registry);
        eco_arena_destroy(registry->arena);
    }
}

const eco_kind *eco_registry_kind(const eco_registry *registry, size_t index) {
    return index < registry->shelf_count ? &registry->shelves[index].kind : NULL;
}

const eco_value *eco_registry_definitions(const eco_registry *registry, const char *kind) {
    const eco_shelf *shelf = eco_shelf_named(registry, kind);
    return shelf ? &shelf->listing : NULL;
}

const eco_stage_entry *eco_registry_stage(const eco_registry *registry, size_t index) {
    return index < registry->offer_count ? &registry->offers[index].provider.entry : NULL;
}

const eco_blueprint *eco_registry_blueprint(const eco_registry *registry, size_t index) {
    return index < registry->blueprint_count ? &registry->blueprints[index] : NULL;
}

const eco_blueprint *eco_registry_world(const eco_registry *registry, const char *name,
                                        eco_report *report) {
    for (size_t i = 0; i < registry->blueprint_count; i++) {
        if (strcmp(registry->blueprints[i].name, name) == 0) {
            return &registry->blueprints[i];
        }
    }
    const eco_shelf *worlds = eco_shelf_named(registry, "worlds");
    if (!eco_shelf_knows(worlds, name) && !eco_registry_excuses(registry, name)) {
        eco_guess guess = {.typed = name};
        eco_shelf_guess(worlds, &guess);
        eco_error(report, ECO_NOWHERE, "unknown world \"%.200s\"%s", name,
                  guess.best ? guess.hint : ": \"ecotone list worlds\" shows those there are");
    }
    return NULL;
}

bool eco_registry_export(const eco_registry *registry, const eco_blueprint *world, const char *name,
                         eco_use *use, eco_report *report) {
    const eco_offer *offer = eco_offer_named(registry, name);
    if (!offer || offer->provider.entry.stage->kind != ECO_STAGE_EXPORT) {
        eco_guess guess = {.typed = name};
        eco_offer_guess(registry, true, &guess);
        return eco_error(report, ECO_NOWHERE, "unknown export \"%.200s\"%s", name,
                         guess.best ? guess.hint : ": \"ecotone list\" shows those there are");
    }
    const eco_value *given = eco_get(world->exports, name);
    if (!given && !offer->defaults) {
        return eco_error(report, (eco_place){offer->provider.entry.origin, 0, 0},
                         "the export \"%s\" has a parameter with no default: give it with --set "
                         "%s.PARAM=VALUE",
                         name, name);
    }
    *use = (eco_use){.name = offer->provider.entry.stage->name,
                     .provider = &offer->provider,
                     .with = given ? given : offer->defaults};
    return true;
}

static const eco_definition *find_in_world(const eco_shelf *shelf, const eco_blueprint *world,
                                           const char *name) {
    for (size_t i = 0; i <= world->scope_count; i++) {
        const char *scope = i < world->scope_count ? world->scopes[i] : NULL;
        const eco_definition *found = eco_definition_named(shelf, scope, name);
        if (found && !found->removed) {
            return found;
        }
    }
    return NULL;
}

const eco_value *eco_registry_find(const eco_registry *registry, const eco_blueprint *world,
                                   const char *kind, const char *name, bool *wrong) {
    const eco_shelf *shelf = eco_shelf_named(registry, kind);
    const eco_definition *found = shelf ? find_in_world(shelf, world, name) : NULL;
    *wrong = found ? !found->value : eco_registry_excuses(registry, name);
    return found ? found->value : NULL;
}

static bool joins(const eco_definition *definition, const eco_blueprint *world) {
    const eco_value *worlds = eco_get(definition->value, "worlds");
    for (size_t i = 0; i < eco_count(worlds); i++) {
        for (size_t j = 0; j < world->scope_count && worlds->items[i]->text; j++) {
            if (strcmp(worlds->items[i]->text, world->scopes[j]) == 0) {
                return true;
            }
        }
    }
    return definition->value && definition->plain != definition->name;
}

bool eco_registry_members(const eco_registry *registry, const eco_blueprint *world,
                          const char *kind, eco_arena *arena, eco_labels *members) {
    const eco_shelf *shelf = eco_shelf_named(registry, kind);
    size_t count = shelf ? shelf->count : 0;
    const char **names = ECO_TAKE(arena, const char *, count);
    *members = (eco_labels){0, names};
    for (size_t i = 0; names && i < count; i++) {
        const eco_definition *definition = &shelf->definitions[i];
        if (joins(definition, world) &&
            find_in_world(shelf, world, definition->plain) == definition) {
            names[members->count++] = definition->plain;
        }
    }
    return names != NULL;
}
