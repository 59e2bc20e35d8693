/* Definitions, and the tables that say what they may hold. YAML and Lua both become these values.
 * They have passed the schema check, have their defaults filled in, and never change. */
#ifndef ECOTONE_VALUE_H
#define ECOTONE_VALUE_H

#include <ecotone/layer.h>
#include <ecotone/report.h>

typedef enum eco_type {
    ECO_NUMBER,    /* `number`, finite */
    ECO_INTEGER,   /* `number`, whole */
    ECO_BOOLEAN,   /* `number`, 0 or 1 */
    ECO_TEXT,      /* `text` */
    ECO_CHOICE,    /* `text`, one of the parameter's `choices`; `number` is its index */
    ECO_COLOR,     /* `color`, written "#rgb", "#rrggbb" or "#rrggbbaa" */
    ECO_FILE,      /* `text`, the path of a file in the mod that wrote it: see eco_setup_file */
    ECO_FUNCTION,  /* a Lua function, or text that is a Lua expression: see eco_setup_function */
    ECO_REFERENCE, /* `text`, the name of a definition of the parameter's `kind` */
    ECO_LIST,      /* `items`, each as the parameter's `item`; a lone item counts as a list */
    ECO_MAP,       /* `items` under any keys, each as the parameter's `item` */
    ECO_RECORD,    /* `items` under the names of the parameter's `fields` */
    ECO_EITHER,    /* in a schema only: the first of the parameter's `fields` that fits */
    ECO_ANY        /* in a schema only: typed by how it looks */
} eco_type;

typedef struct eco_function eco_function;

typedef struct eco_value {
    eco_type type;
    eco_place place;
    const char *key; /* in a map or record; a definition's own name; else NULL */
    eco_place key_place;
    double number;
    const char *text;
    eco_color color;
    const eco_function *function;
    size_t count;
    const struct eco_value *const *items; /* a map's and a record's are sorted by key */
    bool defaulted; /* nobody wrote it: it is the schema's default, placed at what holds it */
} eco_value;

enum {
    ECO_REQUIRED = 1,  /* leaving it out is an error */
    ECO_IN_PLACE = 2,  /* a reference may be the definition itself, and is then an ECO_RECORD */
    ECO_POSITIONAL = 4 /* a record may be written as a list, in the order of its fields */
};

/* One key of a stage's parameters or of a definition. A table of them ends with {0}. */
typedef struct eco_param {
    const char *name;
    eco_type type;
    const char *help;
    const char *fallback; /* the default, as YAML; with NULL the key may be absent */
    const char *range;    /* "[0, 1]", "(0, inf)": of a number, or of a list's or map's length */
    const char *unit;
    unsigned flags;
    const char *choices; /* "perlin simplex cellular" */
    const char *kind;    /* of a reference; of a map, the kind that its keys must name */
    const struct eco_param *item;
    const struct eco_param *fields;
} eco_param;

/* A kind of definition: a top-level key in YAML and a function in Lua. Plugins that declare the
 * same kind each add their `fields` to it; one of them gives `function` and `help`. */
typedef struct eco_kind {
    const char *name;     /* "biomes" */
    const char *function; /* "biome" */
    const char *help;
    const eco_param *fields;
    /* Optional. Reports what a table cannot express, such as a minimum above its maximum. It sees
     * each definition that fits the tables, those written in place too. */
    void (*check)(const eco_value *definition, eco_report *report);
} eco_kind;

/* The item under `key`, or NULL. `map` may be NULL. */
ECO_API const eco_value *eco_get(const eco_value *map, const char *key);
/* The number under `key`, or `absent`. */
ECO_API double eco_number_or(const eco_value *map, const char *key, double absent);
/* The number, boolean or choice under a key that is required or has a default. */
ECO_API double eco_number(const eco_value *map, const char *key);
/* The text under `key`, or NULL. */
ECO_API const char *eco_text(const eco_value *map, const char *key);

/* The number of items in a list or map that may be NULL. */
ECO_INLINE size_t eco_count(const eco_value *value) {
    return value ? value->count : 0;
}

#endif
