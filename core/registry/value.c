/* Reading checked values. */
#include "registry/lookup.h"
#include "script/script.h"

#include <string.h>

const eco_value *eco_get(const eco_value *map, const char *key) {
    if (!map || (map->type != ECO_MAP && map->type != ECO_RECORD)) {
        return NULL;
    }
    size_t low = 0;
    size_t high = map->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(map->items[middle]->key, key);
        if (order == 0) {
            return map->items[middle];
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

double eco_number_or(const eco_value *map, const char *key, double absent) {
    const eco_value *item = eco_get(map, key);
    return item ? item->number : absent;
}

double eco_number(const eco_value *map, const char *key) {
    return eco_number_or(map, key, 0);
}

const char *eco_text(const eco_value *map, const char *key) {
    const eco_value *item = eco_get(map, key);
    return item ? item->text : NULL;
}

const char *eco_plain_name(const char *name) {
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

void eco_value_digest(eco_digest *digest, const eco_value *value) {
    eco_digest_integer(digest, value ? (uint64_t)value->type + 1 : 0);
    if (!value) {
        return;
    }
    switch (value->type) {
    case ECO_NUMBER:
    case ECO_INTEGER:
    case ECO_BOOLEAN:
        eco_digest_number(digest, value->number);
        break;
    case ECO_TEXT:
    case ECO_CHOICE:
    case ECO_REFERENCE:
        eco_digest_text(digest, value->text);
        break;
    case ECO_COLOR:
        eco_digest_bytes(digest, &value->color, sizeof value->color);
        break;
    case ECO_FUNCTION:
        eco_digest_add(digest, eco_function_digest(value->function));
        break;
    default:
        eco_digest_integer(digest, value->count);
        for (size_t i = 0; i < value->count; i++) {
            eco_digest_text(digest, value->items[i]->key);
            eco_value_digest(digest, value->items[i]);
        }
    }
}

bool eco_values_equal(const eco_value *a, const eco_value *b) {
    eco_digest digests[2] = {{0}};
    eco_value_digest(&digests[0], a);
    eco_value_digest(&digests[1], b);
    return eco_digest_equal(digests[0], digests[1]);
}
