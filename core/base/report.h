#ifndef ECO_BASE_REPORT_H
#define ECO_BASE_REPORT_H

#include <ecotone/report.h>

/* What a report keeps, before the note that the rest are left out. */
#define ECO_MAX_MESSAGES 200

/* Adds the messages of `from`, which no other thread is using, to `to`, and empties it. */
void eco_report_move(eco_report *from, eco_report *to);
/* Adds the error "cancelled", which a log does not hear, and returns false. */
bool eco_cancelled(eco_report *report);

#endif
