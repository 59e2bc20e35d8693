/* The line of progress on a terminal, and cancelling by signal. */
#include "command.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FULL_BAR "########################"

enum { BAR_WIDTH = sizeof FULL_BAR - 1, REDRAWS_A_SECOND = 15 };

typedef struct meter {
    bool shown;
    int width; /* of the line on the terminal; 0 while there is none */
    double drawn_at;
    char line[64];
} meter;

/* A handler can reach nothing but globals. */
static atomic_int held_signal;

double eco_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Repeats are held too, since `timeout` and a closing terminal send theirs twice. SIGQUIT still
 * ends a plugin that never returns. */
static void hold_signal(int number) {
    held_signal = number;
}

static void catch_signal(int number) {
    struct sigaction action;
    /* One that the caller ignores, as nohup does, stays ignored. */
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action.sa_handler = hold_signal;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, NULL);
    }
}

void eco_raise_held_signal(void) {
    if (held_signal) {
        signal(held_signal, SIG_DFL);
        raise(held_signal);
    }
}

void eco_forget_held_signal(void) {
    held_signal = 0;
}

static void draw(meter *self, const char *work, double done) {
    double share = done > 0 ? (done < 1 ? done : 1) : 0;
    self->width = snprintf(self->line, sizeof self->line, "[%-*.*s] %3d%% %-24.24s", BAR_WIDTH,
                           (int)(share * BAR_WIDTH), FULL_BAR, (int)(share * 100), work);
    eco_blank_controls(self->line);
    fprintf(stderr, "\r%s", self->line);
}

static bool on_progress(void *context, const char *work, double done) {
    meter *self = context;
    if (self->shown && eco_seconds() - self->drawn_at >= 1.0 / REDRAWS_A_SECOND) {
        self->drawn_at = eco_seconds();
        draw(self, work, done);
    }
    return !held_signal;
}

eco_listener eco_progress_begin(eco_job *job) {
    meter *self = eco_need(ECO_CLEAR(job->arena, meter, 1));
    self->shown = !job->quiet && isatty(STDERR_FILENO);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    return (eco_listener){job->report, on_progress, self};
}

void eco_progress_end(const eco_listener *listener) {
    const meter *self = listener->context;
    if (self->width > 0) {
        fprintf(stderr, "\r%*s\r", self->width, "");
    }
}
