/* Decides who is answered, routes their requests, and sends the replies. */
#include "server.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum effort { LIGHT, WORK, TILE, EXPORT } effort;

/* Those that take any effort are about a scene. */
static const struct route {
    const char *url;
    eco_handler *answer;
    effort effort;
} routes[] = {{"/api/scene", eco_answer_scene, LIGHT},
              {"/api/changes", eco_answer_changes, LIGHT},
              {"/api/definitions", eco_answer_definitions, WORK},
              {"/api/tile", eco_answer_tile, TILE},
              {"/api/survey", eco_answer_survey, WORK},
              {"/api/explain", eco_answer_explain, WORK},
              {"/api/locate", eco_answer_locate, WORK},
              {"/api/export", eco_answer_export, EXPORT}};

static const char *const usual_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"}};

/* ---- Who is answered ------------------------------------------------------------------------- */

static const char *header(const eco_exchange *exchange, const char *name, const char *absent) {
    const char *value = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
    return value ? value : absent;
}

/* Another site can point a name of its own at this machine, but its requests then carry that name.
 * The port is not compared, since a tunnel may change it. */
static bool is_own_host(const char *host) {
    const size_t length = strlen("localhost");
    if (strncasecmp(host, "localhost", length) != 0 && strncmp(host, "127.0.0.1", length) != 0) {
        return false;
    }
    const char *port = host + length;
    return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
}

/* A browser sends no Origin for a picture or a script, but does say which site asks. */
static bool is_own_page(const eco_exchange *exchange, const char *url, const char *host) {
    const char *origin = header(exchange, "Origin", NULL);
    const char *site = header(exchange, "Sec-Fetch-Site", "none");
    const size_t scheme = strlen("http://");
    if (origin &&
        (strncmp(origin, "http://", scheme) != 0 || strcasecmp(origin + scheme, host) != 0)) {
        return false;
    }
    return strcmp(url, "/") == 0 || strcmp(site, "none") == 0 || strcmp(site, "same-origin") == 0;
}

static bool has_body(const eco_exchange *exchange) {
    return header(exchange, "Transfer-Encoding", NULL) ||
           strcmp(header(exchange, "Content-Length", "0"), "0") != 0;
}

static bool admit(eco_exchange *exchange, const char *url, const char *method) {
    const char *host = header(exchange, "Host", "");
    if (!is_own_host(host)) {
        return eco_refuse(exchange, MHD_HTTP_FORBIDDEN,
                          "the viewer answers only as 127.0.0.1 or localhost");
    }
    if (!is_own_page(exchange, url, host)) {
        return eco_refuse(exchange, MHD_HTTP_FORBIDDEN, "the viewer answers only its own page");
    }
    if (has_body(exchange)) {
        return eco_refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "a request may have no body");
    }
    return strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0 ||
           eco_refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "the method must be GET or HEAD");
}

/* ---- Answers --------------------------------------------------------------------------------- */

static bool while_wanted(void *exchange, const char *work, double done) {
    (void)work;
    (void)done;
    return !eco_is_abandoned(exchange);
}

/* The simulation of a bounded world goes on without its client: every later tile needs it, and a
 * pan would otherwise start it again. "layers" is the work on the tile's own pixels. */
static bool while_useful(void *context, const char *work, double done) {
    (void)done;
    const eco_exchange *exchange = context;
    const eco_server *server = exchange->server;
    bool useful = eco_world_describe(exchange->world)->bounded && !server->stopping &&
                  exchange->scene_id == server->newest_id && strcmp(work, "layers") != 0;
    return useful || !eco_is_abandoned(exchange);
}

static bool await_turn(eco_exchange *exchange, sem_t *turns) {
    while (!eco_is_abandoned(exchange)) {
        struct timespec until = eco_next_look();
        if (sem_timedwait(turns, &until) == 0) {
            return true;
        }
    }
    return eco_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "cancelled");
}

static bool follow(eco_exchange *exchange, const struct route *route) {
    if (route->effort == LIGHT) {
        return route->answer(exchange);
    }
    eco_server *server = exchange->server;
    sem_t *turns = route->effort == EXPORT ? &server->exporting : &server->working;
    if (!eco_read_scene(exchange) || !await_turn(exchange, turns)) {
        return false;
    }
    exchange->listener = (eco_listener){
        exchange->report, route->effort == TILE ? while_useful : while_wanted, exchange};
    bool answered = !eco_is_abandoned(exchange) && route->answer(exchange);
    sem_post(turns);
    return answered;
}

static bool answer_file(eco_exchange *exchange, const eco_page_file *file) {
    exchange->type = file->type;
    exchange->size = file->size;
    exchange->body = malloc(file->size + 1);
    return exchange->body ? memcpy(exchange->body, file->bytes, file->size) != NULL
                          : eco_out_of_memory(exchange->report);
}

static bool answer(eco_exchange *exchange, const char *url) {
    for (size_t i = 0; i < ECO_COUNT(routes); i++) {
        if (strcmp(routes[i].url, url) == 0) {
            return follow(exchange, &routes[i]);
        }
    }
    const eco_server *server = exchange->server;
    url = strcmp(url, "/") == 0 ? "/index.html" : url;
    for (size_t i = 0; i < server->file_count; i++) {
        if (strcmp(server->files[i].url, url) == 0) {
            return answer_file(exchange, &server->files[i]);
        }
    }
    return eco_refuse(exchange, MHD_HTTP_NOT_FOUND, "there is nothing at this address");
}

/* ---- Replies --------------------------------------------------------------------------------- */

static void write_result(eco_exchange *exchange) {
    free(exchange->body);
    json_object_set_new(exchange->result, "messages", eco_json_messages(exchange->report));
    exchange->type = "application/json";
    exchange->body = json_dumps(exchange->result, JSON_COMPACT);
    exchange->size = exchange->body ? strlen(exchange->body) : 0;
}

static enum MHD_Result reply(eco_exchange *exchange, bool answered) {
    if (!answered || !exchange->body) {
        write_result(exchange);
    }
    struct MHD_Response *response =
        exchange->body
            ? MHD_create_response_from_buffer(exchange->size, exchange->body, MHD_RESPMEM_MUST_FREE)
            : NULL;
    if (!response) {
        free(exchange->body);
        return MHD_NO;
    }
    bool whole = MHD_add_response_header(response, "Content-Type", exchange->type);
    for (size_t i = 0; i < ECO_COUNT(usual_headers); i++) {
        whole =
            whole && MHD_add_response_header(response, usual_headers[i][0], usual_headers[i][1]);
    }
    unsigned status = answered ? MHD_HTTP_OK : exchange->status;
    enum MHD_Result queued =
        whole ? MHD_queue_response(exchange->connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return queued;
}

enum MHD_Result eco_handle_request(void *context, struct MHD_Connection *connection,
                                   const char *url, const char *method, const char *version,
                                   const char *upload, size_t *upload_size, void **state) {
    (void)version;
    (void)upload;
    (void)upload_size;
    eco_exchange exchange = {context, connection, .status = MHD_HTTP_UNPROCESSABLE_CONTENT};
    /* A reply to the first call closes the connection, which is wanted only to leave a body unread.
     */
    if (!*state && !has_body(&exchange)) {
        *state = context;
        return MHD_YES;
    }
    exchange.arena = eco_arena_create();
    exchange.report = eco_report_create();
    exchange.result = json_object();
    enum MHD_Result queued = MHD_NO;
    if (exchange.arena && exchange.report && exchange.result) {
        queued = reply(&exchange, admit(&exchange, url, method) && answer(&exchange, url));
    }
    eco_world_close(exchange.world);
    json_decref(exchange.result);
    eco_report_destroy(exchange.report);
    eco_arena_destroy(exchange.arena);
    return queued;
}
