/* Finds the mods, puts them in an order that does not depend on how they were given, and reads
 * their files. */
#include "registry/loader.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_MODS = 1024, MOST_FILES = 100000, DEEPEST_FOLDER = 32 };

#define UNORDERED SIZE_MAX

static const eco_param manifest_schema = {
    .type = ECO_RECORD,
    .fields = ECO_PARAMS({"name", ECO_TEXT}, {"version", ECO_TEXT}, {"description", ECO_TEXT},
                         {"depends", ECO_LIST, .item = ECO_ITEM(ECO_TEXT)},
                         {"plugins", ECO_LIST, .item = ECO_ITEM(ECO_TEXT)})};

typedef struct walk {
    eco_loader *loader;
    const eco_mod *mod;
    size_t seen;
    size_t file_count;
    eco_found *files;
    size_t linked_count;
    const char **linked; /* the folders that links have led to */
} walk;

static bool is_yaml(const char *name) {
    return eco_has_extension(name, "yaml") || eco_has_extension(name, "yml");
}

static bool is_lua(const char *name) {
    return eco_has_extension(name, "lua");
}

static bool is_manifest(const char *name) {
    return strcmp(name, "mod.yaml") == 0 || strcmp(name, "mod.yml") == 0;
}

/* Replaces the path of a link by its target's, if that is inside the mod. */
static bool follow(eco_loader *loader, const eco_mod *mod, eco_found *found) {
    const char *real = eco_real_path(loader, found->real);
    if (!real || !eco_is_inside(real, mod->folder)) {
        eco_loader_unread(loader, (eco_bytes){0});
        return eco_loader_error(loader, (eco_place){found->shown, 0, 0},
                                "this link leads %s: put a copy of its target in the mod",
                                real ? "outside the mod" : "nowhere");
    }
    found->real = real;
    return true;
}

static eco_bytes read_source(eco_loader *loader, eco_found file) {
    loader->reached = (eco_place){file.shown, 0, 0};
    eco_bytes text = eco_read_whole(file, ECO_MAX_SOURCE_BYTES, loader->reached, loader->scratch,
                                    loader->report);
    if (!text.bytes) {
        eco_loader_unread(loader, text);
    }
    return text;
}

static void read_manifest(eco_loader *loader, eco_mod *mod, const char *name) {
    eco_found file = eco_found_in(loader, (eco_found){mod->shown, mod->folder}, name);
    struct stat status;
    if (mod->manifest || lstat(file.real, &status) != 0 || !follow(loader, mod, &file)) {
        return;
    }
    eco_bytes text = read_source(loader, file);
    if (text.bytes) {
        eco_raw *node = eco_read_yaml(loader, text, file.shown, NULL);
        eco_path path = {.key = name};
        eco_fitting fitting = {loader, &path};
        mod->manifest = eco_fit(fitting, (eco_pair){NULL, node->place, node}, &manifest_schema);
    }
    if (!mod->manifest) {
        eco_loader_unread(loader, (eco_bytes){0});
    } else if (eco_text(mod->manifest, "name")) {
        mod->name = eco_text(mod->manifest, "name");
    }
}

static eco_mod *add_mod(eco_loader *loader, const char *shown) {
    const char *folder = eco_real_path(loader, shown);
    struct stat status;
    if (!folder || stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
        eco_loader_error(loader, ECO_NOWHERE, "cannot open the mod \"%s\": %s", shown,
                         folder ? "a mod is a folder, with data/ or scripts/ in it"
                                : strerror(errno));
        eco_loader_unread(loader, (eco_bytes){0});
        return NULL;
    }
    for (size_t i = 0; i < loader->mod_count; i++) {
        if (strcmp(loader->mods[i]->folder, folder) == 0) {
            return NULL;
        }
    }
    eco_mod *mod = ECO_SCRATCH(loader, eco_mod, 1);
    if (!mod || !ECO_PUSH(loader, loader->scratch, loader->mods, loader->mod_count, mod)) {
        return NULL;
    }
    *mod = (eco_mod){.name = strrchr(folder, '/') + 1,
                     .shown = eco_loader_format(loader, "%s", shown),
                     .folder = folder,
                     .index = UNORDERED};
    read_manifest(loader, mod, "mod.yaml");
    read_manifest(loader, mod, "mod.yml");
    return mod;
}

static int compare_mods(const void *first, const void *second) {
    const eco_mod *a = *(eco_mod *const *)first;
    const eco_mod *b = *(eco_mod *const *)second;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->folder, b->folder);
}

static int compare_indices(const void *first, const void *second) {
    const eco_mod *a = *(eco_mod *const *)first;
    const eco_mod *b = *(eco_mod *const *)second;
    return (a->index > b->index) - (a->index < b->index);
}

static eco_mod *find_dependency(eco_loader *loader, const eco_value *name) {
    eco_mod *found = NULL;
    eco_guess guess = {.typed = name->text};
    for (size_t i = 0; i < loader->mod_count; i++) {
        eco_mod *mod = loader->mods[i];
        if (strcmp(mod->name, name->text) != 0) {
            continue;
        }
        if (found) {
            eco_loader_error(loader, name->place,
                             "both \"%s\" and \"%s\" are called \"%s\": give one another name in "
                             "its mod.yaml",
                             found->shown, mod->shown, name->text);
        }
        found = mod;
    }
    if (!found && !eco_loader_excuses(loader, name->text)) {
        for (size_t i = 0; i < loader->mod_count; i++) {
            eco_guess_offer(&guess, loader->mods[i]->name);
        }
        eco_loader_error(loader, name->place,
                         "this mod depends on \"%.200s\", which is not loaded: add it with --mod%s",
                         name->text, guess.hint);
    }
    return found;
}

static void build_on(const eco_loader *loader, eco_mod *mod, const eco_mod *other) {
    mod->builds_on[other->index] = true;
    for (size_t i = 0; i < loader->mod_count; i++) {
        mod->builds_on[i] = mod->builds_on[i] || other->builds_on[i];
    }
}

/* Numbers a mod after all that it depends on. Returns whether all of those are there. */
static bool order_mod(eco_loader *loader, eco_mod *mod, const eco_mod *shipped, size_t *next) {
    mod->builds_on = ECO_SCRATCH(loader, bool, loader->mod_count);
    if (!mod->builds_on) {
        return false;
    }
    if (shipped) {
        build_on(loader, mod, shipped);
    }
    bool complete = true;
    const eco_value *depends = eco_get(mod->manifest, "depends");
    for (size_t i = 0; i < eco_count(depends) && eco_loader_heard(loader); i++) {
        eco_mod *other = find_dependency(loader, depends->items[i]);
        complete =
            other && (other->builds_on || order_mod(loader, other, shipped, next)) && complete;
        if (other && other->index != UNORDERED) {
            build_on(loader, mod, other);
        } else if (other) {
            eco_loader_error(loader, depends->items[i]->place,
                             "\"%s\" and \"%s\" depend on each other: remove one dependency",
                             mod->name, other->name);
        }
    }
    mod->index = (*next)++;
    return complete;
}

static void order_mods(eco_loader *loader, eco_mod *shipped) {
    eco_sort((void *)loader->mods, loader->mod_count, sizeof *loader->mods, compare_mods);
    size_t next = 0;
    bool complete = !shipped || order_mod(loader, shipped, NULL, &next);
    for (size_t i = 0; i < loader->mod_count && !loader->exhausted; i++) {
        eco_mod *mod = loader->mods[i];
        complete = (mod->builds_on || order_mod(loader, mod, shipped, &next)) && complete;
    }
    if (!complete) {
        eco_loader_unread(loader, (eco_bytes){0});
    }
    eco_sort((void *)loader->mods, loader->mod_count, sizeof *loader->mods, compare_indices);
}

bool eco_mod_overrides(const eco_mod *mod, const eco_mod *other) {
    return mod && other && mod->builds_on[other->index];
}

static bool carries_plugins(const eco_mod *mod) {
    return mod && eco_count(eco_get(mod->manifest, "plugins")) > 0;
}

const char *eco_native_hint(eco_loader *loader, const eco_mod *mod) {
    for (size_t i = 0; i < loader->mod_count && !carries_plugins(mod); i++) {
        mod = loader->mods[i];
    }
    if (!carries_plugins(mod)) {
        return "";
    }
    return eco_loader_format(loader,
                             "; the mod \"%s\" carries native code, which is loaded only if you "
                             "trust it and name its folder with --plugins",
                             mod->name);
}

static void warn_misplaced(const walk *search, eco_found file) {
    eco_report_add(search->loader->report, ECO_WARNING, (eco_place){file.shown, 0, 0},
                   "this file is not read: move it into the mod's %s folder",
                   is_lua(file.shown) ? "scripts/" : "data/");
}

static bool is_new_link(walk *search, const char *folder) {
    for (size_t i = 0; i < search->linked_count; i++) {
        if (strcmp(search->linked[i], folder) == 0) {
            return false;
        }
    }
    return ECO_PUSH(search->loader, search->loader->scratch, search->linked, search->linked_count,
                    folder);
}

static void visit(walk *search, eco_found found, bool (*wanted)(const char *), int depth) {
    eco_loader *loader = search->loader;
    struct stat status;
    bool is_link = lstat(found.real, &status) == 0 && S_ISLNK(status.st_mode);
    bool is_folder = stat(found.real, &status) == 0 && S_ISDIR(status.st_mode);
    if (!is_folder && !wanted(found.shown)) {
        if (is_yaml(found.shown) || is_lua(found.shown)) {
            warn_misplaced(search, found);
        }
        return;
    }
    if (is_link && !follow(loader, search->mod, &found)) {
        return;
    }
    eco_labels names;
    if (!is_folder) {
        ECO_PUSH(loader, loader->scratch, search->files, search->file_count, found);
    } else if (depth > DEEPEST_FOLDER) {
        eco_loader_error(loader, (eco_place){found.shown, 0, 0},
                         "folders are nested more than %d deep", DEEPEST_FOLDER);
    } else if ((!is_link || is_new_link(search, found.real)) &&
               eco_list_folder(loader, found, &names)) {
        search->seen += names.count;
        for (size_t i = 0; i < names.count && search->seen <= MOST_FILES; i++) {
            visit(search, eco_found_in(loader, found, names.names[i]), wanted, depth + 1);
        }
    }
}

static int compare_files(const void *first, const void *second) {
    const eco_found *a = first;
    const eco_found *b = second;
    int order = strcmp(a->real, b->real);
    return order ? order : strcmp(a->shown, b->shown);
}

static void read_file(eco_loader *loader, const eco_mod *mod, eco_found file) {
    eco_source *source = ECO_SCRATCH(loader, eco_source, 1);
    eco_bytes text = source ? read_source(loader, file) : (eco_bytes){0};
    if (!text.bytes) {
        return;
    }
    *source = (eco_source){eco_folder_of(loader, file.real), mod};
    if (is_lua(file.shown)) {
        eco_read_lua(loader, text, file.shown, source);
    } else if (!eco_add_document(loader, eco_read_yaml(loader, text, file.shown, source))) {
        eco_loader_unread(loader, text);
    }
}

static void read_mod(eco_loader *loader, const eco_mod *mod, bool shipped) {
    walk search = {loader, mod};
    eco_found root = {mod->shown, mod->folder};
    eco_labels names;
    eco_list_folder(loader, root, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.names[i];
        eco_found found = eco_found_in(loader, root, name);
        if (strcmp(name, "data") == 0 || strcmp(name, "scripts") == 0) {
            visit(&search, found, name[0] == 'd' ? is_yaml : is_lua, 0);
        } else if (!shipped && (is_yaml(name) || is_lua(name)) && !is_manifest(name)) {
            warn_misplaced(&search, found);
        }
    }
    if (search.seen > MOST_FILES) {
        eco_loader_error(loader, (eco_place){mod->shown, 0, 0}, "the mod has more than %d files",
                         MOST_FILES);
        eco_loader_unread(loader, (eco_bytes){0});
        return;
    }
    if (search.file_count == 0 && !mod->manifest && !shipped) {
        eco_report_add(loader->report, ECO_WARNING, (eco_place){mod->shown, 0, 0},
                       "this mod has no YAML files under data/ and no Lua files under scripts/");
    }
    /* A file that links lead to as well is read once. */
    eco_sort(search.files, search.file_count, sizeof *search.files, compare_files);
    for (size_t i = 0; i < search.file_count; i++) {
        if (i == 0 || strcmp(search.files[i].real, search.files[i - 1].real) != 0) {
            read_file(loader, mod, search.files[i]);
        }
    }
}

void eco_read_mods(eco_loader *loader, const char *shipped, const eco_sources *sources) {
    eco_mod *first = shipped ? add_mod(loader, shipped) : NULL;
    if (first) {
        first->name = "ecotone";
    }
    if (sources->mod_count > MOST_MODS) {
        eco_loader_error(loader, ECO_NOWHERE, "more than %d mods were given", MOST_MODS);
        eco_loader_unread(loader, (eco_bytes){0});
    }
    for (size_t i = 0; i < sources->mod_count && sources->mod_count <= MOST_MODS; i++) {
        add_mod(loader, sources->mods[i]);
    }
    order_mods(loader, first);
    for (size_t i = 0; i < loader->mod_count && !loader->exhausted; i++) {
        read_mod(loader, loader->mods[i], first && i == 0);
    }
}
