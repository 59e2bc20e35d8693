/* Collects definitions and patches by kind and name, and merges each with its parent. */
#include "registry/loader.h"

#include <ecotone/plugin.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 200, MOST_GENERATIONS = 256 };

static const char *name_problem(const eco_shelf *shelf, const char *name) {
    const char *plain = eco_plain_name(name);
    for (const uint8_t *at = (const uint8_t *)name; *at; at++) {
        if (*at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0)) {
            return "may not hold control characters";
        }
    }
    if (strlen(name) > LONGEST_NAME) {
        return "may be at most 200 bytes long";
    }
    if (plain != name && eco_word_index("defaults stages worlds", shelf->kind.name) >= 0) {
        return "of this kind may not hold a \"/\"";
    }
    if (strchr(plain, '/') || plain == name + 1) {
        return "may hold one \"/\", after the world that it belongs to";
    }
    return !*plain || eco_word_index(". ..", plain) >= 0 ? "may not be empty, \".\" or \"..\""
                                                         : NULL;
}

void eco_add_definition(eco_loader *loader, eco_shelf *shelf, eco_pair entry) {
    const char *problem = name_problem(shelf, entry.key);
    if (problem) {
        eco_loader_error(loader, entry.place, "%s: \"%.200s\" cannot be used: a name %s",
                         shelf->kind.name, entry.key, problem);
        eco_loader_unread(loader, (eco_bytes){entry.key, strlen(entry.key)});
        return;
    }
    eco_definition definition = {entry.key, eco_plain_name(entry.key), .written = entry,
                                 .order = shelf->count};
    ECO_PUSH(loader, loader->arena, shelf->definitions, shelf->count, definition);
}

void eco_add_patch(eco_loader *loader, eco_raw *patch) {
    ECO_PUSH(loader, loader->scratch, loader->patches, loader->patch_count, patch);
}

/* Whether a node can be read as a map, which may be empty. */
static bool expect_map(eco_loader *loader, const eco_raw *node, const char *subject,
                       const char *from) {
    if (node->form == ECO_FORM_MAP || node->form == ECO_FORM_BLANK || node->form == ECO_FORM_NULL) {
        return true;
    }
    if (node->form != ECO_FORM_WRONG) {
        eco_loader_error(loader, node->place, "%s must be a map from %s", subject, from);
    }
    return false;
}

/* The shelf for an entry whose key should be a kind, and whose value a map by name. */
static eco_shelf *shelf_for(eco_loader *loader, const eco_pair *entry) {
    const eco_registry *registry = loader->registry;
    eco_shelf *shelf = eco_shelf_named(registry, entry->key);
    if (shelf) {
        return expect_map(loader, entry->node, entry->key, "names to definitions") ? shelf : NULL;
    }
    eco_guess guess = {.typed = entry->key};
    const char *kinds = "";
    for (size_t i = 0; i < registry->shelf_count && eco_loader_heard(loader); i++) {
        eco_guess_offer(&guess, registry->shelves[i].kind.name);
        kinds = eco_loader_format(loader, "%s%s, ", kinds, registry->shelves[i].kind.name);
    }
    eco_guess_offer(&guess, "patch");
    const eco_source *source = entry->node->source;
    if (!loader->plugins_lost || guess.best) {
        eco_loader_error(loader, entry->place, "unknown kind \"%.200s\"%s%s", entry->key,
                         guess.best
                             ? guess.hint
                             : eco_loader_format(loader, ": the kinds are %sand patch", kinds),
                         guess.best ? "" : eco_native_hint(loader, source ? source->mod : NULL));
    }
    return NULL;
}

bool eco_add_document(eco_loader *loader, const eco_raw *document) {
    if (!expect_map(loader, document, "a file",
                    "kinds, such as \"worlds\", to their definitions")) {
        return document->form == ECO_FORM_WRONG;
    }
    bool whole = true;
    for (size_t i = 0; i < document->count; i++) {
        const eco_pair *entry = &document->entries[i];
        if (strcmp(entry->key, "patch") == 0) {
            eco_add_patch(loader, entry->node);
            continue;
        }
        eco_shelf *shelf = shelf_for(loader, entry);
        for (size_t j = 0; shelf && j < entry->node->count; j++) {
            eco_add_definition(loader, shelf, entry->node->entries[j]);
        }
        whole = whole && shelf;
    }
    return whole;
}

static int compare_definitions(const void *first, const void *second) {
    const eco_definition *a = first;
    const eco_definition *b = second;
    int order = strcmp(a->plain, b->plain);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void sort_shelf(eco_loader *loader, eco_shelf *shelf) {
    eco_sort(shelf->definitions, shelf->count, sizeof *shelf->definitions, compare_definitions);
    size_t kept = 0;
    for (size_t i = 0; i < shelf->count; i++) {
        const eco_definition *definition = &shelf->definitions[i];
        if (kept == 0 || strcmp(shelf->definitions[kept - 1].name, definition->name) != 0) {
            shelf->definitions[kept++] = *definition;
            continue;
        }
        eco_loader_error(loader, definition->written.place,
                         "%s.%s is defined twice, here and at %s: rename one, or use \"patch\" to "
                         "change the other",
                         shelf->kind.name, definition->name,
                         eco_loader_cite(loader, shelf->definitions[kept - 1].written.place));
    }
    shelf->count = kept;
}

/* The first definition with that plain name whose whole name is not before `name`, or NULL. */
static eco_definition *first_namesake(const eco_shelf *shelf, const char *plain, const char *name) {
    eco_definition wanted = {name, plain};
    size_t low = 0;
    for (size_t high = shelf->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_definitions(&shelf->definitions[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool found = low < shelf->count && strcmp(shelf->definitions[low].plain, plain) == 0;
    return found ? &shelf->definitions[low] : NULL;
}

eco_definition *eco_definition_named(const eco_shelf *shelf, const char *scope, const char *name) {
    char scoped[LONGEST_NAME + 2];
    if (scope) {
        (void)snprintf(scoped, sizeof scoped, "%s/%s", scope, name);
        name = scoped;
    }
    eco_definition *found = first_namesake(shelf, eco_plain_name(name), name);
    return found && strcmp(found->name, name) == 0 ? found : NULL;
}

bool eco_shelf_knows(const eco_shelf *shelf, const char *name) {
    if (eco_plain_name(name) != name) {
        const eco_definition *exact = eco_definition_named(shelf, NULL, name);
        return exact && !exact->removed;
    }
    const eco_definition *at = first_namesake(shelf, name, "");
    for (; at && at < shelf->definitions + shelf->count && strcmp(at->plain, name) == 0; at++) {
        if (!at->removed) {
            return true;
        }
    }
    return false;
}

void eco_shelf_guess(const eco_shelf *shelf, eco_guess *guess) {
    for (size_t i = 0; i < shelf->count; i++) {
        const eco_definition *definition = &shelf->definitions[i];
        if (!definition->removed) {
            bool exact = strchr(guess->typed, '/') || strcmp(guess->typed, definition->plain) == 0;
            eco_guess_offer(guess, exact ? definition->name : definition->plain);
        }
    }
}

const char *eco_unknown_name(eco_loader *loader, const eco_shelf *shelf, const char *name) {
    if (!eco_loader_heard(loader)) {
        return "";
    }
    const char *what =
        eco_loader_format(loader, "unknown %s \"%.200s\"", shelf->kind.function, name);
    const eco_definition *exact = eco_definition_named(shelf, NULL, name);
    if (exact && exact->removed) {
        return eco_loader_format(loader, "%s: it was removed by %s", what,
                                 eco_loader_cite(loader, exact->written.place));
    }
    const eco_definition *scoped = first_namesake(shelf, eco_plain_name(name), "");
    if (scoped) {
        return eco_loader_format(loader, "%s (did you mean \"%s\"?)", what, scoped->name);
    }
    eco_guess guess = {.typed = name};
    eco_shelf_guess(shelf, &guess);
    return eco_loader_format(loader, "%s%s", what, guess.hint);
}

static void hand_out_patches(eco_loader *loader, const eco_shelf *shelf, const eco_raw *patches) {
    for (size_t i = 0; i < patches->count; i++) {
        const eco_pair *patch = &patches->entries[i];
        eco_definition *target = eco_definition_named(shelf, NULL, patch->key);
        if (target) {
            ECO_PUSH(loader, loader->scratch, target->patches, target->patch_count, *patch);
        } else if (!eco_loader_excuses(loader, patch->key)) {
            eco_loader_error(loader, patch->place, "patch.%s: %s", shelf->kind.name,
                             eco_unknown_name(loader, shelf, patch->key));
        }
    }
}

void eco_close_definitions(eco_loader *loader) {
    for (size_t i = 0; i < loader->registry->shelf_count; i++) {
        sort_shelf(loader, &loader->registry->shelves[i]);
    }
    for (size_t i = 0; i < loader->patch_count; i++) {
        const eco_raw *patch = loader->patches[i];
        bool usable =
            expect_map(loader, patch, "patch", "kinds to the definitions that it changes");
        for (size_t j = 0; usable && j < patch->count; j++) {
            const eco_shelf *shelf = shelf_for(loader, &patch->entries[j]);
            if (shelf) {
                hand_out_patches(loader, shelf, patch->entries[j].node);
            }
        }
    }
}

/* The world that a definition is scoped to, or NULL. */
static const eco_definition *scope_of(eco_loader *loader, const eco_definition *definition) {
    if (definition->plain == definition->name) {
        return NULL;
    }
    const eco_shelf *worlds = eco_shelf_named(loader->registry, "worlds");
    int length = (int)(definition->plain - definition->name - 1);
    const char *scope = eco_loader_format(loader, "%.*s", length, definition->name);
    const eco_definition *world = eco_definition_named(worlds, NULL, scope);
    if (!world && !eco_loader_excuses(loader, scope)) {
        eco_loader_error(loader, definition->written.place,
                         "the part of \"%s\" before the \"/\" must be a world: %s",
                         definition->name, eco_unknown_name(loader, worlds, scope));
    }
    return world;
}

eco_definition *eco_find_parent(const eco_shelf *shelf, const eco_definition *child,
                                const eco_definition *scope, const char *name) {
    for (; scope; scope = scope->parent) {
        eco_definition *found = eco_definition_named(shelf, scope->name, name);
        if (found && found != child && !found->removed) {
            return found;
        }
    }
    return eco_definition_named(shelf, NULL, name);
}

/* What a definition extends once its patches and settings have had their say, or NULL. */
static eco_raw *extended_name(const eco_definition *definition) {
    eco_raw *name = eco_raw_get(definition->written.node, "extends");
    for (size_t i = 0; i < definition->patch_count + definition->setting_count; i++) {
        const eco_pair *change = i < definition->patch_count
                                     ? &definition->patches[i]
                                     : &definition->settings[i - definition->patch_count];
        eco_raw *other = eco_raw_get(change->node, "extends");
        name = other ? other : name;
    }
    return eco_raw_is(name, ECO_FORM_NULL) ? NULL : name;
}

static void merge_definition(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition,
                             int depth);

/* Returns what is wrong with the parent that `name` gives, or NULL after linking it. */
static const char *link_parent(eco_loader *loader, const eco_shelf *shelf,
                               eco_definition *definition, const char *name, int depth) {
    eco_definition *parent = eco_find_parent(shelf, definition, definition->scope, name);
    if (parent && parent->state == ECO_MERGING) {
        return eco_loader_format(loader, "\"%s\" would extend itself%s%s%s", definition->name,
                                 parent == definition ? "" : ", through \"",
                                 parent == definition ? "" : parent->name,
                                 parent == definition ? "" : "\"");
    }
    if (parent && depth < MOST_GENERATIONS) {
        merge_definition(loader, shelf, parent, depth + 1);
    }
    if (!parent || parent->removed) {
        return eco_loader_excuses(loader, name) ? "" : eco_unknown_name(loader, shelf, name);
    }
    if (depth == MOST_GENERATIONS || parent->generation == MOST_GENERATIONS) {
        return eco_loader_format(loader, "more than %d definitions extend each other in a chain",
                                 MOST_GENERATIONS);
    }
    definition->parent = parent;
    definition->generation = parent->generation + 1;
    return NULL;
}

static bool has_line(const eco_raw *world, const char *name) {
    const eco_raw *stages = eco_raw_get(world, "stages");
    for (size_t i = 0; eco_raw_is(stages, ECO_FORM_LIST) && i < stages->count; i++) {
        const char *own = eco_line_name(stages->entries[i].node);
        if (own && strcmp(own, name) == 0) {
            return true;
        }
    }
    return false;
}

/* A world is not at fault for changing a stage that a patch has taken from its parent. */
static eco_raw *without_removed_stages(eco_loader *loader, const eco_definition *parent,
                                       eco_raw *world) {
    eco_raw *changes = eco_raw_get(world, "stages");
    eco_raw *kept = changes;
    for (size_t i = 0; eco_raw_is(changes, ECO_FORM_MAP) && i < changes->count; i++) {
        const char *name = changes->entries[i].key;
        if (has_line(parent->written.node, name) && !has_line(parent->merged, name)) {
            kept = eco_raw_with(loader, kept, name, NULL);
        }
    }
    return kept == changes ? world : eco_raw_with(loader, world, "stages", kept);
}

static eco_pair inherit(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition,
                        eco_part part, const eco_path *path, int depth) {
    eco_pair own = definition->written;
    eco_raw *name = extended_name(definition);
    if (!name) {
        return own;
    }
    const char *problem = name->form == ECO_FORM_SCALAR
                              ? link_parent(loader, shelf, definition, name->text, depth)
                              : "";
    if (problem && *problem && !name->blamed) {
        eco_loader_error(loader, name->place, "%s.extends: %s", eco_path_text(loader, path),
                         problem);
        name->blamed = true;
    }
    const eco_definition *parent = definition->parent;
    definition->orphan = !parent || parent->orphan || parent->merged->form == ECO_FORM_WRONG;
    if (parent && parent->merged->form == ECO_FORM_MAP && own.node->form == ECO_FORM_BLANK) {
        own.node = parent->merged;
    } else if (parent) {
        own.node = without_removed_stages(loader, parent, own.node);
        own.node = eco_extend(loader, parent->merged, own, part, path);
    }
    return own;
}

/* A mod may add parameters to a world, but a setting can only change those that it has. */
static bool sets_known_params(eco_loader *loader, const eco_definition *world,
                              const eco_raw *merged, const eco_pair *setting) {
    const eco_raw *known = eco_raw_get(merged, "params");
    const eco_raw *given = eco_raw_get(setting->node, "params");
    for (size_t i = 0; eco_raw_is(given, ECO_FORM_MAP) && i < given->count; i++) {
        const char *name = given->entries[i].key;
        if (eco_raw_get(known, name)) {
            continue;
        }
        if (!world->orphan && merged->form != ECO_FORM_WRONG) {
            const char *hint = eco_raw_guess(loader, known, name);
            eco_loader_error(loader, setting->place, "the world \"%s\" has no parameter \"%s\"%s",
                             world->name, name,
                             *hint ? hint : ": a stage's parameter is set as STAGE.PARAM=VALUE");
        }
        return false;
    }
    return true;
}

static void merge_definition(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition,
                             int depth) {
    if (definition->state != ECO_READ) {
        return;
    }
    definition->state = ECO_MERGING;
    definition->scope = scope_of(loader, definition);
    eco_part part = ECO_PART_OTHER;
    if (eco_word_index("worlds defaults", shelf->kind.name) >= 0) {
        part = shelf->kind.name[0] == 'w' ? ECO_PART_WORLD : ECO_PART_LINE;
    }
    eco_path kind = {.key = shelf->kind.name};
    eco_path path = {&kind, definition->name};
    eco_pair merged = inherit(loader, shelf, definition, part, &path, depth);
    loader->reached = definition->written.place;
    if (definition->patch_count > 0) {
        merged =
            eco_merge(loader, merged, definition->patches, definition->patch_count, part, &path);
    }
    for (size_t i = 0; i < definition->setting_count && merged.node; i++) {
        const eco_pair *setting = &definition->settings[i];
        if (part != ECO_PART_WORLD || sets_known_params(loader, definition, merged.node, setting)) {
            merged = eco_merge(loader, merged, setting, 1, part, &path);
        }
    }
    definition->removed = !merged.node;
    definition->merged = merged.node ? merged.node : &loader->wrong;
    if (definition->removed) {
        definition->written.place = merged.place;
    }
    definition->state = ECO_MERGED;
}

static void merge_shelf(eco_loader *loader, const eco_shelf *shelf) {
    for (size_t i = 0; i < shelf->count; i++) {
        merge_definition(loader, shelf, &shelf->definitions[i], 0);
    }
}

void eco_merge_definitions(eco_loader *loader) {
    /* Worlds come first, since scopes follow what they extend. */
    merge_shelf(loader, eco_shelf_named(loader->registry, "worlds"));
    for (size_t i = 0; i < loader->registry->shelf_count; i++) {
        merge_shelf(loader, &loader->registry->shelves[i]);
    }
}
