/* Binds functions, and runs them: compiled where that is possible, and else in Lua. */
#include "script/bytecode.h"
#include "script/program.h"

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

static bool check_parameters(const eco_function *function, const eco_value *params,
                             eco_report *report) {
    bool sound = true;
    for (size_t i = 0; params && i < function->parameter_count; i++) {
        const eco_mention *read = &function->parameters[i];
        if (!eco_get(params, read->name)) {
            eco_guess guess = {.typed = read->name};
            for (size_t k = 0; k < params->count; k++) {
                eco_guess_offer(&guess, params->items[k]->key);
            }
            sound = eco_error(report, read->place, "unknown parameter \"%s\"%s", read->name,
                              guess.best ? guess.hint : ": add it to the stage's params");
        }
    }
    return sound;
}

const eco_routine *eco_routine_bind(const eco_function *function, const eco_binding *binding,
                                    eco_arena *arena, eco_report *report) {
    if (!check_parameters(function, binding->params, report)) {
        return NULL;
    }
    eco_routine *routine = ECO_CLEAR(arena, eco_routine, 1);
    if (!routine || (binding->params && !convert_value(binding->params, arena, &routine->params))) {
        eco_out_of_memory(report);
        return NULL;
    }
    routine->function = function;
    routine->binding = *binding;
    if (!eco_compile(routine, arena, report)) {
        eco_out_of_memory(report);
        return NULL;
    }
    return routine;
}

const char *eco_routine_obstacle(const eco_routine *routine, eco_place *place) {
    *place = routine->obstacle_place;
    return routine->obstacle;
}

ECO_KERNEL(count_allowed, (const uint8_t *mask, size_t count, size_t *allowed),
           (mask, count, allowed)) {
    size_t total = 0;
    for (size_t first = 0; first < count; first += UINT16_MAX) {
        size_t end = count - first < UINT16_MAX ? count : first + UINT16_MAX;
        uint16_t part = 0;
        for (size_t i = first; i < end; i++) {
            part = (uint16_t)(part + (mask[i] != 0));
        }
        total += part;
    }
    *allowed = total;
}

/* Sites that are left to the interpreter, and raise no error there, have integers that are too
 * large. `check` cannot know how many there will be. */
static void note_if_slow(const eco_routine *routine, const eco_routine_call *interpreted) {
    enum { FEWEST_SITES = 1000 };
    size_t count = 0;
    count_allowed(interpreted->mask, interpreted->batch->count, &count);
    if (count >= FEWEST_SITES) {
        const eco_function *function = routine->function;
        eco_report_add(
            interpreted->report, ECO_NOTE,
            eco_place_within(function->origin, function->root.object->proto->line),
            "this function is interpreted at many sites, which is many times slower, because its "
            "integers outgrow 52 bits there: use smaller factors, or site:noise");
    }
}

static bool run_program(const eco_routine *routine, eco_machine *machine,
                        const eco_routine_call *call) {
    const eco_vector_program *program = routine->program;
    size_t count = call->batch->count;
    const float **patterns = ECO_TAKE(call->scratch, const float *, 2 * program->pattern_count);
    for (size_t i = 0; patterns && i < program->pattern_count; i++) {
        const eco_pattern *pattern = &program->patterns[i];
        float *values = ECO_TAKE(call->scratch, float, pattern->cells ? 2 * count : count);
        if (!values) {
            return eco_out_of_memory(call->report);
        }
        eco_pattern_sample(pattern, &routine->binding.extent, call->batch, values, values + count);
        patterns[2 * i] = values;
        patterns[2 * i + 1] = values + count;
    }
    eco_program_run run = {program, routine->binding.result_count, call, patterns};
    run.slots = ECO_TAKE(call->scratch, double, (program->slot_count * ECO_CHUNK_SITES));
    run.doubtful = ECO_TAKE(call->scratch, uint8_t, count);
    if (!patterns || !run.slots || !run.doubtful) {
        return eco_out_of_memory(call->report);
    }
    if (!ECO_SIMD_PICK(eco_program_execute)(&run)) {
        return true;
    }
    eco_routine_call again = *call;
    again.mask = run.doubtful;
    bool done = eco_interpret(routine, machine, &again);
    if (done) {
        note_if_slow(routine, &again);
    }
    return done;
}

/* The sites that a mask allows. */
typedef struct selection {
    size_t count;
    const size_t *sites;
    eco_arena *scratch;
} selection;

ECO_INLINE const void *gather(const selection *chosen, const void *values, size_t size) {
    char *gathered = eco_arena_take(chosen->scratch, chosen->count, size);
    for (size_t i = 0; gathered && i < chosen->count; i++) {
        memcpy(gathered + i * size, (const char *)values + chosen->sites[i] * size, size);
    }
    return gathered;
}

static void list_sites(const uint8_t *mask, size_t count, size_t *sites) {
    for (size_t first = 0; first < count; first += sizeof(uint64_t)) {
        size_t end = count - first < sizeof(uint64_t) ? count : first + sizeof(uint64_t);
        uint64_t any = 1;
        if (end - first == sizeof any) {
            memcpy(&any, mask + first, sizeof any);
        }
        for (size_t i = first; any && i < end; i++) {
            *sites = i;
            sites += mask[i] != 0;
        }
    }
}

/* Runs on a batch of just the `allowed` sites. */
static bool run_gathered(const eco_routine *routine, eco_machine *machine,
                         const eco_routine_call *call, size_t allowed) {
    const eco_binding *binding = &routine->binding;
    size_t *sites = ECO_TAKE(call->scratch, size_t, allowed + 1);
    const void **layers = ECO_TAKE(call->scratch, const void *, binding->layer_count);
    double *values = ECO_TAKE(call->scratch, double, (allowed * binding->result_count));
    if (!sites || !layers || !values) {
        return eco_out_of_memory(call->report);
    }
    list_sites(call->mask, call->batch->count, sites);
    selection chosen = {allowed, sites, call->scratch};
    eco_batch batch = eco_batch_points(allowed, gather(&chosen, call->batch->x, sizeof(double)),
                                       gather(&chosen, call->batch->z, sizeof(double)));
    for (size_t i = 0; i < binding->layer_count; i++) {
        layers[i] = binding->layers[i].type == ECO_LABELS
                        ? gather(&chosen, call->layers[i], sizeof(eco_label))
                        : gather(&chosen, call->layers[i], sizeof(float));
    }
    if (eco_arena_failed(call->scratch)) {
        return eco_out_of_memory(call->report);
    }
    double *results[ECO_MAX_RESULTS];
    for (size_t i = 0; i < binding->result_count; i++) {
        results[i] = values + i * allowed;
    }
    eco_routine_call dense = {&batch, layers, NULL, results, call->scratch, call->report};
    if (!run_program(routine, machine, &dense)) {
        return false;
    }
    for (size_t result = 0; result < binding->result_count; result++) {
        for (size_t i = 0; i < allowed; i++) {
            call->results[result][sites[i]] = results[result][i];
        }
    }
    return true;
}

/* Gathering costs a few times what a short program does, and gives up a grid's faster noise. */
static bool is_sparse(const eco_routine *routine, const eco_batch *batch, size_t allowed) {
    bool scattered_noise = routine->program->pattern_count > 0 && batch->columns == 0;
    return allowed * (scattered_noise ? 2 : 6) < batch->count;
}

bool eco_routine_run(const eco_routine *routine, eco_machine *machine,
                     const eco_routine_call *call) {
    size_t allowed = call->batch->count;
    if (call->mask) {
        count_allowed(call->mask, call->batch->count, &allowed);
    }
    if (allowed == 0) {
        return true;
    }
    eco_mark mark = eco_arena_mark(call->scratch);
    bool done = false;
    if (!routine->program) {
        done = eco_interpret(routine, machine, call);
    } else if (call->mask && is_sparse(routine, call->batch, allowed)) {
        done = run_gathered(routine, machine, call, allowed);
    } else {
        done = run_program(routine, machine, call);
    }
    eco_arena_rewind(call->scratch, mark);
    return done;
}
