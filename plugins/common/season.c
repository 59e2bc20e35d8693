/* A season turns whatever is green, unless that gives a colour of its own for the season. */
#include "season.h"

/* One key of the stage's season; NULL if there is neither. */
static const eco_value *season_key(eco_setup *setup, const char *key) {
    const char *season = eco_text(setup->with, "season");
    return season ? eco_setup_key(setup, "seasons", season, key) : NULL;
}

static const eco_value *own_color(eco_setup *setup, const char *kind, const char *name) {
    const char *season = eco_text(setup->with, "season");
    return season ? eco_get(eco_setup_key(setup, kind, name, "seasons"), season) : NULL;
}

static float brightness(eco_rgb color) {
    return 1 + 0.299F * color.red + 0.587F * color.green + 0.114F * color.blue;
}

/* Sand, rock and snow have no green to turn. What is darker than its neighbours stays so. */
static eco_color turned(eco_color color, const eco_value *turn) {
    if (!turn) {
        return color;
    }
    eco_rgb from = eco_rgb_load(&color);
    eco_rgb to = eco_rgb_load(&eco_get(turn, "color")->color);
    float others = eco_max(eco_mix(from.red, from.blue, 0.25F), from.blue);
    float share = (float)eco_number(turn, "share") * eco_smoothstep(0, 20, from.green - others);
    to = eco_rgb_scale(to, sqrtf(brightness(from) / brightness(to)));
    eco_rgb_store(&color, eco_rgb_mix(from, to, share));
    return color;
}

eco_color eco_ground_in_season(eco_setup *setup, const char *biome) {
    const eco_value *color = eco_setup_key(setup, "biomes", biome, "color");
    if (!color) {
        return (eco_color){128, 128, 128, 255};
    }
    const eco_value *own = own_color(setup, "biomes", biome);
    const eco_value *turn = season_key(setup, "ground");
    bool turns = turn && eco_setup_key(setup, "biomes", biome, "evergreen")->number == 0;
    return own ? own->color : turned(color->color, turns ? turn : NULL);
}

static bool is_evergreen(eco_setup *setup, const char *species) {
    const eco_value *given = eco_setup_key(setup, "species", species, "evergreen");
    return given ? given->number != 0
                 : strcmp(eco_setup_key(setup, "species", species, "shape")->text, "round") != 0;
}

eco_foliage eco_foliage_in_season(eco_setup *setup, const char *species) {
    eco_color color = eco_setup_key(setup, "species", species, "color")->color;
    const eco_value *own = own_color(setup, "species", species);
    const eco_value *bare = season_key(setup, "bare");
    bool turns = bare && !is_evergreen(setup, species);
    return (eco_foliage){own ? own->color
                             : turned(color, turns ? season_key(setup, "leaves") : NULL),
                         turns && bare->number != 0};
}
