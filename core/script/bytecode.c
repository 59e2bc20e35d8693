/* The input comes from the Lua library in this process, so it is trusted and in native order. */
#include "script/bytecode.h"

#include <lua.h>
#include <string.h>

_Static_assert(LUA_VERSION_NUM == 504 && sizeof(lua_Integer) == 8 && sizeof(lua_Number) == 8,
               "the bytecode is that of Lua 5.4 with 64-bit numbers");

enum {
    HEADER_SIZE = 32,
    TAG_NIL = 0,
    TAG_FALSE = 1,
    TAG_TRUE = 17,
    TAG_INTEGER = 3,
    TAG_FLOAT = 19,
    ABSOLUTE_LINE = -128,
};

typedef struct reader {
    const char *at;
    eco_arena *arena;
} reader;

static int read_byte(reader *from) {
    return (unsigned char)*from->at++;
}

static const char *read_bytes(reader *from, size_t size) {
    from->at += size;
    return from->at - size;
}

/* Seven bits a byte, the highest first; the last byte has its top bit set. */
static int read_count(reader *from) {
    int count = 0;
    int byte = 0;
    while (byte < 0x80) {
        byte = read_byte(from);
        count = count << 7 | (byte & 0x7f);
    }
    return count;
}

/* Leaves the text in the dump, with no zero after it. */
static eco_datum skip_string(reader *from) {
    int count = read_count(from);
    size_t size = count > 0 ? (size_t)count - 1 : 0;
    return (eco_datum){.kind = ECO_DATUM_STRING, .size = size, .text = read_bytes(from, size)};
}

static eco_datum read_string(reader *from) {
    eco_datum string = skip_string(from);
    string.text = eco_copy_text(from->arena, string.text, string.size);
    return string;
}

static eco_datum read_constant(reader *from) {
    int tag = read_byte(from);
    if (tag == TAG_INTEGER || tag == TAG_FLOAT) {
        eco_datum number = {.kind = tag == TAG_INTEGER ? ECO_DATUM_INTEGER : ECO_DATUM_FLOAT};
        memcpy(&number.integer, read_bytes(from, sizeof number.integer), sizeof number.integer);
        return number;
    }
    if (tag == TAG_FALSE || tag == TAG_TRUE) {
        return (eco_datum){.kind = ECO_DATUM_BOOLEAN, .integer = tag == TAG_TRUE};
    }
    return tag == TAG_NIL ? (eco_datum){0} : read_string(from);
}

static bool read_constants(reader *from, eco_proto *proto) {
    proto->constant_count = read_count(from);
    eco_datum *constants = ECO_TAKE(from->arena, eco_datum, (size_t)proto->constant_count);
    for (int i = 0; constants && i < proto->constant_count; i++) {
        constants[i] = read_constant(from);
    }
    proto->constants = constants;
    return !eco_arena_failed(from->arena);
}

static bool read_captures(reader *from, eco_proto *proto) {
    proto->capture_count = read_count(from);
    proto->captures = ECO_CLEAR(from->arena, eco_capture, (size_t)proto->capture_count);
    for (int i = 0; proto->captures && i < proto->capture_count; i++) {
        proto->captures[i].in_register = read_byte(from);
        proto->captures[i].index = read_byte(from);
        read_byte(from);
    }
    return proto->captures;
}

/* Lines are steps of a signed byte, with a second list for those that are given in full. */
static bool read_lines(reader *from, eco_proto *proto) {
    const int8_t *steps = (const int8_t *)read_bytes(from, (size_t)read_count(from));
    int *lines = ECO_TAKE(from->arena, int, (size_t)proto->code_count);
    read_count(from);
    int line = proto->line;
    for (int pc = 0; lines && pc < proto->code_count; pc++) {
        if (steps[pc] == ABSOLUTE_LINE) {
            read_count(from);
            line = read_count(from);
        } else {
            line += steps[pc];
        }
        lines[pc] = line;
    }
    proto->lines = lines;
    return lines;
}

static bool read_names(reader *from, eco_proto *proto) {
    for (int locals = read_count(from); locals > 0; locals--) {
        skip_string(from);
        read_count(from);
        read_count(from);
    }
    int count = read_count(from);
    for (int i = 0; i < count; i++) {
        proto->captures[i].name = read_string(from).text;
    }
    return !eco_arena_failed(from->arena);
}

static void find_writes(eco_proto *proto) {
    for (int i = 0; i < proto->child_count; i++) {
        const eco_proto *child = &proto->children[i];
        for (int j = 0; j < child->capture_count; j++) {
            const eco_capture *capture = &child->captures[j];
            if (!capture->in_register && capture->write_line > 0) {
                proto->captures[capture->index].write_line = capture->write_line;
            }
        }
    }
    for (int pc = proto->code_count - 1; pc >= 0; pc--) {
        eco_instruction instruction = eco_decode(proto, pc);
        if (instruction.opcode == OP_SETUPVAL) {
            proto->captures[instruction.b].write_line = proto->lines[pc];
        }
    }
}

/* A function's own captures tell of the code around it, so only those of its children count. */
static void find_digest(eco_proto *proto) {
    eco_digest *digest = &proto->digest;
    eco_digest_integer(digest, (uint64_t)proto->parameter_count);
    eco_digest_bytes(digest, proto->code, (size_t)proto->code_count * sizeof *proto->code);
    for (int i = 0; i < proto->constant_count; i++) {
        eco_datum_digest(digest, &proto->constants[i]);
    }
    for (int i = 0; i < proto->child_count; i++) {
        const eco_proto *child = &proto->children[i];
        eco_digest_add(digest, child->digest);
        for (int j = 0; j < child->capture_count; j++) {
            const eco_capture *capture = &child->captures[j];
            eco_digest_integer(digest, (uint64_t)capture->index * 2 + capture->in_register);
        }
    }
}

static bool read_proto(reader *from, eco_proto *proto) {
    skip_string(from);
    proto->line = read_count(from);
    read_count(from);
    proto->parameter_count = read_byte(from);
    proto->has_varargs = read_byte(from);
    proto->register_count = read_byte(from);
    proto->code_count = read_count(from);
    size_t count = (size_t)proto->code_count;
    proto->code = eco_arena_copy(from->arena, read_bytes(from, count * sizeof *proto->code), count,
                                 count, sizeof *proto->code);
    if (!read_constants(from, proto) || !read_captures(from, proto)) {
        return false;
    }
    proto->child_count = read_count(from);
    eco_proto *children = ECO_CLEAR(from->arena, eco_proto, (size_t)proto->child_count);
    proto->children = children;
    for (int i = 0; i < proto->child_count; i++) {
        if (!children || !read_proto(from, &children[i])) {
            return false;
        }
    }
    if (!read_lines(from, proto) || !read_names(from, proto)) {
        return false;
    }
    find_writes(proto);
    find_digest(proto);
    return true;
}

const eco_proto *eco_proto_read(const char *dump, size_t size, eco_arena *arena) {
    eco_proto *proto = ECO_CLEAR(arena, eco_proto, 1);
    reader from = {dump + HEADER_SIZE, arena};
    if (!proto || !read_proto(&from, proto)) {
        return NULL;
    }
    proto->dump = eco_copy_text(arena, dump, size);
    proto->dump_size = size;
    return proto->dump ? proto : NULL;
}

const eco_capture *eco_written_capture(const eco_proto *proto) {
    for (int i = 0; i < proto->capture_count; i++) {
        if (proto->captures[i].write_line > 0) {
            return &proto->captures[i];
        }
    }
    return NULL;
}

static int find_target(const eco_instruction *instruction, int next) {
    switch (instruction->opcode) {
    case OP_JMP:
        return next + instruction->wide_a - 0xffffff;
    case OP_FORLOOP:
    case OP_TFORLOOP:
        return next - instruction->wide_b;
    case OP_FORPREP:
        return next + instruction->wide_b + 1;
    case OP_TFORPREP:
        return next + instruction->wide_b;
    case OP_LFALSESKIP:
        return next + 1;
    default:
        return -1;
    }
}

eco_instruction eco_decode(const eco_proto *proto, int pc) {
    uint32_t bits = proto->code[pc];
    eco_instruction instruction = {.opcode = (eco_opcode)(bits & 0x7f),
                                   .a = (int)(bits >> 7 & 0xff),
                                   .k = bits >> 15 & 1,
                                   .b = (int)(bits >> 16 & 0xff),
                                   .c = (int)(bits >> 24),
                                   .wide_b = (int)(bits >> 15),
                                   .wide_a = (int)(bits >> 7)};
    instruction.signed_b = instruction.b - 0x7f;
    instruction.signed_c = instruction.c - 0x7f;
    instruction.signed_wide_b = instruction.wide_b - 0xffff;
    instruction.target = find_target(&instruction, pc + 1);
    return instruction;
}

int eco_written(const eco_instruction *instruction, int *first) {
    eco_opcode opcode = instruction->opcode;
    *first = instruction->a;
    switch (opcode) {
    case OP_LOADNIL:
        return *first + instruction->b + 1;
    case OP_SELF:
        return *first + 2;
    case OP_FORPREP:
    case OP_FORLOOP:
    case OP_TFORLOOP:
        return *first + 4;
    case OP_CALL:
    case OP_TAILCALL:
    case OP_TFORCALL:
    case OP_VARARG:
        return ECO_REGISTERS;
    case OP_SETUPVAL:
    case OP_TFORPREP:
    case OP_SETLIST:
    case OP_VARARGPREP:
    case OP_EXTRAARG:
        return *first;
    default:
        break;
    }
    bool writes_nothing = (opcode >= OP_SETTABUP && opcode <= OP_SETFIELD) ||
                          (opcode >= OP_MMBIN && opcode <= OP_MMBINK) ||
                          (opcode >= OP_CLOSE && opcode <= OP_TEST) ||
                          (opcode >= OP_RETURN && opcode <= OP_RETURN1);
    return *first + !writes_nothing;
}
