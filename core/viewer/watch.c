/* Notices edits. Folders are watched, not files, since most editors save by renaming a new file
 * over the old. Any change leads to a reload: the engine's digests tell what it touched. */
#include "server.h"

#include <errno.h>
#include <fts.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* In milliseconds: the quiet that ends a burst of changes, after a file has been saved, while one
 * is still open, and otherwise; and how often the caller gets a turn. */
enum { SAVED = 1, WRITING = 250, AT_REST = 5, STEP = 100 };
/* A burst is cut short after this many seconds, and a page's wait after that many. */
enum { LONGEST_BURST = 2, LONGEST_WAIT = 20 };

static const uint32_t CHANGES = IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MODIFY |
                                IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;

/* Mods are read without such files and folders. */
static bool is_hidden(const char *name) {
    return *name == '.' || *name == '~' || (*name && name[strlen(name) - 1] == '~');
}

static void watch_tree(eco_watch *watch, const char *top, bool deep) {
    char *const tops[] = {(char *)top, NULL};
    FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry = walk ? fts_read(walk) : NULL; entry; entry = fts_read(walk)) {
        bool inner = entry->fts_level > 0;
        if (inner && (!deep || is_hidden(entry->fts_name))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if ((inner ? entry->fts_info == FTS_D : entry->fts_info != FTS_DP) &&
                   inotify_add_watch(watch->descriptor, entry->fts_path, CHANGES) < 0) {
            watch->missing += !inner && errno == ENOENT;
            if (errno == ENOSPC) {
                eco_report_add(watch->report, ECO_WARNING, (eco_place){top, 0, 0},
                               "some edits here go unseen: raise fs.inotify.max_user_watches");
            }
        }
    }
    if (walk) {
        fts_close(walk);
    }
}

/* Watching a folder again does no harm, so this is also how new ones are added. */
static void watch_all(eco_watch *watch) {
    const eco_viewing *viewing = watch->server->viewing;
    const eco_sources *sources = &viewing->options.sources;
    watch->missing = 0;
    watch_tree(watch, watch->data, true);
    watch_tree(watch, watch->scripts, true);
    watch_tree(watch, viewing->plugins, false);
    for (size_t i = 0; i < sources->mod_count; i++) {
        watch_tree(watch, sources->mods[i], true);
    }
    for (size_t i = 0; i < sources->plugin_count; i++) {
        watch_tree(watch, sources->plugins[i], false);
    }
}

bool eco_watch_begin(eco_watch *watch) {
    eco_server *server = watch->server;
    watch->data = eco_arena_format(server->arena, "%s/data", server->viewing->shared);
    watch->scripts = eco_arena_format(server->arena, "%s/scripts", server->viewing->shared);
    if (!watch->data || !watch->scripts) {
        return eco_out_of_memory(watch->report);
    }
    watch->descriptor = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->descriptor < 0) {
        return eco_error(watch->report, ECO_NOWHERE,
                         "cannot watch for edits: %s; raise fs.inotify.max_user_instances",
                         strerror(errno));
    }
    watch_all(watch);
    return true;
}

/* Waits up to `patience` for changes. Returns the quiet to wait for after them, or 0 for none. */
static int await_changes(const eco_watch *watch, int patience) {
    _Alignas(struct inotify_event) char events[4096];
    struct pollfd source = {watch->descriptor, POLLIN};
    int quiet = 0;
    while (!quiet && patience > 0 && poll(&source, 1, patience) > 0) {
        ssize_t size = read(watch->descriptor, events, sizeof events);
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + at);
            if (event->len == 0 || !is_hidden(event->name)) {
                quiet = event->mask & (IN_CREATE | IN_MODIFY)          ? WRITING
                        : event->mask & (IN_CLOSE_WRITE | IN_MOVED_TO) ? SAVED
                                                                       : AT_REST;
            }
            at += (ssize_t)(sizeof *event + event->len);
        }
        /* Hidden files that keep changing must not prolong the wait. */
        patience /= 2;
    }
    return quiet;
}

void eco_watch_step(eco_watch *watch) {
    int quiet = await_changes(watch, STEP);
    bool changed = quiet > 0;
    for (time_t start = time(NULL); quiet > 0 && time(NULL) - start < LONGEST_BURST;) {
        quiet = await_changes(watch, quiet);
    }
    if (!changed) {
        eco_rest_scenes(watch->server);
    }
    size_t missing = watch->missing;
    if (changed || missing > 0) {
        watch_all(watch);
    }
    if (changed || watch->missing != missing) {
        eco_server *server = watch->server;
        pthread_mutex_lock(&server->lock);
        server->revision++;
        pthread_cond_broadcast(&server->revised);
        pthread_mutex_unlock(&server->lock);
    }
}

/* Replies once the revision is another than the page's, or after a while in any case. */
bool eco_answer_changes(eco_exchange *exchange) {
    eco_server *server = exchange->server;
    double known = 0;
    if (!eco_read_number(exchange, "revision", 0, 0x1p53, &known)) {
        return false;
    }
    time_t start = time(NULL);
    pthread_mutex_lock(&server->lock);
    while (server->revision == (uint64_t)known && time(NULL) - start < LONGEST_WAIT &&
           !eco_is_abandoned(exchange)) {
        struct timespec until = eco_next_look();
        pthread_cond_timedwait(&server->revised, &server->lock, &until);
    }
    json_int_t revision = (json_int_t)server->revision;
    pthread_mutex_unlock(&server->lock);
    json_object_set_new(exchange->result, "revision", json_integer(revision));
    return true;
}
