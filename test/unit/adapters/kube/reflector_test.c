#include <criterion/criterion.h>

#include "adapters/system/clock.h"
#include "test/unit/adapters/kube/fixture.h"
#include "test/unit/adapters/kube/scratch.h"

#define NODE(name, resource_version) \
    "{\"metadata\":{\"name\":\"" name "\",\"resourceVersion\":\"" resource_version "\"}}"
#define PAGE(next, items) \
    "{\"metadata\":{\"resourceVersion\":\"10\",\"continue\":\"" next "\"},\"items\":[" items "]}"
#define EVENT(type, object) "{\"type\":\"" type "\",\"object\":" object "}\n"

TestSuite(reflector, .init = kube_fixture_init, .fini = kube_fixture_fini, .timeout = 120);

static struct arrival expect_list(void)
{
    struct arrival list = kube_fixture_expect("limit=500");
    cr_assert_null(strstr(list.text, "resourceVersion"));
    return list;
}

static struct arrival sync_no_nodes(void)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    kube_fixture_answer(expect_list(), "200", PAGE("", ""));
    struct arrival watch = kube_fixture_expect("resourceVersion=10");
    kube_fixture_open_stream(watch);
    kube_fixture_expect_inputs("begin end ");
    return watch;
}

Test(reflector, a_sync_ends_only_after_every_page_and_the_answer_to_the_watch)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    kube_fixture_answer(expect_list(), "200", PAGE("a+b", NODE("n1", "99")));
    kube_fixture_answer(kube_fixture_expect("continue=a%2Bb"), "200", PAGE("", NODE("n2", "98")));
    struct arrival watch = kube_fixture_expect("resourceVersion=10");
    kube_fixture_expect_inputs("begin n1 n2 ");
    kube_fixture_open_stream(watch);
    kube_fixture_expect_inputs("end ");
    cr_assert_eq(fixture.connections, 1);
}

Test(reflector, only_the_first_page_of_the_first_try_is_asked_from_the_cache)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, true);
    kube_fixture_answer(kube_fixture_expect("resourceVersion=0"), "200", PAGE("a", ""));
    kube_fixture_answer(expect_list(), "410", "");
    expect_list();
}

Test(reflector, a_cache_that_is_still_starting_costs_no_list_unless_it_goes_on_refusing)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    kube_fixture_answer(expect_list(), "200", PAGE("", ""));
    for (int i = 0; i < 4; i++) {
        kube_fixture_answer(kube_fixture_expect("watch=1"), "429", "");
    }
    kube_fixture_answer(expect_list(), "200", PAGE("", ""));
    kube_fixture_expect_inputs("begin lost begin ");
    kube_fixture_answer(kube_fixture_expect("watch=1"), "429\r\nRetry-After: 60", "");
    kube_fixture_open_stream(kube_fixture_expect("resourceVersion=10"));
    kube_fixture_expect_inputs("end ");
}

/* A page that has named the next, and has not ended. */
static struct arrival begin_page(struct arrival page, const char *next)
{
    kube_fixture_open_stream(page);
    kube_fixture_stream(
        page, arena_format(&scratch_arena,
                           "{\"metadata\":{\"resourceVersion\":\"10\",\"continue\":\"%s\"},"
                           "\"items\":[",
                           next));
    return page;
}

static void end_page(struct arrival page, const char *items)
{
    kube_fixture_stream(page, arena_format(&scratch_arena, "%s]}", items));
    kube_fixture_stream(page, "");
}

Test(reflector, two_pages_fly_at_most_and_the_watch_waits_for_the_slower)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    struct arrival first = begin_page(expect_list(), "b");
    struct arrival second = begin_page(kube_fixture_expect("continue=b"), "c");
    kube_fixture_expect_silence(50);
    end_page(second, NODE("n2", "2"));
    kube_fixture_answer(kube_fixture_expect("continue=c"), "200", PAGE("", NODE("n3", "3")));
    kube_fixture_expect_inputs("begin n2 n3 ");
    kube_fixture_expect_silence(50);
    end_page(first, NODE("n1", "1"));
    kube_fixture_open_stream(kube_fixture_expect("resourceVersion=10"));
    kube_fixture_expect_inputs("n1 end ");
}

Test(reflector, a_page_that_breaks_after_the_last_has_come_is_a_loss)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    struct arrival first = begin_page(expect_list(), "b");
    kube_fixture_answer(kube_fixture_expect("continue=b"), "200", PAGE("", NODE("n2", "2")));
    kube_fixture_expect_inputs("begin n2 ");
    kube_fixture_hang_up(first);
    cr_assert_null(strstr(expect_list().text, "continue"));
    kube_fixture_expect_inputs("lost begin ");
}

Test(reflector, a_page_that_is_refused_ends_the_one_before_it)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    struct arrival first = begin_page(expect_list(), "b");
    kube_fixture_answer(kube_fixture_expect("continue=b"), "410", "");
    struct arrival again = expect_list();
    kube_fixture_stream(first, NODE("stale", "1") ",");
    kube_fixture_answer(again, "200", PAGE("", NODE("n1", "1")));
    kube_fixture_open_stream(kube_fixture_expect("resourceVersion=10"));
    kube_fixture_expect_inputs("begin lost begin n1 end ");
}

Test(reflector, a_clean_end_is_renewed_from_the_bookmark_with_no_input)
{
    struct arrival watch = sync_no_nodes();
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n1", "11")) EVENT("DELETED", NODE("n1", "12"))
                                   EVENT("BOOKMARK", NODE("", "20")));
    kube_fixture_stream(watch, "");
    watch = kube_fixture_expect("resourceVersion=20");
    kube_fixture_open_stream(watch);
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n2", "21")));
    kube_fixture_expect_inputs("n1 -n1 n2 ");
}

Test(reflector, a_page_that_is_cut_is_asked_for_again_and_names_the_next_only_once)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    kube_fixture_answer(expect_list(), "200", PAGE("b", ""));
    struct arrival second = begin_page(kube_fixture_expect("continue=b"), "c");
    kube_fixture_answer(kube_fixture_expect("continue=c"), "200", PAGE("", NODE("n3", "3")));
    kube_fixture_expect_inputs("begin n3 ");
    kube_fixture_hang_up(second);
    kube_fixture_answer(kube_fixture_expect("continue=b"), "200", PAGE("c", NODE("n2", "2")));
    kube_fixture_open_stream(kube_fixture_expect("resourceVersion=10"));
    kube_fixture_expect_inputs("n2 end ");
}

Test(reflector, a_version_that_the_server_refuses_brings_a_fresh_list)
{
    kube_fixture_stream(sync_no_nodes(), EVENT("ERROR", "{\"kind\":\"Status\",\"code\":410}")
                                             EVENT("ADDED", NODE("late", "11")));
    kube_fixture_expect_inputs("lost ");
    kube_fixture_hang_up(sync_no_nodes());
    kube_fixture_answer(kube_fixture_expect("resourceVersion=10"), "410", "");
    expect_list();
    kube_fixture_expect_inputs("lost lost begin ");
    ASSERT_MENTIONS(buffer_string(&fixture.metrics), "node_warden_watch_restarts_total Node 1\n");
}

Test(reflector, a_cut_watch_resumes_from_its_last_whole_event)
{
    struct arrival watch = sync_no_nodes();
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n1", "11")) "{\"type\":\"ADD");
    kube_fixture_expect_inputs("n1 ");
    kube_fixture_hang_up(watch);
    watch = kube_fixture_expect("resourceVersion=11");
    kube_fixture_expect_inputs("lost ");
    kube_fixture_open_stream(watch);
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n2", "12")));
    kube_fixture_expect_inputs("n2 resumed ");
}

/* Returns the request for the server's version. */
static struct arrival suffer_a_long_break(void)
{
    kube_fixture_hang_up(sync_no_nodes());
    kube_fixture_answer(kube_fixture_expect("resourceVersion=10"), "503", "");
    kube_fixture_answer(kube_fixture_expect("resourceVersion=10"), "503", "");
    struct arrival check = kube_fixture_expect("limit=1");
    kube_fixture_expect_inputs("lost lost lost ");
    return check;
}

#define AT_VERSION(version) "{\"metadata\":{\"resourceVersion\":\"" version "\"},\"items\":[]}"

Test(reflector, after_a_long_break_a_pause_does_not_end_the_replay)
{
    kube_fixture_answer(suffer_a_long_break(), "200", AT_VERSION("100"));
    struct arrival watch = kube_fixture_expect("timeoutSeconds=1&resourceVersion=10");
    kube_fixture_open_stream(watch);
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n1", "99")));
    kube_fixture_expect_silence(600);
    kube_fixture_stream(watch, "");
    watch = kube_fixture_expect("timeoutSeconds=1&resourceVersion=99");
    kube_fixture_expect_inputs("n1 ");
    kube_fixture_open_stream(watch);
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n2", "100")));
    kube_fixture_expect_inputs("n2 resumed ");
}

Test(reflector, after_a_long_break_an_idle_kind_is_current_once_a_watch_brings_nothing)
{
    kube_fixture_answer(suffer_a_long_break(), "200", AT_VERSION("100"));
    struct arrival watch = kube_fixture_expect("timeoutSeconds=1&resourceVersion=10");
    kube_fixture_open_stream(watch);
    kube_fixture_expect_silence(600);
    kube_fixture_expect_inputs("");
    kube_fixture_stream(watch, "");
    cr_assert_null(strstr(kube_fixture_expect("resourceVersion=10").text, "timeoutSeconds=1&"));
    kube_fixture_expect_inputs("resumed ");
}

Test(reflector, a_server_whose_version_has_gone_back_is_listed_again)
{
    kube_fixture_answer(suffer_a_long_break(), "200", AT_VERSION("9"));
    expect_list();
    kube_fixture_expect_inputs("lost begin ");
}

Test(reflector, a_renewal_that_is_not_answered_becomes_a_poll_and_then_a_loss)
{
    struct arrival watch = sync_no_nodes();
    kube_fixture_stream(watch, EVENT("BOOKMARK", NODE("", "20")));
    kube_fixture_stream(watch, "");
    kube_fixture_expect("resourceVersion=20");
    kube_fixture_expect("timeoutSeconds=1&resourceVersion=20");
    kube_fixture_expect("limit=1");
    kube_fixture_expect_inputs("lost ");
    ASSERT_MENTIONS(buffer_string(&fixture.log), "stopped answering");
}

Test(reflector, retry_after_is_obeyed)
{
    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    struct arrival list = expect_list();
    int64_t refused_ms = system_now().monotonic_ms;
    kube_fixture_answer(list, "429\r\nRetry-After: 1", "");
    expect_list();
    cr_assert_geq(system_now().monotonic_ms - refused_ms, SECOND_MS);
}

Test(reflector, an_absent_kind_is_reported_once_and_picked_up_later)
{
    fixture.port.sync(fixture.port.self, KIND_BUDGET, false);
    kube_fixture_answer(expect_list(), "404", "404 page not found");
    kube_fixture_answer(kube_fixture_expect("limit=1"), "404", "404 page not found");
    struct arrival probe = kube_fixture_expect("limit=1");
    kube_fixture_expect_inputs("begin absent ");
    cr_assert_eq(strchr(buffer_string(&fixture.log), '\n') + 1,
                 fixture.log.bytes + fixture.log.length);

    kube_fixture_answer(probe, "200", PAGE("", ""));
    kube_fixture_answer(expect_list(), "200", PAGE("", ""));
    kube_fixture_open_stream(kube_fixture_expect("watch="));
    kube_fixture_expect_inputs("begin end ");
}

Test(reflector, nodes_are_never_absent_and_nor_is_a_forbidden_kind)
{
    fixture.port.sync(fixture.port.self, KIND_BUDGET, false);
    kube_fixture_answer(expect_list(), "403", "");
    kube_fixture_expect_inputs("begin lost ");
    ASSERT_MENTIONS(buffer_string(&fixture.log),
                    "list,watch noderemediationbudgets.warden.scality.com");
    kube_fixture_expect("noderemediationbudgets");

    fixture.port.sync(fixture.port.self, KIND_NODE, false);
    kube_fixture_answer(kube_fixture_expect("/nodes?"), "404", "");
    kube_fixture_expect_inputs("begin begin lost ");
}

static void sync_again(const struct input *input)
{
    fixture.on_input = NULL;
    fixture.port.sync(fixture.port.self, input->kind, false);
}

Test(reflector, a_sync_from_within_the_sink_drops_the_rest_of_the_old_stream)
{
    struct arrival watch = sync_no_nodes();
    fixture.on_input = sync_again;
    kube_fixture_stream(watch, EVENT("ADDED", NODE("n1", "11")) EVENT("ADDED", NODE("n2", "12")));
    kube_fixture_stream(watch, "");
    expect_list();
    kube_fixture_expect_inputs("n1 begin ");
}
