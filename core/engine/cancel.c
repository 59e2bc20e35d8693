#include "engine/cancel.h"

#include "engine/request.h"

#include <stdlib.h>

struct eco_cancel {
    pthread_mutex_t lock;
    atomic_bool raised;
    eco_request *requests; /* those that are running */
};

eco_cancel *eco_cancel_create(void) {
    eco_cancel *cancel = calloc(1, sizeof *cancel);
    if (cancel) {
        pthread_mutex_init(&cancel->lock, NULL);
    }
    return cancel;
}

void eco_cancel_destroy(eco_cancel *cancel) {
    if (cancel) {
        /* A request may have seen it raised, and returned, before the raiser has let go. */
        pthread_mutex_lock(&cancel->lock);
        pthread_mutex_unlock(&cancel->lock);
        pthread_mutex_destroy(&cancel->lock);
        free(cancel);
    }
}

void eco_cancel_raise(eco_cancel *cancel) {
    pthread_mutex_lock(&cancel->lock);
    cancel->raised = true;
    for (eco_request *request = cancel->requests; request; request = request->next_watched) {
        eco_request_cancel(request);
    }
    pthread_mutex_unlock(&cancel->lock);
}

bool eco_cancel_raised(const eco_cancel *cancel) {
    return cancel->raised;
}

void eco_cancel_watch(eco_cancel *cancel, eco_request *request) {
    if (cancel) {
        pthread_mutex_lock(&cancel->lock);
        request->next_watched = cancel->requests;
        cancel->requests = request;
        if (cancel->raised) {
            eco_request_cancel(request);
        }
        pthread_mutex_unlock(&cancel->lock);
    }
}

void eco_cancel_forget(eco_cancel *cancel, eco_request *request) {
    if (cancel) {
        pthread_mutex_lock(&cancel->lock);
        eco_request **link = &cancel->requests;
        while (*link != request) {
            link = &(*link)->next_watched;
        }
        *link = request->next_watched;
        pthread_mutex_unlock(&cancel->lock);
    }
}
