/* Builds the graph of operations. Only rewrites that keep every bit are made: x + 0 is not x. */
#include "script/compiler.h"

#define COUNT_OPERANDS(name, operands, value) operands,
#define FOLD(name, operands, value) \
    case DO_##name: \
        return value;

int eco_operand_count(eco_operation operation) {
    static const int counts[] = {ECO_OPERATIONS(COUNT_OPERANDS) 2, 1, 1};
    return (size_t)operation < ECO_COUNT(counts) ? counts[operation] : 0;
}

static double fold(eco_operation operation, double a, double b) {
    /* Operations with more operands are not folded here. */
    const double c = 0;
    const double d = 1;
    switch (operation) {
        ECO_OPERATIONS(FOLD)
    default:
        return fmod(a, b);
    }
}

static bool same_term(const eco_term *a, const eco_term *b) {
    return a->operation == b->operation &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           eco_double_bits(a->constant) == eco_double_bits(b->constant) && a->index == b->index &&
           a->table == b->table;
}

static eco_term_id *find_bucket(const eco_compiler *compiler, const eco_term *term) {
    uint64_t hash = eco_hash(eco_double_bits(term->constant), term->index * 64 + term->operation);
    for (int i = 0; i < ECO_OPERANDS; i++) {
        hash = eco_hash(hash, (uint64_t)term->operands[i]);
    }
    for (;; hash++) {
        eco_term_id *bucket = &compiler->buckets[hash & (compiler->bucket_count - 1)];
        if (*bucket == 0 || same_term(&compiler->terms[*bucket - 1], term)) {
            return bucket;
        }
    }
}

static void grow(eco_compiler *compiler) {
    compiler->bucket_count = compiler->bucket_count > 0 ? 2 * compiler->bucket_count : 128;
    compiler->buckets = ECO_NEW(compiler, eco_term_id, compiler->bucket_count);
    const eco_term *old = compiler->terms;
    compiler->terms = ECO_NEW(compiler, eco_term, compiler->bucket_count / 2);
    for (int i = 0; i < compiler->term_count; i++) {
        compiler->terms[i] = old[i];
        *find_bucket(compiler, &old[i]) = i + 1;
    }
}

eco_term_id eco_intern(eco_compiler *compiler, eco_term term) {
    if ((size_t)compiler->term_count == compiler->bucket_count / 2) {
        grow(compiler);
    }
    eco_term_id *bucket = find_bucket(compiler, &term);
    if (*bucket == 0) {
        eco_spend(compiler, 1);
        compiler->terms[compiler->term_count++] = term;
        *bucket = compiler->term_count;
    }
    return *bucket - 1;
}

eco_term_id eco_constant(eco_compiler *compiler, double number) {
    return eco_intern(compiler, (eco_term){DO_CONSTANT, .constant = number});
}

bool eco_is_constant(const eco_compiler *compiler, eco_term_id node, double *number) {
    *number = compiler->terms[node].constant;
    return compiler->terms[node].operation == DO_CONSTANT;
}

eco_term_id eco_binary(eco_compiler *compiler, eco_operation operation, eco_term_id a,
                       eco_term_id b) {
    double first = 0;
    double second = 0;
    bool fixed_second = eco_is_constant(compiler, b, &second);
    if (eco_is_constant(compiler, a, &first) && fixed_second) {
        return eco_constant(compiler, fold(operation, first, second));
    }
    if (operation == DO_POW && fixed_second && second == 2) {
        return eco_binary(compiler, DO_MULTIPLY, a, a);
    }
    return eco_intern(compiler, (eco_term){operation, {a, b}});
}

eco_term_id eco_unary(eco_compiler *compiler, eco_operation operation, eco_term_id a) {
    return eco_binary(compiler, operation, a, ECO_ZERO);
}

static bool is_opposite(const eco_compiler *compiler, eco_term_id a, eco_term_id b) {
    const eco_term *terms = compiler->terms;
    return (terms[a].operation == DO_NOT && terms[a].operands[0] == b) ||
           (terms[b].operation == DO_NOT && terms[b].operands[0] == a);
}

eco_term_id eco_not(eco_compiler *compiler, eco_term_id a) {
    const eco_term *term = &compiler->terms[a];
    return term->operation == DO_NOT ? term->operands[0] : eco_unary(compiler, DO_NOT, a);
}

/* Where `known` holds, "not (known and c)" is "not c". This is what lets the paths through a
 * condition with `and` and `or` in it join up to the path from before. */
static eco_term_id simplify_given(eco_compiler *compiler, eco_term_id known, eco_term_id node) {
    const eco_term *term = &compiler->terms[node];
    const eco_term *inner = &compiler->terms[term->operands[0]];
    for (int i = 0; term->operation == DO_NOT && inner->operation == DO_AND && i < 2; i++) {
        if (inner->operands[i] == known) {
            return eco_not(compiler, inner->operands[1 - i]);
        }
    }
    return node;
}

eco_term_id eco_and(eco_compiler *compiler, eco_term_id a, eco_term_id b) {
    b = simplify_given(compiler, a, b);
    a = simplify_given(compiler, b, a);
    eco_term_id low = a < b ? a : b;
    eco_term_id high = a < b ? b : a;
    if (low == ECO_NEVER || is_opposite(compiler, a, b)) {
        return ECO_NEVER;
    }
    return low == ECO_ALWAYS || low == high ? high : eco_binary(compiler, DO_AND, low, high);
}

eco_term_id eco_or(eco_compiler *compiler, eco_term_id a, eco_term_id b) {
    a = eco_not(compiler, a);
    b = eco_not(compiler, b);
    return eco_not(compiler, eco_and(compiler, a, b));
}

eco_term_id eco_term_select(eco_compiler *compiler, eco_term_id condition, eco_term_id yes,
                            eco_term_id no) {
    if (condition == ECO_ALWAYS || yes == no) {
        return yes;
    }
    if (condition == ECO_NEVER) {
        return no;
    }
    if (compiler->terms[condition].operation == DO_NOT) {
        return eco_term_select(compiler, eco_not(compiler, condition), no, yes);
    }
    if (yes <= ECO_ONE && no <= ECO_ONE) {
        return yes == ECO_ONE ? condition : eco_not(compiler, condition);
    }
    return eco_intern(compiler, (eco_term){DO_SELECT, {condition, yes, no}});
}

const eco_branch *eco_path_where(eco_compiler *compiler, const eco_branch *path,
                                 eco_term_id condition) {
    if (condition <= ECO_ALWAYS) {
        return condition == ECO_ALWAYS ? path : NULL;
    }
    eco_spend(compiler, path->length / 64);
    for (const eco_branch *known = path; known; known = known->parent) {
        if (known->condition == condition) {
            return path;
        }
        if (is_opposite(compiler, known->condition, condition)) {
            return NULL;
        }
    }
    eco_branch *longer = ECO_NEW(compiler, eco_branch, 1);
    *longer =
        (eco_branch){path, path->length + 1, condition, eco_and(compiler, path->whole, condition)};
    return longer;
}

const eco_branch *eco_path_split(eco_compiler *compiler, const eco_branch *first,
                                 const eco_branch *second, eco_term_id rests[2]) {
    const eco_branch *ends[] = {first, second};
    rests[0] = rests[1] = ECO_ALWAYS;
    while (ends[0] != ends[1]) {
        int longer = ends[1]->length > ends[0]->length;
        eco_spend(compiler, 1);
        rests[longer] = eco_and(compiler, ends[longer]->condition, rests[longer]);
        ends[longer] = ends[longer]->parent;
    }
    return ends[0];
}

const eco_branch *eco_path_join(eco_compiler *compiler, const eco_branch *first,
                                const eco_branch *second, eco_term_id *selector) {
    eco_term_id rests[2];
    const eco_branch *shared = eco_path_split(compiler, first, second, rests);
    *selector = first->length <= second->length ? rests[0] : eco_not(compiler, rests[1]);
    const eco_branch *joined =
        eco_path_where(compiler, shared, eco_or(compiler, rests[0], rests[1]));
    /* If that shows that no site is on either, any of them will do. */
    return joined ? joined : first;
}

void eco_doubt(eco_compiler *compiler, const eco_branch *path, eco_term_id condition) {
    compiler->doubt = eco_or(compiler, compiler->doubt, eco_and(compiler, path->whole, condition));
}
