/* A gradient with n keys is n + 1 straight pieces, of which the first and the last are flat. */
#include <ecotone/gradient.h>
#include <ecotone/maths.h>
#include <ecotone/simd.h>

#include <string.h>

enum {
    BLOCK = 256,
    /* Up to this many keys, comparing a vector of positions with each beats searching. */
    FEW_KEYS = 48,
    FEW_PIECES = 6,
};

typedef float channels __attribute__((vector_size(16)));

struct eco_gradient {
    size_t key_count;
    float *start; /* for each piece; piece i + 1 starts at key i */
    float *width;
    float *number; /* at the piece's start */
    float *number_rise;
    channels *color; /* from 0 to 255 */
    channels *color_rise;
};

static void read_key(eco_gradient *gradient, size_t piece, const eco_value *key) {
    const eco_value *value = eco_get(key, "value");
    gradient->start[piece] = (float)eco_number(key, "at");
    gradient->width[piece] = 1;
    if (value->type == ECO_COLOR) {
        eco_color color = value->color;
        int thousandths = 299 * color.red + 587 * color.green + 114 * color.blue;
        gradient->number[piece] = (float)(thousandths / 255000.0);
        gradient->color[piece] = (channels){color.red, color.green, color.blue, color.alpha};
    } else {
        float grey = (float)(value->number * 255);
        gradient->number[piece] = (float)value->number;
        gradient->color[piece] = (channels){grey, grey, grey, 255};
    }
}

const eco_gradient *eco_gradient_read(const eco_value *definition, eco_arena *arena) {
    const eco_value *keys = eco_get(definition, "keys");
    size_t pieces = keys->count + 1;
    eco_gradient made = {keys->count,
                         ECO_CLEAR(arena, float, pieces),
                         ECO_CLEAR(arena, float, pieces),
                         ECO_CLEAR(arena, float, pieces),
                         ECO_CLEAR(arena, float, pieces),
                         ECO_CLEAR(arena, channels, pieces),
                         ECO_CLEAR(arena, channels, pieces)};
    if (eco_arena_failed(arena)) {
        return NULL;
    }
    for (size_t piece = 0; piece < pieces; piece++) {
        read_key(&made, piece, keys->items[piece ? piece - 1 : 0]);
    }
    bool blended = strcmp(eco_text(definition, "mode"), "blended") == 0;
    for (size_t piece = 1; blended && piece + 1 < pieces; piece++) {
        made.width[piece] = made.start[piece + 1] - made.start[piece];
        made.number_rise[piece] = made.number[piece + 1] - made.number[piece];
        made.color_rise[piece] = made.color[piece + 1] - made.color[piece];
    }
    return eco_arena_copy(arena, &made, 1, 1, sizeof made);
}

ECO_INLINE int32_t search_piece(const eco_gradient *gradient, float at) {
    size_t piece = 0;
    for (size_t left = gradient->key_count + 1; left > 1; left -= left / 2) {
        piece += at >= gradient->start[piece + left / 2] ? left / 2 : 0;
    }
    return (int32_t)piece;
}

ECO_INLINE void find_pieces(const eco_gradient *gradient, const float *at, size_t count,
                            int32_t *restrict piece) {
    if (gradient->key_count > FEW_KEYS) {
        for (size_t i = 0; i < count; i++) {
            piece[i] = search_piece(gradient, at[i]);
        }
        return;
    }
    memset(piece, 0, count * sizeof *piece);
    for (size_t key = 1; key <= gradient->key_count; key++) {
        float start = gradient->start[key];
        for (size_t i = 0; i < count; i++) {
            piece[i] += at[i] >= start;
        }
    }
}

/* How far along a piece a position lies: exactly 0 at a key. */
ECO_INLINE float along(const eco_gradient *gradient, int32_t piece, float at) {
    float held = eco_clamp(at, gradient->start[0], gradient->start[gradient->key_count]);
    return (held - gradient->start[piece]) / gradient->width[piece];
}

ECO_INLINE float number_on(const eco_gradient *gradient, int32_t piece, float at) {
    return gradient->number[piece] + along(gradient, piece, at) * gradient->number_rise[piece];
}

/* Neighbouring positions span few pieces, and a pass for each of those needs no look-ups. */
ECO_KERNEL(number_block, (const eco_gradient *gradient, const float *at, size_t count, float *out),
           (gradient, at, count, out)) {
    int32_t pieces[BLOCK];
    float numbers[BLOCK] = {0};
    find_pieces(gradient, at, count, pieces);
    int32_t first = INT32_MAX;
    int32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        first = pieces[i] < first ? pieces[i] : first;
        last = pieces[i] > last ? pieces[i] : last;
    }
    for (int32_t piece = first; piece <= last && last - first < FEW_PIECES; piece++) {
        for (size_t i = 0; i < count; i++) {
            float number = number_on(gradient, piece, at[i]);
            numbers[i] = pieces[i] == piece ? number : numbers[i];
        }
    }
    for (size_t i = 0; last - first >= FEW_PIECES && i < count; i++) {
        numbers[i] = number_on(gradient, pieces[i], at[i]);
    }
    memcpy(out, numbers, count * sizeof *out);
}

ECO_KERNEL(color_block,
           (const eco_gradient *gradient, const float *at, size_t count, eco_color *out),
           (gradient, at, count, out)) {
    int32_t piece[BLOCK];
    float shares[BLOCK];
    float mixed[BLOCK * 4];
    find_pieces(gradient, at, count, piece);
    for (size_t i = 0; i < count; i++) {
        shares[i] = along(gradient, piece[i], at[i]);
    }
    for (size_t i = 0; i < count; i++) {
        channels color = gradient->color[piece[i]] + shares[i] * gradient->color_rise[piece[i]];
        memcpy(&mixed[4 * i], &color, sizeof color);
    }
    uint8_t *bytes = (uint8_t *)out;
    for (size_t i = 0; i < 4 * count; i++) {
        float held = mixed[i] > 0 ? mixed[i] : 0;
        bytes[i] = (uint8_t)(int32_t)((held < 255 ? held : 255) + 0.5F);
    }
}

void eco_gradient_numbers(const eco_gradient *gradient, const float *at, size_t count, float *out) {
    for (size_t done = 0; done < count; done += BLOCK) {
        number_block(gradient, at + done, count - done < BLOCK ? count - done : BLOCK, out + done);
    }
}

void eco_gradient_colors(const eco_gradient *gradient, const float *at, size_t count,
                         eco_color *out) {
    for (size_t done = 0; done < count; done += BLOCK) {
        color_block(gradient, at + done, count - done < BLOCK ? count - done : BLOCK, out + done);
    }
}
