/* Reading the site and tables, and writing the tables that a function makes. */
#include "script/compiler.h"

enum {
    /* Up to this many entries, comparing the key with each is faster than looking it up. */
    LONGEST_SHORT_CHAIN = 4,
    LONGEST_CHAIN = 256,
    ENTRIES_PER_STEP = 256,
};

static eco_symbol read_site(eco_compiler *compiler, const eco_branch *path, eco_symbol key) {
    if (!eco_is_frozen(key, ECO_DATUM_STRING)) {
        eco_obstruct(compiler, "it reads the site with a key that varies");
    }
    const char *name = key->datum.text;
    if (strlen(name) != key->datum.size) {
        return eco_fail(compiler, path);
    }
    eco_site_member member = eco_site_member_of(name);
    if (member == ECO_SITE_X || member == ECO_SITE_Z) {
        return eco_float(compiler, eco_intern(compiler, (eco_term){DO_POSITION, .index = member}));
    }
    if (member != ECO_SITE_LAYER) {
        return eco_builtin_symbol(compiler, member == ECO_SITE_CELL ? "site:cell" : "site:noise");
    }
    const eco_binding *binding = &compiler->routine->binding;
    for (size_t i = binding->layer_count; i-- > 0;) {
        const eco_layer *layer = &binding->layers[i];
        if (strcmp(layer->name, name) != 0) {
            continue;
        }
        bool field = layer->type != ECO_LABELS;
        eco_term_id node =
            eco_intern(compiler, (eco_term){field ? DO_FIELD : DO_LABELS, .index = i});
        return field ? eco_float(compiler, node)
                     : eco_symbol_new(compiler, (eco_symbol_data){ECO_SYMBOL_LABEL, node,
                                                                  .labels = &layer->labels});
    }
    return eco_fail(compiler, path);
}

bool eco_fixed_key(const eco_compiler *compiler, eco_symbol key, eco_datum *datum) {
    double number = 0;
    if (key->kind == ECO_SYMBOL_FROZEN) {
        *datum = key->datum;
        return datum->kind <= ECO_DATUM_STRING;
    }
    if ((key->kind != ECO_SYMBOL_NUMBER && key->kind != ECO_SYMBOL_TRUTH) ||
        !eco_is_constant(compiler, key->node, &number) || isnan(number)) {
        return false;
    }
    eco_datum_kind kind = key->kind == ECO_SYMBOL_TRUTH ? ECO_DATUM_BOOLEAN : ECO_DATUM_INTEGER;
    bool whole = number == floor(number) && number >= -0x1p63 && number < 0x1p63;
    *datum = whole ? (eco_datum){.kind = kind, .integer = (int64_t)number}
                   : (eco_datum){.kind = ECO_DATUM_FLOAT, .number = number};
    return true;
}

static eco_term_id has_kind(eco_compiler *compiler, eco_term look_up, eco_datum_kind kind,
                            size_t count) {
    if (count == 0 || count == look_up.index) {
        return count == 0 ? ECO_NEVER : ECO_ALWAYS;
    }
    look_up.operation = DO_LOOK_UP_KIND;
    eco_term_id found = eco_intern(compiler, look_up);
    return eco_binary(compiler, DO_EQUAL, found, eco_constant(compiler, kind));
}

/* entries[index], where that is in range. NULL unless all are numbers or nil. */
static eco_symbol look_up(eco_compiler *compiler, const eco_datum *entries, size_t count,
                          eco_term_id index) {
    size_t kinds[ECO_DATUM_CLOSURE + 1] = {0};
    double bound = 0;
    eco_spend(compiler, (int)(count / ENTRIES_PER_STEP));
    for (size_t i = 0; i < count; i++) {
        kinds[entries[i].kind]++;
        double size = entries[i].kind == ECO_DATUM_INTEGER ? fabs((double)entries[i].integer) : 0;
        bound = size > bound ? size : bound;
    }
    if (kinds[ECO_DATUM_NIL] + kinds[ECO_DATUM_INTEGER] + kinds[ECO_DATUM_FLOAT] < count ||
        bound >= ECO_INTEGER_LIMIT) {
        return NULL;
    }
    eco_term term = {DO_LOOK_UP, {index}, .index = count, .table = entries};
    eco_symbol_data number = {ECO_SYMBOL_NUMBER, eco_intern(compiler, term), .bound = bound};
    number.integer = has_kind(compiler, term, ECO_DATUM_INTEGER, kinds[ECO_DATUM_INTEGER]);
    eco_term_id missing = has_kind(compiler, term, ECO_DATUM_NIL, kinds[ECO_DATUM_NIL]);
    return eco_symbol_merge(compiler, missing, &eco_nil, eco_symbol_new(compiler, number));
}

static eco_symbol look_up_label(eco_compiler *compiler, const eco_object *table, eco_symbol key) {
    size_t count = key->labels->count;
    eco_spend(compiler, (int)(count / 16));
    eco_datum *entries = eco_compiler_take(compiler, compiler->arena, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        eco_datum name = eco_datum_of_text(key->labels->names[i]);
        const eco_datum *found = eco_table_find(table, &name);
        entries[i] = found ? *found : entries[i];
    }
    return look_up(compiler, entries, count, key->node);
}

/* Whether its keys are the integers in a range. */
static bool is_run(const eco_object *table) {
    eco_datum_kind kind = ECO_DATUM_INTEGER;
    for (size_t i = 0; i < table->count && kind == ECO_DATUM_INTEGER; i++) {
        kind = table->keys[i].kind;
    }
    int64_t first = table->keys[0].integer;
    return kind == ECO_DATUM_INTEGER && first > INT32_MIN && first < INT32_MAX &&
           table->keys[table->count - 1].integer == first + (int64_t)table->count - 1;
}

static eco_symbol look_up_number(eco_compiler *compiler, const eco_object *table, eco_symbol key) {
    if (!is_run(table)) {
        return NULL;
    }
    eco_term_id first = eco_constant(compiler, (double)table->keys[0].integer);
    eco_term_id last = eco_constant(compiler, (double)table->keys[table->count - 1].integer);
    eco_symbol found = look_up(compiler, table->values, table->count,
                               eco_binary(compiler, DO_SUBTRACT, key->node, first));
    eco_term_id inside = eco_binary(compiler, DO_AT_MOST, first, key->node);
    inside = eco_and(compiler, inside, eco_binary(compiler, DO_AT_MOST, key->node, last));
    if (key->integer != ECO_ALWAYS) {
        eco_term_id whole = eco_unary(compiler, DO_FLOOR, key->node);
        inside = eco_and(compiler, inside, eco_binary(compiler, DO_EQUAL, whole, key->node));
    }
    return found ? eco_symbol_merge(compiler, inside, found, &eco_nil) : NULL;
}

static eco_symbol read_frozen(eco_compiler *compiler, const eco_branch *path,
                              const eco_object *table, eco_symbol key) {
    eco_datum fixed;
    if (eco_fixed_key(compiler, key, &fixed)) {
        const eco_datum *found = eco_table_find(table, &fixed);
        bool unknown = !found && table->prefix && fixed.kind == ECO_DATUM_STRING;
        return unknown ? eco_fail(compiler, path) : eco_symbol_of(compiler, found);
    }
    eco_symbol value = NULL;
    if (table->count > LONGEST_SHORT_CHAIN && key->kind == ECO_SYMBOL_LABEL) {
        value = look_up_label(compiler, table, key);
    } else if (table->count > LONGEST_SHORT_CHAIN && key->kind == ECO_SYMBOL_NUMBER) {
        value = look_up_number(compiler, table, key);
    }
    if (table->prefix || (!value && table->count > LONGEST_CHAIN)) {
        eco_obstruct(compiler, "it reads a large table that is not a list of numbers, with a key "
                               "that varies");
    }
    if (value) {
        return value;
    }
    value = &eco_nil;
    for (size_t i = 0; i < table->count; i++) {
        eco_term_id equal = eco_equal(compiler, key, eco_symbol_of(compiler, &table->keys[i]));
        value =
            eco_symbol_merge(compiler, equal, eco_symbol_of(compiler, &table->values[i]), value);
    }
    return value;
}

eco_symbol eco_index(eco_compiler *compiler, const eco_branch *path, eco_symbol table,
                     eco_symbol key) {
    if (table->kind == ECO_SYMBOL_SITE) {
        return read_site(compiler, path, key);
    }
    if (eco_is_frozen(table, ECO_DATUM_TABLE)) {
        return read_frozen(compiler, path, table->datum.object, key);
    }
    if (table->kind == ECO_SYMBOL_LABEL || eco_is_frozen(table, ECO_DATUM_STRING)) {
        eco_obstruct(compiler, "it calls a method of a string");
    }
    if (table->kind != ECO_SYMBOL_TABLE) {
        return eco_fail(compiler, path);
    }
    eco_symbol value = &eco_nil;
    for (const eco_fresh_entry *entry = table->table->entries; entry; entry = entry->next) {
        eco_spend(compiler, 1);
        value =
            eco_symbol_merge(compiler, eco_equal(compiler, key, entry->key), entry->value, value);
    }
    return value;
}

/* All paths share one table, so a store takes effect only at the sites of its own. */
bool eco_store(eco_compiler *compiler, const eco_branch *path, eco_symbol table, eco_symbol key,
               eco_symbol value) {
    if (table->kind != ECO_SYMBOL_TABLE || key == &eco_nil) {
        return eco_fail(compiler, path);
    }
    eco_datum fixed;
    if (!eco_fixed_key(compiler, key, &fixed)) {
        eco_obstruct(compiler, "it writes to a table with a key that varies");
    }
    eco_fresh_entry **link = &table->table->entries;
    while (*link && eco_equal(compiler, key, (*link)->key) != ECO_ALWAYS) {
        eco_spend(compiler, 1);
        link = &(*link)->next;
    }
    if (!*link) {
        *link = ECO_NEW(compiler, eco_fresh_entry, 1);
        **link = (eco_fresh_entry){key, &eco_nil};
    }
    eco_term_id rests[2];
    eco_path_split(compiler, path, table->table->path, rests);
    (*link)->value = eco_symbol_merge(compiler, rests[0], value, (*link)->value);
    return true;
}

static _Noreturn void refuse_length(eco_compiler *compiler) {
    eco_obstruct(compiler, "it takes a length that varies");
}

int64_t eco_length(eco_compiler *compiler, eco_symbol symbol) {
    if (eco_is_frozen(symbol, ECO_DATUM_STRING)) {
        return (int64_t)symbol->datum.size;
    }
    if (eco_is_frozen(symbol, ECO_DATUM_TABLE)) {
        return symbol->datum.object->length;
    }
    if (symbol->kind != ECO_SYMBOL_TABLE) {
        refuse_length(compiler);
    }
    int64_t count = 0;
    int64_t last = 0;
    for (const eco_fresh_entry *entry = symbol->table->entries; entry; entry = entry->next) {
        eco_datum key = {0};
        eco_spend(compiler, 1);
        eco_fixed_key(compiler, entry->key, &key);
        if (key.kind == ECO_DATUM_INTEGER && key.integer > 0 && entry->value != &eco_nil) {
            count += entry->value->kind != ECO_SYMBOL_CHOICE;
            last = key.integer > last ? key.integer : last;
        }
    }
    if (count != last) {
        refuse_length(compiler);
    }
    return count;
}
