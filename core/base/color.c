#include <ecotone/color.h>

#include <ecotone/hash.h>

/* `taken` has a bit for each colour. */
static eco_color color_of(const char *name, uint8_t *taken) {
    uint64_t stream = eco_hash_name(0, name);
    for (uint64_t attempt = 0;; attempt++) {
        uint32_t rgb = (uint32_t)(eco_hash(stream, attempt) >> 40);
        uint8_t bit = (uint8_t)(1U << (rgb % 8));
        if (!(taken[rgb / 8] & bit)) {
            taken[rgb / 8] |= bit;
            return (eco_color){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, UINT8_MAX};
        }
    }
}

eco_color *eco_hashed_colors(const eco_labels *labels, eco_arena *arena) {
    eco_color *colors = ECO_TAKE(arena, eco_color, labels->count);
    eco_mark mark = eco_arena_mark(arena);
    uint8_t *taken = ECO_CLEAR(arena, uint8_t, (1 << 24) / 8);
    if (!colors || !taken) {
        return NULL;
    }
    for (size_t i = 0; i < labels->count; i++) {
        colors[i] = color_of(labels->names[i], taken);
    }
    eco_arena_rewind(arena, mark);
    return colors;
}
