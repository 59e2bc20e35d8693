/* Building and searching trees of nodes. */
#include "registry/loader.h"

#include <stdlib.h>
#include <string.h>

const char *eco_path_text(eco_loader *loader, const eco_path *path) {
    if (!path || !eco_loader_heard(loader)) {
        return "";
    }
    const char *before = eco_path_text(loader, path->parent);
    if (!path->key) {
        return eco_loader_format(loader, "%s[%zu]", before, path->index + 1);
    }
    return eco_loader_format(loader, "%s%s%.200s", before, path->parent ? "." : "", path->key);
}

eco_raw *eco_raw_create(eco_loader *loader, eco_form form, eco_place place,
                        const eco_source *source) {
    eco_raw *node = ECO_SCRATCH(loader, eco_raw, 1);
    if (!node) {
        return &loader->wrong;
    }
    *node = (eco_raw){.form = form, .place = place, .source = source, .text = ""};
    return node;
}

eco_raw *eco_raw_scalar(eco_loader *loader, const char *text, eco_place place,
                        const eco_source *source) {
    eco_raw *node = eco_raw_create(loader, ECO_FORM_SCALAR, place, source);
    node->text = text;
    return node;
}

eco_raw *eco_raw_like(eco_loader *loader, const eco_raw *model, eco_form form, eco_pair *entries,
                      size_t count) {
    eco_raw *node = eco_raw_create(loader, form, model->place, model->source);
    if (!loader->exhausted) {
        node->entries = entries;
        node->count = count;
        node->from_lua = model->from_lua;
    }
    return node;
}

eco_raw *eco_raw_wrap(eco_loader *loader, const char *key, eco_raw *node) {
    eco_raw *map = eco_raw_like(loader, node, ECO_FORM_MAP, NULL, 0);
    eco_raw_append(loader, map, (eco_pair){key, node->place, node});
    return map;
}

eco_raw *eco_raw_with(eco_loader *loader, const eco_raw *map, const char *key, eco_raw *node) {
    eco_pair *entries = ECO_SCRATCH(loader, eco_pair, map->count + 1);
    if (!entries) {
        return &loader->wrong;
    }
    size_t count = 0;
    size_t next = 0;
    while (next < map->count && strcmp(map->entries[next].key, key) < 0) {
        entries[count++] = map->entries[next++];
    }
    bool present = next < map->count && strcmp(map->entries[next].key, key) == 0;
    if (node) {
        entries[count++] = (eco_pair){key, present ? map->entries[next].place : node->place, node};
    }
    for (next += present; next < map->count; next++) {
        entries[count++] = map->entries[next];
    }
    return eco_raw_like(loader, map, ECO_FORM_MAP, entries, count);
}

void eco_raw_append(eco_loader *loader, eco_raw *node, eco_pair entry) {
    ECO_PUSH(loader, loader->scratch, node->entries, node->count, entry);
}

static int compare_entries(const void *first, const void *second) {
    const eco_pair *a = first;
    const eco_pair *b = second;
    int order = strcmp(a->key, b->key);
    order = order ? order : a->place.line - b->place.line;
    return order ? order : a->place.column - b->place.column;
}

bool eco_raw_sort(eco_loader *loader, eco_raw *map) {
    eco_sort(map->entries, map->count, sizeof *map->entries, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++) {
        eco_pair entry = map->entries[i];
        if (kept == 0 || strcmp(map->entries[kept - 1].key, entry.key) != 0) {
            map->entries[kept++] = entry;
            continue;
        }
        eco_loader_error(
            loader, entry.place,
            "duplicate key \"%.200s\", first written at %s: join the two, or remove one", entry.key,
            eco_loader_cite(loader, map->entries[kept - 1].place));
    }
    bool distinct = kept == map->count;
    map->count = kept;
    return distinct;
}

static int compare_key(const void *key, const void *entry) {
    return strcmp(key, ((const eco_pair *)entry)->key);
}

const eco_pair *eco_raw_entry(const eco_raw *map, const char *key) {
    if (!eco_raw_is(map, ECO_FORM_MAP) || map->count == 0) {
        return NULL;
    }
    return bsearch(key, map->entries, map->count, sizeof *map->entries, compare_key);
}

eco_raw *eco_raw_get(const eco_raw *map, const char *key) {
    const eco_pair *entry = eco_raw_entry(map, key);
    return entry ? entry->node : NULL;
}

const char *eco_raw_text(const eco_raw *map, const char *key) {
    const eco_raw *node = eco_raw_get(map, key);
    return eco_raw_is(node, ECO_FORM_SCALAR) ? node->text : NULL;
}

const char *eco_raw_guess(eco_loader *loader, const eco_raw *map, const char *typed) {
    if (!eco_raw_is(map, ECO_FORM_MAP) || !eco_loader_heard(loader)) {
        return "";
    }
    eco_guess guess = {.typed = typed};
    for (size_t i = 0; i < map->count; i++) {
        if (map->entries[i].node->form != ECO_FORM_NULL) {
            eco_guess_offer(&guess, map->entries[i].key);
        }
    }
    return eco_loader_format(loader, "%s", guess.hint);
}
