#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/api/access_review.h"
#include "adapters/http/authn_authz.h"
#include "core/base/arena.h"

/* The API server: tokens that begin with "reader" or "idler" are those users'. */
static enum review_outcome outcome = REVIEW_ANSWERED;
static const char *granted = "\"path\":\"/metrics\",\"verb\":\"get\"";
static size_t reviews;
static void (*meanwhile)(void); /* Runs inside each TokenReview. */

static struct instant now;
static struct arena arena;
static struct authn_authz *auth;
static size_t log_entries;

static enum review_outcome post(void *context, const char *path, const char *body,
                                struct buffer *answer, struct error *error)
{
    (void)context;
    if (outcome != REVIEW_ANSWERED) {
        (void)error_set(error, "no verdict");
        return outcome;
    }
    if (string_equal(path, ACCESS_REVIEW_PATH)) {
        bool allowed =
            strstr(body, granted) != NULL && strstr(body, "\"groups\":[\"readers\"]") != NULL;
        buffer_format(answer, "{\"status\":{\"allowed\":%s}}", allowed ? "true" : "false");
        return REVIEW_ANSWERED;
    }
    reviews++;
    if (meanwhile != NULL) {
        meanwhile();
    }
    bool reads = strstr(body, "\"token\":\"reader") != NULL;
    if (reads || strstr(body, "\"token\":\"idler") != NULL) {
        buffer_format(answer,
                      "{\"status\":{\"authenticated\":true,\"user\":{\"groups\":[\"%s\"]}}}",
                      reads ? "readers" : "idlers");
    } else {
        buffer_append_string(answer, "{\"status\":{\"user\":{\"groups\":[\"readers\"]}}}");
    }
    return REVIEW_ANSWERED;
}

static struct instant read_clock(void *self)
{
    (void)self;
    return now;
}

static void count_log_entry(void *self, const struct log_entry *entry)
{
    (void)self;
    (void)entry;
    log_entries++;
}

static void serve_metrics(void *context, const struct http_request *request,
                          struct http_response *response)
{
    (void)context;
    (void)request;
    http_respond(response, HTTP_OK, "figures");
}

static void begin(void)
{
    now.monotonic_ms = DAY_MS;
    auth =
        authn_authz_new((struct http_route){"GET", "/metrics", NULL, serve_metrics},
                        (struct review_poster){NULL, post}, (struct clock_port){NULL, read_clock},
                        (struct log_port){NULL, count_log_entry});
}

static void end(void)
{
    authn_authz_free(auth);
    arena_fini(&arena);
}

TestSuite(authn_authz, .init = begin, .fini = end);

static int get(const char *authorization)
{
    struct http_route route = authn_authz_route(auth);
    struct http_response response = {0};
    route.handle(route.context, &(struct http_request){.authorization = authorization}, &response);
    cr_expect_eq(string_equal(response.body.bytes, "figures\n"), response.status == HTTP_OK);
    buffer_fini(&response.body);
    return response.status;
}

Test(authn_authz, only_a_known_user_with_the_right_gets_through)
{
    cr_expect_eq(get(""), 401);
    cr_expect_eq(get("Bearer  "), 401);
    cr_expect_eq(get("Basic reader"), 401);
    cr_expect_eq(reviews, 0);
    cr_expect_eq(get("Bearer stranger"), 401);
    cr_expect_eq(get("Bearer idler"), 403);
    cr_expect_eq(get("bearer reader"), 200);
}

Test(authn_authz, a_refusal_is_remembered_more_briefly_than_a_pass)
{
    const int64_t ages_ms[] = {0, 10 * SECOND_MS - 1, 10 * SECOND_MS, MINUTE_MS};
    const size_t reviews_so_far[] = {2, 2, 3, 5};
    for (size_t i = 0; i < COUNT_OF(ages_ms); i++) {
        now.monotonic_ms = DAY_MS + ages_ms[i];
        cr_expect(get("Bearer reader") == 200 && get("Bearer idler") == 403);
        cr_expect_eq(reviews, reviews_so_far[i], "case %zu", i);
    }
}

Test(authn_authz, a_flood_of_bad_tokens_does_not_push_out_a_good_one)
{
    get("Bearer reader");
    for (int i = 0; i < 500; i++) {
        now.monotonic_ms++;
        cr_assert_eq(get(arena_format(&arena, "Bearer junk%d", i)), 401);
    }
    cr_expect_eq(get("Bearer reader"), 200);
    cr_expect_eq(reviews, 501);
}

Test(authn_authz, in_an_outage_only_those_lately_allowed_get_through_and_not_for_ever)
{
    get("Bearer reader");
    get("Bearer idler");
    outcome = REVIEW_OUTAGE;
    now.monotonic_ms += HOUR_MS - 1;
    cr_expect_eq(get("Bearer reader"), 200);
    cr_expect_eq(get("Bearer reader2"), 503);
    cr_expect_eq(get("Bearer idler"), 503);
    now.monotonic_ms++;
    cr_expect_eq(get("Bearer reader"), 503);
    cr_expect_eq(log_entries, 1);
}

Test(authn_authz, a_review_that_the_api_server_refuses_is_no_outage)
{
    get("Bearer reader");
    outcome = REVIEW_REFUSED;
    now.monotonic_ms += MINUTE_MS;
    cr_expect_eq(get("Bearer reader"), 503);
}

Test(authn_authz, the_right_to_our_own_path_will_do_and_no_other)
{
    granted = "\"/node-warden/metrics\"";
    cr_expect_eq(get("Bearer reader"), 200);
    granted = "\"/healthz\"";
    cr_expect_eq(get("Bearer reader2"), 403);
}

static void send_unknown_token(void)
{
    if (reviews < 5) {
        cr_expect_eq(get(arena_format(&arena, "Bearer junk%zu", reviews)), 401);
        return;
    }
    meanwhile = NULL;
    cr_expect_eq(get("Bearer one-too-many"), 429);
    cr_expect_eq(get("Bearer reader"), 200);
}

Test(authn_authz, few_unknown_tokens_are_reviewed_at_once_and_the_scraper_does_not_wait)
{
    get("Bearer reader");
    now.monotonic_ms += MINUTE_MS;
    meanwhile = send_unknown_token;
    get("Bearer junk");
    cr_expect_eq(reviews, 6);
}
