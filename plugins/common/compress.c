/* libdeflate on many threads. It makes only whole streams, so pieces are compressed alone and their
 * streams joined, by the rules of RFC 1951. Joining needs the start and the end of a stream's last
 * block. A piece is small enough to make a single block, whose header gives both away. */
#include "compress.h"

#include <ecotone/maths.h>
#include <libdeflate.h>
#include <stdatomic.h>
#include <string.h>

enum {
    LEVEL = 1,
    PIECE = 32768,
    STORED_HEADER = 5,
    PIECE_ROOM = PIECE + 64, /* for one that does not compress, and its joint */
    BAND_PIECES = 16,
    BAND = BAND_PIECES * PIECE,
    BAND_ROOM = BAND_PIECES * PIECE_ROOM,
    /* Bands are packed this many at a time, so that the gaps between them stay little memory. */
    WAVE_BANDS = 32,
    WAVE = WAVE_BANDS * BAND,
    ZLIB_HEADER = 2,
    ZLIB_TRAILER = 4
};

enum { FINAL = 1, DYNAMIC = 2 << 1, BLOCK_HEADER_BITS = 3 };
enum { END_OF_BLOCK = 256, MOST_SYMBOLS = 288, LONGEST_CODE = 15 };
/* Code lengths are themselves in a code, with three symbols for runs. */
enum { REPEAT = 16, FEW_ZEROS, MANY_ZEROS, LENGTH_SYMBOLS, LONGEST_RUN = 138 };

typedef struct bit_reader {
    const uint8_t *bytes;
    size_t position;
} bit_reader;

static unsigned read_bits(bit_reader *from, unsigned count) {
    unsigned value = 0;
    for (unsigned i = 0; i < count; i++, from->position++) {
        value |= (from->bytes[from->position / 8] >> from->position % 8 & 1U) << i;
    }
    return value;
}

/* Codes go to symbols in order of length and then of symbol. A leading 1 marks the length. */
static unsigned marked_code(const uint8_t *lengths, size_t count, size_t symbol) {
    unsigned length = lengths[symbol];
    unsigned code = 1U << length;
    for (size_t i = 0; i < count; i++) {
        if (lengths[i] > 0 && (lengths[i] < length || (lengths[i] == length && i < symbol))) {
            code += 1U << (length - lengths[i]);
        }
    }
    return code;
}

/* Fills `symbols`, by marked code, with one more than each symbol of the code for lengths. */
static void read_length_code(bit_reader *from, uint8_t *symbols) {
    static const uint8_t ORDER[LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[LENGTH_SYMBOLS] = {0};
    size_t count = 4 + read_bits(from, 4);
    for (size_t i = 0; i < count; i++) {
        lengths[ORDER[i]] = (uint8_t)read_bits(from, 3);
    }
    for (size_t i = 0; i < LENGTH_SYMBOLS; i++) {
        if (lengths[i] > 0) {
            symbols[marked_code(lengths, LENGTH_SYMBOLS, i)] = (uint8_t)(i + 1);
        }
    }
}

/* The marked code that ends a dynamic block, which libdeflate made and so is well formed. */
static unsigned read_end_code(const uint8_t *block) {
    bit_reader from = {block, BLOCK_HEADER_BITS};
    size_t count = END_OF_BLOCK + 1 + read_bits(&from, 5);
    from.position += 5; /* the number of codes for distances */
    uint8_t symbols[256] = {0};
    read_length_code(&from, symbols);
    uint8_t lengths[MOST_SYMBOLS + LONGEST_RUN] = {0};
    uint8_t length = 0;
    for (size_t known = 0; known < count;) {
        unsigned code = 1;
        while (symbols[code] == 0) {
            code = code << 1 | read_bits(&from, 1);
        }
        uint8_t symbol = symbols[code] - 1;
        size_t run = symbol == REPEAT       ? 3 + read_bits(&from, 2)
                     : symbol == FEW_ZEROS  ? 3 + read_bits(&from, 3)
                     : symbol == MANY_ZEROS ? 11 + read_bits(&from, 7)
                                            : 1;
        length = symbol <= LONGEST_CODE ? symbol : symbol == REPEAT ? length : 0;
        memset(lengths + known, length, run);
        known += run;
    }
    return marked_code(lengths, count, END_OF_BLOCK);
}

/* Writes the lengths that follow the header of a stored block. */
static uint8_t *put_stored_size(uint8_t *out, size_t size) {
    const uint8_t bytes[] = {(uint8_t)size, (uint8_t)(size >> 8), (uint8_t)~size,
                             (uint8_t)(~size >> 8)};
    memcpy(out, bytes, sizeof bytes);
    return out + sizeof bytes;
}

/* Lets another stream follow this one, and returns its new end; NULL if it is not of one dynamic
 * block, or ends in a code of zeros alone, which cannot be told from its padding. */
static uint8_t *leave_open(uint8_t *stream, size_t size) {
    if (size == 0 || (stream[0] & 7) != (FINAL | DYNAMIC)) {
        return NULL;
    }
    unsigned code = read_end_code(stream);
    if ((code & (code - 1)) == 0) {
        return NULL;
    }
    uint8_t *end = stream + size;
    int zeros = 0;
    for (size_t bit = 8 * size - 1; (stream[bit / 8] >> bit % 8 & 1) == 0; bit--) {
        zeros++;
    }
    /* An empty stored block comes to a whole byte. Its header is zeros, like the padding. */
    if (zeros - __builtin_ctz(code) < BLOCK_HEADER_BITS) {
        *end++ = 0;
    }
    stream[0] ^= FINAL;
    return put_stored_size(end, 0);
}

static uint8_t *pack_piece(struct libdeflate_compressor *compressor, const uint8_t *bytes,
                           size_t size, bool last, uint8_t *out) {
    size_t packed =
        libdeflate_deflate_compress(compressor, bytes, size, out, PIECE_ROOM - STORED_HEADER);
    if (last && packed > 0) {
        return out + packed;
    }
    uint8_t *end = leave_open(out, packed);
    if (end) {
        return end;
    }
    *out = last ? FINAL : 0;
    return (uint8_t *)memcpy(put_stored_size(out + 1, size), bytes, size) + size;
}

/* One wave. */
typedef struct packing {
    const uint8_t *bytes;
    size_t size;
    bool last;
    uint8_t *packed; /* each band at the start of its room */
    size_t sizes[WAVE_BANDS];
    uint32_t checksum; /* of the earlier waves too */
    atomic_bool starved;
} packing;

static uint8_t *band_room(const packing *work, size_t band) {
    return work->packed + band * BAND_ROOM;
}

static void pack_band(packing *work, size_t band) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor) {
        work->starved = true;
        return;
    }
    uint8_t *out = band_room(work, band);
    size_t end = eco_min_size((band + 1) * BAND, work->size);
    for (size_t start = band * BAND; start < end; start += PIECE) {
        size_t size = eco_min_size(PIECE, end - start);
        out = pack_piece(compressor, work->bytes + start, size,
                         work->last && start + size == work->size, out);
    }
    work->sizes[band] = (size_t)(out - band_room(work, band));
    libdeflate_free_compressor(compressor);
}

static void take_step(void *context, size_t step) {
    packing *work = context;
    if (step == 0) {
        work->checksum = libdeflate_adler32(work->checksum, work->bytes, work->size);
    } else {
        pack_band(work, step - 1);
    }
}

/* Closes the gaps between the bands, and returns their end. */
static uint8_t *join_bands(const packing *work, size_t bands) {
    uint8_t *out = work->packed;
    for (size_t band = 0; band < bands; band++) {
        memmove(out, band_room(work, band), work->sizes[band]);
        out += work->sizes[band];
    }
    return out;
}

uint8_t *eco_compress(const uint8_t *bytes, size_t size, eco_arena *arena,
                      const eco_parallel *parallel, size_t *packed_size) {
    size_t pieces = (size + PIECE - 1) / PIECE;
    uint8_t *stream = ECO_TAKE(arena, uint8_t, ZLIB_HEADER + pieces * PIECE_ROOM + ZLIB_TRAILER);
    if (!stream) {
        return NULL;
    }
    stream[0] = 0x78; /* deflate, with a window of 32 KiB */
    stream[1] = 0x01; /* at its fastest */
    packing work = {.packed = stream + ZLIB_HEADER, .checksum = 1};
    for (size_t start = 0; start < size; start += WAVE) {
        work.bytes = bytes + start;
        work.size = eco_min_size(WAVE, size - start);
        work.last = start + work.size == size;
        size_t bands = (work.size + BAND - 1) / BAND;
        eco_parallel_for(parallel, bands + 1, take_step, &work);
        if (work.starved) {
            return NULL;
        }
        work.packed = join_bands(&work, bands);
    }
    for (int shift = 24; shift >= 0; shift -= 8) {
        *work.packed++ = (uint8_t)(work.checksum >> shift);
    }
    *packed_size = (size_t)(work.packed - stream);
    return stream;
}
