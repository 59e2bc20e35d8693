#include "script/routine.h"

#include <math.h>

static bool convert_value(const eco_value *value, eco_arena *arena, eco_datum *datum);

/* The keys of maps and records are in the order of frozen tables already. */
static bool convert_items(const eco_value *value, eco_arena *arena, eco_datum *datum) {
    eco_object *table = ECO_CLEAR(arena, eco_object, 1);
    eco_datum *keys = ECO_TAKE(arena, eco_datum, value->count);
    eco_datum *values = ECO_TAKE(arena, eco_datum, value->count);
    if (!table || !keys || !values) {
        return false;
    }
    bool list = value->type == ECO_LIST;
    for (size_t i = 0; i < value->count; i++) {
        keys[i] = list ? (eco_datum){.kind = ECO_DATUM_INTEGER, .integer = (int64_t)i + 1}
                       : eco_datum_of_text(value->items[i]->key);
        if (!convert_value(value->items[i], arena, &values[i])) {
            return false;
        }
    }
    *table = (eco_object){value->count, values, keys, list ? (int64_t)value->count : 0};
    *datum = (eco_datum){.kind = ECO_DATUM_TABLE, .object = table};
    return true;
}

static bool convert_value(const eco_value *value, eco_arena *arena, eco_datum *datum) {
    eco_type type = value->type;
    if (type == ECO_LIST || type == ECO_MAP || type == ECO_RECORD) {
        return convert_items(value, arena, datum);
    }
    if (type == ECO_BOOLEAN) {
        *datum = (eco_datum){.kind = ECO_DATUM_BOOLEAN, .integer = value->number != 0};
    } else if (type == ECO_INTEGER && fabs(value->number) < 0x1p63) {
        *datum = (eco_datum){.kind = ECO_DATUM_INTEGER, .integer = (int64_t)value->number};
    } else if (type == ECO_NUMBER || type == ECO_INTEGER) {
        *datum = (eco_datum){.kind = ECO_DATUM_FLOAT, .number = value->number};
    } else if (type == ECO_TEXT || type == ECO_CHOICE || type == ECO_REFERENCE) {
        *datum = eco_datum_of_text(value->text);
    } else {
        *datum = (eco_datum){.kind = ECO_DATUM_FOREIGN};
    }
    return true;
}

const eco_routine *eco_routine_bind(const eco_function *function, const eco_binding *binding,
                                    eco_arena *arena, eco_report *report) {
    eco_routine *routine = ECO_CLEAR(arena, eco_routine, 1);
    if (!routine || (binding->params && !convert_value(binding->params, arena, &routine->params))) {
        eco_out_of_memory(report);
        return NULL;
    }
    routine->function = function;
    routine->binding = *binding;
    return routine;
}

const char *eco_routine_obstacle(const eco_routine *routine, eco_place *place) {
    *place = routine->obstacle_place;
    return routine->obstacle;
}

bool eco_routine_run(const eco_routine *routine, eco_machine *machine,
                     const eco_routine_call *call) {
    return eco_interpret(routine, machine, call);
}
