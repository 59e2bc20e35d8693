/* The library's values as JSON. */
#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *eco_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string || !text) {
        return string;
    }
    char *ascii = strdup(text);
    for (char *at = ascii; at && *at; at++) {
        if ((unsigned char)*at > 127) {
            *at = '?';
        }
    }
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *eco_json_number(double number) {
    if (!isfinite(number)) {
        return json_null();
    }
    if (number == floor(number) && fabs(number) < 0x1p53) {
        return json_integer((json_int_t)number);
    }
    return json_real(number);
}

json_t *eco_json_color(eco_color color) {
    return color.alpha == UINT8_MAX
               ? json_sprintf("#%02x%02x%02x", color.red, color.green, color.blue)
               : json_sprintf("#%02x%02x%02x%02x", color.red, color.green, color.blue, color.alpha);
}

static json_t *collection(const eco_value *value) {
    json_t *items = value->type == ECO_LIST ? json_array() : json_object();
    for (size_t i = 0; i < value->count; i++) {
        json_t *item = eco_json_value(value->items[i]);
        if (value->type == ECO_LIST) {
            json_array_append_new(items, item);
        } else {
            json_object_set_new(items, value->items[i]->key, item);
        }
    }
    return items;
}

json_t *eco_json_value(const eco_value *value) {
    if (!value) {
        return NULL;
    }
    switch (value->type) {
    case ECO_LIST:
    case ECO_MAP:
    case ECO_RECORD:
        return collection(value);
    case ECO_NUMBER:
    case ECO_INTEGER:
        return eco_json_number(value->number);
    case ECO_BOOLEAN:
        return json_boolean(value->number != 0);
    case ECO_COLOR:
        return eco_json_color(value->color);
    default:
        return eco_json_text(value->text ? value->text : "<Lua function>");
    }
}

json_t *eco_json_place(eco_place place) {
    return json_pack("{s:o*, s:o*, s:o*}", "file", eco_json_text(place.file), "line",
                     place.line > 0 ? json_integer(place.line) : NULL, "column",
                     place.column > 0 ? json_integer(place.column) : NULL);
}

json_t *eco_json_messages(const eco_report *report) {
    static const char *const severities[] = {"note", "warning", "error"};
    json_t *messages = json_array();
    for (size_t i = 0; i < eco_report_count(report); i++) {
        const eco_message *message = eco_report_message(report, i);
        json_t *entry = eco_json_place(message->place);
        json_object_set_new(entry, "severity", json_string(severities[message->severity]));
        json_object_set_new(entry, "text", eco_json_text(message->text));
        json_array_append_new(messages, entry);
    }
    return messages;
}

json_t *eco_json_finding(const eco_finding *finding) {
    json_t *entry = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "stage", eco_json_text(finding->stage), "layer",
        eco_json_text(finding->layer), "topic", eco_json_text(finding->topic), "subject",
        eco_json_text(finding->subject), "verdict", eco_json_text(finding->verdict), "rule",
        eco_json_text(finding->rule), "reason", eco_json_text(finding->reason));
    json_object_update_new(entry, eco_json_place(finding->place));
    json_t *values = json_object();
    for (size_t i = 0; i < ECO_MAX_FACTS && finding->facts[i].name; i++) {
        const eco_fact *fact = &finding->facts[i];
        json_object_set_new(values, fact->name,
                            fact->text ? eco_json_text(fact->text) : eco_json_number(fact->number));
    }
    json_object_set_new(entry, "values", values);
    return entry;
}

const char *eco_json_get(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double eco_json_real(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

double eco_json_real_at(const json_t *object, const char *key, size_t index) {
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

void eco_json_add(json_t *object, const char *key, size_t count) {
    json_int_t sum = json_integer_value(json_object_get(object, key)) + (json_int_t)count;
    json_object_set_new(object, key, json_integer(sum));
}
