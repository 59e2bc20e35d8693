/* Definitions as they were written, before any schema gives them types. Both readers make these
 * trees. They never change, so merging and aliases can share their branches. */
#ifndef ECO_REGISTRY_RAW_H
#define ECO_REGISTRY_RAW_H

#include <ecotone/value.h>

/* Of maps and lists within each other. */
#define ECO_MAX_NESTING 64

typedef struct eco_loader eco_loader;
typedef struct eco_mod eco_mod;

/* Where the files that a node names are looked for. */
typedef struct eco_source {
    const char *folder; /* NULL if it may name no file */
    const eco_mod *mod; /* NULL for a setting, which may name any file otherwise */
} eco_source;

typedef enum eco_form {
    ECO_FORM_WRONG, /* its mistake has been reported: it fits nothing, and draws no more messages */
    ECO_FORM_NULL,  /* `null` or `remove`. One that outlives merging had nothing to remove */
    ECO_FORM_BLANK, /* a key with nothing after it */
    ECO_FORM_SCALAR,
    ECO_FORM_FUNCTION,
    ECO_FORM_LIST,
    ECO_FORM_MAP
} eco_form;

typedef struct eco_raw eco_raw;

typedef struct eco_pair {
    const char *key; /* NULL in a list */
    eco_place place; /* of the key */
    eco_raw *node;
} eco_pair;

struct eco_raw {
    eco_form form;
    eco_place place;
    const eco_source *source;
    const char *text;
    const eco_function *function;
    size_t count;
    eco_pair *entries;  /* a map's are sorted by key */
    bool from_lua;      /* where {} is both a map and a list */
    bool decimal_comma; /* a list in which a comma stands between two digits */
    /* A node that is reached again, through `extends` or an alias, is not reported again. */
    bool blamed;
    bool key_blamed;
};

/* The way to a value, for messages. It lives on the stack of whoever walks the tree. */
typedef struct eco_path {
    const struct eco_path *parent;
    const char *key; /* or NULL, for item `index` of a list */
    size_t index;
} eco_path;

/* "biomes.bog.worlds[1]". */
const char *eco_path_text(eco_loader *loader, const eco_path *path);

/* None of these returns NULL: out of memory, they give a node of ECO_FORM_WRONG. */
eco_raw *eco_raw_create(eco_loader *loader, eco_form form, eco_place place,
                        const eco_source *source);
eco_raw *eco_raw_scalar(eco_loader *loader, const char *text, eco_place place,
                        const eco_source *source);
/* A node with the origin of `model`, which takes over `entries` as they are. */
eco_raw *eco_raw_like(eco_loader *loader, const eco_raw *model, eco_form form, eco_pair *entries,
                      size_t count);
/* A map with the origin of `node`, which holds it alone. */
eco_raw *eco_raw_wrap(eco_loader *loader, const char *key, eco_raw *node);
/* A copy of a map in which `key` is `node`, or is absent if that is NULL. */
eco_raw *eco_raw_with(eco_loader *loader, const eco_raw *map, const char *key, eco_raw *node);

/* Adds an entry to a map or list that is being built. */
void eco_raw_append(eco_loader *loader, eco_raw *node, eco_pair entry);
/* Ends the building of a map. Reports each key that it has twice, and returns false if any. */
bool eco_raw_sort(eco_loader *loader, eco_raw *map);

/* NULL unless `map`, which may be NULL, is a map with that key. */
const eco_pair *eco_raw_entry(const eco_raw *map, const char *key);
eco_raw *eco_raw_get(const eco_raw *map, const char *key);
/* The same, if it is a scalar. */
const char *eco_raw_text(const eco_raw *map, const char *key);
/* " (did you mean ...?)" among the keys of a map, or "". */
const char *eco_raw_guess(eco_loader *loader, const eco_raw *map, const char *typed);

ECO_INLINE bool eco_raw_is(const eco_raw *node, eco_form form) {
    return node && node->form == form;
}

/* ---- scalar.c: what a scalar's text means. These need the C locale. ---------------------------
 */

/* Decimal and finite. */
bool eco_parse_number(const char *text, double *number);
bool eco_parse_boolean(const char *text, double *number);
bool eco_parse_color(const char *text, eco_color *color);
bool eco_is_null_word(const char *text);
/* The index of `word` among words that spaces separate, or -1. */
int eco_word_index(const char *words, const char *word);
/* Valid UTF-8 with no zero byte. */
bool eco_is_text(const char *bytes, size_t size);

typedef struct eco_range {
    double low;
    double high;
    bool low_open;
    bool high_open;
} eco_range;

bool eco_parse_range(const char *text, eco_range *range);
bool eco_range_holds(eco_range range, double number);
/* "above 0 and at most 1". */
const char *eco_range_words(eco_loader *loader, eco_range range);

#endif
