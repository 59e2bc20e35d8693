#include "script/frozen.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_number(const eco_datum *datum) {
    return datum->kind == ECO_DATUM_INTEGER || datum->kind == ECO_DATUM_FLOAT;
}

static double number_of(const eco_datum *datum) {
    return datum->kind == ECO_DATUM_FLOAT ? datum->number : (double)datum->integer;
}

int eco_datum_compare(const void *a, const void *b) {
    const eco_datum *left = a;
    const eco_datum *right = b;
    if (is_number(left) && is_number(right) && number_of(left) != number_of(right)) {
        return ORDER(number_of(left), number_of(right));
    }
    if (left->kind != right->kind) {
        return ORDER(left->kind, right->kind);
    }
    if (left->kind != ECO_DATUM_STRING) {
        return ORDER(left->integer, right->integer);
    }
    size_t shared = left->size < right->size ? left->size : right->size;
    int order = memcmp(left->text, right->text, shared);
    return order != 0 ? order : ORDER(left->size, right->size);
}

void eco_datum_digest(eco_digest *digest, const eco_datum *datum) {
    eco_digest_integer(digest, datum->kind);
    if (datum->kind == ECO_DATUM_STRING || datum->kind == ECO_DATUM_BUILTIN) {
        eco_digest_bytes(digest, datum->text, datum->size);
    } else if (datum->kind >= ECO_DATUM_TABLE) {
        eco_digest_add(digest, datum->object->identity);
    } else {
        eco_digest_integer(digest, (uint64_t)datum->integer);
    }
}

eco_datum eco_datum_of_text(const char *text) {
    return (eco_datum){.kind = ECO_DATUM_STRING, .size = strlen(text), .text = text};
}

const eco_datum *eco_table_find(const eco_object *table, const eco_datum *key) {
    const eco_datum *found =
        bsearch(key, table->keys, table->count, sizeof *key, eco_datum_compare);
    return found ? &table->values[found - table->keys] : NULL;
}

char *eco_copy_text(eco_arena *arena, const char *text, size_t size) {
    char *copy = eco_arena_copy(arena, text, size, size + 1, 1);
    if (copy) {
        copy[size] = '\0';
    }
    return copy;
}

eco_place eco_place_within(eco_place origin, int line) {
    if (line <= 0 || origin.line <= 0 || (line == 1 && origin.column > 0)) {
        return origin;
    }
    return (eco_place){origin.file, origin.line + line - 1, 0};
}

eco_digest eco_function_digest(const eco_function *function) {
    return function->root.object->content;
}

const eco_mention *eco_function_mentions(const eco_function *function, size_t *count) {
    *count = function->mention_count;
    return function->mentions;
}
