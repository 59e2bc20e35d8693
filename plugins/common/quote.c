#include "common.h"

#include <jansson.h>

const char *eco_json_quote(eco_call *call, const char *text) {
    json_t *string = json_string(text);
    size_t size = string ? json_dumpb(string, NULL, 0, JSON_ENCODE_ANY) : 0;
    char *quoted = size > 0 ? ECO_CLEAR(call->scratch, char, size + 1) : NULL;
    bool written = quoted && json_dumpb(string, quoted, size, JSON_ENCODE_ANY) == size;
    json_decref(string);
    if (!written) {
        eco_error(call->report, call->place,
                  "cannot write \"%s\" as JSON: it is not UTF-8, or memory ran out", text);
    }
    return written ? quoted : NULL;
}
