/* Starts and stops the server. */
#include "server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
    REQUEST_BYTES = 32 << 10,
    /* Stages and Lua run on a connection's thread too, and get what a main thread usually has. */
    STACK_BYTES = 8 << 20,
};

static bool bind_loopback(int listening, int port) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    return bind(listening, (const struct sockaddr *)&address, sizeof address) == 0;
}

/* Returns a listening socket, or -1 after an error. */
static int open_port(const eco_viewing *viewing, eco_report *report) {
    int listening = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int reuse = 1;
    if (listening >= 0 &&
        setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        (bind_loopback(listening, viewing->port) ||
         (!viewing->insists && bind_loopback(listening, 0))) &&
        listen(listening, MOST_CONNECTIONS) == 0) {
        return listening;
    }
    eco_error(report, ECO_NOWHERE,
              "cannot listen on port %d: %s; name another with --port, or 0 for any", viewing->port,
              strerror(errno));
    if (listening >= 0) {
        close(listening);
    }
    return -1;
}

static bool serve(eco_server *server, eco_watch *watch, const eco_listener *listener) {
    int listening = open_port(server->viewing, listener->report);
    if (listening < 0) {
        return false;
    }
    struct MHD_OptionItem options[] = {{MHD_OPTION_LISTEN_SOCKET, listening},
                                       {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS},
                                       {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS},
                                       {MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_BYTES},
                                       {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES},
                                       {MHD_OPTION_END}};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        eco_handle_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!daemon) {
        return eco_error(listener->report, ECO_NOWHERE, "cannot start the server: %s",
                         strerror(errno));
    }
    char address[32];
    snprintf(address, sizeof address, "http://127.0.0.1:%d/",
             MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    server->viewing->announce(address);
    while (listener->progress(listener->context, "", 0)) {
        eco_watch_step(watch);
    }
    server->stopping = true;
    MHD_stop_daemon(daemon);
    return true;
}

bool eco_viewer_serve(const eco_viewing *viewing, const eco_listener *listener) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t start = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    eco_server server = {.viewing = viewing,
                         .arena = eco_arena_create(),
                         .opening = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .revised = PTHREAD_COND_INITIALIZER,
                         .revision = start,
                         .newest_id = start};
    sem_init(&server.working, 0, ECO_REQUESTS_AT_WORK);
    sem_init(&server.exporting, 0, 1);
    eco_watch watch = {&server, listener->report};
    /* Watching starts first, so that no edit is missed. */
    bool sound = server.arena ? eco_watch_begin(&watch) : eco_out_of_memory(listener->report);
    if (sound) {
        sound = eco_open_first_scene(&server, listener->report) &&
                eco_load_page(&server, listener->report) && serve(&server, &watch, listener);
        close(watch.descriptor);
    }
    eco_close_scenes(&server);
    sem_destroy(&server.working);
    sem_destroy(&server.exporting);
    eco_arena_destroy(server.arena);
    return sound;
}
