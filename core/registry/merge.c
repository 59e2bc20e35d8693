/* Merges changes into a tree: maps merge, anything else replaces, and null removes.
 *
 * All patches of a definition are merged in one pass. That makes the result independent of their
 * order, finds the ones that disagree, and lets a mod that depends on both sides settle it. */
#include "registry/loader.h"
#include "script/script.h"

#include <string.h>

typedef struct keyed_change {
    eco_pair entry;
    size_t order;
} keyed_change;

static const eco_mod *mod_of(eco_pair change) {
    return change.node->source ? change.node->source->mod : NULL;
}

static bool same_scalar(const char *a, const char *b) {
    double numbers[2];
    eco_color colors[2];
    if ((eco_parse_number(a, &numbers[0]) && eco_parse_number(b, &numbers[1])) ||
        (eco_parse_boolean(a, &numbers[0]) && eco_parse_boolean(b, &numbers[1]))) {
        return numbers[0] == numbers[1];
    }
    if (eco_parse_color(a, &colors[0]) && eco_parse_color(b, &colors[1])) {
        return memcmp(&colors[0], &colors[1], sizeof *colors) == 0;
    }
    return strcmp(a, b) == 0;
}

static bool agree(const eco_raw *a, const eco_raw *b) {
    if (a == b || a->form == ECO_FORM_WRONG || b->form == ECO_FORM_WRONG) {
        return true;
    }
    if (a->form != b->form || a->count != b->count) {
        return false;
    }
    if (a->form == ECO_FORM_FUNCTION) {
        return eco_digest_equal(eco_function_digest(a->function), eco_function_digest(b->function));
    }
    for (size_t i = 0; i < a->count; i++) {
        if ((a->form == ECO_FORM_MAP && strcmp(a->entries[i].key, b->entries[i].key) != 0) ||
            !agree(a->entries[i].node, b->entries[i].node)) {
            return false;
        }
    }
    return a->form != ECO_FORM_SCALAR || same_scalar(a->text, b->text);
}

static void report_conflict(eco_loader *loader, eco_pair later, eco_pair earlier,
                            const eco_path *path) {
    const char *cure = "keep one of them";
    if (mod_of(later) != mod_of(earlier)) {
        cure = eco_loader_format(loader,
                                 "for one to win, make the mod \"%s\" or \"%s\" name the other "
                                 "under \"depends\" in its mod.yaml",
                                 mod_of(later)->name, mod_of(earlier)->name);
    }
    eco_loader_error(loader, later.place, "%s: this patch disagrees with the one at %s: %s",
                     eco_path_text(loader, path), eco_loader_cite(loader, earlier.place), cure);
}

static bool is_overridden(eco_pair change, const eco_pair *winners, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (eco_mod_overrides(mod_of(winners[i]), mod_of(change))) {
            return true;
        }
    }
    return false;
}

/* Collects, one a mod, the changes that replace the whole value and that no other overrides. */
static size_t find_winners(eco_loader *loader, const eco_pair *changes, size_t count,
                           eco_pair *winners, const eco_path *path) {
    size_t found = 0;
    for (size_t i = count; i-- > 0;) {
        if (changes[i].node->form == ECO_FORM_MAP || is_overridden(changes[i], winners, found)) {
            continue;
        }
        if (found > 0 && !agree(winners[0].node, changes[i].node)) {
            report_conflict(loader, winners[0], changes[i], path);
        }
        if (found == 0 || mod_of(winners[found - 1]) != mod_of(changes[i])) {
            winners[found++] = changes[i];
        }
    }
    return found;
}

/* Collects the maps that still apply once the winners have replaced the value. */
static size_t find_maps(eco_loader *loader, const eco_pair *changes, size_t count,
                        const eco_pair *winners, size_t winner_count, eco_pair *maps,
                        const eco_path *path) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (changes[i].node->form != ECO_FORM_MAP ||
            is_overridden(changes[i], winners, winner_count)) {
            continue;
        }
        bool follows = true;
        for (size_t w = 0; w < winner_count && follows; w++) {
            follows = eco_mod_overrides(mod_of(changes[i]), mod_of(winners[w]));
            if (!follows && winners[w].node->form != ECO_FORM_WRONG) {
                report_conflict(loader, changes[i], winners[w], path);
            }
        }
        if (follows) {
            maps[found++] = changes[i];
        }
    }
    return found;
}

static eco_part part_within(eco_part part, const char *key) {
    if (part == ECO_PART_WORLD && strcmp(key, "params") == 0) {
        return ECO_PART_PARAMS;
    }
    if (part == ECO_PART_WORLD && strcmp(key, "stages") == 0) {
        return ECO_PART_PIPELINE;
    }
    if (part == ECO_PART_PARAMS) {
        return ECO_PART_PARAM;
    }
    return part == ECO_PART_LINES ? ECO_PART_LINE : ECO_PART_OTHER;
}

/* `season: winter` is short for `season: {default: winter}`, so it keeps the choices. */
static eco_pair spell_out(eco_loader *loader, eco_pair entry, eco_part part) {
    if (part == ECO_PART_PARAM &&
        (eco_raw_is(entry.node, ECO_FORM_SCALAR) || eco_raw_is(entry.node, ECO_FORM_LIST))) {
        entry.node = eco_raw_wrap(loader, "default", entry.node);
    }
    return entry;
}

static int compare_changes(const void *first, const void *second) {
    const keyed_change *a = first;
    const keyed_change *b = second;
    int order = strcmp(a->entry.key, b->entry.key);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* The entries of all the maps, by key and then in the maps' order. */
static eco_pair *gather(eco_loader *loader, const eco_pair *maps, size_t count, eco_part part,
                        size_t *total) {
    *total = 0;
    for (size_t i = 0; i < count; i++) {
        *total += maps[i].node->count;
    }
    keyed_change *keyed = ECO_SCRATCH(loader, keyed_change, *total);
    eco_pair *entries = ECO_SCRATCH(loader, eco_pair, *total);
    if (!keyed || !entries) {
        return NULL;
    }
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < maps[i].node->count; j++) {
            keyed[next++] = (keyed_change){maps[i].node->entries[j], i};
        }
    }
    eco_sort(keyed, *total, sizeof *keyed, compare_changes);
    for (size_t i = 0; i < *total; i++) {
        entries[i] = spell_out(loader, keyed[i].entry, part_within(part, keyed[i].entry.key));
    }
    return entries;
}

static eco_raw *merge_maps(eco_loader *loader, const eco_raw *base, const eco_pair *maps,
                           size_t count, eco_part part, const eco_path *path) {
    size_t total = 0;
    eco_pair *changes = gather(loader, maps, count, part, &total);
    eco_pair *merged = ECO_SCRATCH(loader, eco_pair, base->count + total);
    if (!changes || !merged) {
        return &loader->wrong;
    }
    size_t kept = 0;
    size_t old = 0;
    for (size_t first = 0, end = 0; first < total; first = end) {
        const char *key = changes[first].key;
        while (end < total && strcmp(changes[end].key, key) == 0) {
            end++;
        }
        while (old < base->count && strcmp(base->entries[old].key, key) < 0) {
            merged[kept++] = base->entries[old++];
        }
        bool present = old < base->count && strcmp(base->entries[old].key, key) == 0;
        eco_part inner = part_within(part, key);
        eco_pair before = present ? spell_out(loader, base->entries[old++], inner) : (eco_pair){0};
        eco_path deeper = {path, key};
        merged[kept] = eco_merge(loader, before, changes + first, end - first, inner, &deeper);
        kept += merged[kept].node != NULL;
    }
    while (old < base->count) {
        merged[kept++] = base->entries[old++];
    }
    return eco_raw_like(loader, base, ECO_FORM_MAP, merged, kept);
}

/* A change of `use` drops the parameters that were meant for the stage before it. */
static eco_raw *drop_old_with(eco_loader *loader, eco_raw *line, eco_pair *maps, size_t count) {
    const char *use = eco_raw_text(line, "use");
    const eco_mod *changer = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *next = eco_raw_text(maps[i].node, "use");
        if (!next || (use && strcmp(use, next) == 0)) {
            continue;
        }
        use = next;
        line = eco_raw_with(loader, line, "with", NULL);
        for (size_t j = 0; j < i && mod_of(maps[i]) != changer; j++) {
            if (eco_mod_overrides(mod_of(maps[i]), mod_of(maps[j])) &&
                eco_raw_get(maps[j].node, "with")) {
                maps[j].node = eco_raw_with(loader, maps[j].node, "with", NULL);
            }
        }
        changer = mod_of(maps[i]);
    }
    return line;
}

static eco_pair apply_maps(eco_loader *loader, eco_pair base, eco_pair *maps, size_t count,
                           eco_part part, const eco_path *path) {
    if (eco_raw_is(base.node, ECO_FORM_WRONG)) {
        return base;
    }
    if (part == ECO_PART_PIPELINE && eco_raw_is(base.node, ECO_FORM_LIST)) {
        base.node = eco_merge_pipeline(loader, base.node, maps, count, path);
        return base;
    }
    if (!eco_raw_is(base.node, ECO_FORM_MAP)) {
        base = maps[0];
        if (count == 1) {
            return base;
        }
        base.node = eco_raw_like(loader, base.node, ECO_FORM_MAP, NULL, 0);
    }
    if (part == ECO_PART_LINE) {
        base.node = drop_old_with(loader, base.node, maps, count);
    }
    base.node = merge_maps(loader, base.node, maps, count, part, path);
    return base;
}

static eco_pair replace(eco_loader *loader, eco_pair base, eco_pair winner, bool was_given,
                        const eco_path *path) {
    if (winner.node->form == ECO_FORM_NULL && was_given) {
        winner.node = NULL;
    } else if (winner.node->form == ECO_FORM_BLANK && base.node &&
               base.node->form != ECO_FORM_BLANK) {
        eco_loader_error(loader, winner.place,
                         "%s has no value: give it one, or write null to remove it",
                         eco_path_text(loader, path));
        winner.node = &loader->wrong;
    }
    return winner;
}

eco_pair eco_merge(eco_loader *loader, eco_pair base, const eco_pair *changes, size_t count,
                   eco_part part, const eco_path *path) {
    eco_pair *winners = ECO_SCRATCH(loader, eco_pair, 2 * count);
    if (!winners) {
        return (eco_pair){"", base.place, &loader->wrong};
    }
    eco_pair *maps = winners + count;
    size_t winner_count = find_winners(loader, changes, count, winners, path);
    size_t map_count = find_maps(loader, changes, count, winners, winner_count, maps, path);
    if (winner_count > 0) {
        bool was_given = base.node && base.node->form != ECO_FORM_NULL;
        for (size_t i = 0; i < count; i++) {
            was_given = was_given || changes[i].node->form != ECO_FORM_NULL;
        }
        base = replace(loader, base, winners[0], was_given, path);
    }
    return map_count > 0 ? apply_maps(loader, base, maps, map_count, part, path) : base;
}

eco_raw *eco_extend(eco_loader *loader, const eco_raw *parent, eco_pair child, eco_part part,
                    const eco_path *path) {
    if (parent->form != ECO_FORM_MAP || child.node->form != ECO_FORM_MAP) {
        return child.node;
    }
    eco_pair base = child;
    base.node = eco_raw_like(loader, child.node, ECO_FORM_MAP, parent->entries, parent->count);
    return eco_merge(loader, base, &child, 1, part, path).node;
}
