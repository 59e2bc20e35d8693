/* Bends of chance size and length, as large as the valley floor has room for. Each is close to the
 * sine-generated curve of Langbein and Leopold (1966): the wider it swings, the rounder its head
 * and the narrower its neck. */
#include "hydrology/lines.h"

#include <ecotone/hash.h>

enum { PROBES = 6, LEAST_SPAN = 6 };

/* From one apex to the next, in widths. */
#define SPAN_WIDTHS 4.6

typedef struct apex {
    size_t point;
    double swing; /* m to the right of the valley's line */
} apex;

typedef struct heading {
    double east;
    double south;
    double length; /* m: of the chord that it was taken from */
    double fall;   /* m: along that */
} heading;

/* m: between a valley's points, on average. */
static double step_of(const eco_water_job *job) {
    return 1.05 * job->spacing / job->pieces;
}

/* In points. */
static double span_at(const eco_water_job *job, const eco_valley *valley, size_t point) {
    return LEAST_SPAN / 2.0 +
           eco_max((float)(SPAN_WIDTHS * valley->points[point].at[WIDTH] / step_of(job)),
                   LEAST_SPAN);
}

/* Between points, and held at the ends. */
static double value_at(const eco_valley *valley, double place, size_t value) {
    double last = (double)valley->count - 1;
    place = place < 0 ? 0 : place < last ? place : last;
    size_t point = eco_min_size((size_t)place, valley->count - 2);
    double from = valley->points[point].at[value];
    return from + (valley->points[point + 1].at[value] - from) * (place - (double)point);
}

/* Taken over a pair of bends, so that a sharp turn of the valley does not become a loop. */
static heading heading_at(const eco_valley *valley, size_t point, double span) {
    double behind = (double)point - span;
    double ahead = (double)point + span;
    double east = value_at(valley, ahead, X) - value_at(valley, behind, X);
    double south = value_at(valley, ahead, Z) - value_at(valley, behind, Z);
    double length = sqrt(east * east + south * south) + 1e-9;
    return (heading){east / length, south / length, length,
                     value_at(valley, behind, HEIGHT) - value_at(valley, ahead, HEIGHT)};
}

/* X or Z of the line that bends swing from. On level ground it cuts the valley's corners, by more
 * the larger the river is. */
static double centre_at(const eco_valley *valley, size_t point, double span, size_t axis) {
    const double *at = valley->points[point].at;
    double room = (double)eco_min_size(point, valley->count - 1 - point);
    double reach = at[FREEDOM] * room / (1 + 2.5 * room / span);
    double around = value_at(valley, (double)point - reach, axis) +
                    value_at(valley, (double)point + reach, axis);
    return at[axis] + (around - 2 * at[axis]) / 3;
}

/* Lists the apexes as they would be on an open plain, with one of no swing at each end. Steep
 * rivers hardly swing, and nor do those whose valleys wind already. */
static size_t plan_apexes(const eco_water_job *job, const eco_valley *valley, apex *apexes) {
    uint64_t stream = eco_hash(job->rules->stream, eco_source_of(job, valley->course));
    size_t count = 1;
    apexes[0] = (apex){0};
    for (uint64_t turn = stream;; turn++) {
        double side = turn % 2 ? 1 : -1;
        size_t point = apexes[count - 1].point;
        double span = span_at(job, valley, point);
        double stretch = 0.65 + 0.9 * eco_hash_unit(eco_hash(stream, 2 * count));
        point += (size_t)(span * stretch);
        if ((double)point + 0.7 * span >= (double)valley->count) {
            break;
        }
        heading way = heading_at(valley, point, span);
        double straight = eco_min((float)(way.length / (2 * span * step_of(job))), 1);
        double steep = way.fall / way.length / 0.06;
        double size = 0.2 + 0.85 * eco_hash_unit(eco_hash(stream, 2 * count + 1));
        size *= job->rules->meander * straight * straight / (1 + steep * steep);
        size = eco_is_ashore(job, valley, point) ? eco_min((float)size, 1) : 0;
        apexes[count++] = (apex){point, side * size * way.length / 2};
    }
    apexes[count] = (apex){valley->count - 1, 0};
    return count + 1;
}

static const float *probe_ground(const eco_water_job *job, const eco_valley *valley,
                                 const apex *apexes, size_t count) {
    double *x = ECO_TAKE(job->arena, double, PROBES *count);
    double *z = ECO_TAKE(job->arena, double, PROBES *count);
    if (!x || !z) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const double *at = valley->points[apexes[i].point].at;
        heading way = heading_at(valley, apexes[i].point, span_at(job, valley, apexes[i].point));
        for (size_t probe = 0; probe < PROBES; probe++) {
            double aside = apexes[i].swing * (double)(probe + 1) / PROBES;
            x[PROBES * i + probe] = at[X] - aside * way.south;
            z[PROBES * i + probe] = at[Z] + aside * way.east;
        }
    }
    eco_batch batch = eco_batch_points(PROBES * count, x, z);
    return job->land->sample(job->land->context, &batch);
}

/* A river can undercut a bluff, the higher the larger it is, but could not climb out of a dip. */
static void fit_to_floor(const eco_water_job *job, const eco_valley *valley, const float *ground,
                         apex *bend) {
    const double *at = valley->points[bend->point].at;
    double depth = eco_river_depth((float)at[WIDTH]);
    double mouth = job->still[job->paths[valley->course->first_site]];
    double lowest = eco_max((float)(at[HEIGHT] - 0.7 * depth), eco_max((float)mouth, 0));
    size_t clear = 0;
    while (clear < PROBES && ground[clear] > lowest && ground[clear] < at[HEIGHT] + 2.5 * depth) {
        clear++;
    }
    bend->swing *= ((double)clear + 0.5) / (PROBES + 0.5);
}

static void draw_bend(const eco_water_job *job, const eco_valley *valley, const apex *ends) {
    eco_shapes *rivers = job->rivers;
    double points = (double)(ends[1].point - ends[0].point);
    double across = ends[1].swing - ends[0].swing;
    double bulge = across * across / (11 * points * step_of(job));
    for (size_t point = ends[0].point; point < ends[1].point; point++) {
        double span = span_at(job, valley, point);
        heading way = heading_at(valley, point, span);
        double cosine = eco_cos(ECO_PI * (double)(point - ends[0].point) / points);
        double aside = ends[0].swing + across * (1 - cosine) / 2;
        /* Loops lean upstream. */
        double ahead = 2 * bulge * cosine * sqrt(1 - cosine * cosine) -
                       0.3 * aside * aside / (span * step_of(job));
        rivers->x[rivers->count + point] =
            centre_at(valley, point, span, X) + ahead * way.east - aside * way.south;
        rivers->z[rivers->count + point] =
            centre_at(valley, point, span, Z) + ahead * way.south + aside * way.east;
    }
}

bool eco_meander(const eco_water_job *job, const eco_valley *valley) {
    apex *apexes = ECO_TAKE(job->arena, apex, valley->count / (LEAST_SPAN / 2) + 2);
    size_t count = apexes ? plan_apexes(job, valley, apexes) : 0;
    const float *ground = apexes ? probe_ground(job, valley, apexes, count) : NULL;
    if (!ground) {
        return false;
    }
    for (size_t i = 1; i < count; i++) {
        fit_to_floor(job, valley, ground + PROBES * i, &apexes[i]);
        draw_bend(job, valley, &apexes[i - 1]);
    }
    size_t last = valley->count - 1;
    job->rivers->x[job->rivers->count + last] = valley->points[last].at[X];
    job->rivers->z[job->rivers->count + last] = valley->points[last].at[Z];
    return true;
}

void eco_measure_bends(const eco_shapes *rivers, size_t line) {
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    float *bends = rivers->attributes[ECO_RIVER_BEND];
    const double *x = rivers->x;
    const double *z = rivers->z;
    size_t first = rivers->first[line];
    size_t last = rivers->first[line + 1] - 1;
    double step = 0;
    for (size_t i = first; i < last; i++) {
        step += eco_step_length(rivers, i) / (double)(last - first);
    }
    for (size_t i = first; i <= last; i++) {
        /* Over about a width each way, and fading toward the ends. */
        size_t wanted = 2 + (size_t)(widths[i] / (step + 1e-3));
        size_t reach = eco_min_size(wanted, eco_min_size(i - first, last - i));
        double behind[] = {x[i] - x[i - reach], z[i] - z[i - reach]};
        double ahead[] = {x[i + reach] - x[i], z[i + reach] - z[i]};
        double squares = (behind[0] * behind[0] + behind[1] * behind[1] + ahead[0] * ahead[0] +
                          ahead[1] * ahead[1]) /
                             2 +
                         1e-9;
        double curvature =
            (behind[0] * ahead[1] - behind[1] * ahead[0]) / (squares * sqrt(squares));
        bends[i] = (float)(widths[i] * curvature * (double)reach / (double)wanted);
    }
}
