#include <ecotone/lettering.h>

#include <string.h>

enum { WIDTH = 3 };

/* A digit for each row from the top, whose bits are its dots from the left. */
static const char *const glyphs[128] = {
    ['0'] = "75557",  ['1'] = "26227", ['2'] = "71747", ['3'] = "71317", ['4'] = "55711",
    ['5'] = "74717",  ['6'] = "74757", ['7'] = "71122", ['8'] = "75757", ['9'] = "75717",
    ['A'] = "25755",  ['B'] = "65656", ['C'] = "34443", ['D'] = "65556", ['E'] = "74647",
    ['F'] = "74644",  ['G'] = "34553", ['H'] = "55755", ['I'] = "72227", ['J'] = "11152",
    ['K'] = "55655",  ['L'] = "44447", ['M'] = "57755", ['N'] = "65555", ['O'] = "25552",
    ['P'] = "65644",  ['Q'] = "25563", ['R'] = "65655", ['S'] = "34216", ['T'] = "72222",
    ['U'] = "55557",  ['V'] = "55552", ['W'] = "55775", ['X'] = "55255", ['Y'] = "55222",
    ['Z'] = "71247",  [' '] = "00000", ['-'] = "00700", ['_'] = "00007", ['.'] = "00002",
    ['+'] = "02720",  ['/'] = "11244", [':'] = "02020", ['!'] = "22202", ['?'] = "61202",
    ['\''] = "22000", ['='] = "07070", [','] = "00024", ['('] = "12221", [')'] = "42224"};

static void draw_glyph(eco_strip strip, size_t position, int character, size_t scale,
                       eco_color color) {
    const char *glyph = character < 128 && glyphs[character] ? glyphs[character] : "07770";
    for (size_t row = 0; row < ECO_LETTER_HEIGHT * scale; row++) {
        eco_color *line = strip.pixels + row * strip.stride + position * ECO_LETTER_ADVANCE * scale;
        for (size_t column = 0; column < WIDTH * scale; column++) {
            if ((glyph[row / scale] - '0') & (4 >> (column / scale))) {
                line[column] = color;
            }
        }
    }
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

void eco_draw_text(eco_strip strip, const char *text, size_t scale, eco_color color) {
    size_t room = (strip.columns / scale + 1) / ECO_LETTER_ADVANCE;
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        length += !continues_character(*at);
    }
    for (size_t position = 0; *text && position < room; text++) {
        if (!continues_character(*text)) {
            bool cut = length > room && position + strlen("..") >= room;
            int capital = *text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : (unsigned char)*text;
            draw_glyph(strip, position++, cut ? '.' : capital, scale, color);
        }
    }
}
