/* Trying every table everywhere costs as much as there are tables. A survey reads the biome on a
 * lattice, and a table is then tried only where one of the 4 x 4 nearest nodes lies in one of its
 * biomes. Only a patch that is both narrower than the pitch and alone can go bare. */
#ifndef SURVEY_H
#define SURVEY_H

#include "scatter.h"

/* The least and the greatest of some nodes' columns and rows. */
typedef struct eco_node_span {
    size_t count;
    size_t first[2];
    size_t last[2];
} eco_node_span;

/* Pairs are along x and z. */
typedef struct eco_survey {
    double pitch[2];
    double per_millimetre[2]; /* lines */
    int64_t first[2];
    size_t lines[2];
    int *tables;          /* by node, row by row */
    eco_node_span *spans; /* by table */
    uint8_t *wanted;      /* by node: the table in hand is at one of the 4 x 4 that start there */
} eco_survey;

/* Surveys enough to answer for any position in `area`. */
bool eco_survey_take(eco_survey *survey, eco_call *call, const eco_scatter *scatter, eco_area area);
/* Takes in hand a table that was found, and cuts `area` down to where it is to be tried. False if
 * that is nowhere. */
bool eco_survey_focus(eco_survey *survey, size_t table, eco_area *area);
/* An eco_spot_filter: whether the table in hand is to be tried there. */
bool eco_survey_wants(const void *survey, const eco_spot *spot);

#endif
