/* Everything that mods and plugins define. A registry never changes, and any thread may read it. */
#ifndef ECOTONE_REGISTRY_H
#define ECOTONE_REGISTRY_H

#include <ecotone/stage.h>

/* What to load, besides the shipped mod and plugins. All zeros is those alone. */
typedef struct eco_sources {
    const char *const *mods; /* folders, in any order */
    size_t mod_count;
    const char *const *plugins; /* folders whose shared objects may run in this process */
    size_t plugin_count;
    const char *const *settings; /* PARAM=VALUE, STAGE.PARAM=VALUE or KIND.NAME.KEY...=VALUE */
    size_t setting_count;
    const char *world; /* the one that the first two forms of setting apply to; may be NULL */
    const eco_plugin *const *linked; /* plugins in the program itself: see ECO_PLUGIN_SYMBOL */
    size_t linked_count;
    /* The folder with the shipped data/ and scripts/. If NULL, it is ../share/ecotone from the
     * folder of the shared library, or of a static program. */
    const char *content;
    /* Runs the shipped plugins from their own files, where profilers can find them, and not from
     * private copies. The files must then not be overwritten while the registry is open. */
    bool plugins_in_place;
    const char *settings_world; /* if not NULL, those settings apply to it instead of `world` */
    size_t guest_count; /* the last so many settings are not the user's own, and may name no file */
} eco_sources;

typedef struct eco_registry eco_registry;

/* Reads, merges and checks everything, and reports every mistake. It returns a registry even so,
 * without the definitions that were wrong; NULL only if it could not begin or ran out of memory. */
ECO_API eco_registry *eco_registry_open(const eco_sources *sources, eco_report *report);
/* Accepts NULL. */
ECO_API void eco_registry_close(eco_registry *registry);

/* The kinds in order of name, each with the fields of all plugins; NULL past the last. */
ECO_API const eco_kind *eco_registry_kind(const eco_registry *registry, size_t index);
/* A map from name to merged definition, or NULL if there is no such kind. */
ECO_API const eco_value *eco_registry_definitions(const eco_registry *registry, const char *kind);

/* Whether two values mean the same, wherever they were written. Either may be NULL. The contents of
 * files are not compared. */
ECO_API bool eco_values_equal(const eco_value *a, const eco_value *b);

typedef struct eco_stage_entry {
    const eco_stage *stage;
    const char *origin; /* the plugin's file, or the script that defines the stage */
} eco_stage_entry;

/* The stages and exports in order of name; NULL past the last. */
ECO_API const eco_stage_entry *eco_registry_stage(const eco_registry *registry, size_t index);

#endif
