/* A function with its binding, and the two ways to run one. */
#ifndef ECO_SCRIPT_ROUTINE_H
#define ECO_SCRIPT_ROUTINE_H

#include "script/frozen.h"

typedef struct eco_vector_program eco_vector_program;

struct eco_routine {
    const eco_function *function;
    eco_binding binding;
    eco_datum params;
    const eco_vector_program *program; /* NULL if it could not be compiled; then these say why */
    const char *obstacle;
    eco_place obstacle_place;
};

/* As eco_routine_run, one site at a time in Lua. This defines what a function means. */
bool eco_interpret(const eco_routine *routine, eco_machine *machine, const eco_routine_call *call);

#endif
