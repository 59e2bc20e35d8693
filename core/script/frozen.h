/* Lua values outside any Lua state. They never change, and may form cycles. */
#ifndef ECO_SCRIPT_FROZEN_H
#define ECO_SCRIPT_FROZEN_H

#include "script/script.h"

typedef enum eco_datum_kind {
    ECO_DATUM_NIL,
    ECO_DATUM_BOOLEAN, /* `integer` */
    ECO_DATUM_INTEGER,
    ECO_DATUM_FLOAT,
    ECO_DATUM_STRING,  /* `size` bytes of `text`, and a zero after them */
    ECO_DATUM_BUILTIN, /* `text` names a function of the library, as in "math.floor" */
    ECO_DATUM_FOREIGN, /* it belongs to the state that loaded the script, and did not come along */
    ECO_DATUM_TABLE,
    ECO_DATUM_CLOSURE
} eco_datum_kind;

typedef struct eco_proto eco_proto;
typedef struct eco_object eco_object;

typedef struct eco_datum {
    eco_datum_kind kind;
    size_t size;
    union {
        int64_t integer;
        double number;
        const char *text;
        const eco_object *object;
    };
} eco_datum;

/* A table or a closure. */
struct eco_object {
    size_t count;
    const eco_datum *values; /* a closure's upvalues */
    const eco_datum *keys;   /* a table's, in order */
    int64_t length;          /* what `#` gives */
    /* NULL, or a missing key is an error, in which this comes before it: "math.", or "" for the
     * globals. Each closure has a table of its own with the globals that it names. */
    const char *prefix;
    const eco_proto *proto;
    bool inert; /* only numbers and booleans lie beyond it */

    eco_digest content;  /* of all that it reaches */
    eco_digest identity; /* the same, but it differs between equal objects of one file */
    size_t rank;         /* for freeze.c */
    eco_object *below;
};

struct eco_function {
    eco_datum root;
    eco_place origin; /* of the first line of the text that it came from */
    size_t mention_count;
    const eco_mention *mentions;
    size_t parameter_count;
    const eco_mention *parameters; /* the names that it surely reads from its second argument */
};

/* The order of `pairs`: false, true, numbers, and then strings by their bytes. */
int eco_datum_compare(const void *a, const void *b);
void eco_datum_digest(eco_digest *digest, const eco_datum *datum);
eco_datum eco_datum_of_text(const char *text);
/* The value under `key`, or NULL. */
const eco_datum *eco_table_find(const eco_object *table, const eco_datum *key);
/* `size` bytes and a zero. */
char *eco_copy_text(eco_arena *arena, const char *text, size_t size);
/* Where line `line` of a text is, if the text starts at `origin`. Line 0 stands for all of it. */
eco_place eco_place_within(eco_place origin, int line);

#endif
