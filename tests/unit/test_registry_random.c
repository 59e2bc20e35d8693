/* Seeded properties of the YAML and Lua readers. */
#include "modding.h"

#include <ecotone/hash.h>
#include <stdio.h>
#include <string.h>

typedef enum form { NUMBER, TRUTH, WORD, LIST, MAP } form;
typedef enum style { BLOCK, FLOW, LUA } style;

typedef struct node {
    const char *key;
    form form;
    int eighths; /* a number, so that each spelling of it is exact; or a truth */
    const char *word;
    size_t count;
    struct node *items[8];
} node;

typedef struct author {
    uint64_t seed;
    uint64_t draws;
    size_t node_count;
    node nodes[256];
    const char *line_end;
    size_t size;
    char text[1 << 14];
} author;

static int draw(author *by, size_t below) {
    return (int)(eco_hash(by->seed, by->draws++) % below);
}

#define ANY(by, ...) (NAMES(__VA_ARGS__)[draw(by, ECO_COUNT(NAMES(__VA_ARGS__)) - 1)])

static node *add(author *by, node *parent, node child) {
    node *added = &by->nodes[by->node_count++];
    *added = child;
    parent->items[parent->count++] = added;
    return added;
}

static void add_table(author *by, node *table, const char *const *species) {
    add(by, table, (node){"density", NUMBER, draw(by, 80000)});
    add(by, table, (node){"enabled", TRUTH, draw(by, 2)});
    node *scales = add(by, table, (node){"scale_variation", LIST});
    add(by, scales, (node){NULL, NUMBER, draw(by, 8)});
    add(by, scales, (node){NULL, NUMBER, 8 + draw(by, 8)});
    node *rules = add(by, table, (node){"species", MAP});
    for (; *species; species++) {
        node *rule = add(by, rules, (node){*species, MAP});
        add(by, rule, (node){ANY(by, "weight", "max_height"), NUMBER, draw(by, 2000) - 1000});
    }
}

/* Some names are what YAML would take for other types. */
static node invent(author *by) {
    const char *const *species = NAMES("oak", ANY(by, "épicéa", "松", "red pine", "no", "007"));
    node root = {NULL, MAP};
    node *kind = add(by, &root, (node){"species", MAP});
    for (size_t i = 0; species[i]; i++) {
        add(by, add(by, kind, (node){species[i], MAP}),
            (node){"color", WORD, .word = ANY(by, "#7a5", "#102030", "#abcdef80")});
    }
    add_table(by, add(by, add(by, &root, (node){"trees", MAP}), (node){"wood", MAP}), species);
    node *biome =
        add(by, add(by, &root, (node){"biomes", MAP}), (node){ANY(by, "bog", "лес", "1e3"), MAP});
    add(by, biome, (node){"priority", NUMBER, draw(by, 400) - 200});
    node *where = add(by, biome, (node){"where", MAP});
    add(by, add(by, where, (node){"slope", MAP}), (node){"max", NUMBER, draw(by, 16)});
    add(by, add(by, where, (node){"water_kind", LIST}), (node){NULL, WORD, .word = "sea"});
    if (draw(by, 2)) {
        add(by, biome, (node){"trees", WORD, .word = "wood"});
    } else {
        add_table(by, add(by, biome, (node){"trees", MAP}), species);
    }
    return root;
}

#define PUT(by, ...) \
    ((by)->size += \
     (size_t)snprintf((by)->text + (by)->size, sizeof(by)->text - (by)->size, __VA_ARGS__))

static void spell_number(author *by, int eighths, style as) {
    const char *quote = as == LUA ? "" : ANY(by, "", "", "'", "\"");
    int way = draw(by, 4);
    if (way == 0) {
        PUT(by, "%s%de-3%s", quote, eighths * 125, quote);
    } else if (way == 1 && eighths > 0 && eighths < 8) {
        PUT(by, "%s.%d%s", quote, eighths * 125, quote);
    } else {
        PUT(by, way == 2 ? "%s%.9E%s" : "%s%.9g%s", quote, eighths / 8.0, quote);
    }
}

static void spell_word(author *by, const char *word, style as) {
    const char *quote = as == LUA || *word == '#' ? ANY(by, "'", "\"") : ANY(by, "", "'", "\"");
    PUT(by, "%s%s%s", quote, word, quote);
}

static void end_line(author *by, style as) {
    PUT(by, "%s%s", ANY(by, "", "", "  ", as == LUA ? " -- a note" : " # a note"), by->line_end);
}

static void spell(author *by, const node *value, style as, int indent);

static void spell_items(author *by, const node *value, style as, int indent) {
    size_t first = value->form == MAP ? (size_t)draw(by, value->count) : 0;
    int step = 1 + draw(by, 4);
    for (size_t i = 0; i < value->count; i++) {
        const node *item = value->items[(first + i) % value->count];
        if (as == BLOCK) {
            end_line(by, as);
            PUT(by, "%*s%s", indent, "", item->key ? "" : "- ");
        } else if (i > 0) {
            PUT(by, "%s", as == LUA ? ANY(by, ", ", ";", ",\n") : ", ");
        }
        if (item->key) {
            PUT(by, "%s", as == LUA ? "[" : "");
            spell_word(by, item->key, as);
            PUT(by, "%s", as == LUA ? "] = " : ": ");
        }
        spell(by, item, as == BLOCK && draw(by, 4) == 0 ? FLOW : as, indent + step);
    }
}

static void spell(author *by, const node *value, style as, int indent) {
    if (value->form == NUMBER) {
        spell_number(by, value->eighths, as);
    } else if (value->form == WORD) {
        spell_word(by, value->word, as);
    } else if (value->form == TRUTH && as == LUA) {
        PUT(by, "%s", value->eighths ? "true" : "false");
    } else if (value->form == TRUTH) {
        PUT(by, "%s",
            value->eighths ? ANY(by, "true", "True", "yes", "ON") : ANY(by, "FALSE", "no", "Off"));
    } else if (as == BLOCK) {
        spell_items(by, value, as, indent);
    } else {
        bool square = as == FLOW && value->form == LIST;
        PUT(by, "%s", square ? "[" : "{");
        spell_items(by, value, as, indent);
        PUT(by, "%s", square ? "]" : "}");
    }
}

static void write_file(author *by, const node *root, style as) {
    by->size = 0;
    by->line_end = ANY(by, "\n", "\r\n");
    PUT(by, "%s", ANY(by, "", "\xef\xbb\xbf"));
    if (as != LUA) {
        PUT(by, "%s", ANY(by, "", "--- "));
        spell(by, root, as, 0);
    }
    for (size_t i = 0; as == LUA && i < root->count; i++) {
        const node *kind = root->items[i];
        for (size_t j = 0; j < kind->count; j++) {
            PUT(by, "%s ", strcmp(kind->key, "biomes") == 0 ? "biome" : kind->key);
            spell_word(by, kind->items[j]->key, as);
            spell(by, kind->items[j], as, 0);
            end_line(by, as);
        }
    }
}

static void load(workshop *shop, const author *by, style as) {
    (as == LUA ? load_lua : load_yaml)(shop, by->text);
}

static void every_spelling_gives_one_digest(void **state) {
    workshop *shop = *state;
    eco_digest earlier = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        author by = {seed};
        node root = invent(&by);
        eco_digest first = {0};
        for (int spelling = 0; spelling < 9; spelling++) {
            write_file(&by, &root, (style)(spelling % 3));
            load(shop, &by, (style)(spelling % 3));
            assert_no_messages(shop->report);
            first = spelling == 0 ? digest_definitions(shop) : first;
            if (!eco_digest_equal(digest_definitions(shop), first)) {
                fail_msg("seed %d reads differently as:\n%s", (int)seed, by.text);
            }
        }
        assert_false(eco_digest_equal(first, earlier));
        earlier = first;
    }
}

static void mutate(author *by) {
    static const char likely[] = " \t\n:,-#&*!|>[]{}'\"=.0e\xc3\xff";
    size_t at = (size_t)draw(by, by->size);
    int way = draw(by, 3);
    if (way == 0) {
        by->text[at] = likely[draw(by, sizeof likely - 1)];
    } else if (way == 1) {
        memmove(by->text + at, by->text + at + 1, by->size-- - at);
    } else {
        size_t from = (size_t)draw(by, by->size);
        size_t room = by->size - (at > from ? at : from);
        memmove(by->text + at, by->text + from, room < 12 ? room : 12);
    }
}

static void a_damaged_file_loads_or_has_located_errors(void **state) {
    workshop *shop = *state;
    int refused = 0;
    for (uint64_t seed = 0; seed < 1200; seed++) {
        author by = {seed};
        node root = invent(&by);
        write_file(&by, &root, (style)(seed % 3));
        for (int edits = draw(&by, 3); edits >= 0; edits--) {
            mutate(&by);
        }
        load(shop, &by, (style)(seed % 3));
        refused += eco_report_errors(shop->report) > 0;
        for (size_t i = 0; i < eco_report_count(shop->report); i++) {
            const eco_message *message = eco_report_message(shop->report, i);
            if (!message->place.file || message->place.line < 1) {
                fail_msg("seed %d has no line: %s\n%s", (int)seed, message->line, by.text);
            }
        }
    }
    assert_in_range(refused, 600, 1199);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(every_spelling_gives_one_digest),
        WORKSHOP_TEST(a_damaged_file_loads_or_has_located_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
