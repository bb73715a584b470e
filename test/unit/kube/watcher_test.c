#include <criterion/criterion.h>

#include "adapters/system/clock.h"
#include "test/unit/kube/scratch.h"
#include "test/unit/kube/stage.h"

#define NODE(name, version) \
    "{\"metadata\":{\"name\":\"" name "\",\"resourceVersion\":\"" version "\"}}"
#define PAGE(next, items) \
    "{\"metadata\":{\"resourceVersion\":\"10\",\"continue\":\"" next "\"},\"items\":[" items "]}"
#define EVENT(type, object) "{\"type\":\"" type "\",\"object\":" object "}\n"

TestSuite(watcher, .init = stage_init, .fini = stage_fini, .timeout = 120);

static struct arrival expect_list(void)
{
    struct arrival list = stage_expect("limit=500");
    cr_assert_null(strstr(list.text, "resourceVersion"));
    return list;
}

static struct arrival sync_no_nodes(void)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    stage_answer(expect_list(), "200", PAGE("", ""));
    struct arrival watch = stage_expect("resourceVersion=10");
    stage_open_stream(watch);
    stage_expect_inputs("begin end ");
    return watch;
}

Test(watcher, a_sync_ends_only_after_every_page_and_the_answer_to_the_watch)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    stage_answer(expect_list(), "200", PAGE("a+b", NODE("n1", "99")));
    stage_answer(stage_expect("continue=a%2Bb"), "200", PAGE("", NODE("n2", "98")));
    struct arrival watch = stage_expect("resourceVersion=10");
    stage_expect_inputs("begin n1 n2 ");
    stage_open_stream(watch);
    stage_expect_inputs("end ");
    cr_assert_eq(stage.connections, 1);
}

/* A page that has named the next, and has not ended. */
static struct arrival begin_page(struct arrival page, const char *next)
{
    stage_open_stream(page);
    stage_stream(page,
                 arena_format(&scratch_arena,
                              "{\"metadata\":{\"resourceVersion\":\"10\",\"continue\":\"%s\"},"
                              "\"items\":[",
                              next));
    return page;
}

static void end_page(struct arrival page, const char *items)
{
    stage_stream(page, arena_format(&scratch_arena, "%s]}", items));
    stage_stream(page, "");
}

Test(watcher, two_pages_fly_at_most_and_the_watch_waits_for_the_slower)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    struct arrival first = begin_page(expect_list(), "b");
    struct arrival second = begin_page(stage_expect("continue=b"), "c");
    stage_expect_silence(50);
    end_page(second, NODE("n2", "2"));
    stage_answer(stage_expect("continue=c"), "200", PAGE("", NODE("n3", "3")));
    stage_expect_inputs("begin n2 n3 ");
    stage_expect_silence(50);
    end_page(first, NODE("n1", "1"));
    stage_open_stream(stage_expect("resourceVersion=10"));
    stage_expect_inputs("n1 end ");
}

Test(watcher, a_page_that_breaks_after_the_last_has_come_is_a_loss)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    struct arrival first = begin_page(expect_list(), "b");
    stage_answer(stage_expect("continue=b"), "200", PAGE("", NODE("n2", "2")));
    stage_expect_inputs("begin n2 ");
    stage_hang_up(first);
    cr_assert_null(strstr(expect_list().text, "continue"));
    stage_expect_inputs("lost begin ");
}

Test(watcher, a_page_that_is_refused_ends_the_one_before_it)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    struct arrival first = begin_page(expect_list(), "b");
    stage_answer(stage_expect("continue=b"), "410", "");
    struct arrival again = expect_list();
    stage_stream(first, NODE("stale", "1") ",");
    stage_answer(again, "200", PAGE("", NODE("n1", "1")));
    stage_open_stream(stage_expect("resourceVersion=10"));
    stage_expect_inputs("begin lost begin n1 end ");
}

Test(watcher, a_clean_end_is_renewed_from_the_bookmark_with_no_input)
{
    struct arrival watch = sync_no_nodes();
    stage_stream(watch, EVENT("ADDED", NODE("n1", "11")) EVENT("DELETED", NODE("n1", "12"))
                            EVENT("BOOKMARK", NODE("", "20")));
    stage_stream(watch, "");
    watch = stage_expect("resourceVersion=20");
    stage_open_stream(watch);
    stage_stream(watch, EVENT("ADDED", NODE("n2", "21")));
    stage_expect_inputs("n1 -n1 n2 ");
}

Test(watcher, any_other_end_is_a_loss_and_brings_a_fresh_list)
{
    stage_stream(sync_no_nodes(), EVENT("ERROR", "{\"kind\":\"Status\",\"code\":410}")
                                      EVENT("ADDED", NODE("late", "11")));
    stage_expect_inputs("lost ");
    stage_hang_up(sync_no_nodes());
    stage_expect_inputs("lost ");
    struct arrival watch = sync_no_nodes();
    stage_stream(watch, "{\"type\":\"ADD");
    stage_stream(watch, "");
    expect_list();
    stage_expect_inputs("lost begin ");
    ASSERT_MENTIONS(buffer_text(&stage.metrics), "node_warden_watch_restarts_total Node 1\n");
}

Test(watcher, a_renewal_that_is_never_answered_is_a_loss)
{
    struct arrival watch = sync_no_nodes();
    stage_stream(watch, EVENT("BOOKMARK", NODE("", "20")));
    stage_stream(watch, "");
    stage_expect("resourceVersion=20");
    stage_expect_inputs("lost ");
    ASSERT_MENTIONS(buffer_text(&stage.log), "stopped answering");
}

Test(watcher, retry_after_is_obeyed)
{
    stage.port.sync(stage.port.self, KIND_NODE);
    struct arrival list = expect_list();
    int64_t refused_ms = system_now().monotonic_ms;
    stage_answer(list, "429\r\nRetry-After: 1", "");
    expect_list();
    cr_assert_geq(system_now().monotonic_ms - refused_ms, SECOND_MS);
}

Test(watcher, an_absent_kind_is_reported_once_and_picked_up_later)
{
    stage.port.sync(stage.port.self, KIND_BUDGET);
    stage_answer(expect_list(), "404", "404 page not found");
    stage_answer(stage_expect("limit=1"), "404", "404 page not found");
    struct arrival probe = stage_expect("limit=1");
    stage_expect_inputs("begin absent ");
    cr_assert_eq(strchr(buffer_text(&stage.log), '\n') + 1, stage.log.bytes + stage.log.length);

    stage_answer(probe, "200", PAGE("", ""));
    stage_answer(expect_list(), "200", PAGE("", ""));
    stage_open_stream(stage_expect("watch="));
    stage_expect_inputs("begin end ");
}

Test(watcher, nodes_are_never_absent_and_nor_is_a_forbidden_kind)
{
    stage.port.sync(stage.port.self, KIND_BUDGET);
    stage_answer(expect_list(), "403", "");
    stage_expect_inputs("begin lost ");
    ASSERT_MENTIONS(buffer_text(&stage.log),
                    "list,watch noderemediationbudgets.warden.scality.com");
    stage_expect("noderemediationbudgets");

    stage.port.sync(stage.port.self, KIND_NODE);
    stage_answer(stage_expect("/nodes?"), "404", "");
    stage_expect_inputs("begin begin lost ");
}

static void sync_again(const struct input *input)
{
    stage.on_input = NULL;
    stage.port.sync(stage.port.self, input->kind);
}

Test(watcher, a_sync_from_within_the_sink_drops_the_rest_of_the_old_stream)
{
    struct arrival watch = sync_no_nodes();
    stage.on_input = sync_again;
    stage_stream(watch, EVENT("ADDED", NODE("n1", "11")) EVENT("ADDED", NODE("n2", "12")));
    stage_stream(watch, "");
    expect_list();
    stage_expect_inputs("n1 begin ");
}
