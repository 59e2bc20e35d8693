/* Lua 5.4's compiled functions, as lua_dump writes them. Every release of 5.4 has this format. */
#ifndef ECO_SCRIPT_BYTECODE_H
#define ECO_SCRIPT_BYTECODE_H

#include "script/frozen.h"

/* clang-format off */
typedef enum eco_opcode {
    OP_MOVE, OP_LOADI, OP_LOADF, OP_LOADK, OP_LOADKX, OP_LOADFALSE, OP_LFALSESKIP, OP_LOADTRUE,
    OP_LOADNIL, OP_GETUPVAL, OP_SETUPVAL, OP_GETTABUP, OP_GETTABLE, OP_GETI, OP_GETFIELD,
    OP_SETTABUP, OP_SETTABLE, OP_SETI, OP_SETFIELD, OP_NEWTABLE, OP_SELF, OP_ADDI,
    OP_ADDK, OP_SUBK, OP_MULK, OP_MODK, OP_POWK, OP_DIVK, OP_IDIVK, OP_BANDK, OP_BORK, OP_BXORK,
    OP_SHRI, OP_SHLI,
    OP_ADD, OP_SUB, OP_MUL, OP_MOD, OP_POW, OP_DIV, OP_IDIV, OP_BAND, OP_BOR, OP_BXOR,
    OP_SHL, OP_SHR, OP_MMBIN, OP_MMBINI, OP_MMBINK, OP_UNM, OP_BNOT, OP_NOT, OP_LEN, OP_CONCAT,
    OP_CLOSE, OP_TBC, OP_JMP, OP_EQ, OP_LT, OP_LE, OP_EQK, OP_EQI, OP_LTI, OP_LEI, OP_GTI, OP_GEI,
    OP_TEST, OP_TESTSET, OP_CALL, OP_TAILCALL, OP_RETURN, OP_RETURN0, OP_RETURN1,
    OP_FORLOOP, OP_FORPREP, OP_TFORPREP, OP_TFORCALL, OP_TFORLOOP, OP_SETLIST, OP_CLOSURE,
    OP_VARARG, OP_VARARGPREP, OP_EXTRAARG
} eco_opcode;
/* clang-format on */

enum { ECO_REGISTERS = 256 };

/* An instruction with every way of reading its operands. */
typedef struct eco_instruction {
    eco_opcode opcode;
    int a;
    int b;
    int c;
    bool k;
    int signed_b;
    int signed_c;
    int wide_b;
    int signed_wide_b;
    int wide_a;
    int target; /* where it may jump to; -1 if it is not a jump or a loop */
} eco_instruction;

/* Where a closure finds an upvalue when it is made. */
typedef struct eco_capture {
    bool in_register; /* of the enclosing function; else among its upvalues */
    int index;
    const char *name;
    int write_line; /* where it, or a function within, assigns to the upvalue; else 0 */
} eco_capture;

struct eco_proto {
    int line;
    int parameter_count;
    bool has_varargs;
    int register_count;
    int code_count;
    const uint32_t *code;
    const int *lines;
    int constant_count;
    const eco_datum *constants;
    int capture_count;
    eco_capture *captures;
    int child_count;
    const eco_proto *children;
    eco_digest digest; /* without lines and the names of variables */
    const char *dump;  /* of the outermost function only */
    size_t dump_size;
};

/* Reads, and copies, what lua_dump wrote with debug information. NULL when out of memory. */
const eco_proto *eco_proto_read(const char *dump, size_t size, eco_arena *arena);
/* An upvalue that the function assigns to, or NULL. */
const eco_capture *eco_written_capture(const eco_proto *proto);
eco_instruction eco_decode(const eco_proto *proto, int pc);
/* The registers that an instruction may set: from `*first` to before the result. */
int eco_written(const eco_instruction *instruction, int *first);

#endif
