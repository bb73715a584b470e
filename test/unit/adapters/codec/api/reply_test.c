#include <criterion/criterion.h>

#include "adapters/codec/api/dynamic_http.h"
#include "adapters/codec/api/media_type.h"

static struct arena arena;

static void clean_up(void)
{
    arena_fini(&arena);
}

TestSuite(reply, .fini = clean_up);

static struct reply answer(enum request_type type, int code, int64_t retry_after_s,
                           const char *body)
{
    struct api_response response = {
        code, body[0] == '{' ? MEDIA_JSON : NULL, retry_after_s, {body, strlen(body)}};
    struct reply reply = reply_decode(&arena, 42, type, &response);
    cr_assert(reply.id == 42 && reply.type == type);
    return reply;
}

Test(reply, only_a_refusal_says_that_nothing_was_applied)
{
    const struct {
        int code;
        enum outcome outcome;
    } cases[] = {
        {0, OUTCOME_UNKNOWN},    {302, OUTCOME_REJECTED}, {400, OUTCOME_REJECTED},
        {401, OUTCOME_DEFERRED}, {403, OUTCOME_REJECTED}, {408, OUTCOME_UNKNOWN},
        {409, OUTCOME_CONFLICT}, {413, OUTCOME_REJECTED}, {422, OUTCOME_REJECTED},
        {429, OUTCOME_DEFERRED}, {500, OUTCOME_UNKNOWN},  {503, OUTCOME_UNKNOWN},
        {504, OUTCOME_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reply reply = answer(REQUEST_PATCH_NODE, cases[i].code, 0, "");
        cr_assert_eq(reply.outcome, cases[i].outcome, "code %d", cases[i].code);
        cr_assert_eq(reply.forbidden, cases[i].code == 403);
        cr_assert_str_empty(reply.resource_version);
    }
}

Test(reply, gone_takes_the_servers_own_word)
{
    const char *status = "{\"kind\":\"Status\",\"reason\":\"NotFound\",\"message\":\"no\\nsuch\"}";
    struct reply reply = answer(REQUEST_PATCH_NODE, 404, 0, status);
    cr_assert_eq(reply.outcome, OUTCOME_GONE);
    cr_assert_str_eq(reply.message, "404 NotFound: no such");
    cr_assert_eq(answer(REQUEST_PUT_LEASE, 404, 0, status).outcome, OUTCOME_REJECTED);

    reply = answer(REQUEST_PATCH_NODE, 404, 0, "404 page not found\n");
    cr_assert_eq(reply.outcome, OUTCOME_REJECTED);
    cr_assert_str_eq(reply.message, "404: 404 page not found");
}

Test(reply, a_success_needs_a_version)
{
    struct reply reply =
        answer(REQUEST_WRITE_STATUS, 200, 0, "{\"metadata\":{\"resourceVersion\":\"8\"}}");
    cr_assert_eq(reply.outcome, OUTCOME_DONE);
    cr_assert_str_eq(reply.resource_version, "8");
    cr_assert_str_empty(reply.message);

    const char *bodies[] = {"", "<html>", "{}", "{\"metadata\":{\"resourceVersion\":\"8"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        cr_assert_eq(answer(REQUEST_PATCH_NODE, 200, 0, bodies[i]).outcome, OUTCOME_UNKNOWN);
    }
}

Test(reply, a_lease_comes_back_whole)
{
    struct reply reply =
        answer(REQUEST_GET_LEASE, 200, 0,
               "{\"metadata\":{\"name\":\"l\",\"namespace\":\"ns\",\"resourceVersion\":\"8\"},"
               "\"spec\":{\"holderIdentity\":\"me\",\"leaseDurationSeconds\":15,"
               "\"renewTime\":\"1970-01-01T00:00:02.345678Z\"}}");
    cr_assert_eq(reply.outcome, OUTCOME_DONE);
    cr_assert_str_eq(reply.lease.holder, "me");
    cr_assert_str_eq(reply.lease.resource_version, "8");
    cr_assert(reply.lease.duration_s == 15 && reply.lease.renewed_ms == 2345);
    cr_assert_eq(reply.lease.acquired_ms, TIME_UNSET);
}

Test(reply, retry_after_is_read_and_bounded)
{
    const char *status = "{\"kind\":\"Status\",\"details\":{\"retryAfterSeconds\":2}}";
    cr_assert_eq(answer(REQUEST_PATCH_NODE, 429, 0, status).retry_after_ms, 2000);
    cr_assert_eq(answer(REQUEST_PATCH_NODE, 429, 7, "").retry_after_ms, 7000);
    cr_assert_eq(answer(REQUEST_PATCH_NODE, 429, -7, "").retry_after_ms, 0);
    cr_assert_eq(answer(REQUEST_PATCH_NODE, 503, INT64_MAX, "").retry_after_ms, 300000);
}

Test(reply, a_long_page_from_a_proxy_becomes_one_short_line)
{
    char *page = memset(ARENA_NEW(&arena, char, 5001), 0xFF, 5000);
    cr_assert_eq(strlen(answer(REQUEST_PATCH_NODE, 502, 0, page).message), strlen("502: ") + 399);
}

Test(reply, a_listed_item_loses_nothing_that_is_read_of_it)
{
    const char *body =
        "{\"metadata\":{\"continue\":\"more\"},\"items\":[{\"metadata\":{\"name\":\"m\","
        "\"resourceVersion\":\"9\",\"ownerReferences\":[{\"uid\":\"u\"}]},"
        "\"status\":{\"nodeRef\":{\"name\":\"n\"},\"updatedReplicas\":2}}]}";
    struct api_response response = {200, MEDIA_JSON, 0, {body, strlen(body)}};
    struct reply reply =
        dynamic_reply_decode(&arena, 1, &(struct dynamic_request){.verb = VERB_LIST}, &response);
    cr_assert(reply.outcome == OUTCOME_DONE && reply.answer.items.count == 1);
    const struct partial_object *item = &reply.answer.items.items[0];
    cr_expect_str_eq(reply.answer.next_page, "more");
    cr_expect_str_eq(item->owners.items[0].uid, "u");
    cr_expect_str_eq(item->node_name, "n");
    cr_expect_eq(item->current_replicas, 2);
    cr_expect_eq(item->replicas, PARTIAL_OBJECT_ABSENT);
}

Test(reply, a_refused_eviction_has_a_message_even_if_its_cause_has_none)
{
    const char *body = "{\"kind\":\"Status\",\"message\":\"Cannot evict\","
                       "\"details\":{\"causes\":[{\"reason\":\"DisruptionBudget\"}]}}";
    struct api_response response = {429, MEDIA_JSON, 0, {body, strlen(body)}};
    struct reply reply =
        dynamic_reply_decode(&arena, 1, &(struct dynamic_request){.verb = VERB_EVICT}, &response);
    cr_assert_eq(reply.outcome, OUTCOME_REJECTED);
    cr_assert_str_eq(reply.message, "429: Cannot evict");
}

Test(reply, an_eviction_that_a_webhook_puts_off_is_refused_and_not_throttled)
{
    const char *body = "{\"kind\":\"Status\",\"message\":\"admission webhook denied it\"}";
    const struct dynamic_request eviction = {.verb = VERB_EVICT};
    struct api_response response = {429, MEDIA_JSON, 0, {body, strlen(body)}};
    struct reply reply = dynamic_reply_decode(&arena, 1, &eviction, &response);
    cr_assert_eq(reply.outcome, OUTCOME_REJECTED);
    cr_assert_str_eq(reply.message, "429: admission webhook denied it");

    response.retry_after_s = 1;
    cr_assert_eq(dynamic_reply_decode(&arena, 1, &eviction, &response).outcome, OUTCOME_DEFERRED);
}
