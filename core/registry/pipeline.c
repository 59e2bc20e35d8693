/* Patches a list of stages by name. The lines are merged as a map, and then put in order again. A
 * stage that was removed still marks its place, for those that were to go next to it. */
#include "registry/loader.h"

#include <string.h>

typedef struct pipeline {
    eco_loader *loader;
    const eco_path *path;
    const eco_raw *old;   /* the lines by name, before the changes */
    const eco_raw *lines; /* and after them */
    bool *placed;         /* for each of `lines` */
    size_t mover_count;
    const eco_pair **movers; /* the lines that say where they go, in order of name */
    eco_raw *list;
} pipeline;

const char *eco_line_name(const eco_raw *line) {
    const char *name = eco_raw_text(line, "name");
    return name ? name : eco_raw_text(line, "use");
}

static eco_raw *position_of(const eco_raw *line) {
    eco_raw *after = eco_raw_get(line, "after");
    return after ? after : eco_raw_get(line, "before");
}

/* Each line gets its name written out, so that a change of `use` keeps it. */
static void append_line(pipeline *stages, const eco_pair *entry) {
    eco_loader *loader = stages->loader;
    eco_raw *line = entry->node;
    stages->placed[entry - stages->lines->entries] = true;
    if (line->form == ECO_FORM_MAP && position_of(line)) {
        line = eco_raw_with(loader, eco_raw_with(loader, line, "after", NULL), "before", NULL);
    }
    if (line->form == ECO_FORM_MAP && !eco_raw_get(line, "name")) {
        eco_raw *name = eco_raw_scalar(loader, entry->key, entry->place, line->source);
        line = eco_raw_with(loader, line, "name", name);
    }
    eco_raw_append(loader, stages->list, (eco_pair){NULL, entry->place, line});
}

static void place_around(pipeline *stages, const char *name, const eco_pair *entry);

static void place_movers(pipeline *stages, const char *side, const char *name) {
    for (size_t i = 0; i < stages->mover_count; i++) {
        const eco_pair *mover = stages->movers[i];
        const char *anchor = eco_raw_text(mover->node, side);
        bool *placed = &stages->placed[mover - stages->lines->entries];
        if (anchor && !*placed && strcmp(anchor, name) == 0) {
            *placed = true;
            place_around(stages, mover->key, mover);
        }
    }
}

static void place_around(pipeline *stages, const char *name, const eco_pair *entry) {
    place_movers(stages, "before", name);
    if (entry) {
        append_line(stages, entry);
    }
    place_movers(stages, "after", name);
}

static void report_stray(const pipeline *stages, const eco_pair *entry) {
    eco_loader *loader = stages->loader;
    const char *path = eco_path_text(loader, stages->path);
    const eco_raw *position = position_of(entry->node);
    if (entry->node->form == ECO_FORM_WRONG || eco_raw_is(position, ECO_FORM_WRONG)) {
        return;
    }
    if (!position) {
        bool adds = eco_raw_get(entry->node, "use") != NULL;
        if (!eco_loader_excuses(loader, entry->key)) {
            eco_loader_error(loader, entry->place, "%s has no stage called \"%.200s\"%s%s", path,
                             entry->key, eco_raw_guess(loader, stages->old, entry->key),
                             adds ? ": to add one, say where with \"after\" or \"before\"" : "");
        }
    } else if (position->form != ECO_FORM_SCALAR) {
        eco_loader_error(loader, position->place,
                         "%s.%s: \"after\" and \"before\" take the name of a stage", path,
                         entry->key);
    } else if (!eco_raw_get(stages->lines, position->text) &&
               !eco_loader_excuses(loader, position->text)) {
        eco_loader_error(loader, position->place, "%s has no stage called \"%.200s\"%s", path,
                         position->text, eco_raw_guess(loader, stages->lines, position->text));
    }
}

/* Whether following "after" and "before" from a line leads back to it, and it has the first name
 * on the way. */
static bool leads_circle(const pipeline *stages, const eco_pair *entry) {
    const eco_pair *at = entry;
    for (size_t step = 0; at && at >= entry && step < stages->mover_count; step++) {
        const eco_raw *position = position_of(at->node);
        at = position ? eco_raw_entry(stages->lines, position->text) : NULL;
        if (at == entry) {
            return true;
        }
    }
    return false;
}

/* A line that found no place stays in the list as a wrong one, which makes the world wrong. */
static void report_strays(pipeline *stages) {
    eco_loader *loader = stages->loader;
    for (size_t i = 0; i < stages->lines->count; i++) {
        const eco_pair *entry = &stages->lines->entries[i];
        if (eco_raw_get(entry->node, "after") && eco_raw_get(entry->node, "before")) {
            eco_loader_error(loader, entry->place,
                             "%s.%s has both \"after\" and \"before\": keep one",
                             eco_path_text(loader, stages->path), entry->key);
        } else if (stages->placed[i]) {
            continue;
        } else if (leads_circle(stages, entry)) {
            eco_loader_error(loader, entry->place,
                             "%s.%s is placed next to itself, through \"after\" and \"before\": "
                             "name a stage that stays where it is",
                             eco_path_text(loader, stages->path), entry->key);
        } else {
            report_stray(stages, entry);
        }
        /* At the top, since the stages below may read what it was to write. */
        eco_pair wrong = {NULL, entry->place, &loader->wrong};
        eco_raw *list = stages->list;
        eco_raw_append(loader, list, wrong);
        if (!loader->exhausted) {
            memmove(list->entries + 1, list->entries, (list->count - 1) * sizeof wrong);
            list->entries[0] = wrong;
        }
    }
}

/* A line with no name, or with that of an earlier one, is left out: the world's check reports it.
 */
static eco_raw *lines_by_name(eco_loader *loader, const eco_raw *list, bool *named) {
    eco_raw *map = eco_raw_like(loader, list, ECO_FORM_MAP, NULL, 0);
    for (size_t i = 0; i < list->count; i++) {
        eco_pair entry = list->entries[i];
        entry.key = eco_line_name(entry.node);
        named[i] = entry.key != NULL;
        for (size_t j = 0; j < map->count && named[i]; j++) {
            named[i] = strcmp(map->entries[j].key, entry.key) != 0;
        }
        if (named[i]) {
            eco_raw_append(loader, map, entry);
        }
    }
    eco_raw_sort(loader, map);
    return map;
}

static void put_in_order(pipeline *stages, const eco_raw *list, const bool *named) {
    eco_loader *loader = stages->loader;
    for (size_t i = 0; i < stages->lines->count; i++) {
        const eco_pair *entry = &stages->lines->entries[i];
        if (position_of(entry->node)) {
            ECO_PUSH(loader, loader->scratch, stages->movers, stages->mover_count, entry);
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!named[i]) {
            eco_raw_append(loader, stages->list, list->entries[i]);
            continue;
        }
        const char *name = eco_line_name(list->entries[i].node);
        const eco_pair *entry = eco_raw_entry(stages->lines, name);
        if (!entry || !position_of(entry->node)) {
            place_around(stages, name, entry);
        }
    }
    report_strays(stages);
}

eco_raw *eco_merge_pipeline(eco_loader *loader, eco_raw *list, const eco_pair *changes,
                            size_t count, const eco_path *path) {
    bool *named = ECO_SCRATCH(loader, bool, list->count);
    if (!named || list->count > ECO_MAX_STAGES) {
        return list;
    }
    eco_pair old = {"stages", list->place, lines_by_name(loader, list, named)};
    pipeline stages = {loader, path, old.node};
    stages.lines = eco_merge(loader, old, changes, count, ECO_PART_LINES, path).node;
    if (stages.lines->count > ECO_MAX_STAGES) {
        return eco_raw_like(loader, list, ECO_FORM_LIST, stages.lines->entries,
                            stages.lines->count);
    }
    stages.placed = ECO_SCRATCH(loader, bool, stages.lines->count);
    stages.list = eco_raw_like(loader, list, ECO_FORM_LIST, NULL, 0);
    if (!loader->exhausted) {
        put_in_order(&stages, list, named);
    }
    return stages.list;
}
