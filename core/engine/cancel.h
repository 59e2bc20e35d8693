/* How a request is stopped from another thread. */
#ifndef ECO_ENGINE_CANCEL_H
#define ECO_ENGINE_CANCEL_H

#include <ecotone/ecotone.h>

struct eco_request;

/* From now on the flag can stop the request, and does at once if it is raised already. Both
 * accept NULL for the flag. */
void eco_cancel_watch(eco_cancel *cancel, struct eco_request *request);
void eco_cancel_forget(eco_cancel *cancel, struct eco_request *request);

#endif
