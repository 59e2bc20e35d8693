/* Brings frozen values back into a Lua state, in a form that no script can change.
 *
 * Objects are first made empty and filled from a queue, so that cycles and long chains need no
 * recursion. A table becomes an empty front whose metatable reads from the real one. A closure's
 * upvalues cannot change, since one whose code assigns to them is replaced by an error. */
#include "script/bytecode.h"
#include "script/state.h"

/* Tables on the Lua stack, from `base` on. */
enum { THAWED, BUILTINS, QUEUE };

typedef struct thawer {
    lua_State *lua;
    int base;
    lua_Integer queued;
} thawer;

static int refuse(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    return lua_error(lua);
}

static int refuse_write(lua_State *lua) {
    eco_hide_address(lua, 2);
    eco_raise(lua, ECO_CHANGES_KEY, luaL_tolstring(lua, 2, NULL));
}

static int give_length(lua_State *lua) {
    luaL_getmetafield(lua, 1, "length");
    return 1;
}

static void push_front(lua_State *lua, const eco_object *table) {
    lua_newtable(lua);
    lua_createtable(lua, 0, 4);
    int listed = table->length < (int64_t)table->count ? (int)table->length : (int)table->count;
    lua_createtable(lua, listed, (int)table->count - listed);
    if (table->prefix) {
        eco_make_strict(lua, table->prefix);
    }
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, refuse_write);
    lua_setfield(lua, -2, "__newindex");
    lua_pushcfunction(lua, give_length);
    lua_setfield(lua, -2, "__len");
    lua_pushinteger(lua, table->length);
    lua_setfield(lua, -2, "length");
    lua_setmetatable(lua, -2);
}

static void push_closure(lua_State *lua, const eco_proto *proto) {
    const eco_capture *written = eco_written_capture(proto);
    if (written) {
        lua_pushfstring(lua, ECO_CHUNK ":%d: " ECO_CHANGES_UPVALUE, written->write_line,
                        written->name);
        lua_pushcclosure(lua, refuse, 1);
    } else if (luaL_loadbufferx(lua, proto->dump, proto->dump_size, "=" ECO_CHUNK, "b") != LUA_OK) {
        lua_error(lua);
    }
}

static void push_object(thawer *self, const eco_object *object) {
    lua_State *lua = self->lua;
    if (lua_rawgetp(lua, self->base + THAWED, object) != LUA_TNIL) {
        return;
    }
    lua_pop(lua, 1);
    if (object->proto) {
        push_closure(lua, object->proto);
    } else {
        push_front(lua, object);
    }
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, self->base + THAWED, object);
    if (!lua_iscfunction(lua, -1)) {
        lua_pushlightuserdata(lua, (void *)object);
        lua_rawseti(lua, self->base + QUEUE, ++self->queued);
    }
}

static void push_datum(thawer *self, const eco_datum *datum) {
    lua_State *lua = self->lua;
    if (datum->kind >= ECO_DATUM_TABLE) {
        push_object(self, datum->object);
    } else if (datum->kind == ECO_DATUM_BUILTIN) {
        lua_getfield(lua, self->base + BUILTINS, datum->text);
    } else if (datum->kind == ECO_DATUM_FOREIGN) {
        lua_pushliteral(lua, ECO_LOAD_ONLY);
        lua_pushcclosure(lua, refuse, 1);
    } else if (datum->kind != ECO_DATUM_STRING || datum->size == 0) {
        eco_push_plain(lua, datum);
    } else if (lua_rawgetp(lua, self->base + THAWED, datum->text) == LUA_TNIL) {
        /* Lua would copy a long string for each use. */
        lua_pop(lua, 1);
        eco_push_plain(lua, datum);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, self->base + THAWED, datum->text);
    }
}

static void fill(thawer *self, const eco_object *object) {
    lua_State *lua = self->lua;
    lua_rawgetp(lua, self->base + THAWED, object);
    if (!object->proto) {
        luaL_getmetafield(lua, -1, "__index");
    }
    for (size_t i = 0; i < object->count; i++) {
        if (object->proto) {
            push_datum(self, &object->values[i]);
            lua_setupvalue(lua, -2, (int)i + 1);
        } else {
            push_datum(self, &object->keys[i]);
            push_datum(self, &object->values[i]);
            lua_rawset(lua, -3);
        }
    }
    lua_pop(lua, object->proto ? 1 : 2);
}

void eco_thaw(lua_State *lua, const eco_datum *datum) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    thawer self = {lua, lua_gettop(lua) + 1, 0};
    eco_sandbox_table(lua, "ecotone.thawed");
    eco_sandbox_table(lua, ECO_BUILTINS);
    lua_newtable(lua);
    push_datum(&self, datum);
    while (self.queued > 0) {
        lua_rawgeti(lua, self.base + QUEUE, self.queued--);
        const eco_object *object = lua_touserdata(lua, -1);
        lua_pop(lua, 1);
        fill(&self, object);
    }
    lua_replace(lua, self.base);
    lua_settop(lua, self.base);
}
