/* What the text of a scalar means. */
#include "registry/loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool eco_parse_number(const char *text, double *number) {
    /* strtod alone would take "nan", "0x1p3" and leading spaces too. */
    if (text[strspn(text, "0123456789+-.eE")] != '\0') {
        return false;
    }
    char *end = NULL;
    /* Adding zero turns -0 into 0, so that the two have one digest. */
    *number = strtod(text, &end) + 0.0;
    return end != text && *end == '\0' && isfinite(*number);
}

bool eco_parse_boolean(const char *text, double *number) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < ECO_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *number = (double)(i % 2);
            return true;
        }
    }
    return false;
}

bool eco_parse_color(const char *text, eco_color *color) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6 && digits != 8) || text[digits + 1] != '\0') {
        return false;
    }
    unsigned long bits = strtoul(text + 1, NULL, 16);
    if (digits == 3) {
        bits = ((bits & 0xf00) << 8 | (bits & 0xf0) << 4 | (bits & 0xf)) * 0x11;
    }
    if (digits != 8) {
        bits = bits << 8 | 0xff;
    }
    *color = (eco_color){(uint8_t)(bits >> 24), (uint8_t)(bits >> 16), (uint8_t)(bits >> 8),
                         (uint8_t)bits};
    return true;
}

bool eco_is_null_word(const char *text) {
    return eco_word_index("null Null NULL ~", text) >= 0;
}

int eco_word_index(const char *words, const char *word) {
    size_t wanted = strlen(word);
    for (int index = 0; *(words += strspn(words, " ")); index++) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0) {
            return index;
        }
        words += length;
    }
    return -1;
}

bool eco_is_text(const char *bytes, size_t size) {
    static const uint32_t smallest[] = {1, 0x80, 0x800, 0x10000};
    for (size_t at = 0; at < size;) {
        uint32_t code = (uint8_t)bytes[at++];
        size_t more = (size_t)(code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
        if ((code & 0xc0) == 0x80 || code > 0xf4 || more > size - at) {
            return false;
        }
        code &= more ? 0x3fU >> more : 0x7fU;
        for (size_t i = 0; i < more; i++, at++) {
            if (((uint8_t)bytes[at] & 0xc0) != 0x80) {
                return false;
            }
            code = code << 6 | ((uint8_t)bytes[at] & 0x3fU);
        }
        if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
            return false;
        }
    }
    return true;
}

/* Returns what follows the bound and any spaces, or NULL. */
static const char *parse_bound(const char *text, double *bound) {
    char *end = NULL;
    *bound = strtod(text, &end);
    return end == text ? NULL : end + strspn(end, " ");
}

bool eco_parse_range(const char *text, eco_range *range) {
    *range = (eco_range){.low_open = text[0] == '('};
    const char *at = text[0] == '(' || text[0] == '[' ? parse_bound(text + 1, &range->low) : NULL;
    at = at && *at == ',' ? parse_bound(at + 1, &range->high) : NULL;
    if (!at || (strcmp(at, ")") != 0 && strcmp(at, "]") != 0)) {
        return false;
    }
    range->high_open = *at == ')';
    return range->low <= range->high;
}

bool eco_range_holds(eco_range range, double number) {
    return (range.low_open ? number > range.low : number >= range.low) &&
           (range.high_open ? number < range.high : number <= range.high);
}

const char *eco_range_words(eco_loader *loader, eco_range range) {
    if (range.low == range.high) {
        return eco_loader_format(loader, "%.15g", range.low);
    }
    const char *low =
        eco_loader_format(loader, "%s %.15g", range.low_open ? "above" : "at least", range.low);
    const char *high =
        eco_loader_format(loader, "%s %.15g", range.high_open ? "below" : "at most", range.high);
    if (isinf(range.low) || isinf(range.high)) {
        return isinf(range.high) ? low : high;
    }
    return eco_loader_format(loader, "%s and %s", low, high);
}
