/* Everything that a stage needs. A plugin is a shared object that uses ECO_PLUGIN once:
 *
 *     static bool run(eco_call *call, const void *state) {
 *         const float *in = call->in[0];
 *         float *out = call->out[0];
 *         float step = (float)eco_number(call->with, "step");
 *         for (size_t i = 0; i < call->batch.count; i++) {
 *             out[i] = floorf(in[i] / step) * step;
 *         }
 *         return true;
 *     }
 *     static const eco_stage steps = {
 *         .name = "steps", .help = "Cuts the ground into steps", .kind = ECO_STAGE_FIELD,
 *         .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
 *         .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
 *         .params = ECO_PARAMS({"step", ECO_NUMBER, "Height of a step", "10", "(0, inf)", "m"}),
 *         .run = run};
 *     ECO_PLUGIN("steps", .stages = ECO_STAGES(&steps));
 *
 * Compile with -ffp-contract=off and without -ffast-math, so that results have the same bits
 * everywhere. Results are cached by what `prepare` was given and what it asked the host for, so a
 * stage must read nothing else.
 *
 * A call that returns false, NULL or -1 has reported why, unless it says otherwise, and the stage
 * then returns false. It does the same when an arena gives it NULL. */
#ifndef ECOTONE_PLUGIN_H
#define ECOTONE_PLUGIN_H

#include <ecotone/arena.h>
#include <ecotone/color.h>
#include <ecotone/finding.h>
#include <ecotone/gradient.h>
#include <ecotone/graph.h>
#include <ecotone/hash.h>
#include <ecotone/maths.h>
#include <ecotone/mesh.h>
#include <ecotone/parallel.h>
#include <ecotone/simd.h>
#include <ecotone/stage.h>
#include <math.h>

/* What a stage may know of its world. */
typedef struct eco_extent {
    bool bounded;
    bool wraps;    /* a bounded world repeats beyond its edges, instead of holding their values */
    eco_area area; /* a bounded world's bounds; else empty */
    double region_size; /* m: above 0 in an endless world, whose region stages run many times */
} eco_extent;

/* A lattice's pitch, made smaller if need be so that a wrapping world's `span` is a whole number
 * of them. 0 stays 0. */
ECO_INLINE double eco_fitted_pitch(const eco_extent *extent, double span, double pitch) {
    return extent->wraps && pitch > 0 ? span / ceil(span / pitch) : pitch;
}

/* Where an export's area lies in a bake, whose tiles all have the same size and pixels. Outside a
 * bake, the area is the only tile of 1 x 1. */
typedef struct eco_tiling {
    eco_area whole; /* what all the tiles cover */
    size_t columns;
    size_t rows;
    size_t column; /* of this tile, from 0 in the west */
    size_t row;    /* from 0 in the north */
} eco_tiling;

/* What an export is asked for. A bake prepares and runs it anew for each tile: in any order,
 * several at once, and on any machine. */
typedef struct eco_order {
    const char *world;
    eco_grid grid;
    eco_tiling tiling;
    double height_range[2];
    size_t layer_count; /* `--layers`, all of which exist; 0 if the user named none */
    const char *const *layers;
    size_t format_count; /* the exports that share this order */
    bool loose_size;     /* nobody chose the grid's columns and rows */
    size_t frame_count;  /* above 0, the only layer's values are so many pictures in a row */
    const char *const *captions; /* one for each of those */
    /* For notes, in `run`: what to put before the name of a file, or of a shared one, so that the
     * user can find it in the output folder. Empty unless it is a bake. */
    const char *own_folder;
    const char *shared_folder;
} eco_order;

/* ---- In `prepare` ---------------------------------------------------------------------------- */

struct eco_setup {
    const char *name;      /* of this use of the stage */
    eco_place place;       /* where the world uses it */
    const eco_value *with; /* the parameters */
    uint64_t seed;         /* the world's: derive a biome's or table's stream with eco_hash_name */
    uint64_t stream;       /* this stage's own, from the seed and `name` */
    eco_extent extent;
    const eco_order *order; /* for an export; else NULL */
    eco_arena *arena;       /* lives as long as the state */
    eco_report *report;

    /* A stage may change these. */
    size_t margin;    /* draw: the pixels that it needs on each side. 0 at first, 64 at most */
    double tile_size; /* feature: the side of the squares that it is asked for. 256 m at first */
    double
        density;  /* feature: the most points a m², so that too large an area is refused at once */
    double sites; /* sites: about how many it places, so that too many are refused at once */
    /* Region, in an endless world: how far beyond its region it looks, unless the world says. 0 at
     * first, and at most extent.region_size. */
    double overlap;
};

/* Adds an input that reads `layer`, or finds the one that does, and returns its index. `place` is
 * blamed if nothing writes the layer. Of `flags`, ECO_ON_DEMAND counts. */
ECO_API int eco_setup_input(eco_setup *setup, const char *layer, unsigned flags, eco_place place);
/* The same, for a layer that must be of `type`. */
ECO_API int eco_setup_typed_input(eco_setup *setup, const char *layer, eco_layer_type type,
                                  unsigned flags, eco_place place);
/* Says that `run` samples an input at up to `count` other positions for each of its own. Chains of
 * such stages multiply their work, and the host refuses those that would never end. */
ECO_API void eco_setup_samples(eco_setup *setup, int input, double count);
/* Says that `run` asks for an input's points up to `metres` beyond its own area. `place` is blamed
 * if that is too far or they are too many. `input` may be a call's -1. */
ECO_API bool eco_setup_reach(eco_setup *setup, int input, double metres, eco_place place);
/* Adds an output, and returns its index. `port` is copied. */
ECO_API int eco_setup_output(eco_setup *setup, const eco_port *port);
/* Gives an output of points, lines or a mesh one more attribute, and returns its index. */
ECO_API int eco_setup_attribute(eco_setup *setup, int output, const eco_port *attribute);
/* Gives an output an attribute like the layer that `input` reads, labels and all, and returns its
 * index. `place` is blamed if there is one of that name already. `input` may be a call's -1. */
ECO_API int eco_setup_carry(eco_setup *setup, int output, const char *attribute, eco_domain domain,
                            int input, eco_place place);
/* The layer that an input reads; NULL, with no error, for an optional one that nothing writes. */
ECO_API const eco_layer *eco_setup_layer(const eco_setup *setup, int input);
/* The layer that an output writes. */
ECO_API const eco_layer *eco_setup_written(const eco_setup *setup, int output);
/* The layers written so far, in order of name; NULL past the last. */
ECO_API const eco_layer *eco_setup_available(const eco_setup *setup, size_t index);
/* The names of all versions of those layers, such as "height@erosion", in the order written. The
 * list ends with NULL. */
ECO_API const char *const *eco_setup_versions(eco_setup *setup);
/* The layer of that name written so far; NULL, with no error, if there is none. */
ECO_API const eco_layer *eco_setup_find(const eco_setup *setup, const char *layer);

/* Gives an output of labels its names, or with `attribute` one of an output's attributes. They may
 * repeat and come in any order; the result says which label each one got. */
ECO_API const eco_labels *eco_setup_labels(eco_setup *setup, int output, const char *attribute,
                                           const char *const *names, size_t count);

/* The definition that a value of type ECO_REFERENCE names in this world, or the one that was
 * written in its place. */
ECO_API const eco_value *eco_setup_resolve(eco_setup *setup, const char *kind,
                                           const eco_value *reference);
/* The same for the kind "gradients", ready to evaluate. */
ECO_API const eco_gradient *eco_setup_gradient(eco_setup *setup, const eco_value *reference);
/* Whether such a value names anything in this world. It is all that the stage then depends on. */
ECO_API bool eco_setup_exists(eco_setup *setup, const char *kind, const eco_value *reference);
/* One key of the definition that `name` means in this world; NULL, with no error, if either is
 * missing. Edits to its other keys leave this stage's results in the cache. */
ECO_API const eco_value *eco_setup_key(eco_setup *setup, const char *kind, const char *name,
                                       const char *key);
/* The names of the definitions that join this world: their `worlds` names it or one that it
 * extends, or they are scoped to such a world. */
ECO_API const eco_labels *eco_setup_members(eco_setup *setup, const char *kind);
/* A definition's name without its scope, as layers label it. */
ECO_API const char *eco_plain_name(const char *name);
/* The bytes of a value of type ECO_FILE, and a zero after them. Valid until `prepare` returns. */
ECO_API const char *eco_setup_file(eco_setup *setup, const eco_value *file, size_t *size);

/* Tells eco_world_lookup which definition the stage uses for `name`; with NULL, for any other. */
ECO_API bool eco_setup_answer(eco_setup *setup, const char *name, const eco_value *definition);

typedef struct eco_program eco_program;

typedef enum eco_result {
    ECO_RESULT_NUMBER, /* a number; true and false count as 1 and 0 */
    ECO_RESULT_SCORE   /* the same, and nil counts as 0 */
} eco_result;

/* Readies a value of type ECO_FUNCTION for eco_call_function, and adds an input for each layer
 * that it names. Its `site:noise` and `site:cell` draw on `stream`. If the stage has a parameter
 * called `params`, that is its second argument. */
ECO_API const eco_program *eco_setup_function(eco_setup *setup, const eco_value *function,
                                              eco_result result, uint64_t stream);

/* ---- In `run` -------------------------------------------------------------------------------- */

/* A layer of type ECO_SITES. */
typedef struct eco_sites {
    eco_mesh mesh;
    const eco_locator *locator;
} eco_sites;

struct eco_call {
    const eco_value *with;
    uint64_t stream;
    eco_batch batch;       /* field and draw: where to write. Region and export: all of them */
    const void *const *in; /* for each input, its values; NULL for points and lines */
    void *const *out;      /* for each output, room for its values; NULL for points and lines */
    eco_area area;         /* all kinds but field: what the call covers */

    const eco_graph *sites; /* region */
    const eco_sites *mesh;  /* region: the same sites, triangulated; NULL on a grid */
    /* Draw: a pixel's width and depth in metres. Each input has `margin` more pixels on all four
     * sides, so its rows are batch.columns + 2 * margin long. */
    double pixel_width;
    double pixel_depth;
    size_t margin;
    const eco_order *order; /* export */

    eco_arena *scratch;           /* emptied when `run` returns */
    const eco_parallel *parallel; /* its steps may use neither `scratch` nor the calls below */
    eco_report *report;
    eco_place place; /* where the world uses the stage */
};

/* The layer that an input reads, or NULL for an optional one that nothing writes. */
ECO_API const eco_layer *eco_call_layer(const eco_call *call, int input);
/* An input's values at the call's own positions, in a field stage. It is how an ECO_ON_DEMAND input
 * is read once it turns out to be needed. */
ECO_API const void *eco_call_input(eco_call *call, int input);
/* Evaluates `count` inputs at any positions, sharing the work that they have in common. values[i]
 * is set to an array in scratch, or to NULL for an optional input that nothing writes. */
ECO_API bool eco_call_sample(eco_call *call, const eco_batch *batch, size_t count,
                             const int *inputs, const void **values);
/* The same at the centres of a grid's cells. Only so can drawn layers be sampled. */
ECO_API bool eco_call_sample_grid(eco_call *call, const eco_grid *grid, size_t count,
                                  const int *inputs, const void **values);
/* The same in a region stage, at the middles of some faces of its mesh. */
ECO_API bool eco_call_sample_faces(eco_call *call, size_t face_count, const uint32_t *faces,
                                   size_t count, const int *inputs, const void **values);
/* eco_call_sample for one input. */
ECO_API const void *eco_call_sample_one(eco_call *call, const eco_batch *batch, int input);
/* The same for a field, with each position moved by `east` and `south` metres. */
ECO_API const float *eco_call_sample_beside(eco_call *call, const eco_batch *batch, int input,
                                            double east, double south);
/* The length of a field's gradient, by central differences `step` metres to each side. */
ECO_API bool eco_call_slope(eco_call *call, const eco_batch *batch, int input, double step,
                            float *slope);

/* An input's points in `area`, north to south and then west to east; or the whole of each of its
 * lines that may cross `area`, in the order emitted; or all the rings of each polygon that may
 * overlap it. The result lasts as long as scratch does, and must not be changed. */
ECO_API const eco_shapes *eco_call_shapes(eco_call *call, int input, eco_area area);
/* Only the stretches of an input's lines that may cross `area`, in the order emitted. */
ECO_API const eco_shapes *eco_call_stretches(eco_call *call, int input, eco_area area);
/* Room for all of an output's points or lines, for the stage to fill, `first` included. An output
 * for which it is not called is empty. */
ECO_API eco_shapes *eco_call_emit(eco_call *call, int output, size_t vertices, size_t lines);

/* What ECO_FACETS reads on a face with these corners. */
ECO_INLINE float eco_facet_mean(const float *values, uint32_t a, uint32_t b, uint32_t c) {
    return (float)(((double)values[a] + values[b] + values[c]) / 3);
}

/* In a sites stage, room for the positions of `count` sites, at least one, for it to fill. They
 * may lie outside the bounds. Later stages run fastest on the order of eco_sort_positions. */
ECO_API eco_positions *eco_call_place_sites(eco_call *call, size_t count);
/* In a region stage, room for all of an output of type ECO_MESH, for it to fill. */
ECO_API eco_surface *eco_call_emit_surface(eco_call *call, int output, size_t vertices,
                                           size_t faces);
/* The whole of an input of type ECO_SITES or ECO_MESH, valid until `run` returns. */
ECO_API const eco_sites *eco_call_sites(eco_call *call, int input);
ECO_API const eco_surface *eco_call_surface(eco_call *call, int input);

/* In a field stage, calls a function at each position whose byte in `mask` is not 0, or at all if
 * `mask` is NULL. The other results are unspecified. The array lies in scratch. */
ECO_API const double *eco_call_function(eco_call *call, const eco_program *program,
                                        const uint8_t *mask);

/* Rounds a function's results to a field's floats. */
ECO_API void eco_narrow(const double *from, size_t count, float *to);

/* Some lines of a world-wide lattice: column i lies at x = i * pitch_x. Both lists rise. */
typedef struct eco_lattice {
    double pitch_x;
    double pitch_z;
    size_t column_count;
    const int64_t *columns;
    size_t row_count;
    const int64_t *rows;
} eco_lattice;

/* An input's values where those lines cross, row by row, in scratch. Unlike eco_call_sample, it
 * caches them, for every stage that reads the same layer at the same pitch. */
ECO_API const void *eco_call_lattice(eco_call *call, int input, const eco_lattice *lattice);

/* In a region stage, the site that is nearest to each position. The array lies in scratch. */
ECO_API const uint32_t *eco_call_nearest_sites(eco_call *call, const eco_batch *batch);

/* Says how much of a long call is done, from 0 to 1. False means that the request was cancelled. */
ECO_API bool eco_call_progress(eco_call *call, double done);

/* A file of an export. It appears, with all the others, only when every export has succeeded. */
typedef struct eco_file eco_file;

/* Starts a file. `name` is relative to the output folder and may have folders in it. The host
 * closes it when `run` returns. */
ECO_API eco_file *eco_call_create(eco_call *call, const char *name);
/* The same for a file of one tree that all the tiles of a bake add to, such as "3/5/2.png". It goes
 * in the bake's folder "shared", not in the tile's; outside a bake, this is eco_call_create. Each
 * name must belong to one tile, such as the one that holds the file's north-west corner. No tile
 * sees another's files: for what covers several, sample beyond `area` or leave it out. */
ECO_API eco_file *eco_call_create_shared(eco_call *call, const char *name);
/* The host reports a failed write, such as to a full disk; the export need not check. Steps of a
 * parallel loop may write, each to files of its own. */
ECO_API void eco_file_write(eco_file *file, const void *bytes, size_t size);
/* As printf, with a point for decimals in any locale. */
ECO_API void eco_file_print(eco_file *file, const char *format, ...) ECO_PRINTF(2, 3);
/* Ends a file early. An export of hundreds must, since a process can hold only so many open. */
ECO_API void eco_file_close(eco_file *file);

/* These set `key` in the export's own entry of the manifest, "exports": {NAME: {...}}, which is for
 * what to type into an importer. Numbers are finite, and whole ones are written without a point.
 * Text is UTF-8. Everything is copied. */
ECO_API bool eco_manifest_number(eco_call *call, const char *key, double number);
ECO_API bool eco_manifest_text(eco_call *call, const char *key, const char *text);
ECO_API bool eco_manifest_numbers(eco_call *call, const char *key, const double *numbers,
                                  size_t count);
ECO_API bool eco_manifest_texts(eco_call *call, const char *key, const char *const *texts,
                                size_t count);
/* Tells the user something, as for printf. A bake passes on the notes of only one of its tiles, so
 * they should hold for all. */
ECO_API void eco_call_note(eco_call *call, const char *format, ...) ECO_PRINTF(2, 3);

/* ---- In `explain` ---------------------------------------------------------------------------- */

/* Whether findings of a topic are wanted. Others are dropped, so this only saves work. */
ECO_API bool eco_call_asks(const eco_call *call, const char *topic);
/* Gives a finding, with its reason as for printf. Nothing of it need outlive this call. */
ECO_API bool eco_call_tell(eco_call *call, eco_finding finding, const char *format, ...)
    ECO_PRINTF(3, 4);
/* Sets a finding's position and shortfall to the nearest miss in its mask; with no `shortfalls`, to
 * the first position there. False, with no error, if the mask is empty. */
ECO_API bool eco_call_example(const eco_call *call, const double *shortfalls, eco_finding *finding);
/* The name of an input's layer: "slope", or "slope@lie" if a later stage writes it again. */
ECO_API const char *eco_call_input_name(eco_call *call, int input);
/* `value` to five digits, or as many more as tell it from `limit`. In scratch, and never NULL. */
ECO_API const char *eco_call_figure(eco_call *call, double value, double limit);

#endif
