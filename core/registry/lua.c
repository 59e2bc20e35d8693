/* Lua to nodes. A table is copied when it is passed to a kind's function, so a script may reuse
 * it; functions are frozen once the script has ended, so they see all that it defined. */
#include "registry/loader.h"
#include "script/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For all the scripts of a load. As in the sandbox, seconds are only for steps that are slow. */
enum { MOST_STEPS = 500000000, MOST_SECONDS = 60 };

/* A call such as `biome "bog"`, which a table must follow. */
typedef struct heading {
    eco_shelf *shelf;
    eco_pair entry;
    bool used;
} heading;

typedef struct held_function {
    eco_raw *node;
    int reference; /* in Lua's registry */
} held_function;

typedef struct script {
    eco_loader *loader;
    const eco_source *source;
    eco_bytes text;
    const char *file;
    eco_raw **outlines; /* by line */
    size_t line_count;
    size_t heading_count;
    heading **headings;
    size_t function_count;
    held_function *functions;
} script;

/* Where a value is being read. */
typedef struct cursor {
    script *run;
    lua_State *lua;
    const eco_path *path;
    eco_place place;
    const eco_raw *outline; /* of the constructor that seems to have made it, or NULL */
    int depth;
} cursor;

static eco_raw *read_value(cursor at);

static eco_raw *create(cursor at, eco_form form) {
    eco_raw *node = eco_raw_create(at.run->loader, form, at.place, at.run->source);
    node->from_lua = true;
    return node;
}

static eco_raw *refuse(cursor at, const char *problem) {
    eco_loader *loader = at.run->loader;
    eco_loader_error(loader, at.place, "%s: %s", eco_path_text(loader, at.path), problem);
    return create(at, ECO_FORM_WRONG);
}

/* A copy of the string at `index`, or NULL if it is not UTF-8 text. */
static const char *copy_text(cursor at, int index) {
    size_t size = 0;
    const char *text = lua_tolstring(at.lua, index, &size);
    eco_sandbox_charge(at.lua, (double)size / 16);
    return eco_is_text(text, size) ? eco_loader_format(at.run->loader, "%s", text) : NULL;
}

/* With the fewest digits that give the same number back. */
static const char *write_number(eco_loader *loader, double number) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) {
            break;
        }
    }
    return eco_loader_format(loader, "%s", text);
}

/* Reads and pops the value under `key`, or with no key item `index`. */
static void read_field(cursor at, eco_raw *table, const char *key, size_t index) {
    char item[32];
    (void)snprintf(item, sizeof item, "#%zu", index + 1);
    const eco_pair *written = eco_raw_entry(at.outline, key ? key : item);
    eco_path path = {at.path, key, index};
    at.path = &path;
    at.place = written ? written->place : at.place;
    at.outline = written ? written->node : NULL;
    at.depth++;
    eco_raw_append(at.run->loader, table, (eco_pair){key, at.place, read_value(at)});
    lua_pop(at.lua, 1);
}

/* Collects the keys first, so that fields are read, and their mistakes told, in a fixed order. */
static eco_raw *read_table(cursor at) {
    eco_loader *loader = at.run->loader;
    lua_State *lua = at.lua;
    if (at.depth >= ECO_MAX_NESTING) {
        luaL_error(lua, "tables are nested more than %d deep, or one holds itself",
                   ECO_MAX_NESTING);
    }
    luaL_checkstack(lua, 4, NULL);
    const char **keys = NULL;
    size_t key_count = 0;
    size_t item_count = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? copy_text(at, -2) : NULL;
        if (key) {
            ECO_PUSH(loader, loader->scratch, keys, key_count, key);
        } else {
            item_count++;
        }
        eco_sandbox_charge(lua, 1);
    }
    if (key_count > 0 && item_count > 0) {
        return refuse(at, "a table must be a list or have names as keys, not both");
    }
    eco_raw *table = create(at, item_count > 0 ? ECO_FORM_LIST : ECO_FORM_MAP);
    eco_sort_names(keys, key_count);
    for (size_t i = 0; i < key_count; i++) {
        lua_pushstring(lua, keys[i]);
        lua_rawget(lua, -2);
        read_field(at, table, keys[i], 0);
    }
    for (size_t i = 0; i < item_count; i++) {
        if (lua_rawgeti(lua, -1, (lua_Integer)i + 1) == LUA_TNIL) {
            lua_pop(lua, 1);
            return refuse(at, "a list must have no nil in it, and a map's keys must be text");
        }
        read_field(at, table, NULL, i);
    }
    return table;
}

static eco_raw *hold_function(cursor at) {
    script *run = at.run;
    lua_pushvalue(at.lua, -1);
    /* The node stays wrong unless the function is frozen. */
    held_function held = {create(at, ECO_FORM_WRONG), luaL_ref(at.lua, LUA_REGISTRYINDEX)};
    ECO_PUSH(run->loader, run->loader->scratch, run->functions, run->function_count, held);
    return held.node;
}

/* Reads the value on top of the stack, and leaves it there. */
static eco_raw *read_value(cursor at) {
    eco_loader *loader = at.run->loader;
    const char *text = NULL;
    if (loader->exhausted) {
        luaL_error(at.lua, "the definitions are too large");
    }
    switch (lua_type(at.lua, -1)) {
    case LUA_TTABLE:
        return read_table(at);
    case LUA_TFUNCTION:
        return hold_function(at);
    case LUA_TLIGHTUSERDATA:
        return create(at, ECO_FORM_NULL);
    case LUA_TBOOLEAN:
        text = lua_toboolean(at.lua, -1) ? "true" : "false";
        break;
    case LUA_TNUMBER:
        text = write_number(loader, lua_tonumber(at.lua, -1));
        break;
    case LUA_TSTRING:
        text = copy_text(at, -1);
        break;
    default:
        return refuse(at, "a definition cannot hold a value of this type");
    }
    return text ? eco_raw_scalar(loader, text, at.place, at.run->source)
                : refuse(at, "text must be UTF-8, with no zero byte");
}

/* Reads the table on top of the stack, which was passed to a call at `place`. */
static eco_raw *read_argument(script *run, lua_State *lua, eco_place place, const eco_path *path) {
    if (!run->outlines) {
        run->outlines = eco_outline_lua(run->loader, run->text, run->file, &run->line_count);
    }
    bool outlined = run->outlines && (size_t)place.line < run->line_count;
    run->loader->reached = place;
    return read_value((cursor){run, lua, path, place, outlined ? run->outlines[place.line] : NULL});
}

static script *script_of(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static int define(script *run, lua_State *lua, heading *head) {
    const eco_kind *kind = &head->shelf->kind;
    head->used = true;
    if (!lua_istable(lua, -1)) {
        return luaL_error(lua, "%s \"%s\" must be followed by a table", kind->function,
                          head->entry.key);
    }
    eco_path outer = {.key = kind->name};
    eco_path path = {&outer, head->entry.key};
    eco_pair entry = head->entry;
    entry.node = read_argument(run, lua, entry.place, &path);
    eco_add_definition(run->loader, head->shelf, entry);
    return 0;
}

static int take_table(lua_State *lua) {
    lua_settop(lua, 1);
    return define(script_of(lua), lua, lua_touserdata(lua, lua_upvalueindex(2)));
}

static int take_name(lua_State *lua) {
    script *run = script_of(lua);
    eco_loader *loader = run->loader;
    eco_shelf *shelf = lua_touserdata(lua, lua_upvalueindex(2));
    const char *name = lua_type(lua, 1) == LUA_TSTRING ? copy_text((cursor){run, lua}, 1) : NULL;
    if (!name) {
        return luaL_error(lua, "%s needs a name in UTF-8 first, as in %s \"name\" { ... }",
                          shelf->kind.function, shelf->kind.function);
    }
    heading *head = ECO_SCRATCH(loader, heading, 1);
    if (!head || !ECO_PUSH(loader, loader->scratch, run->headings, run->heading_count, head)) {
        return luaL_error(lua, "the definitions are too large");
    }
    *head = (heading){shelf, {name, eco_sandbox_place(lua)}};
    if (lua_gettop(lua) > 1) {
        lua_settop(lua, 2);
        return define(run, lua, head);
    }
    lua_pushlightuserdata(lua, run);
    lua_pushlightuserdata(lua, head);
    lua_pushcclosure(lua, take_table, 2);
    return 1;
}

static int take_patch(lua_State *lua) {
    script *run = script_of(lua);
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1)) {
        return luaL_error(lua,
                          "patch takes one table, as in patch { worlds = { name = { ... } } }");
    }
    eco_path path = {.key = "patch"};
    eco_add_patch(run->loader, read_argument(run, lua, eco_sandbox_place(lua), &path));
    return 0;
}

static void add_globals(lua_State *lua, void *context) {
    script *run = context;
    const eco_registry *registry = run->loader->registry;
    for (size_t i = 0; i < registry->shelf_count; i++) {
        lua_pushlightuserdata(lua, run);
        lua_pushlightuserdata(lua, &registry->shelves[i]);
        lua_pushcclosure(lua, take_name, 2);
        lua_setglobal(lua, registry->shelves[i].kind.function);
    }
    lua_pushlightuserdata(lua, run);
    lua_pushcclosure(lua, take_patch, 1);
    lua_setglobal(lua, "patch");
    lua_pushlightuserdata(lua, NULL);
    lua_setglobal(lua, "remove");
}

static void freeze_functions(lua_State *lua, void *context) {
    const script *run = context;
    for (size_t i = 0; i < run->function_count && !run->loader->exhausted; i++) {
        eco_raw *node = run->functions[i].node;
        lua_rawgeti(lua, LUA_REGISTRYINDEX, run->functions[i].reference);
        node->function = eco_sandbox_freeze(lua, -1);
        node->form = node->function ? ECO_FORM_FUNCTION : ECO_FORM_WRONG;
        lua_pop(lua, 1);
    }
}

static bool all_headings_used(const script *run) {
    bool used = true;
    for (size_t i = 0; i < run->heading_count; i++) {
        const heading *head = run->headings[i];
        if (!head->used) {
            used = eco_loader_error(run->loader, head->entry.place,
                                    "%s \"%.200s\" must be followed by a table",
                                    head->shelf->kind.function, head->entry.key);
        }
    }
    return used;
}

static void check_totals(eco_loader *loader, const char *file) {
    bool steps = loader->script_steps > MOST_STEPS;
    if (steps || loader->script_seconds > MOST_SECONDS) {
        eco_loader_error(loader, (eco_place){file, 1, 0},
                         "the scripts up to this one run too long: the limit is %d %s in all",
                         steps ? MOST_STEPS : MOST_SECONDS, steps ? "steps" : "seconds");
        loader->exhausted = true;
    }
}

void eco_read_lua(eco_loader *loader, eco_bytes text, const char *file, const eco_source *source) {
    script run = {loader, source, text, file};
    double start = eco_thread_seconds();
    eco_sandbox *sandbox = eco_sandbox_create(file, loader->arena, loader->report);
    bool ended = sandbox && eco_sandbox_do(sandbox, add_globals, &run) &&
                 eco_sandbox_run(sandbox, text.bytes, text.size);
    /* The functions of a script that failed may lack the helpers that it had yet to define. */
    if (ended) {
        eco_sandbox_do(sandbox, freeze_functions, &run);
    }
    if (!ended || !all_headings_used(&run)) {
        eco_loader_unread(loader, text);
    }
    loader->script_steps += sandbox ? eco_sandbox_steps(sandbox) : 0;
    eco_sandbox_destroy(sandbox);
    loader->script_seconds += eco_thread_seconds() - start;
    check_totals(loader, file);
}
