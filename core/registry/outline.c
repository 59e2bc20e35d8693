/* Finds the line of each key in a script's table constructors, which Lua does not keep. The script
 * has compiled, so its tokens and brackets are sound, and it nests no deeper than Lua allows. */
#include "registry/loader.h"

#include <ctype.h>
#include <string.h>

typedef enum token_type { END, WORD, STRING, SYMBOL } token_type;

typedef struct token {
    token_type type;
    const char *start;
    size_t length;
    int line;
} token;

typedef struct scanner {
    eco_loader *loader;
    const char *file;
    const char *at;
    const char *end;
    int line;
    token previous;
    token current;
    eco_raw **tables; /* by line */
} scanner;

static void move_to(scanner *scan, const char *to) {
    for (; scan->at < to && scan->at < scan->end; scan->at++) {
        scan->line += *scan->at == '\n' || (*scan->at == '\r' && scan->at[1] != '\n');
    }
}

/* Skips [==[ ... ]==] if one starts here. */
static bool skip_long_bracket(scanner *scan) {
    size_t level = *scan->at == '[' ? strspn(scan->at + 1, "=") : 0;
    if (*scan->at != '[' || scan->at[level + 1] != '[') {
        return false;
    }
    const char *close = scan->at;
    while (close < scan->end &&
           !(*close == ']' && strspn(close + 1, "=") == level && close[level + 1] == ']')) {
        close++;
    }
    move_to(scan, close < scan->end ? close + level + 2 : close);
    return true;
}

static void skip_space(scanner *scan) {
    while (scan->at < scan->end) {
        if (isspace((uint8_t)*scan->at)) {
            move_to(scan, scan->at + 1);
            continue;
        }
        if (strncmp(scan->at, "--", 2) != 0) {
            return;
        }
        scan->at += 2;
        if (!skip_long_bracket(scan)) {
            while (scan->at < scan->end && *scan->at != '\n' && *scan->at != '\r') {
                scan->at++;
            }
        }
    }
}

static bool is_word_letter(char letter) {
    return isalnum((uint8_t)letter) || letter == '_';
}

static token_type skip_token(scanner *scan) {
    const char *at = scan->at;
    if (at == scan->end) {
        return END;
    }
    if (skip_long_bracket(scan)) {
        return STRING;
    }
    if (*at == '"' || *at == '\'') {
        for (at++; at < scan->end - 1 && *at != *scan->at; at++) {
            at += *at == '\\' && at < scan->end - 2;
        }
        move_to(scan, at + 1);
        return STRING;
    }
    while (is_word_letter(*scan->at)) {
        scan->at++;
    }
    if (scan->at > at) {
        return WORD;
    }
    scan->at += strchr("=~<>", *at) && *at && at[1] == '=' ? 2 : 1;
    return SYMBOL;
}

static void advance(scanner *scan) {
    scan->previous = scan->current;
    skip_space(scan);
    token next = {.start = scan->at, .line = scan->line};
    next.type = skip_token(scan);
    next.length = (size_t)(scan->at - next.start);
    scan->current = next;
}

/* Whether a token is one of some words or symbols that spaces separate. */
static bool is_among(token word, const char *words) {
    char text[sizeof "function"] = "";
    if (word.type == END || word.type == STRING || word.length >= sizeof text) {
        return false;
    }
    memcpy(text, word.start, word.length);
    return eco_word_index(words, text) >= 0;
}

/* Skips `name =` or `["name"] =` if that comes next, and returns the name. */
static const char *skip_key(scanner *scan) {
    scanner ahead = *scan;
    token name = ahead.current;
    if (is_among(name, "[")) {
        advance(&ahead);
        name = ahead.current;
        advance(&ahead);
        if (name.type != STRING || *name.start == '[' || !is_among(ahead.current, "]")) {
            return NULL;
        }
        name = (token){WORD, name.start + 1, name.length - 2};
    }
    advance(&ahead);
    if (name.type != WORD || !is_among(ahead.current, "=")) {
        return NULL;
    }
    advance(&ahead);
    *scan = ahead;
    return eco_loader_format(scan->loader, "%.*s", (int)name.length, name.start);
}

static eco_raw *scan_table(scanner *scan);

/* Skips one token, or a whole constructor. One that follows a name, a string or a bracket is taken
 * for the argument of a call. */
static void skip_piece(scanner *scan) {
    if (!is_among(scan->current, "{")) {
        advance(scan);
        return;
    }
    token before = scan->previous;
    eco_raw *table = scan_table(scan);
    if (before.type == WORD || before.type == STRING || is_among(before, "( ) ,")) {
        scan->tables[before.line] = table;
    }
}

static void skip_to_next_field(scanner *scan) {
    int depth = 0;
    while (scan->current.type != END && (depth > 0 || !is_among(scan->current, ", ; }"))) {
        depth += is_among(scan->current, "( [ function do if repeat");
        depth -= is_among(scan->current, ") ] end until");
        skip_piece(scan);
    }
}

static eco_raw *scan_table(scanner *scan) {
    eco_loader *loader = scan->loader;
    eco_place place = {scan->file, scan->current.line, 0};
    eco_raw *table = eco_raw_create(loader, ECO_FORM_MAP, place, NULL);
    size_t items = 0;
    advance(scan);
    while (scan->current.type != END && !is_among(scan->current, "}")) {
        eco_pair entry = {.place = {scan->file, scan->current.line, 0}};
        entry.key = skip_key(scan);
        entry.key = entry.key ? entry.key : eco_loader_format(loader, "#%zu", ++items);
        entry.node = is_among(scan->current, "{") ? scan_table(scan) : &loader->wrong;
        eco_raw_append(loader, table, entry);
        skip_to_next_field(scan);
        if (is_among(scan->current, ", ;")) {
            advance(scan);
        }
    }
    advance(scan);
    eco_raw_sort(loader, table);
    return table;
}

eco_raw **eco_outline_lua(eco_loader *loader, eco_bytes text, const char *file, size_t *lines) {
    scanner scan = {loader, file, text.bytes, text.bytes + text.size, 1};
    move_to(&scan, scan.end);
    *lines = (size_t)scan.line + 1;
    scan.tables = ECO_SCRATCH(loader, eco_raw *, *lines);
    scan.at = text.bytes;
    scan.line = 1;
    if (scan.tables) {
        for (advance(&scan); scan.current.type != END;) {
            skip_piece(&scan);
        }
    }
    return scan.tables;
}
