#include "adapters/http/access.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "adapters/codec/api/access_review.h"
#include "adapters/tls/crypto.h"
#include "core/base/memory.h"

#define ALLOWED_FOR_MS MINUTE_MS
#define REFUSED_FOR_MS (10 * SECOND_MS)

/* Metrics matter most when the API server is down, and nobody can revoke a right just then. */
#define OUTAGE_GRACE_MS HOUR_MS

#define COMPLAINT_INTERVAL_MS MINUTE_MS

enum {
    RULINGS_MAX = 64,
    STRANGERS_UNDER_REVIEW_MAX = 4,
};

struct ruling {
    struct crypto_digest token;
    int status; /* 0 in an unused slot. */
    int64_t made_ms;
};

struct access_gate {
    struct http_route guarded;
    struct review_poster poster;
    struct clock_port clock;
    struct log_port log;

    pthread_mutex_t mutex;
    struct ruling rulings[RULINGS_MAX];
    size_t under_review;
    int64_t quiet_until_ms;
};

struct access_gate *access_gate_new(struct http_route guarded, struct review_poster poster,
                                    struct clock_port clock, struct log_port log)
{
    struct access_gate *gate = memory_new(sizeof *gate);
    *gate = (struct access_gate){.guarded = guarded, .poster = poster, .clock = clock, .log = log};
    pthread_mutex_init(&gate->mutex, NULL);
    return gate;
}

void access_gate_free(struct access_gate *gate)
{
    if (gate != NULL) {
        pthread_mutex_destroy(&gate->mutex);
        free(gate);
    }
}

static bool is_about(const struct ruling *ruling, const struct crypto_digest *token)
{
    return ruling->status != 0 && memcmp(&ruling->token, token, sizeof *token) == 0;
}

/* Refusals make room first, so that a flood of bad tokens cannot push the scraper's out. */
static bool is_worth_less(const struct ruling *ruling, const struct ruling *other)
{
    if ((ruling->status == HTTP_OK) != (other->status == HTTP_OK)) {
        return other->status == HTTP_OK;
    }
    return ruling->made_ms < other->made_ms;
}

/* The token's own slot, or else the one that it should take. */
static struct ruling *slot_for(struct access_gate *gate, const struct crypto_digest *token)
{
    struct ruling *spare = &gate->rulings[0];
    for (size_t i = 0; i < RULINGS_MAX; i++) {
        struct ruling *ruling = &gate->rulings[i];
        if (is_about(ruling, token)) {
            return ruling;
        }
        spare = is_worth_less(ruling, spare) ? ruling : spare;
    }
    return spare;
}

static bool review(struct access_gate *gate, const char *token, int *status, struct error *error)
{
    struct review_poster poster = gate->poster;
    CLEANUP(buffer_fini) struct buffer question = {0};
    CLEANUP(buffer_fini) struct buffer answer = {0};
    CLEANUP(buffer_fini) struct buffer follow_up = {0};
    token_review_encode(token, &question);
    if (!poster.post(poster.context, TOKEN_REVIEW_PATH, question.bytes, &answer, error) ||
        !token_review_follow_up(&answer, gate->guarded.path, &follow_up, error)) {
        return error_wrap(error, "TokenReview");
    }
    if (follow_up.length == 0) {
        *status = HTTP_UNAUTHORIZED;
        return true;
    }
    bool allowed = false;
    buffer_truncate(&answer, 0);
    if (!poster.post(poster.context, ACCESS_REVIEW_PATH, follow_up.bytes, &answer, error) ||
        !access_review_decode(&answer, &allowed, error)) {
        return error_wrap(error, "SubjectAccessReview");
    }
    *status = allowed ? HTTP_OK : HTTP_FORBIDDEN;
    return true;
}

/* Called with the mutex held, which it lets go while the API server is asked. */
static int review_and_remember(struct access_gate *gate, const char *token, struct ruling ruling,
                               bool was_allowed)
{
    struct error error;
    gate->under_review++;
    pthread_mutex_unlock(&gate->mutex);
    bool answered = review(gate, token, &ruling.status, &error);
    pthread_mutex_lock(&gate->mutex);
    gate->under_review--;

    if (answered) {
        *slot_for(gate, &ruling.token) = ruling;
        return ruling.status;
    }
    if (ruling.made_ms >= gate->quiet_until_ms) {
        gate->quiet_until_ms = ruling.made_ms + COMPLAINT_INTERVAL_MS;
        LOG(gate->log, LOG_WARNING, "cannot check a client's token", {"path", gate->guarded.path},
            {"error", error.message});
    }
    return was_allowed ? HTTP_OK : HTTP_UNAVAILABLE;
}

static int status_for(struct access_gate *gate, const char *token)
{
    struct ruling asked = {crypto_digest(token), 0, gate->clock.now(gate->clock.self).monotonic_ms};
    pthread_mutex_lock(&gate->mutex);
    const struct ruling *last = slot_for(gate, &asked.token);
    int status = is_about(last, &asked.token) ? last->status : 0;
    int64_t age_ms = asked.made_ms - last->made_ms;
    bool was_allowed = status == HTTP_OK && age_ms < OUTAGE_GRACE_MS;
    if (status == 0 || age_ms >= (status == HTTP_OK ? ALLOWED_FOR_MS : REFUSED_FOR_MS)) {
        status = was_allowed || gate->under_review < STRANGERS_UNDER_REVIEW_MAX
                     ? review_and_remember(gate, token, asked, was_allowed)
                     : HTTP_TOO_MANY;
    }
    pthread_mutex_unlock(&gate->mutex);
    return status;
}

/* "" if there is none. */
static const char *bearer_token(const char *authorization)
{
    static const char SCHEME[] = "Bearer ";
    if (strncasecmp(authorization, SCHEME, sizeof SCHEME - 1) != 0) {
        return "";
    }
    const char *token = authorization + sizeof SCHEME - 1;
    return token + strspn(token, " ");
}

static const char *explanation(int status)
{
    switch (status) {
    case HTTP_UNAUTHORIZED:
        return "a bearer token that the API server knows is required";
    case HTTP_FORBIDDEN:
        return "this user may not get this non-resource URL";
    case HTTP_TOO_MANY:
        return "too many tokens are under review; try again";
    default:
        return "the token cannot be checked with the API server; see node-warden's log";
    }
}

static void handle(void *context, const struct http_request *request,
                   struct http_response *response)
{
    struct access_gate *gate = context;
    const char *token = bearer_token(request->authorization);
    int status = token[0] != '\0' ? status_for(gate, token) : HTTP_UNAUTHORIZED;
    if (status == HTTP_OK) {
        gate->guarded.handle(gate->guarded.context, request, response);
    } else {
        http_respond(response, status, explanation(status));
    }
}

struct http_route access_gate_route(struct access_gate *gate)
{
    return (struct http_route){gate->guarded.method, gate->guarded.path, gate, handle};
}
