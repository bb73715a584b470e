/* The body of an answer from the API server, to each type of request and under several codes. */
#include "adapters/codec/api/access_review.h"
#include "adapters/codec/api/dynamic_http.h"
#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/installation_json.h"
#include "adapters/codec/object/secret_json.h"
#include "adapters/codec/object/webhook_configuration.h"
#include "test/fuzz/target.h"

static void check_reply(const struct reply *reply, const struct api_response *response)
{
    assert((reply->outcome == OUTCOME_DONE) == (reply->message[0] == '\0'));
    assert(reply->outcome != OUTCOME_DONE || response->code == 200);
    assert(reply->outcome == OUTCOME_DONE || reply->resource_version[0] == '\0');
    assert(reply->retry_after_ms >= 0 && reply->retry_after_ms <= DAY_MS);
    require_utf8(reply->message);
    require_utf8(reply->resource_version);
}

static void check_request(struct arena *arena, enum request_type type,
                          const struct api_response *response)
{
    struct reply reply = reply_decode(arena, 1, type, response);
    check_reply(&reply, response);
    assert(reply.outcome != OUTCOME_DONE || request_version_is_exact(reply.resource_version));
    /* Whatever its body says, a write that the server failed on may have been applied. */
    assert(response->code != 500 || reply.outcome == OUTCOME_UNKNOWN);
}

static void check_call(struct arena *arena, enum verb verb, const struct api_response *response)
{
    struct dynamic_request call = {verb, .resource = {.kind = "Machine"}};
    struct reply reply = dynamic_reply_decode(arena, 1, &call, response);
    check_reply(&reply, response);
    if (reply.outcome != OUTCOME_DONE) {
        return;
    }
    assert(verb != VERB_GET || reply.answer.items.count == 1);
    for (size_t i = 0; i < reply.answer.items.count; i++) {
        struct partial_object item = partial_object_copy(arena, &reply.answer.items.items[i]);
        assert(item.name[0] != '\0' && request_version_is_exact(item.resource_version));
    }
}

static void require_json_or_nothing(bool written, struct buffer *text)
{
    json_auto_t *tree = NULL;
    struct error error;
    require_success(!written || text->length == 0 ||
                        json_parse(text->bytes, text->length, &tree, &error),
                    &error);
    buffer_fini(text);
}

/* The answers that the servers and `cleanup` read outside the loop. */
static void check_other_replies(struct sample sample)
{
    CLEANUP(buffer_fini) struct buffer body = {0};
    buffer_append(&body, sample.bytes.bytes, sample.bytes.length);
    struct buffer next = {0};
    struct error error;
    require_json_or_nothing(token_review_follow_up(&body, "/metrics", &next, &error), &next);
    require_json_or_nothing(webhook_configuration_patch(&body, "pem", &next, &error), &next);

    bool allowed = false;
    assert(!access_review_decode(&body, &allowed, &error) || !allowed ||
           strstr(sample.text, "true") != NULL);
    struct secret secret;
    if (secret_decode(&body, sample.arena, &secret, &error)) {
        secret_encode("name", &secret, &next);
        require_json_or_nothing(true, &next);
    }
    struct webhook_registrations hooks = {0};
    if (installation_decode_webhooks(&body, sample.arena, &hooks, &error) && hooks.count > 0) {
        require_utf8(hooks.items[0].service_name);
    }
}

void fuzz_reply(struct sample sample)
{
    struct api_response response = {200, MEDIA_JSON, 0, sample.bytes};
    check_request(sample.arena, REQUEST_PATCH_NODE, &response);
    check_request(sample.arena, REQUEST_GET_LEASE, &response);
    check_call(sample.arena, VERB_DISCOVER, &response);
    check_call(sample.arena, VERB_GET, &response);
    check_call(sample.arena, VERB_LIST, &response);

    response.code = 429;
    response.retry_after_s = strtoll(sample.text, NULL, 10);
    check_call(sample.arena, VERB_EVICT, &response);

    const char *const media_types[] = {MEDIA_JSON, MEDIA_PROTOBUF, "text/plain"};
    for (size_t i = 0; i < COUNT_OF(media_types); i++) {
        response.code = sample.bytes.length % 2 == 0 ? 404 : 500;
        response.content_type = media_types[i];
        check_request(sample.arena, REQUEST_PATCH_NODE, &response);
    }
    check_other_replies(sample);
}
