/* Checks worlds, whose stage lines each have the schema of the stage that they use, and makes the
 * blueprints that the engine wires. */
#include "registry/loader.h"

#include <string.h>

typedef struct world_check {
    eco_loader *loader;
    const eco_shelf *shelf;
    size_t default_count;
    eco_use *defaults;
    eco_blueprint *blueprints; /* one for each definition; with no name if it cannot be wired */
} world_check;

/* Puts `item` in a record that is still being made, in place of any with its key. */
static bool put_item(eco_loader *loader, eco_value *record, const eco_value *item) {
    const eco_value **items = ECO_KEEP(loader, const eco_value *, record->count + 1);
    if (!items) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++) {
        if (strcmp(record->items[i]->key, item->key) != 0) {
            items[count++] = record->items[i];
        }
    }
    items[count++] = item;
    eco_sort_by_key(items, count);
    record->items = items;
    record->count = count;
    return true;
}

static const eco_provider *find_provider(eco_fitting fitting, eco_raw *use) {
    eco_loader *loader = fitting.loader;
    const eco_registry *registry = loader->registry;
    const eco_offer *offer = eco_offer_named(registry, use->text);
    if (offer && offer->provider.entry.stage->kind != ECO_STAGE_EXPORT) {
        return &offer->provider;
    }
    const eco_definition *in_lua =
        eco_definition_named(eco_shelf_named(registry, "stages"), NULL, use->text);
    if (offer) {
        eco_misfit(fitting, use, "\"%s\" is an export, not a stage: ask for it with --export",
                   use->text);
    } else if ((!in_lua || in_lua->removed) && eco_loader_heard(loader) &&
               !eco_loader_excuses(loader, use->text)) {
        eco_guess guess = {.typed = use->text};
        eco_offer_guess(registry, false, &guess);
        const char *hint = eco_native_hint(loader, use->source ? use->source->mod : NULL);
        if (!*hint && (!guess.best || guess.distance > 1)) {
            hint = ": if a plugin has it, name the plugin's folder with --plugins";
        }
        eco_misfit(fitting, use, "unknown stage \"%.200s\"%s%s", use->text, guess.hint, hint);
    }
    return NULL;
}

static const eco_value *fit_with(eco_fitting fitting, eco_pair line, const eco_stage *stage) {
    const eco_pair *given = eco_raw_entry(line.node, "with");
    eco_pair with = {"with", line.place, NULL};
    if (given && given->node->form != ECO_FORM_NULL) {
        with = *given;
    } else {
        with.node = eco_raw_like(fitting.loader, line.node, ECO_FORM_MAP, NULL, 0);
        fitting.defaulted = true;
    }
    eco_path path = {fitting.path, "with"};
    fitting.path = &path;
    return eco_fit(fitting, with, &(eco_param){.type = ECO_RECORD, .fields = stage->params});
}

static bool lacks_position(eco_fitting fitting, const eco_raw *line, const char *side) {
    eco_raw *position = eco_raw_get(line, side);
    if (position) {
        eco_misfit(fitting, position,
                   "\"%s\" is for stages that a patch adds: in a list, move the line instead",
                   side);
    }
    return !position;
}

/* Fills `use` as far as the line allows, and returns the line's value if it has no mistake. */
static eco_value *fit_line(eco_fitting fitting, eco_pair line, const eco_param *fields,
                           eco_use *use) {
    eco_loader *loader = fitting.loader;
    const char *name = line.key ? line.key : eco_line_name(line.node);
    *use = (eco_use){.name = name ? name : "", .place = line.place};
    eco_pair head = line;
    if (eco_raw_get(line.node, "with")) {
        head.node = eco_raw_with(loader, line.node, "with", NULL);
    }
    eco_value *value = eco_fit(fitting, head, &(eco_param){.type = ECO_RECORD, .fields = fields});
    bool sound = lacks_position(fitting, line.node, "after");
    sound = lacks_position(fitting, line.node, "before") && sound;
    eco_raw *stage = eco_raw_get(line.node, "use");
    const eco_provider *provider =
        eco_raw_is(stage, ECO_FORM_SCALAR) ? find_provider(fitting, stage) : NULL;
    const eco_value *with = provider ? fit_with(fitting, line, provider->entry.stage) : NULL;
    if (!value) {
        return NULL;
    }
    *use = (eco_use){use->name,
                     line.place,
                     provider,
                     sound ? with : NULL,
                     eco_get(value, "in"),
                     eco_get(value, "out"),
                     eco_get(value, "sites"),
                     eco_get(value, "read")};
    return use->with && put_item(loader, value, with) ? value : NULL;
}

static bool has_own_name(eco_fitting fitting, eco_raw *line, eco_use *uses, size_t index) {
    for (size_t i = 0; i < index && *uses[index].name; i++) {
        if (strcmp(uses[i].name, uses[index].name) == 0) {
            eco_misfit(fitting, line,
                       "the stage at %s is called \"%.200s\" too: give each a \"name\" of its own",
                       eco_loader_cite(fitting.loader, uses[i].place), uses[i].name);
            return false;
        }
    }
    return true;
}

/* The list of stages, or NULL if it cannot be read at all. */
static eco_raw *pipeline_of(eco_fitting fitting, eco_raw *stages) {
    if (stages->form == ECO_FORM_LIST && stages->count <= ECO_MAX_STAGES) {
        return stages;
    }
    if (stages->form == ECO_FORM_LIST) {
        eco_misfit(fitting, stages, "a world may have at most %d stages", ECO_MAX_STAGES);
    } else if (stages->form != ECO_FORM_MAP) {
        eco_unexpected(fitting, stages, &(eco_param){.type = ECO_LIST});
    } else if (!fitting.partial) {
        eco_misfit(fitting, stages,
                   "expected a list of stages: a map by name can only change those of a world "
                   "that this one extends");
    }
    return NULL;
}

/* Fills the blueprint's uses, and returns their values if none has a mistake. */
static eco_value *fit_pipeline(eco_fitting fitting, eco_pair stages, eco_blueprint *blueprint) {
    eco_loader *loader = fitting.loader;
    eco_path outer = {fitting.path, "stages"};
    fitting.path = &outer;
    const eco_raw *list = pipeline_of(fitting, stages.node);
    size_t count = list ? list->count : 0;
    eco_use *uses = ECO_KEEP(loader, eco_use, count);
    const eco_value **lines = ECO_KEEP(loader, const eco_value *, count);
    eco_value *value = ECO_KEEP(loader, eco_value, 1);
    if (!list || !uses || !lines || !value) {
        return NULL;
    }
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        eco_pair line = list->entries[i];
        eco_path path = {&outer, eco_line_name(line.node), i};
        fitting.path = &path;
        lines[i] = fit_line(fitting, line, eco_line_fields, &uses[i]);
        if (!has_own_name(fitting, line.node, uses, i)) {
            uses[i].with = NULL;
        }
        sound = sound && lines[i] && uses[i].with;
    }
    blueprint->uses = uses;
    blueprint->use_count = count;
    *value =
        (eco_value){ECO_LIST, list->place, "stages", stages.place, .count = count, .items = lines};
    return sound ? value : NULL;
}

static void read_bounds(eco_blueprint *blueprint, const eco_value *world) {
    const eco_value *size = eco_get(world, "size");
    const eco_value *area = eco_get(world, "area");
    const eco_value *heights = eco_get(world, "height_range");
    blueprint->bounded = size != NULL;
    blueprint->regions = eco_get(world, "regions");
    blueprint->wraps = eco_number(world, "wrap") != 0;
    if (size) {
        blueprint->size[0] = size->items[0]->number;
        blueprint->size[1] = size->items[size->count - 1]->number;
        blueprint->area = (eco_area){0, 0, blueprint->size[0], blueprint->size[1]};
    }
    if (area) {
        blueprint->area = (eco_area){area->items[0]->number, area->items[1]->number,
                                     area->items[2]->number, area->items[3]->number};
    }
    blueprint->height_range[0] = heights->items[0]->number;
    blueprint->height_range[1] = heights->items[1]->number;
}

/* A copy of uses, in which those that have no sites of their own have the world's. */
static const eco_use *with_sites(eco_loader *loader, const eco_use *uses, size_t count,
                                 const eco_value *world) {
    eco_use *copy = ECO_KEEP(loader, eco_use, count);
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = uses[i];
        copy[i].sites = uses[i].sites ? uses[i].sites : eco_get(world, "sites");
    }
    return copy;
}

static void finish_blueprint(const world_check *check, const eco_definition *definition,
                             const eco_value *world, eco_blueprint *blueprint) {
    eco_loader *loader = check->loader;
    const char **scopes = ECO_KEEP(loader, const char *, (size_t)definition->generation + 1);
    for (const eco_definition *at = definition; at && scopes; at = at->parent) {
        scopes[blueprint->scope_count++] = at->name;
    }
    blueprint->name = definition->name;
    blueprint->place = definition->written.place;
    blueprint->scopes = scopes;
    blueprint->exports = eco_get(world, "exports");
    blueprint->uses = with_sites(loader, blueprint->uses, blueprint->use_count, world);
    blueprint->default_count = check->default_count;
    blueprint->defaults = with_sites(loader, check->defaults, check->default_count, world);
    read_bounds(blueprint, world);
}

static void check_world(const world_check *check, eco_definition *definition) {
    static const eco_raw no_params = {.form = ECO_FORM_MAP};
    eco_loader *loader = check->loader;
    if (definition->state != ECO_MERGED) {
        return;
    }
    definition->state = ECO_CHECKED;
    eco_blueprint *blueprint = &check->blueprints[definition - check->shelf->definitions];
    if (definition->parent) {
        check_world(check, definition->parent);
    }
    eco_path path[2];
    eco_fitting fitting = eco_definition_fitting(loader, check->shelf, definition, path);
    const eco_raw *params = eco_raw_get(definition->merged, "params");
    fitting.params = params ? params : &no_params;
    fitting.scope = definition;

    /* The rest of a world is checked without its stages, since it can be wired if they alone have
     * mistakes, even those of the world that it extends. */
    eco_fitting rest = fitting;
    rest.partial = definition->orphan ||
                   (definition->parent &&
                    !check->blueprints[definition->parent - check->shelf->definitions].name);
    const eco_pair *stages = eco_raw_entry(definition->merged, "stages");
    eco_pair head = {definition->name, definition->written.place, definition->merged};
    if (stages) {
        eco_raw *none = eco_raw_like(loader, stages->node, ECO_FORM_LIST, NULL, 0);
        head.node = eco_raw_with(loader, head.node, "stages", none);
    }
    /* Parameters come before the exports that use them, so that a wrong one gets its choices. */
    const eco_raw *exports = eco_raw_get(definition->merged, "exports");
    eco_pair bare = head;
    if (exports) {
        eco_raw *none = eco_raw_like(loader, exports, ECO_FORM_MAP, NULL, 0);
        bare.node = eco_raw_with(loader, head.node, "exports", none);
    }
    eco_value *world = eco_fit_definition(rest, bare, check->shelf);
    bool sound = world && eco_declare_params(fitting, params, eco_get(world, "params"));
    world = exports ? eco_fit_definition(rest, head, check->shelf) : world;
    sound = sound && world;
    const eco_value *lines = stages ? fit_pipeline(fitting, *stages, blueprint) : NULL;
    if (sound && blueprint->uses) {
        finish_blueprint(check, definition, world, blueprint);
    }
    definition->value = sound && lines && put_item(loader, world, lines) ? world : NULL;
}

static void check_defaults(world_check *check) {
    eco_loader *loader = check->loader;
    const eco_shelf *shelf = eco_shelf_named(loader->registry, "defaults");
    for (size_t i = 0; i < shelf->count; i++) {
        eco_definition *definition = &shelf->definitions[i];
        eco_path path[2];
        eco_fitting fitting = eco_definition_fitting(loader, shelf, definition, path);
        fitting.partial = definition->orphan;
        eco_pair line = {definition->name, definition->written.place, definition->merged};
        eco_use use;
        definition->value = fit_line(fitting, line, shelf->kind.fields, &use);
        definition->state = ECO_CHECKED;
        if (!definition->removed) {
            ECO_PUSH(loader, loader->scratch, check->defaults, check->default_count, use);
        }
    }
}

void eco_check_worlds(eco_loader *loader) {
    eco_registry *registry = loader->registry;
    world_check check = {loader, eco_shelf_named(registry, "worlds")};
    check.blueprints = ECO_KEEP(loader, eco_blueprint, check.shelf->count);
    if (!check.blueprints) {
        return;
    }
    check_defaults(&check);
    for (size_t i = 0; i < check.shelf->count; i++) {
        check_world(&check, &check.shelf->definitions[i]);
    }
    registry->blueprints = check.blueprints;
    for (size_t i = 0; i < check.shelf->count; i++) {
        if (check.blueprints[i].name) {
            registry->blueprints[registry->blueprint_count++] = check.blueprints[i];
        }
    }
}
