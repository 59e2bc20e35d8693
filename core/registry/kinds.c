/* The kinds of definition: those of the core, and the joining of those that plugins declare. */
#include "registry/loader.h"

#include <ecotone/space.h>
#include <string.h>

#define NUMBER_OR_COLOR \
    ECO_PARAMS({"number", ECO_NUMBER, .range = "[-1e30, 1e30]"}, {"color", ECO_COLOR})

static const eco_param sites_fields[] = {
    {"grid", ECO_LIST, "Columns and rows; one number for both", .range = "[1, 2]",
     .item = ECO_ITEM(ECO_INTEGER, .range = "[2, 16384]")},
    {"layer", ECO_TEXT, "Or a layer of sites. With neither, it is the one called `sites`"},
    {"overlap", ECO_NUMBER,
     "In an endless world, how far beyond its region a stage looks, if not as it asks. Neighbours "
     "then fade into each other over a third of that",
     NULL, "[0, 1e7]", "m"},
    {0}};

static const eco_param regions_fields[] = {
    {"size", ECO_NUMBER, "Their usual width. A grid of sites has so many to this width", NULL,
     "[100, 1e7]", "m", .flags = ECO_REQUIRED},
    {"ground", ECO_TEXT,
     "A smooth field, at or below 0 out at sea. Regions are bounded by its watersheds",
     .flags = ECO_REQUIRED},
    {0}};

static const eco_param binding_forms[] = {
    {"layer", ECO_TEXT, "The layer of the stage's one port"},
    {"ports", ECO_MAP, "A layer for each port named", .item = ECO_ITEM(ECO_TEXT)},
    {0}};

const eco_param eco_line_fields[] = {
    {"name", ECO_TEXT, "Names it in patches, settings and random streams; `use` if left out"},
    {"use", ECO_TEXT, "The stage to run", .flags = ECO_REQUIRED},
    {"in", ECO_EITHER, "The layers that it reads", .fields = binding_forms},
    {"out", ECO_EITHER, "The layers that it writes", .fields = binding_forms},
    {"with", ECO_ANY, "The stage's parameters"},
    {"sites", ECO_RECORD, "Its own sites, in place of the world's", .fields = sites_fields},
    {"read", ECO_CHOICE, "How its fields are read between sites",
     .choices = "smooth linear nearest facets"},
    {"after", ECO_TEXT, "In a patch, the stage that it follows"},
    {"before", ECO_TEXT, "In a patch, the stage that it precedes"},
    {0}};

static const eco_param declaration_fields[] = {
    {"default", ECO_ANY, "Its value unless it is set"},
    {"help", ECO_TEXT, "What it is for"},
    {"unit", ECO_TEXT, "What it is measured in"},
    {"choices", ECO_LIST, "The words that it may be", .range = "[1, inf)",
     .item = ECO_ITEM(ECO_TEXT)},
    {"range", ECO_LIST, "The numbers that it may be: [0, 1], or \"(0, inf)\"", .range = "[1, 2]",
     .item = ECO_ITEM(ECO_TEXT)},
    {0}};

static const eco_param declaration = {
    .type = ECO_EITHER,
    .fields = ECO_PARAMS({"declaration", ECO_RECORD, .fields = declaration_fields},
                         {"number", ECO_NUMBER}, {"boolean", ECO_BOOLEAN}, {"text", ECO_TEXT},
                         {"list", ECO_LIST,
                          .item = ECO_ITEM(ECO_EITHER, .fields = ECO_PARAMS({"number", ECO_NUMBER},
                                                                            {"text", ECO_TEXT}))})};

static void check_area(const eco_value *area, eco_report *report) {
    const eco_value *const *numbers = area->items;
    if (numbers[2]->number <= 0 || numbers[3]->number <= 0) {
        eco_error(report, area->place,
                  "an area is [x, z, width, depth], and its width and depth must be above 0");
    } else if (numbers[0]->number + numbers[2]->number > ECO_MAX_COORDINATE ||
               numbers[1]->number + numbers[3]->number > ECO_MAX_COORDINATE) {
        eco_error(report, area->place, "the area reaches farther than %g m from the origin",
                  ECO_MAX_COORDINATE);
    }
}

static void check_world(const eco_value *world, eco_report *report) {
    const eco_value *area = eco_get(world, "area");
    const eco_value *heights = eco_get(world, "height_range");
    bool bounded = eco_get(world, "size") != NULL;
    if (area) {
        check_area(area, report);
    } else if (!bounded) {
        eco_error(report, world->key_place,
                  "the world \"%s\" needs a \"size\", or else the \"area\" to generate by default",
                  world->key);
    }
    if (!bounded && eco_number(world, "wrap") != 0) {
        eco_error(report, eco_get(world, "wrap")->place, "only a world with a \"size\" can wrap");
    }
    if (bounded && eco_get(world, "regions")) {
        eco_error(report, eco_get(world, "regions")->key_place,
                  "a world with a \"size\" is one region: for an endless one, write size: null");
    }
    if (heights->items[0]->number >= heights->items[1]->number) {
        eco_error(report, heights->place, "height_range is [low, high], with low below high");
    }
}

static const eco_kind worlds = {
    "worlds", "world", "A list of stages, and the ground that they cover",
    ECO_PARAMS(
        {"help", ECO_TEXT, "What the world is, in a line"},
        {"size", ECO_LIST, "Width and depth, or one number for both; unbounded if left out", NULL,
         "[1, 2]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "(0, 1e10]")},
        {"wrap", ECO_BOOLEAN, "Whether a bounded world repeats beyond its edges", "false"},
        {"area", ECO_LIST, "[x, z, width, depth] to generate by default; the bounds if left out",
         NULL, "[4, 4]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e10, 1e10]")},
        {"height_range", ECO_LIST, "The heights that quantised exports span", "[-1000, 9000]",
         "[2, 2]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e10, 1e10]")},
        {"regions", ECO_RECORD, "Makes a world with no size endless: regions are made on demand",
         .fields = regions_fields},
        {"sites", ECO_RECORD, "Where region stages are simulated", .fields = sites_fields},
        {"params", ECO_MAP, "Values that --set can change, and that stages use as $name",
         .item = &declaration},
        {"stages", ECO_LIST, "What is run, from the top", .flags = ECO_REQUIRED,
         .item = ECO_ITEM(ECO_RECORD, .fields = eco_line_fields)}),
    check_world};

static const eco_kind defaults = {"defaults", "default",
                                  "The stage that writes a layer in worlds that do not write it",
                                  eco_line_fields};

static void check_gradient(const eco_value *gradient, eco_report *report) {
    const eco_value *keys = eco_get(gradient, "keys");
    for (size_t i = 1; i < keys->count; i++) {
        double before = eco_number(keys->items[i - 1], "at");
        double at = eco_number(keys->items[i], "at");
        if ((float)at <= (float)before) {
            eco_error(report, keys->items[i]->place,
                      "a gradient's keys must rise, but the one at %g follows the one at %g", at,
                      before);
        }
    }
}

static const eco_param key_fields[] = {
    {"at", ECO_NUMBER, "Its position", .range = "[-1e30, 1e30]", .flags = ECO_REQUIRED},
    {"value", ECO_EITHER, "A number or a colour", .flags = ECO_REQUIRED, .fields = NUMBER_OR_COLOR},
    {0}};

static const eco_kind gradients = {
    "gradients", "gradient", "Colours or numbers along an axis, held flat past the ends",
    ECO_PARAMS({"keys", ECO_LIST, "[position, value] pairs, in rising order", .range = "[1, inf)",
                .flags = ECO_REQUIRED,
                .item = ECO_ITEM(ECO_RECORD, .flags = ECO_POSITIONAL, .fields = key_fields)},
               {"mode", ECO_CHOICE, "Whether a value fades into the next, or holds until it",
                "blended", .choices = "blended stepped"}),
    check_gradient};

static void check_distinct(const eco_value *layers, eco_report *report) {
    for (size_t i = 0; i < eco_count(layers); i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(layers->items[earlier]->text, layers->items[i]->text) == 0) {
                eco_error(report, layers->items[i]->place, "\"%s\" is among the %s twice",
                          layers->items[i]->text, layers->key);
            }
        }
    }
}

static void check_stage(const eco_value *stage, eco_report *report) {
    check_distinct(eco_get(stage, "inputs"), report);
    check_distinct(eco_get(stage, "outputs"), report);
}

static const eco_kind stages = {
    "stages", "stage", "A field stage written in Lua",
    ECO_PARAMS(
        {"help", ECO_TEXT, "What it does, in a line"},
        {"inputs", ECO_LIST, "The fields that it reads", .range = "[0, 64]",
         .item = ECO_ITEM(ECO_TEXT)},
        {"outputs", ECO_LIST, "The fields that it returns, in order", .range = "[1, 16]",
         .flags = ECO_REQUIRED, .item = ECO_ITEM(ECO_TEXT)},
        {"params", ECO_MAP, "What `with` may give it", .range = "[0, 256]", .item = &declaration},
        {"run", ECO_FUNCTION, "function(site, params)", .flags = ECO_REQUIRED}),
    check_stage};

void eco_add_core_kinds(eco_loader *loader) {
    const eco_kind *const kinds[] = {&worlds, &defaults, &gradients, &stages};
    for (size_t i = 0; i < ECO_COUNT(kinds); i++) {
        eco_add_kind(loader, kinds[i], NULL);
    }
}

eco_shelf *eco_shelf_named(const eco_registry *registry, const char *kind) {
    for (size_t i = 0; i < registry->shelf_count; i++) {
        if (strcmp(registry->shelves[i].kind.name, kind) == 0) {
            return &registry->shelves[i];
        }
    }
    return NULL;
}

const eco_param *eco_field_named(const eco_param *fields, const char *name) {
    for (; fields && fields->name; fields++) {
        if (strcmp(fields->name, name) == 0) {
            return fields;
        }
    }
    return NULL;
}

size_t eco_field_count(const eco_param *fields) {
    size_t count = 0;
    while (fields && fields[count].name) {
        count++;
    }
    return count;
}

static void add_fields(eco_loader *loader, eco_kind *kind, const eco_param *more,
                       const char *origin) {
    size_t count = eco_field_count(kind->fields);
    eco_param *fields = ECO_KEEP(loader, eco_param, count + eco_field_count(more) + 1);
    if (!fields) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        fields[i] = kind->fields[i];
    }
    for (; more && more->name; more++) {
        const eco_param *known = eco_field_named(fields, more->name);
        if (!known) {
            fields[count++] = *more;
        } else if (known->type != more->type) {
            eco_loader_error(loader, (eco_place){origin, 0, 0},
                             "this plugin declares \"%s\" of %s as %s, but another as %s",
                             more->name, kind->name, eco_expectation(loader, more),
                             eco_expectation(loader, known));
        }
    }
    kind->fields = fields;
}

void eco_add_kind(eco_loader *loader, const eco_kind *kind, const char *origin) {
    eco_registry *registry = loader->registry;
    eco_shelf *shelf = eco_shelf_named(registry, kind->name);
    if (!shelf) {
        eco_shelf fresh = {.kind = {kind->name}, .listing = {.type = ECO_MAP, .key = kind->name}};
        if (!ECO_PUSH(loader, loader->arena, registry->shelves, registry->shelf_count, fresh)) {
            return;
        }
        shelf = &registry->shelves[registry->shelf_count - 1];
        add_fields(loader, &shelf->kind,
                   ECO_PARAMS({"extends", ECO_REFERENCE, "The definition that it starts from",
                               .kind = kind->name}),
                   origin);
    }
    add_fields(loader, &shelf->kind, kind->fields, origin);
    shelf->kind.function = shelf->kind.function ? shelf->kind.function : kind->function;
    shelf->kind.help = shelf->kind.help ? shelf->kind.help : kind->help;
    if (kind->check) {
        eco_kind_check *check = kind->check;
        ECO_PUSH(loader, loader->arena, shelf->checks, shelf->check_count, check);
    }
}

static int compare_shelves(const void *a, const void *b) {
    return strcmp(((const eco_shelf *)a)->kind.name, ((const eco_shelf *)b)->kind.name);
}

/* Gives worlds the key `exports`, whose schema is that of the exports that were loaded. */
static void add_export_parameters(eco_loader *loader) {
    const eco_registry *registry = loader->registry;
    eco_param *exports = ECO_KEEP(loader, eco_param, registry->offer_count + 1);
    eco_shelf *shelf = eco_shelf_named(registry, worlds.name);
    if (!exports || !shelf) {
        return;
    }
    for (size_t i = 0, count = 0; i < registry->offer_count; i++) {
        const eco_stage *stage = registry->offers[i].provider.entry.stage;
        if (stage->kind == ECO_STAGE_EXPORT && stage->params) {
            exports[count++] =
                (eco_param){stage->name, ECO_RECORD, stage->help, .fields = stage->params};
        }
    }
    add_fields(loader, &shelf->kind,
               ECO_PARAMS({"exports", ECO_RECORD, "By export, its parameters in this world",
                           .fields = exports}),
               NULL);
}

void eco_close_kinds(eco_loader *loader) {
    eco_registry *registry = loader->registry;
    add_export_parameters(loader);
    eco_sort(registry->shelves, registry->shelf_count, sizeof *registry->shelves, compare_shelves);
    for (size_t i = 0; i < registry->shelf_count; i++) {
        eco_kind *kind = &registry->shelves[i].kind;
        kind->function = kind->function ? kind->function : kind->name;
        kind->help = kind->help ? kind->help : "";
    }
}
