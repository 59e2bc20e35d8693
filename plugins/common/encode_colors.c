/* 8-bit pictures through stb_image_write, with libdeflate behind its hooks. */
#include "compress.h"
#include "encode.h"

#include <ecotone/simd.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_ROWS = 32, FILTER_UP = 2, HEADER_END = 33 };

/* stb wants three buffers of up to the picture's size: its pixels, its filtered rows, and the file.
 * One serves as all three. The pixels start one row in, so each filtered row, which stb makes in a
 * line of its own and then copies, lands on the row of pixels that it has just finished with. */
typedef struct canvas {
    const eco_png *png;
    const eco_color *colors;
    const eco_label *labels;
    atomic_bool translucent;
    size_t channels;
    size_t stride; /* a row and its filter's byte */
    uint8_t *buffer;
    size_t size;
    bool lent;
    uint8_t *packed; /* in scratch too */
} canvas;

/* stb's hooks take no context. This is set only while the thread is inside stb. */
static _Thread_local canvas *current;

static void *hook_allocate(size_t size) {
    if (current->lent || size > current->size) {
        return malloc(size);
    }
    current->lent = true;
    return current->buffer;
}

static void hook_free(void *memory) {
    if (memory == current->buffer) {
        current->lent = false;
    } else if (memory != current->packed) {
        free(memory);
    }
}

static unsigned char *hook_compress(const unsigned char *bytes, int size, int *packed_size) {
    /* While it waits for the others, a host's thread may take up another picture. */
    canvas *own = current;
    size_t written = 0;
    own->packed =
        eco_compress(bytes, (size_t)size, own->png->scratch, own->png->parallel, &written);
    current = own;
    *packed_size = (int)written;
    return own->packed;
}

/* Static, so that this copy's settings are not those of a game that also uses stb. */
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ASSERT(condition) ((void)0) /* a library never aborts, even when built to debug */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBIW_MALLOC(size) hook_allocate((size_t)(size))
#define STBIW_FREE(memory) hook_free(memory)
#define STBIW_REALLOC(memory, size) realloc(memory, size)
#define STBIW_ZLIB_COMPRESS(bytes, size, packed_size, level) hook_compress(bytes, size, packed_size)
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, (size_t)(size))
#include <stb_image_write.h>

/* Set as the plugin loads and never again, so no thread sees it change. */
__attribute__((constructor)) static void choose_filter(void) {
    stbi_write_force_png_filter = FILTER_UP;
}

ECO_KERNEL(common_bits, (const eco_color *colors, size_t count, eco_color *common),
           (colors, count, common)) {
    uint32_t all = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &colors[i], sizeof bits);
        all &= bits;
    }
    memcpy(common, &all, sizeof all);
}

ECO_KERNEL(drop_alpha, (uint8_t *restrict out, const eco_color *colors, size_t count),
           (out, colors, count)) {
    for (size_t i = 0; i < count; i++) {
        out[3 * i] = colors[i].red;
        out[3 * i + 1] = colors[i].green;
        out[3 * i + 2] = colors[i].blue;
    }
}

static size_t band_end(const eco_png *png, size_t band) {
    return (band + 1) * BAND_ROWS < png->rows ? (band + 1) * BAND_ROWS : png->rows;
}

static void check_band(void *context, size_t band) {
    canvas *picture = context;
    size_t columns = picture->png->columns;
    size_t first = band * BAND_ROWS * columns;
    eco_color common;
    common_bits(picture->colors + first, band_end(picture->png, band) * columns - first, &common);
    if (common.alpha != UINT8_MAX) {
        picture->translucent = true;
    }
}

static void pack_band(void *context, size_t band) {
    const canvas *picture = context;
    size_t columns = picture->png->columns;
    for (size_t row = band * BAND_ROWS; row < band_end(picture->png, band); row++) {
        uint8_t *out = picture->buffer + (row + 1) * picture->stride;
        if (picture->labels) {
            const eco_label *labels = picture->labels + row * columns;
            for (size_t i = 0; i < columns; i++) {
                memcpy(out + 3 * i, &picture->colors[labels[i]], 3);
            }
        } else if (picture->channels == 3) {
            drop_alpha(out, picture->colors + row * columns, columns);
        } else {
            memcpy(out, picture->colors + row * columns, columns * sizeof(eco_color));
        }
    }
}

static void write_number(const eco_png *png, size_t number) {
    const uint8_t bytes[] = {(uint8_t)(number >> 24), (uint8_t)(number >> 16),
                             (uint8_t)(number >> 8), (uint8_t)number};
    png->write(png->context, bytes, sizeof bytes);
}

/* An iTXt chunk. The zeros end the keyword and say: not compressed, no language, no translation. */
static void write_text(const eco_png *png) {
    const struct {
        const char *bytes;
        size_t size;
    } parts[] = {{"iTXt", 4},
                 {png->keyword, strlen(png->keyword)},
                 {"\0\0\0\0", 5},
                 {png->text, strlen(png->text)}};
    write_number(png, parts[1].size + parts[2].size + parts[3].size);
    uint32_t crc = 0;
    for (size_t i = 0; i < ECO_COUNT(parts); i++) {
        png->write(png->context, parts[i].bytes, parts[i].size);
        crc = libdeflate_crc32(crc, parts[i].bytes, parts[i].size);
    }
    write_number(png, crc);
}

/* stb hands over the whole file at once. */
static void write_file(void *context, void *bytes, int size) {
    const eco_png *png = ((const canvas *)context)->png;
    png->write(png->context, bytes, HEADER_END);
    if (png->keyword) {
        write_text(png);
    }
    png->write(png->context, (uint8_t *)bytes + HEADER_END, (size_t)size - HEADER_END);
}

bool eco_png_write_colors(const eco_png *png, const eco_color *colors, const eco_label *labels) {
    /* stb counts bytes in an int, and data that does not compress grows a little. */
    if ((png->columns * sizeof(eco_color) + 1) * png->rows > INT_MAX / 8 * 7) {
        return eco_error(png->report, ECO_NOWHERE,
                         "%zu x %zu pixels are too many for one PNG; export the area in parts",
                         png->columns, png->rows);
    }
    canvas picture = {png, colors, labels};
    size_t bands = (png->rows + BAND_ROWS - 1) / BAND_ROWS;
    if (!labels) {
        eco_parallel_for(png->parallel, bands, check_band, &picture);
    }
    picture.channels = picture.translucent ? 4 : 3;
    picture.stride = png->columns * picture.channels + 1;
    picture.size = picture.stride * (png->rows + 1);
    picture.buffer = ECO_TAKE(png->scratch, uint8_t, picture.size);
    if (!picture.buffer) {
        return eco_out_of_memory(png->report);
    }
    eco_parallel_for(png->parallel, bands, pack_band, &picture);
    current = &picture;
    int written = stbi_write_png_to_func(write_file, &picture, (int)png->columns, (int)png->rows,
                                         (int)picture.channels, picture.buffer + picture.stride,
                                         (int)picture.stride);
    current = NULL;
    return written || eco_out_of_memory(png->report);
}
