/* Types one scalar by its schema, and words what was expected when it does not fit. */
#include "registry/loader.h"
#include "script/sandbox.h"
#include "script/script.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define LARGEST_INTEGER 0x1p53

eco_value *eco_misfit(eco_fitting fitting, eco_raw *node, const char *format, ...) {
    eco_loader *loader = fitting.loader;
    if (fitting.trial || node->blamed || node->form == ECO_FORM_WRONG) {
        return NULL;
    }
    node->blamed = true;
    va_list arguments;
    va_start(arguments, format);
    const char *text = eco_arena_vformat(loader->scratch, format, arguments);
    va_end(arguments);
    eco_loader_error(loader, node->place, "%s: %s", eco_path_text(loader, fitting.path),
                     text ? text : "out of memory");
    return NULL;
}

/* "a, b or c", with each word offered to `guess`. */
static const char *list_choices(eco_loader *loader, const char *words, eco_guess *guess) {
    const char *list = "";
    for (int count = 0; *(words += strspn(words, " ")) && count < 64; count++) {
        size_t length = strcspn(words, " ");
        const char *word = eco_loader_format(loader, "%.*s", (int)length, words);
        words += length;
        const char *joint = words[strspn(words, " ")] ? ", " : " or ";
        list = eco_loader_format(loader, "%s%s%s", list, count ? joint : "", word);
        if (guess) {
            eco_guess_offer(guess, word);
        }
    }
    return list;
}

const char *eco_expectation(eco_loader *loader, const eco_param *param) {
    static const char *const words[] = {
        [ECO_NUMBER] = "a number",
        [ECO_INTEGER] = "a whole number",
        [ECO_BOOLEAN] = "true or false",
        [ECO_TEXT] = "text",
        [ECO_COLOR] = "a colour such as \"#77aa55\"",
        [ECO_FILE] = "the path of a file",
        [ECO_FUNCTION] = "a Lua function or expression",
        [ECO_LIST] = "a list",
        [ECO_MAP] = "a map",
        [ECO_RECORD] = "a map",
        [ECO_ANY] = "a value",
    };
    if (param->type == ECO_CHOICE) {
        return list_choices(loader, param->choices, NULL);
    }
    if (param->type == ECO_REFERENCE) {
        return eco_loader_format(loader, "the name of one of the %s%s", param->kind,
                                 param->flags & ECO_IN_PLACE ? ", or a map that defines one" : "");
    }
    if (param->type == ECO_EITHER) {
        const char *list = eco_expectation(loader, param->fields);
        for (const eco_param *field = param->fields + 1; field->name; field++) {
            list = eco_loader_format(loader, "%s or %s", list, eco_expectation(loader, field));
        }
        return list;
    }
    if (param->type == ECO_RECORD && param->flags & ECO_POSITIONAL) {
        const char *list = "";
        for (const eco_param *field = param->fields; field && field->name; field++) {
            list = eco_loader_format(loader, "%s%s%s", list, *list ? ", " : "", field->name);
        }
        return eco_loader_format(loader, "a list [%s]", list);
    }
    return words[param->type];
}

/* A cure for the usual ways to miswrite a scalar. */
static const char *spelling_hint(const char *text, const eco_param *param) {
    size_t length = strlen(text);
    size_t numeric = strspn(text, "0123456789+-.,_' ");
    bool wants_number = param->type == ECO_NUMBER || param->type == ECO_INTEGER;
    if (param->type == ECO_COLOR && length == 6 && strspn(text, "0123456789abcdefABCDEF") == 6) {
        return ": put a # before it, and both in quotes";
    }
    if (strstr(text, ", ") && numeric == length) {
        return ": a list needs [brackets]";
    }
    if (numeric == length && strpbrk(text, ",_' ")) {
        return ": write decimals with a point, and thousands with no separator";
    }
    return wants_number && numeric > 0 && !strchr("eE", text[numeric])
               ? ": write the number alone, with no unit"
               : "";
}

eco_value *eco_unexpected(eco_fitting fitting, eco_raw *node, const eco_param *param) {
    static const char *const forms[] = {
        [ECO_FORM_WRONG] = "",        [ECO_FORM_NULL] = "null",
        [ECO_FORM_BLANK] = "nothing", [ECO_FORM_FUNCTION] = "a function",
        [ECO_FORM_LIST] = "a list",   [ECO_FORM_MAP] = "a map"};
    if (fitting.trial) {
        return NULL;
    }
    const char *expected = eco_expectation(fitting.loader, param);
    if (node->form != ECO_FORM_SCALAR) {
        return eco_misfit(fitting, node, "expected %s, but found %s", expected, forms[node->form]);
    }
    eco_guess guess = {.typed = node->text};
    if (param->type == ECO_CHOICE) {
        list_choices(fitting.loader, param->choices, &guess);
    }
    return eco_misfit(fitting, node, "expected %s, but found \"%.80s\"%s", expected, node->text,
                      guess.best ? guess.hint : spelling_hint(node->text, param));
}

static eco_value *fit_number(eco_fitting fitting, eco_raw *node, const eco_param *param,
                             eco_value *value) {
    if (!eco_parse_number(node->text, &value->number) ||
        (param->type == ECO_INTEGER &&
         (value->number != floor(value->number) || fabs(value->number) > LARGEST_INTEGER))) {
        return eco_unexpected(fitting, node, param);
    }
    eco_range range;
    if (param->range && eco_parse_range(param->range, &range) &&
        !eco_range_holds(range, value->number)) {
        return eco_misfit(fitting, node, "must be %s%s%s, but is %.80s",
                          eco_range_words(fitting.loader, range), param->unit ? " " : "",
                          param->unit ? param->unit : "", node->text);
    }
    return value;
}

static eco_value *fit_file(eco_fitting fitting, eco_raw *node, eco_value *value) {
    eco_loader *loader = fitting.loader;
    if (!node->source) {
        return value;
    }
    if (!node->source->folder) {
        return eco_misfit(fitting, node, "this setting may not name a file: name it in a mod");
    }
    const eco_mod *mod = node->source->mod;
    const char *path = node->text;
    if (*path != '/') {
        path = eco_loader_format(loader, "%s/%s", node->source->folder, path);
    }
    value->text = eco_real_path(loader, path);
    if (!value->text) {
        return eco_misfit(fitting, node, "cannot find the file \"%.200s\": %s (%s)", node->text,
                          strerror(errno),
                          mod ? "its path starts from this file's folder, and stays inside the mod"
                              : "its path starts from the current folder");
    }
    if (mod && !eco_is_inside(value->text, mod->folder)) {
        return eco_misfit(fitting, node,
                          "the file \"%.200s\" is outside the mod \"%s\": copy it into the mod",
                          node->text, mod->name);
    }
    return value;
}

static eco_value *fit_expression(eco_fitting fitting, eco_raw *node, eco_value *value) {
    if (fitting.trial) {
        return value;
    }
    /* Kept in the node, so that whatever inherits it shares the work. */
    if (!node->function && !node->blamed) {
        eco_loader *loader = fitting.loader;
        if (!loader->expressions) {
            loader->expressions = eco_sandbox_create(NULL, loader->arena, loader->report);
        }
        node->function = loader->expressions
                             ? eco_function_from_text(loader->expressions, node->text, node->place)
                             : NULL;
        node->blamed = !node->function;
    }
    value->function = node->function;
    return value->function ? value : NULL;
}

bool eco_fit_name(eco_fitting fitting, const char *kind, const char *name, eco_place place,
                  bool *blamed) {
    eco_loader *loader = fitting.loader;
    const eco_shelf *shelf = eco_shelf_named(loader->registry, kind);
    if (fitting.early || (shelf && eco_shelf_knows(shelf, name))) {
        return true;
    }
    if (fitting.trial || *blamed || eco_loader_excuses(loader, name)) {
        return false;
    }
    *blamed = true;
    return eco_loader_error(
        loader, place, "%s: %s", eco_path_text(loader, fitting.path),
        shelf ? eco_unknown_name(loader, shelf, name)
              : eco_loader_format(loader, "no plugin declares the kind \"%s\"", kind));
}

static eco_type type_by_look(const char *text, eco_value *value) {
    if (eco_parse_number(text, &value->number)) {
        return ECO_NUMBER;
    }
    value->number = 0;
    if (eco_parse_boolean(text, &value->number)) {
        return ECO_BOOLEAN;
    }
    return eco_parse_color(text, &value->color) ? ECO_COLOR : ECO_TEXT;
}

eco_value *eco_fit_scalar(eco_fitting fitting, eco_raw *node, const eco_param *param,
                          eco_value *value) {
    if (node->form == ECO_FORM_FUNCTION &&
        (param->type == ECO_FUNCTION || param->type == ECO_ANY)) {
        value->type = ECO_FUNCTION;
        value->function = node->function;
        return value;
    }
    if (node->form != ECO_FORM_SCALAR) {
        return eco_unexpected(fitting, node, param);
    }
    value->text = node->text;
    bool fits = true;
    switch (param->type) {
    case ECO_NUMBER:
    case ECO_INTEGER:
        return fit_number(fitting, node, param, value);
    case ECO_FILE:
        return fit_file(fitting, node, value);
    case ECO_FUNCTION:
        return fit_expression(fitting, node, value);
    case ECO_REFERENCE:
        fits = eco_fit_name(fitting, param->kind, node->text, node->place, &node->blamed);
        return fits ? value : NULL;
    case ECO_BOOLEAN:
        fits = eco_parse_boolean(node->text, &value->number);
        break;
    case ECO_COLOR:
        fits = eco_parse_color(node->text, &value->color);
        break;
    case ECO_CHOICE:
        value->number = eco_word_index(param->choices, node->text);
        fits = value->number >= 0;
        break;
    case ECO_ANY:
        value->type = type_by_look(node->text, value);
        break;
    default:
        break;
    }
    return fits ? value : eco_unexpected(fitting, node, param);
}
