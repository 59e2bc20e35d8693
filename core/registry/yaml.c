/* YAML to nodes, through libyaml's events, which lets nesting and aliases be capped as they come.
 */
#include "registry/loader.h"

#include <search.h>
#include <string.h>
#include <yaml.h>

enum { MOST_VALUES = 2000000 };

#define NO_BREAK_SPACE "\xc2\xa0"

static const char false_space[] = "this line has a no-break space: replace it with a plain one";

typedef struct anchor {
    const char *name;
    eco_raw *node; /* NULL until its end has been read */
    size_t weight; /* its values, with aliases written out */
    int height;
} anchor;

/* What libyaml passes over, but explains a mistake. Columns count from 1, and 0 is none. */
typedef struct line_notes {
    int tab;
    int false_space;
    int color; /* an unquoted colour, which YAML takes for a comment */
} line_notes;

typedef struct reader {
    eco_loader *loader;
    const eco_source *source;
    eco_place origin;
    bool one_place; /* every node is placed at `origin` */
    eco_bytes text;
    yaml_parser_t parser;
    yaml_event_t event;
    yaml_mark_t previous_end;
    void *anchors; /* a search tree */
    size_t weight;
    int deepest;
    line_notes *notes;
    size_t line_count;
    bool failed; /* reading has stopped */
    bool lossy;  /* something was left out */
} reader;

static eco_raw *read_node(reader *yaml, int depth);

static eco_place place_at(const reader *yaml, size_t line, size_t column) {
    eco_place place = {yaml->origin.file, (int)line + 1, (int)column + 1};
    return yaml->one_place ? yaml->origin : place;
}

static eco_place here(const reader *yaml) {
    return place_at(yaml, yaml->event.start_mark.line, yaml->event.start_mark.column);
}

static eco_raw *give_up(reader *yaml, eco_place place, const char *message) {
    if (!yaml->failed) {
        eco_loader_error(yaml->loader, place, "%s", message);
    }
    yaml->failed = true;
    return &yaml->loader->wrong;
}

/* `text` ends with a zero. */
static bool starts_with_color(const char *text) {
    size_t digits = strspn(text + 1, "0123456789abcdefABCDEF");
    const char *after = text + 1 + digits;
    return (digits == 3 || digits == 6 || digits == 8) &&
           strchr(",]}#\r\n", after[strspn(after, " \t")]);
}

static void take_notes(reader *yaml) {
    line_notes line = {0};
    int column = 1;
    char last = '\n';
    for (size_t i = 0; i <= yaml->text.size; i++) {
        char letter = yaml->text.bytes[i];
        if (letter == '\n' || i == yaml->text.size) {
            ECO_PUSH(yaml->loader, yaml->loader->scratch, yaml->notes, yaml->line_count, line);
            line = (line_notes){0};
            column = 0;
        } else if (letter == '\t' && !line.tab && strchr("\n-", last)) {
            line.tab = column;
        } else if (strncmp(&yaml->text.bytes[i], NO_BREAK_SPACE, 2) == 0 && strchr("\n:-", last)) {
            line.false_space = column;
        } else if (letter == '#' && !line.color && strchr(":,[-", last) &&
                   starts_with_color(&yaml->text.bytes[i])) {
            line.color = column;
        }
        if (letter != ' ' && letter != '\t') {
            last = letter;
        }
        column += (letter & 0xc0) != 0x80;
    }
}

static line_notes notes_on(reader *yaml, size_t line) {
    if (!yaml->notes) {
        take_notes(yaml);
    }
    return yaml->notes && line < yaml->line_count ? yaml->notes[line] : (line_notes){0};
}

static bool report_color(reader *yaml, size_t line) {
    int column = notes_on(yaml, line).color;
    if (column) {
        eco_loader_error(yaml->loader, place_at(yaml, line, (size_t)column - 1),
                         "an unquoted # starts a comment in YAML: put the colour in quotes, as in "
                         "\"#77aa55\"");
    }
    return column != 0;
}

static void report_encoding(reader *yaml) {
    size_t line = 0;
    for (size_t i = 0; i < yaml->parser.problem_offset && i < yaml->text.size; i++) {
        line += yaml->text.bytes[i] == '\n';
    }
    eco_loader_error(yaml->loader, place_at(yaml, line, 0), "%s: save the file as UTF-8 text",
                     yaml->parser.problem);
}

/* Whether a colour's comment has swallowed the end of a [list] or {map}. Reading stops here, so
 * those further down are told at once. */
static bool report_swallowed_brackets(reader *yaml) {
    size_t line = yaml->parser.context_mark.line;
    line = yaml->previous_end.line < line ? yaml->previous_end.line : line;
    bool found = false;
    for (; line <= yaml->parser.problem_mark.line || (found && line < yaml->line_count); line++) {
        found = report_color(yaml, line) || found;
    }
    return found;
}

static void report_syntax(reader *yaml) {
    const yaml_parser_t *parser = &yaml->parser;
    size_t line = parser->problem_mark.line;
    int tab = notes_on(yaml, line).tab;
    if (tab) {
        eco_loader_error(yaml->loader, place_at(yaml, line, (size_t)tab - 1),
                         "YAML does not allow a tab here: indent with spaces");
        return;
    }
    /* A key that such a space has spoilt runs on into the next line, where the parser notices. */
    for (size_t at = yaml->previous_end.line; at <= line; at++) {
        int column = notes_on(yaml, at).false_space;
        if (column) {
            eco_loader_error(yaml->loader, place_at(yaml, at, (size_t)column - 1), "%s",
                             false_space);
            return;
        }
    }
    if (parser->context && strstr(parser->context, "flow") && report_swallowed_brackets(yaml)) {
        return;
    }
    const char *context = "";
    if (parser->context && parser->context_mark.line != line && !yaml->one_place) {
        context = eco_loader_format(yaml->loader, ", %s that starts on line %zu", parser->context,
                                    parser->context_mark.line + 1);
    }
    const char *cure = strstr(parser->problem, "cannot start any token")
                           ? ": quote text that starts with `, @ or %, and remove any ``` fence"
                           : "";
    eco_loader_error(yaml->loader, place_at(yaml, line, parser->problem_mark.column),
                     "this is not valid YAML: %s%s%s", parser->problem, context, cure);
}

static bool advance(reader *yaml) {
    yaml->previous_end = yaml->event.end_mark;
    yaml_event_delete(&yaml->event);
    yaml->failed = yaml->failed || yaml->loader->exhausted;
    if (!yaml->failed && !yaml_parser_parse(&yaml->parser, &yaml->event)) {
        yaml->failed = true;
        if (yaml->parser.error == YAML_READER_ERROR) {
            report_encoding(yaml);
        } else if (yaml->parser.problem) {
            report_syntax(yaml);
        } else {
            eco_out_of_memory(yaml->loader->report);
        }
    }
    return !yaml->failed;
}

static int compare_anchors(const void *a, const void *b) {
    return strcmp(((const anchor *)a)->name, ((const anchor *)b)->name);
}

/* A name that is used again means its latest anchor. */
static anchor *open_anchor(reader *yaml, const yaml_char_t *name) {
    anchor *fresh = name ? ECO_SCRATCH(yaml->loader, anchor, 1) : NULL;
    if (!fresh) {
        return NULL;
    }
    fresh->name = eco_loader_format(yaml->loader, "%s", (const char *)name);
    anchor **slot = (anchor **)tsearch(fresh, &yaml->anchors, compare_anchors);
    if (!slot) {
        give_up(yaml, ECO_NOWHERE, "out of memory");
        return NULL;
    }
    return *slot = fresh;
}

static eco_raw *read_alias(reader *yaml, int depth) {
    anchor wanted = {.name = (const char *)yaml->event.data.alias.anchor};
    anchor **slot = (anchor **)tfind(&wanted, &yaml->anchors, compare_anchors);
    if (!slot || !(*slot)->node) {
        eco_loader_error(yaml->loader, here(yaml),
                         slot ? "the alias *%.200s is inside its own anchor"
                              : "the alias *%.200s has no anchor above it in this file",
                         wanted.name);
        yaml->lossy = true;
        return &yaml->loader->wrong;
    }
    yaml->weight += (*slot)->weight;
    if (depth + (*slot)->height > yaml->deepest) {
        yaml->deepest = depth + (*slot)->height;
    }
    return (*slot)->node;
}

/* Text copied from a web page has no-break spaces, which YAML takes for letters. */
static bool has_false_space(const char *text) {
    const char *at = strstr(text, NO_BREAK_SPACE);
    return at && (at == text || at[-1] == ':' || at[-1] == '-' || !at[strlen(NO_BREAK_SPACE)]);
}

static eco_raw *read_scalar(reader *yaml) {
    const char *text = (const char *)yaml->event.data.scalar.value;
    eco_form form = ECO_FORM_SCALAR;
    if (strlen(text) != yaml->event.data.scalar.length) {
        return give_up(yaml, here(yaml), "text may not hold a zero character");
    }
    if (yaml->event.data.scalar.plain_implicit && has_false_space(text)) {
        return give_up(yaml, here(yaml), false_space);
    }
    if (yaml->event.data.scalar.plain_implicit && (!*text || eco_is_null_word(text))) {
        form = *text ? ECO_FORM_NULL : ECO_FORM_BLANK;
    }
    eco_raw *node = eco_raw_create(yaml->loader, form, here(yaml), yaml->source);
    node->text = eco_loader_format(yaml->loader, "%s", text);
    if (form == ECO_FORM_BLANK && report_color(yaml, yaml->previous_end.line)) {
        node->form = ECO_FORM_WRONG;
    }
    return node;
}

/* Whether the event is digits that follow those of `before` with nothing but a comma between. */
static bool follows_comma(const reader *yaml, const eco_raw *before) {
    const yaml_event_t *event = &yaml->event;
    if (!eco_raw_is(before, ECO_FORM_SCALAR) || event->type != YAML_SCALAR_EVENT ||
        !event->data.scalar.plain_implicit || event->start_mark.line != yaml->previous_end.line ||
        event->start_mark.column != yaml->previous_end.column + 1) {
        return false;
    }
    double number = 0;
    yaml_char_t first = event->data.scalar.value[0];
    return first >= '0' && first <= '9' && eco_parse_number(before->text, &number);
}

static eco_raw *read_list(reader *yaml, int depth) {
    eco_raw *list = eco_raw_create(yaml->loader, ECO_FORM_LIST, here(yaml), yaml->source);
    eco_raw *item = NULL;
    while (advance(yaml) && yaml->event.type != YAML_SEQUENCE_END_EVENT) {
        list->decimal_comma = list->decimal_comma || follows_comma(yaml, item);
        item = read_node(yaml, depth + 1);
        eco_raw_append(yaml->loader, list, (eco_pair){NULL, item->place, item});
    }
    return list;
}

/* Adds to a sorted map the keys that it lacks, from the map or maps after `<<`. */
static void inherit(reader *yaml, eco_raw *map, const eco_raw *from, eco_place place) {
    if (from->form == ECO_FORM_LIST) {
        for (size_t i = 0; i < from->count; i++) {
            inherit(yaml, map, from->entries[i].node, place);
        }
    } else if (from->form == ECO_FORM_MAP) {
        eco_raw known = *map;
        for (size_t i = 0; i < from->count; i++) {
            if (!eco_raw_entry(&known, from->entries[i].key)) {
                eco_raw_append(yaml->loader, map, from->entries[i]);
            }
        }
        yaml->weight += map->count;
        if (yaml->weight <= MOST_VALUES) {
            eco_raw_sort(yaml->loader, map);
        }
    } else {
        if (from->form != ECO_FORM_WRONG) {
            eco_loader_error(yaml->loader, place,
                             "<< takes a map or a list of maps, as in <<: *base");
        }
        map->form = ECO_FORM_WRONG;
    }
}

static eco_raw *read_map(reader *yaml, int depth) {
    eco_loader *loader = yaml->loader;
    eco_raw *map = eco_raw_create(loader, ECO_FORM_MAP, here(yaml), yaml->source);
    eco_raw *value = NULL;
    while (advance(yaml) && yaml->event.type != YAML_MAPPING_END_EVENT) {
        eco_raw *before = follows_comma(yaml, value) ? value : NULL;
        eco_raw *key = read_node(yaml, depth + 1);
        if (key->form == ECO_FORM_LIST || key->form == ECO_FORM_MAP) {
            return give_up(yaml, key->place, "a key must be a name, not a list or a map");
        }
        value = advance(yaml) ? read_node(yaml, depth + 1) : &loader->wrong;
        if (value->form == ECO_FORM_BLANK) {
            value->place = key->place;
        }
        if (before && value->form == ECO_FORM_BLANK) {
            eco_loader_error(loader, before->place,
                             "\"%.40s,%.40s\" is not a number: write decimals with a point, and "
                             "thousands with no separator",
                             before->text, key->text);
            before->form = ECO_FORM_WRONG;
        } else if (key->form != ECO_FORM_WRONG) {
            eco_raw_append(loader, map, (eco_pair){key->text, key->place, value});
        }
    }
    yaml->lossy = !eco_raw_sort(loader, map) || yaml->lossy;
    const eco_pair *merge = eco_raw_entry(map, "<<");
    if (merge && !yaml->failed) {
        eco_raw *own = eco_raw_create(loader, ECO_FORM_MAP, map->place, yaml->source);
        for (size_t i = 0; i < map->count; i++) {
            if (&map->entries[i] != merge) {
                eco_raw_append(loader, own, map->entries[i]);
            }
        }
        inherit(yaml, own, merge->node, merge->place);
        return own;
    }
    return map;
}

static eco_raw *read_anchored(reader *yaml, int depth, const yaml_char_t *name,
                              const yaml_char_t *tag) {
    static const char standard[] = "tag:yaml.org,2002:";
    if (tag && strncmp((const char *)tag, standard, sizeof standard - 1) != 0) {
        return give_up(yaml, here(yaml),
                       "! starts a YAML tag, and tags mean nothing here: remove "
                       "it, or put the text in quotes");
    }
    anchor *label = open_anchor(yaml, name);
    size_t weight = yaml->weight++;
    int deepest = yaml->deepest;
    yaml->deepest = depth;
    eco_raw *node = NULL;
    if (yaml->event.type == YAML_SCALAR_EVENT) {
        node = read_scalar(yaml);
    } else {
        bool is_list = yaml->event.type == YAML_SEQUENCE_START_EVENT;
        node = is_list ? read_list(yaml, depth) : read_map(yaml, depth);
    }
    if (label) {
        *label = (anchor){label->name, node, yaml->weight - weight, yaml->deepest - depth};
    }
    yaml->deepest = deepest > yaml->deepest ? deepest : yaml->deepest;
    return node;
}

/* Starts at the node's first event, and ends at its last. */
static eco_raw *read_node(reader *yaml, int depth) {
    eco_loader *loader = yaml->loader;
    const yaml_event_t *event = &yaml->event;
    eco_raw *node = &loader->wrong;
    if (depth > ECO_MAX_NESTING) {
        yaml->deepest = depth;
    } else if (event->type == YAML_ALIAS_EVENT) {
        node = read_alias(yaml, depth);
    } else if (event->type == YAML_SCALAR_EVENT) {
        node = read_anchored(yaml, depth, event->data.scalar.anchor, event->data.scalar.tag);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node = read_anchored(yaml, depth, event->data.sequence_start.anchor,
                             event->data.sequence_start.tag);
    } else {
        node = read_anchored(yaml, depth, event->data.mapping_start.anchor,
                             event->data.mapping_start.tag);
    }
    if (yaml->deepest > ECO_MAX_NESTING) {
        return give_up(yaml, here(yaml),
                       eco_loader_format(loader, "maps and lists are nested more than %d deep",
                                         ECO_MAX_NESTING));
    }
    if (yaml->weight > MOST_VALUES) {
        return give_up(yaml, here(yaml),
                       eco_loader_format(loader,
                                         "the file holds more than %d values once its aliases are "
                                         "written out: use fewer aliases, or split it",
                                         MOST_VALUES));
    }
    return node;
}

/* Empty documents, such as a closing `---` leaves, do not count. */
static eco_raw *read_stream(reader *yaml) {
    eco_raw *root = eco_raw_create(yaml->loader, ECO_FORM_BLANK, yaml->origin, yaml->source);
    advance(yaml);
    while (advance(yaml) && yaml->event.type == YAML_DOCUMENT_START_EVENT) {
        eco_place start = here(yaml);
        eco_raw *node = advance(yaml) ? read_node(yaml, 0) : root;
        if (!advance(yaml) || node->form == ECO_FORM_BLANK) {
            continue;
        }
        if (root->form == ECO_FORM_BLANK) {
            root = node;
        } else {
            eco_loader_error(yaml->loader, start,
                             "a second YAML document starts here, and a file may hold only one: "
                             "remove the \"---\", or move the rest to a file of its own");
            yaml->lossy = true;
        }
    }
    return root;
}

static void leave_to_arena(void *memory) {
    (void)memory;
}

static eco_raw *read_text(reader *yaml) {
    if (!yaml_parser_initialize(&yaml->parser)) {
        return give_up(yaml, ECO_NOWHERE, "out of memory");
    }
    yaml_parser_set_input_string(&yaml->parser, (const unsigned char *)yaml->text.bytes,
                                 yaml->text.size);
    eco_raw *root = read_stream(yaml);
    yaml_event_delete(&yaml->event);
    yaml_parser_delete(&yaml->parser);
    tdestroy(yaml->anchors, leave_to_arena);
    return yaml->failed ? &yaml->loader->wrong : root;
}

eco_raw *eco_read_yaml(eco_loader *loader, eco_bytes text, const char *file,
                       const eco_source *source) {
    reader yaml = {.loader = loader, .source = source, .origin = {file, 0, 0}, .text = text};
    eco_raw *root = read_text(&yaml);
    if (yaml.failed || yaml.lossy) {
        eco_loader_unread(loader, text);
    }
    return root;
}

eco_raw *eco_read_yaml_value(eco_loader *loader, const char *text, eco_place place,
                             const eco_source *source) {
    if (!*text || eco_is_null_word(text)) {
        return eco_raw_create(loader, *text ? ECO_FORM_NULL : ECO_FORM_BLANK, place, source);
    }
    if (!strchr("[{\"'", *text)) {
        return eco_raw_scalar(loader, text, place, source);
    }
    reader yaml = {loader, source, place, true, {text, strlen(text)}};
    return read_text(&yaml);
}
