/* Finds the definitions that differ between two registries, and the keys at which they do. */
#include "diff.h"

#include <string.h>

/* What tells an item from its neighbours: its key, or in a pipeline its name. */
static const char *name_of(const eco_value *item) {
    return item->key ? item->key : eco_use_name(item);
}

static bool has_named_items(const eco_value *value) {
    return eco_count(value) > 0 && name_of(value->items[0]);
}

static const eco_value *find_item(const eco_value *parent, const char *name) {
    for (size_t i = 0; parent->type == ECO_LIST && i < parent->count; i++) {
        const char *own = name_of(parent->items[i]);
        if (own && strcmp(own, name) == 0) {
            return parent->items[i];
        }
    }
    return eco_get(parent, name);
}

static void add_keys(eco_job *job, const eco_value *before, const eco_value *after,
                     const char *path, json_t *keys) {
    if (eco_values_equal(before, after)) {
        return;
    }
    size_t known = json_array_size(keys);
    const eco_value *sides[] = {before, after};
    bool nested = has_named_items(before) && has_named_items(after);
    for (size_t side = 0; nested && side < ECO_SIDES; side++) {
        for (size_t i = 0; i < sides[side]->count; i++) {
            const char *name = name_of(sides[side]->items[i]);
            const eco_value *old = name ? find_item(before, name) : NULL;
            if (name && (side == ECO_BEFORE || !old)) {
                add_keys(job, old, find_item(after, name),
                         eco_job_format(job, "%s%s%s", path, *path ? "." : "", name), keys);
            }
        }
    }
    if (json_array_size(keys) == known && *path) {
        json_array_append_new(keys, eco_json_text(path));
    }
}

static json_t *describe(eco_job *job, const char *kind, const eco_value *before,
                        const eco_value *after) {
    const eco_value *either = after ? after : before;
    const char *change = !before ? "added" : after ? "changed" : "removed";
    json_t *entry = json_pack("{s:o, s:o, s:s}", "kind", eco_json_text(kind), "name",
                              eco_json_text(either->key), "change", change);
    if (before && after) {
        json_t *keys = json_array();
        add_keys(job, before, after, "", keys);
        json_object_set_new(entry, "keys", keys);
    } else {
        json_object_update_new(entry, eco_json_place(either->key_place));
    }
    return entry;
}

json_t *eco_diff_definitions(eco_job *job, eco_registry *const registries[ECO_SIDES]) {
    json_t *entries = json_array();
    for (size_t k = 0; eco_registry_kind(registries[ECO_AFTER], k); k++) {
        const char *kind = eco_registry_kind(registries[ECO_AFTER], k)->name;
        const eco_value *before = eco_registry_definitions(registries[ECO_BEFORE], kind);
        const eco_value *after = eco_registry_definitions(registries[ECO_AFTER], kind);
        for (size_t i = 0; i < after->count; i++) {
            const eco_value *old = eco_get(before, after->items[i]->key);
            if (!eco_values_equal(old, after->items[i])) {
                json_array_append_new(entries, describe(job, kind, old, after->items[i]));
            }
        }
        for (size_t i = 0; i < eco_count(before); i++) {
            if (!eco_get(after, before->items[i]->key)) {
                json_array_append_new(entries, describe(job, kind, before->items[i], NULL));
            }
        }
    }
    return entries;
}
