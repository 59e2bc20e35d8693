/* A registry, and the state of loading one. The steps, in their order:
 *
 *     plugins.c, descriptors.c, kinds.c   the schemas
 *     mods.c, files.c                     what there is to read
 *     yaml.c, lua.c, settings.c           text to nodes
 *     definitions.c, merge.c, pipeline.c  `extends`, patches and settings
 *     fit.c, stages.c, worlds.c           nodes to values
 *
 * No step stops at a mistake. Each marks what was wrong, so that later ones keep quiet about it. */
#ifndef ECO_REGISTRY_LOADER_H
#define ECO_REGISTRY_LOADER_H

#include "registry/lookup.h"
#include "registry/raw.h"

/* Of one YAML or Lua file. */
#define ECO_MAX_SOURCE_BYTES ((size_t)16 << 20)
/* In one world. */
#define ECO_MAX_STAGES 1000

struct eco_mod {
    const char *name;
    const char *shown;  /* its folder, as messages give it */
    const char *folder; /* the real path */
    const eco_value *manifest;
    size_t index;    /* every mod comes after those that it depends on */
    bool *builds_on; /* by index: whether it depends on that mod, directly or not */
};

typedef struct eco_definition {
    const char *name;
    const char *plain;      /* the end of `name`, without the scope */
    const eco_value *value; /* NULL if it is wrong or removed */
    bool removed;

    /* The rest is valid only while loading. */
    eco_pair written;
    size_t order; /* of reading */
    size_t patch_count;
    eco_pair *patches; /* in the order of their mods */
    size_t setting_count;
    eco_pair *settings;
    const struct eco_definition *scope; /* the world that it is scoped to, or NULL */
    struct eco_definition *parent;
    int generation;
    eco_raw *merged;
    bool orphan; /* what it extends is unknown or wrong, so keys may be missing through no fault */
    enum { ECO_READ, ECO_MERGING, ECO_MERGED, ECO_CHECKING, ECO_CHECKED } state;
} eco_definition;

typedef void eco_kind_check(const eco_value *definition, eco_report *report);

/* A kind and its definitions. */
typedef struct eco_shelf {
    eco_kind kind;
    size_t check_count;
    eco_kind_check **checks;
    size_t count;
    eco_definition *definitions; /* in order of plain name, then of name */
    eco_value listing;
} eco_shelf;

typedef struct eco_offer {
    eco_provider provider;
    const eco_value *defaults; /* of an export: its parameters, or NULL if some are required */
} eco_offer;

typedef struct eco_library {
    void *handle;
    int copy; /* the file descriptor of a private copy, or -1 */
    eco_digest digest;
} eco_library;

typedef struct eco_bytes {
    const char *bytes;
    size_t size;
} eco_bytes;

struct eco_registry {
    eco_arena *arena;
    size_t library_count;
    eco_library *libraries;
    size_t shelf_count;
    eco_shelf *shelves; /* in order of name, as are offers and blueprints */
    size_t offer_count;
    eco_offer *offers;
    size_t blueprint_count;
    eco_blueprint *blueprints;
    size_t unread_count;
    eco_bytes *unread; /* files whose definitions were lost to a mistake */
};

struct eco_loader {
    eco_registry *registry;
    const eco_registry *earlier; /* may be NULL */
    eco_arena *arena;            /* the registry's: text and values */
    eco_arena *scratch;          /* nodes */
    eco_report *report;
    eco_place reached; /* what is being worked on, to blame if memory runs out */
    bool exhausted;    /* no more memory is given out, and the registry will not open */
    bool plugins_lost; /* one failed to load, so kinds and their keys may be missing */
    eco_raw wrong;
    struct eco_sandbox *expressions; /* NULL until the first is read */
    double script_steps;             /* of all the scripts so far */
    double script_seconds;
    size_t unread_searches;
    int open_checks;
    size_t mod_count;
    eco_mod **mods;
    size_t patch_count;
    eco_raw **patches;
};

/* ---- loader.c -------------------------------------------------------------------------------- */

/* Zeros from one of the loader's arenas, or NULL once it is exhausted. */
void *eco_loader_take(eco_loader *loader, eco_arena *arena, size_t count, size_t size);
#define ECO_KEEP(loader, type, count) \
    ((type *)eco_loader_take((loader), (loader)->arena, (count), sizeof(type)))
#define ECO_SCRATCH(loader, type, count) \
    ((type *)eco_loader_take((loader), (loader)->scratch, (count), sizeof(type)))

/* Adds a copy of `item` to the array whose address is `array`. False once exhausted. */
bool eco_loader_push(eco_loader *loader, eco_arena *arena, void *array, size_t *count,
                     const void *item, size_t size);
#define ECO_PUSH(loader, arena, array, count, item) \
    eco_loader_push((loader), (arena), (void *)&(array), &(count), (const void *)&(item), \
                    sizeof *(array))

/* Text that lives as long as the registry; "" once exhausted. */
const char *eco_loader_format(eco_loader *loader, const char *format, ...) ECO_PRINTF(2, 3);
/* Adds an error, unless it could be a consequence of exhaustion. Returns false. */
bool eco_loader_error(eco_loader *loader, eco_place place, const char *format, ...)
    ECO_PRINTF(3, 4);
/* "file:line:column", to cite a second place. */
const char *eco_loader_cite(eco_loader *loader, eco_place place);
/* Whether messages are still kept, so that it is worth the time to compose them. */
bool eco_loader_heard(const eco_loader *loader);
/* Records a file whose definitions were lost. Names that occur in it are not called unknown. */
void eco_loader_unread(eco_loader *loader, eco_bytes file);
bool eco_loader_excuses(eco_loader *loader, const char *name);
bool eco_registry_excuses(const eco_registry *registry, const char *name);
/* As qsort, but `items` may be NULL when there are none. */
void eco_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* ---- files.c --------------------------------------------------------------------------------- */

typedef struct eco_found {
    const char *shown;
    const char *real;
} eco_found;

/* A regular file whole, with a zero after it. NULL bytes, and an error at `blame`, on failure. */
eco_bytes eco_read_whole(eco_found file, size_t limit, eco_place blame, eco_arena *arena,
                         eco_report *report);
/* NULL, with errno set, if there is no such file. */
const char *eco_real_path(eco_loader *loader, const char *path);
const char *eco_folder_of(eco_loader *loader, const char *path);
bool eco_is_inside(const char *path, const char *folder);
bool eco_has_extension(const char *name, const char *extension);
/* The names in a folder, sorted, but for hidden ones. False, with an error, on failure. */
bool eco_list_folder(eco_loader *loader, eco_found folder, eco_labels *names);
eco_found eco_found_in(eco_loader *loader, eco_found folder, const char *name);

/* ---- plugins.c, descriptors.c, kinds.c ------------------------------------------------------- */

/* `folder` may be a single plugin too. */
void eco_load_plugins(eco_loader *loader, const char *folder, bool in_place);
/* A path to the file that this code was loaded from. */
const char *eco_library_file(void);
void eco_load_shipped_plugins(eco_loader *loader, const char *library_folder, bool in_place);
void eco_unload_plugins(const eco_registry *registry);
/* For a plugin that is part of the program. Its name stands for its code in digests. */
void eco_admit_linked(eco_loader *loader, const eco_plugin *plugin);
/* Checks a plugin's descriptors and, if they are sound, takes in its stages and kinds. */
bool eco_admit_plugin(eco_loader *loader, const eco_plugin *plugin, const char *origin,
                      eco_digest digest);
void eco_add_core_kinds(eco_loader *loader);
void eco_add_kind(eco_loader *loader, const eco_kind *kind, const char *origin);
/* Sorts the kinds, after which none may be added. */
void eco_close_kinds(eco_loader *loader);
eco_shelf *eco_shelf_named(const eco_registry *registry, const char *kind);
size_t eco_field_count(const eco_param *fields);
/* The field called `name` in a table that may be NULL, or NULL. */
const eco_param *eco_field_named(const eco_param *fields, const char *name);

/* ---- mods.c, yaml.c, lua.c, outline.c, settings.c -------------------------------------------- */

/* `shipped` is NULL, or the folder of the mod on which all others depend. */
void eco_read_mods(eco_loader *loader, const char *shipped, const eco_sources *sources);
/* A hint for an unknown stage or kind in `mod`, which may be NULL. */
const char *eco_native_hint(eco_loader *loader, const eco_mod *mod);
/* Whether `mod` depends on `other`, so that its patches win. Either may be NULL. */
bool eco_mod_overrides(const eco_mod *mod, const eco_mod *other);

/* A file's one document. */
eco_raw *eco_read_yaml(eco_loader *loader, eco_bytes text, const char *file,
                       const eco_source *source);
/* A setting or a default, all of it placed at `place`. Unless it starts with a bracket, a brace or
 * a quote it is one scalar, whatever it holds. */
eco_raw *eco_read_yaml_value(eco_loader *loader, const char *text, eco_place place,
                             const eco_source *source);
/* Runs a script, and adds what it defines. */
void eco_read_lua(eco_loader *loader, eco_bytes text, const char *file, const eco_source *source);
/* For each line of a script that compiles, NULL or the table constructor that is passed to a call
 * there: a map from its keys, and from "#1", "#2" for its items, to where they are written. */
eco_raw **eco_outline_lua(eco_loader *loader, eco_bytes text, const char *file, size_t *lines);
void eco_read_settings(eco_loader *loader, const eco_sources *sources);

/* ---- definitions.c --------------------------------------------------------------------------- */

void eco_add_definition(eco_loader *loader, eco_shelf *shelf, eco_pair entry);
/* A map from kinds to their definitions, and from "patch" to patches. False if some were lost. */
bool eco_add_document(eco_loader *loader, const eco_raw *document);
void eco_add_patch(eco_loader *loader, eco_raw *patch);
/* Sorts the definitions, after which none may be added, and gives each its patches. */
void eco_close_definitions(eco_loader *loader);
void eco_merge_definitions(eco_loader *loader);

/* By exact name; or, if `scope` is not NULL, by that and the plain name. It may be removed. */
eco_definition *eco_definition_named(const eco_shelf *shelf, const char *scope, const char *name);
/* What `extends: name` means for `child`, which may be NULL, in the world `scope`, which may too.
 */
eco_definition *eco_find_parent(const eco_shelf *shelf, const eco_definition *child,
                                const eco_definition *scope, const char *name);
/* Whether `name` means something in some world. */
bool eco_shelf_knows(const eco_shelf *shelf, const char *name);
/* `unknown biome "x" (did you mean ...?)`. */
const char *eco_unknown_name(eco_loader *loader, const eco_shelf *shelf, const char *name);
void eco_shelf_guess(const eco_shelf *shelf, eco_guess *guess);

/* ---- merge.c, pipeline.c --------------------------------------------------------------------- */

/* The parts of a world that merge by rules of their own. */
typedef enum eco_part {
    ECO_PART_OTHER,
    ECO_PART_WORLD,
    ECO_PART_PARAMS,
    ECO_PART_PARAM,
    ECO_PART_PIPELINE,
    ECO_PART_LINES,
    ECO_PART_LINE
} eco_part;

/* Applies changes, which are in the order of their mods, to `base`. The node of `base` is NULL if
 * there is none yet, and that of the result if it is removed. */
eco_pair eco_merge(eco_loader *loader, eco_pair base, const eco_pair *changes, size_t count,
                   eco_part part, const eco_path *path);
/* The child merged over its parent, and placed where the child is. */
eco_raw *eco_extend(eco_loader *loader, const eco_raw *parent, eco_pair child, eco_part part,
                    const eco_path *path);
/* As eco_merge, for a list of stages, and changes that are maps by stage name. */
eco_raw *eco_merge_pipeline(eco_loader *loader, eco_raw *list, const eco_pair *changes,
                            size_t count, const eco_path *path);
/* What a stage line is called: its `name`, or else its `use`, or else NULL. */
const char *eco_line_name(const eco_raw *line);

/* ---- fit.c, fit_scalar.c, stages.c, worlds.c ------------------------------------------------- */

typedef struct eco_fitting {
    eco_loader *loader;
    const eco_path *path;
    const eco_definition *scope; /* the world in which `extends` is looked up, or NULL */
    const eco_raw *params;       /* in a world, the map that $names are looked up in; else NULL */
    int depth;
    bool trial;     /* only whether it fits is asked, so nothing is reported */
    bool partial;   /* missing keys fail without a message: see `orphan` */
    bool early;     /* there are no definitions yet, so names are taken on trust */
    bool defaulted; /* in a default */
} eco_fitting;

/* The value of an entry as `param` types it, or NULL after reporting each mistake. */
eco_value *eco_fit(eco_fitting fitting, eco_pair entry, const eco_param *param);
/* The same for a whole definition, with the kind's own checks. */
eco_value *eco_fit_definition(eco_fitting fitting, eco_pair entry, const eco_shelf *shelf);
/* Reports a mistake in `node` after its path, unless that has been done. Returns NULL. */
eco_value *eco_misfit(eco_fitting fitting, eco_raw *node, const char *format, ...) ECO_PRINTF(3, 4);
/* "a number". */
const char *eco_expectation(eco_loader *loader, const eco_param *param);
/* Reports that a node is of the wrong form, or spelt wrongly. Returns NULL. */
eco_value *eco_unexpected(eco_fitting fitting, eco_raw *node, const eco_param *param);
/* Fills in `value` from a node that should be a scalar or a function. */
eco_value *eco_fit_scalar(eco_fitting fitting, eco_raw *node, const eco_param *param,
                          eco_value *value);
/* Whether `name` is a definition of `kind`; if not, reports it at `place` unless `*blamed`. */
bool eco_fit_name(eco_fitting fitting, const char *kind, const char *name, eco_place place,
                  bool *blamed);
void eco_sort_by_key(const eco_value **items, size_t count);
/* Gives a definition its value, once. */
void eco_check_definition(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition);
/* The fitting with which a definition's check starts. `path` has room for two steps. */
eco_fitting eco_definition_fitting(eco_loader *loader, const eco_shelf *shelf,
                                   const eco_definition *definition, eco_path *path);

/* The default of a parameter that a world or a Lua stage declares, or NULL. */
eco_raw *eco_declared_default(eco_raw *declaration);
/* Checks the defaults in a `params` map, given as written and as checked, against their ranges and
 * choices. Returns the table of parameters that it amounts to, or NULL. */
const eco_param *eco_declare_params(eco_fitting fitting, const eco_raw *written,
                                    const eco_value *params);
/* Adds the stages written in Lua, and sorts all stages. */
void eco_close_stages(eco_loader *loader);
const eco_offer *eco_offer_named(const eco_registry *registry, const char *name);
/* Among the exports, or among the other stages. */
void eco_offer_guess(const eco_registry *registry, bool exports, eco_guess *guess);
/* Checks the worlds and the defaults, and makes the blueprints. */
void eco_check_worlds(eco_loader *loader);

/* The keys of a stage line, of which `with` depends on the stage. */
extern const eco_param eco_line_fields[];

#endif
