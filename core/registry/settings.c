/* Turns each setting into a patch of one definition, to be merged after those of the mods. */
#include "registry/loader.h"

#include <string.h>

typedef struct setting {
    eco_loader *loader;
    eco_place place;
    eco_raw *value;
} setting;

/* The value inside a map for each step of a path such as "with.range". */
static eco_raw *nest(const setting *given, const char *path, int depth) {
    eco_loader *loader = given->loader;
    size_t length = strcspn(path, ".");
    if (length == 0 || depth > ECO_MAX_NESTING) {
        eco_loader_error(loader, given->place, "the path before the \"=\" %s",
                         length ? "is too long" : "has an empty step");
        return NULL;
    }
    eco_raw *inner = path[length] ? nest(given, path + length + 1, depth + 1) : given->value;
    return inner ? eco_raw_wrap(loader, eco_loader_format(loader, "%.*s", (int)length, path), inner)
                 : NULL;
}

static void apply(const setting *given, eco_definition *target, const char *path) {
    eco_loader *loader = given->loader;
    eco_pair patch = {target->name, given->place, path ? nest(given, path, 0) : given->value};
    if (patch.node) {
        ECO_PUSH(loader, loader->scratch, target->settings, target->setting_count, patch);
    }
}

/* The definition with the longest name that starts the path, since a name may hold dots. */
static eco_definition *find_target(const eco_shelf *shelf, const char *path) {
    eco_definition *target = NULL;
    for (size_t i = 0; i < shelf->count; i++) {
        const char *name = shelf->definitions[i].name;
        size_t length = strlen(name);
        if (strncmp(path, name, length) == 0 && (path[length] == '.' || path[length] == '\0') &&
            (!target || length > strlen(target->name))) {
            target = &shelf->definitions[i];
        }
    }
    return target;
}

/* False if the path is not KIND.NAME.KEY... A stage may be called as a kind is, so two steps mean
 * a whole definition only if there is one, and the value is one that a definition can take. */
static bool apply_full_path(const setting *given, const char *first, const char *rest) {
    eco_loader *loader = given->loader;
    const eco_shelf *shelf = eco_shelf_named(loader->registry, first);
    eco_definition *target = shelf ? find_target(shelf, rest) : NULL;
    const char *keys = target ? rest + strlen(target->name) : "";
    bool whole = given->value->form == ECO_FORM_MAP || given->value->form == ECO_FORM_NULL;
    if (target && (*keys || whole)) {
        apply(given, target, *keys ? keys + 1 : NULL);
        return true;
    }
    if (!shelf || !strchr(rest, '.')) {
        return false;
    }
    const char *name = eco_loader_format(loader, "%.*s", (int)strcspn(rest, "."), rest);
    if (!eco_loader_excuses(loader, name)) {
        eco_loader_error(loader, given->place, "%s", eco_unknown_name(loader, shelf, name));
    }
    return true;
}

/* Whether the first of three or more steps is a misspelt kind, rather than a stage. */
static bool report_misspelt_kind(const setting *given, const char *first, const char *rest) {
    const eco_registry *registry = given->loader->registry;
    eco_guess guess = {.typed = first};
    for (size_t i = 0; i < registry->shelf_count && strchr(rest, '.'); i++) {
        if (find_target(&registry->shelves[i], rest)) {
            eco_guess_offer(&guess, registry->shelves[i].kind.name);
        }
    }
    if (guess.best) {
        eco_loader_error(given->loader, given->place, "unknown kind \"%s\"%s", first, guess.hint);
    }
    return guess.best != NULL;
}

static void apply_to_world(const setting *given, const char *name, const char *path) {
    eco_loader *loader = given->loader;
    if (!name) {
        eco_loader_error(loader, given->place,
                         "this setting needs a world: name one, or give a full path such as "
                         "worlds.NAME.%s",
                         path);
        return;
    }
    eco_definition *world =
        eco_definition_named(eco_shelf_named(loader->registry, "worlds"), NULL, name);
    if (world) {
        apply(given, world, path);
    } else {
        eco_registry_world(loader->registry, name, loader->report);
    }
}

static void read_setting(eco_loader *loader, const char *text, const char *world,
                         const eco_source *source) {
    setting given = {loader, {eco_loader_format(loader, "--set %s", text), 0, 0}};
    const char *equals = strchr(text, '=');
    if (!equals || !eco_is_text(text, strlen(text))) {
        eco_loader_error(loader, given.place,
                         "a setting is PARAM=VALUE, STAGE.PARAM=VALUE or KIND.NAME.KEY=VALUE%s",
                         equals ? ", in UTF-8" : "");
        return;
    }
    const char *value = eco_loader_format(loader, "%s", equals + 1 + strspn(equals + 1, " "));
    given.value = eco_read_yaml_value(loader, value, given.place, source);
    const char *path = eco_loader_format(loader, "%.*s", (int)(equals - text), text);
    path += strncmp(path, "patch.", strlen("patch.")) == 0 ? strlen("patch.") : 0;
    const char *dot = strchr(path, '.');
    if (!dot) {
        apply_to_world(&given, world, eco_loader_format(loader, "params.%s.default", path));
        return;
    }
    const char *first = eco_loader_format(loader, "%.*s", (int)(dot - path), path);
    if (!apply_full_path(&given, first, dot + 1) && !report_misspelt_kind(&given, first, dot + 1)) {
        const eco_shelf *worlds = eco_shelf_named(loader->registry, "worlds");
        const eco_param *exports = eco_field_named(worlds->kind.fields, "exports");
        apply_to_world(&given, world,
                       exports && eco_field_named(exports->fields, first)
                           ? eco_loader_format(loader, "exports.%s", path)
                           : eco_loader_format(loader, "stages.%s.with%s", first, dot));
    }
}

void eco_read_settings(eco_loader *loader, const eco_sources *sources) {
    static const eco_source command_line = {".", NULL};
    static const eco_source guest = {NULL, NULL};
    const char *world = sources->settings_world ? sources->settings_world : sources->world;
    for (size_t i = 0; i < sources->setting_count; i++) {
        bool own = sources->setting_count - i > sources->guest_count;
        read_setting(loader, sources->settings[i], world, own ? &command_line : &guest);
    }
}
