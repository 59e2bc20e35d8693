/* "Did you mean": edit distance with transpositions, blind to case and to what joins words. */
#include <ecotone/maths.h>
#include <ecotone/report.h>

#include <stdio.h>
#include <string.h>

enum { LONGEST = 64 };

/* "minSpacing", "min-spacing" and "min_spacing" all become "minspacing". */
static size_t simplify(const char *name, char *simple) {
    size_t length = 0;
    for (; *name && length < LONGEST; name++) {
        if (!strchr("_- ", *name)) {
            simple[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        }
    }
    return length;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t costs[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t cost = i + j;
            if (i > 0 && j > 0) {
                cost = eco_min_size(eco_min_size(costs[i - 1][j], costs[i][j - 1]) + 1,
                                    costs[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost = eco_min_size(cost, costs[i - 2][j - 2] + 1U);
            }
            costs[i][j] = (uint8_t)cost;
        }
    }
    return costs[a_length][b_length];
}

void eco_guess_offer(eco_guess *guess, const char *candidate) {
    char typed[LONGEST];
    char known[LONGEST];
    size_t typed_length = simplify(guess->typed, typed);
    size_t known_length = simplify(candidate, known);
    size_t distance = edit_distance(typed, typed_length, known, known_length);
    bool close = distance <= eco_min_size((typed_length + 1) / 3, 3);
    bool better = !guess->best || distance < guess->distance ||
                  (distance == guess->distance && strcmp(candidate, guess->best) < 0);
    if (close && better) {
        guess->best = candidate;
        guess->distance = distance;
        (void)snprintf(guess->hint, sizeof guess->hint, " (did you mean \"%.128s\"?)", candidate);
    }
}
