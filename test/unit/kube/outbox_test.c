#include <criterion/criterion.h>

#include "adapters/kube/event_queue.h"
#include "adapters/kube/request_metrics.h"
#include "adapters/system/clock.h"
#include "test/unit/kube/scratch.h"
#include "test/unit/kube/stage.h"

#define WRITTEN "{\"metadata\":{\"resourceVersion\":\"2\"}}"
#define DROP "node_warden_events_dropped_total 1\n"

TestSuite(outbox, .init = stage_init, .fini = stage_fini, .timeout = 120);

static void send_until(enum request_type type, uint64_t id, int64_t expires_ms)
{
    struct request request = {
        .id = id,
        .type = type,
        .expires_ms = expires_ms,
        .target = {type == REQUEST_PATCH_NODE ? KIND_NODE : KIND_POLICY,
                   arena_format(&scratch_arena, "x%d", (int)id), "1"},
    };
    if (type == REQUEST_GET_LEASE) {
        request.lease = (struct lease){.namespace = "ns", .name = "lease"};
    }
    stage.port.send(stage.port.self, &request);
}

static void send_request(enum request_type type, uint64_t id)
{
    send_until(type, id, TIME_NEVER);
}

static void emit(bool warning)
{
    struct events_port events = kube_events_port(stage.cluster);
    events.emit(events.self,
                &(struct event){{KIND_NODE, "n1", "uid"}, warning, "Reason", "Act", "note", 0});
}

Test(outbox, a_request_gets_one_reply_and_its_connection_is_reused)
{
    send_request(REQUEST_PATCH_NODE, 1);
    stage_answer(stage_expect("PATCH /api/v1/nodes/x1"), "200", WRITTEN);
    stage_expect_inputs("1:done ");
    send_request(REQUEST_PATCH_NODE, 2);
    stage_answer(stage_expect("/x2"), "409", "");
    stage_expect_inputs("2:conflict ");
    cr_assert_eq(stage.connections, 1);
    ASSERT_MENTIONS(buffer_text(&stage.metrics), "rest_client_requests_total 409 127.0.0.1:");
    ASSERT_MENTIONS(buffer_text(&stage.metrics), "/api/v1/nodes/{name} PATCH ");
}

Test(outbox, an_expired_request_never_leaves)
{
    send_until(REQUEST_PATCH_NODE, 1, system_now().monotonic_ms);
    stage_expect_silence(50);
    stage_expect_inputs("1:deferred ");
}

Test(outbox, one_that_expires_in_the_queue_never_leaves)
{
    send_request(REQUEST_GET_LEASE, 1);
    struct arrival first = stage_expect("/leases/");
    send_until(REQUEST_GET_LEASE, 2, system_now().monotonic_ms + 20);
    stage_expect_inputs("2:deferred ");
    stage_answer(first, "429", "");
    stage_expect_inputs("1:deferred ");
    stage_expect_silence(50);
}

Test(outbox, the_last_check_is_after_connecting)
{
    struct api_request request = {.method = "GET", .accept = "*/*"};
    struct transfer transfer;
    transfer_init(&transfer, stage.client, NULL, request, 10 * SECOND_MS);
    transfer.expires_ms = system_now().monotonic_ms;
    cr_assert_neq(curl_easy_perform(transfer.handle), CURLE_OK);
    cr_assert(transfer.expired && transfer.sends == 0);
    transfer_fini(&transfer);
    stage_expect_silence(20);
    cr_assert_eq(stage.connections, 1);
}

Test(outbox, one_that_was_sent_in_time_still_gets_its_answer)
{
    int64_t expires_ms = system_now().monotonic_ms + 2 * SECOND_MS;
    send_until(REQUEST_PATCH_NODE, 1, expires_ms);
    struct arrival patch = stage_expect("/x1");
    stage_expect_silence(expires_ms + 20 - system_now().monotonic_ms);
    stage_answer(patch, "200", WRITTEN);
    stage_expect_inputs("1:done ");
}

Test(outbox, a_lost_answer_is_unknown_even_if_curl_repeats_it_and_is_refused)
{
    send_request(REQUEST_PATCH_NODE, 1);
    stage_hang_up(stage_expect("/x1"));
    stage_expect_inputs("1:unknown ");

    send_request(REQUEST_PATCH_NODE, 2);
    stage_answer(stage_expect("/x2"), "429", "");
    stage_expect_inputs("2:deferred ");

    send_request(REQUEST_PATCH_NODE, 3);
    stage_hang_up(stage_expect("/x3"));
    stage_answer(stage_expect("/x3"), "429", "");
    stage_expect_inputs("3:unknown ");
}

Test(outbox, the_lease_keeps_its_connection_to_itself)
{
    send_request(REQUEST_GET_LEASE, 1);
    struct arrival lease = stage_expect("/leases/");
    stage_answer(lease, "403", "");
    stage_expect_inputs("1:rejected ");
    send_request(REQUEST_PATCH_NODE, 2);
    cr_assert_neq(stage_expect("/x2").connection, lease.connection);
    send_request(REQUEST_GET_LEASE, 3);
    cr_assert_eq(stage_expect("/leases/").connection, lease.connection);
}

Test(outbox, status_yields_to_taints_and_events_to_both)
{
    emit(false);
    send_request(REQUEST_WRITE_STATUS, 1);
    send_request(REQUEST_WRITE_STATUS, 2);
    send_request(REQUEST_PATCH_NODE, 3);
    struct arrival patch = stage_expect("/x3");
    stage_expect("/x1/status");
    stage_expect_silence(100);

    stage_answer(patch, "200", WRITTEN);
    stage_expect("/x2/status");
    stage_expect("/events");
}

Test(outbox, a_full_queue_drops_news_before_warnings)
{
    for (size_t i = 0; i < EVENT_QUEUE_MAX; i++) {
        emit(false);
    }
    emit(true);
    cr_assert_null(strstr(buffer_text(&stage.metrics), DROP));
    emit(false);
    ASSERT_MENTIONS(buffer_text(&stage.metrics), DROP);
}

Test(outbox, an_event_is_repeated_as_it_was_unless_it_is_refused_for_good)
{
    emit(false);
    struct arrival first = stage_expect("/events");
    stage_answer(first, "503", "");
    struct arrival second = stage_expect("/events");
    cr_assert_str_eq(second.text, first.text);
    stage_answer(second, "403", "");
    while (strstr(buffer_text(&stage.metrics), DROP) == NULL) {
        stage_expect_silence(0);
    }
    ASSERT_MENTIONS(buffer_text(&stage.log), "dropping Events 403");
}

Test(outbox, metrics_hold_no_names)
{
    const char *const cases[][2] = {
        {"/api/v1/nodes?limit=500&continue=a/b", "/api/v1/nodes"},
        {"/api/v1/namespaces/a", "/api/v1/namespaces/{name}"},
        {"/api/v1/namespaces/a/pods/b/eviction",
         "/api/v1/namespaces/{namespace}/pods/{name}/eviction"},
        {"/api/v1/namespaces/namespaces/pods/b", "/api/v1/namespaces/{namespace}/pods/{name}"},
        {"/apis/g/v1/things/a/status?timeout=5s", "/apis/g/v1/things/{name}/status"},
        {"/apis/g/v1/namespaces/a/events", "/apis/g/v1/namespaces/{namespace}/events"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(buffer_fini) struct buffer template = {0};
        request_metrics_template(&template, cases[i][0]);
        cr_assert_str_eq(buffer_text(&template), cases[i][1]);
    }
}
