#include <criterion/criterion.h>
#include <stdio.h>

#include "adapters/kube/event_queue.h"
#include "adapters/kube/request_metrics.h"
#include "adapters/system/clock.h"
#include "test/unit/adapters/kube/fixture.h"
#include "test/unit/adapters/kube/scratch.h"

#define WRITTEN "{\"metadata\":{\"resourceVersion\":\"2\"}}"
#define DROP "node_warden_events_dropped_total 1\n"

TestSuite(request_queue, .init = kube_fixture_init, .fini = kube_fixture_fini, .timeout = 120);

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
    fixture.port.send(fixture.port.self, &request);
}

static void send_request(enum request_type type, uint64_t id)
{
    send_until(type, id, TIME_NEVER);
}

static void emit(enum kind kind, const char *name, bool warning, const char *note)
{
    struct events_port events = kube_events_port(fixture.cluster);
    events.emit(events.self,
                &(struct event){{kind, name, name}, warning, "Reason", "Act", note, 0});
}

Test(request_queue, a_request_gets_one_reply_and_its_connection_is_reused)
{
    send_request(REQUEST_PATCH_NODE, 1);
    kube_fixture_answer(kube_fixture_expect("PATCH /api/v1/nodes/x1"), "200", WRITTEN);
    kube_fixture_expect_inputs("1:done ");
    send_request(REQUEST_PATCH_NODE, 2);
    kube_fixture_answer(kube_fixture_expect("/x2"), "409", "");
    kube_fixture_expect_inputs("2:conflict ");
    cr_assert_eq(fixture.connections, 1);
    ASSERT_MENTIONS(buffer_string(&fixture.metrics), "rest_client_requests_total 409 127.0.0.1:");
    ASSERT_MENTIONS(buffer_string(&fixture.metrics), "/api/v1/nodes/{name} PATCH ");
}

Test(request_queue, an_expired_request_never_leaves)
{
    send_until(REQUEST_PATCH_NODE, 1, system_now().monotonic_ms);
    kube_fixture_expect_silence(50);
    kube_fixture_expect_inputs("1:deferred ");
}

Test(request_queue, one_that_expires_in_the_queue_never_leaves)
{
    send_request(REQUEST_GET_LEASE, 1);
    struct arrival first = kube_fixture_expect("/leases/");
    send_until(REQUEST_GET_LEASE, 2, system_now().monotonic_ms + 20);
    kube_fixture_expect_inputs("2:deferred ");
    kube_fixture_answer(first, "429", "");
    kube_fixture_expect_inputs("1:deferred ");
    kube_fixture_expect_silence(50);
}

Test(request_queue, the_last_check_is_after_connecting)
{
    struct api_request request = {.method = "GET", .accept = "*/*"};
    struct transfer transfer;
    transfer_init(&transfer, fixture.client, NULL, request, 10 * SECOND_MS);
    transfer.expires_ms = system_now().monotonic_ms;
    cr_assert_neq(curl_easy_perform(transfer.handle), CURLE_OK);
    cr_assert(transfer.expired && transfer.sends == 0);
    transfer_fini(&transfer);
    kube_fixture_expect_silence(20);
    cr_assert_eq(fixture.connections, 1);
}

Test(request_queue, one_that_was_sent_in_time_still_gets_its_answer)
{
    int64_t expires_ms = system_now().monotonic_ms + 2 * SECOND_MS;
    send_until(REQUEST_PATCH_NODE, 1, expires_ms);
    struct arrival patch = kube_fixture_expect("/x1");
    kube_fixture_expect_silence(expires_ms + 20 - system_now().monotonic_ms);
    kube_fixture_answer(patch, "200", WRITTEN);
    kube_fixture_expect_inputs("1:done ");
}

Test(request_queue, a_lost_answer_is_unknown_even_if_curl_repeats_it_and_is_refused)
{
    send_request(REQUEST_PATCH_NODE, 1);
    kube_fixture_hang_up(kube_fixture_expect("/x1"));
    kube_fixture_expect_inputs("1:unknown ");

    send_request(REQUEST_PATCH_NODE, 2);
    kube_fixture_answer(kube_fixture_expect("/x2"), "429", "");
    kube_fixture_expect_inputs("2:deferred ");

    send_request(REQUEST_PATCH_NODE, 3);
    kube_fixture_hang_up(kube_fixture_expect("/x3"));
    kube_fixture_answer(kube_fixture_expect("/x3"), "429", "");
    kube_fixture_expect_inputs("3:unknown ");
}

Test(request_queue, the_lease_keeps_its_connection_to_itself)
{
    send_request(REQUEST_GET_LEASE, 1);
    struct arrival lease = kube_fixture_expect("/leases/");
    kube_fixture_answer(lease, "403", "");
    kube_fixture_expect_inputs("1:rejected ");
    send_request(REQUEST_PATCH_NODE, 2);
    cr_assert_neq(kube_fixture_expect("/x2").connection, lease.connection);
    send_request(REQUEST_GET_LEASE, 3);
    cr_assert_eq(kube_fixture_expect("/leases/").connection, lease.connection);
}

Test(request_queue, status_yields_to_taints_and_events_to_both)
{
    int64_t began_ms = system_now().monotonic_ms;
    emit(KIND_NODE, "n1", false, "note");
    send_request(REQUEST_WRITE_STATUS, 1);
    send_request(REQUEST_WRITE_STATUS, 2);
    send_request(REQUEST_PATCH_NODE, 3);
    struct arrival patch = kube_fixture_expect("/x3");
    kube_fixture_expect("/x1/status");
    cr_assert_geq(system_now().monotonic_ms - began_ms, 100);
    kube_fixture_expect_silence(100);

    kube_fixture_answer(patch, "200", WRITTEN);
    kube_fixture_expect("/x2/status");
    kube_fixture_expect("/events");
}

Test(request_queue, a_full_queue_drops_normal_events_before_warnings_and_sends_warnings_first)
{
    while (strstr(buffer_string(&fixture.metrics), DROP) == NULL) {
        static size_t count;
        char note[1000];
        (void)snprintf(note, sizeof note, "%0900zu", ++count);
        cr_assert_lt(count, EVENT_QUEUE_BYTES_MAX / 900);
        emit(KIND_NODE, "n1", false, note);
    }
    buffer_truncate(&fixture.metrics, 0);
    emit(KIND_NODE, "n1", true, "note");
    cr_assert_null(strstr(buffer_string(&fixture.metrics), DROP));
    /* On a busy machine the filling looks like a freeze, after which Events wait for a write. */
    send_request(REQUEST_WRITE_STATUS, 1);
    bool warned = false;
    for (size_t i = 0; i < EVENTS_IN_FLIGHT_MAX; i++) {
        warned |= strstr(kube_fixture_expect("/events").text, "Warning") != NULL;
    }
    cr_assert(warned);
}

Test(request_queue, the_events_of_5000_nodes_under_three_policies_wait_in_4_mib)
{
    struct multi_handle multi_handle = {.client = fixture.client};
    struct event_queue queue;
    event_queue_init(&queue, &multi_handle, "test");
    for (int i = 0; i < 3 * 5000; i++) {
        CLEANUP(arena_fini) struct arena arena = {0};
        const char *node = arena_format(&arena, "worker-%05d.north.cloud.example", i % 5000);
        const char *policy = arena_format(&arena, "policy-%d", i / 5000);
        struct event event = {
            {KIND_NODE, node, arena_format(&arena, "%036d", i % 5000)},
            false,
            "TaintApplied",
            "Taint",
            .note = arena_format(&arena, "Policy %s tainted node %s: %0150d", policy, node, 0)};
        event_queue_put(&queue, &event);
        event.regarding = (struct reference){KIND_POLICY, policy, "uid"};
        event_queue_put(&queue, &event);
    }
    cr_assert_null(strstr(buffer_string(&fixture.metrics), DROP));
    cr_assert_lt(queue.bytes, 4 * 1024 * 1024);
    event_queue_fini(&queue);
    cr_assert_eq(queue.bytes, 0);
}

Test(request_queue, a_note_arrives_whole_with_its_control_characters_escaped)
{
    emit(KIND_NODE, "n1", false, "n1 \x01\x1b[2J\nn1n1");
    kube_fixture_answer(kube_fixture_expect("\"n1 \\\\u0001\\\\u001b[2J\\\\nn1n1\""), "201", "");
    emit(KIND_POLICY, "p", false, "node n1 of p");
    kube_fixture_expect("\"node n1 of p\"");
}

Test(request_queue, an_event_is_repeated_as_it_was_unless_it_is_refused_for_good)
{
    emit(KIND_NODE, "n1", false, "note");
    struct arrival first = kube_fixture_expect("/events");
    kube_fixture_answer(first, "503", "");
    struct arrival second = kube_fixture_expect("/events");
    cr_assert_str_eq(second.text, first.text);
    kube_fixture_answer(second, "403", "");
    while (strstr(buffer_string(&fixture.metrics), DROP) == NULL) {
        kube_fixture_expect_silence(0);
    }
    ASSERT_MENTIONS(buffer_string(&fixture.log), "dropping Events 403");
}

Test(request_queue, metrics_hold_no_names)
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
        cr_assert_str_eq(buffer_string(&template), cases[i][1]);
    }
}
