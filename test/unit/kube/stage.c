#include "test/unit/kube/stage.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "adapters/system/clock.h"
#include "test/unit/kube/scratch.h"

#define PATIENCE_MS (30 * SECOND_MS)
#define JSON_HEAD "HTTP/1.1 %s\r\nContent-Type: application/json\r\n"

struct stage stage;
static int listener;
static struct {
    int socket;
    struct buffer received;
} peers[64];

static void on_input(void *context, const struct input *input)
{
    (void)context;
    static const char *const WORDS[] = {[INPUT_SYNC_BEGIN] = "begin",
                                        [INPUT_SYNC_END] = "end",
                                        [INPUT_WATCH_LOST] = "lost",
                                        [INPUT_KIND_ABSENT] = "absent"};
    static const char *const OUTCOMES[] = {"done",     "conflict", "gone",
                                           "rejected", "deferred", "unknown"};
    if (input->type == INPUT_REPLY) {
        buffer_format(&stage.inputs, "%d:%s ", (int)input->reply->id,
                      OUTCOMES[input->reply->outcome]);
    } else if (input->type == INPUT_UPSERT_NODE) {
        buffer_format(&stage.inputs, "%s ", input->node->name);
    } else if (input->type == INPUT_DELETE) {
        buffer_format(&stage.inputs, "-%s ", input->name);
    } else {
        cr_assert_lt(input->type, COUNT_OF(WORDS));
        buffer_format(&stage.inputs, "%s ", WORDS[input->type]);
    }
    if (stage.on_input != NULL) {
        stage.on_input(input);
    }
}

static void on_notice(void *self, const struct notice *notice)
{
    (void)self;
    buffer_append_text(&stage.log, notice->message);
    for (size_t i = 0; i < NOTICE_FIELDS_MAX && notice->fields[i].key != NULL; i++) {
        buffer_format(&stage.log, " %s", notice->fields[i].value);
    }
    buffer_append_text(&stage.log, "\n");
}

static void on_record(void *self, const struct metric *metric, struct metric_labels labels,
                      double value)
{
    (void)self;
    buffer_append_text(&stage.metrics, metric->name);
    for (size_t i = 0; i < METRIC_LABELS_MAX && metric->labels[i] != NULL; i++) {
        buffer_format(&stage.metrics, " %s", labels.values[i]);
    }
    buffer_format(&stage.metrics, " %g\n", value);
}

void stage_init(void)
{
    scratch_enter();
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    cr_assert(listener >= 0 && bind(listener, (void *)&address, length) == 0 &&
              listen(listener, COUNT_OF(peers)) == 0 &&
              getsockname(listener, (void *)&address, &length) == 0);
    scratch_write_kubeconfig(
        arena_format(&scratch_arena, "server: 'http://127.0.0.1:%d'", ntohs(address.sin_port)), "");
    struct error error;
    stage.client =
        kube_client_new((struct kube_source){"config", NULL}, (struct log_port){NULL, on_notice},
                        (struct metrics_port){.record = on_record}, &error);
    cr_assert_not_null(stage.client, "%s", error.message);
    stage.cluster = kube_cluster_new(stage.client, "test");
    stage.port = kube_cluster_port(stage.cluster);
}

void stage_fini(void)
{
    kube_cluster_free(stage.cluster);
    kube_client_free(stage.client);
    for (size_t i = 0; i < stage.connections; i++) {
        buffer_fini(&peers[i].received);
    }
    buffer_fini(&stage.inputs);
    buffer_fini(&stage.log);
    buffer_fini(&stage.metrics);
    scratch_leave();
}

static void turn(void)
{
    stage.port.wait(stage.port.self, system_now().monotonic_ms + 2,
                    (struct input_sink){NULL, on_input});
    for (int socket = 0; (socket = accept(listener, NULL, NULL)) >= 0;) {
        cr_assert_lt(stage.connections, COUNT_OF(peers));
        peers[stage.connections++].socket = socket;
    }
    for (size_t i = 0; i < stage.connections; i++) {
        char bytes[4096];
        ssize_t length = recv(peers[i].socket, bytes, sizeof bytes, MSG_DONTWAIT);
        buffer_append(&peers[i].received, bytes, length > 0 ? (size_t)length : 0);
    }
}

static bool is_whole(const char *request)
{
    const char *body = strstr(request, "\r\n\r\n");
    const char *length = strstr(request, "Content-Length:");
    return body != NULL &&
           (length == NULL || strlen(body + 4) == strtoul(strchr(length, ' '), NULL, 10));
}

struct arrival stage_expect(const char *part_of_request)
{
    for (int64_t until_ms = system_now().monotonic_ms + PATIENCE_MS;; turn()) {
        for (size_t i = 0; i < stage.connections; i++) {
            const char *text = buffer_text(&peers[i].received);
            if (is_whole(text) && strstr(text, part_of_request) != NULL) {
                struct arrival arrival = {peers[i].socket, arena_text(&scratch_arena, text)};
                buffer_fini(&peers[i].received);
                return arrival;
            }
        }
        cr_assert_lt(system_now().monotonic_ms, until_ms, "no request with %s", part_of_request);
    }
}

void stage_expect_silence(int64_t duration_ms)
{
    int64_t until_ms = system_now().monotonic_ms + duration_ms;
    do {
        turn();
        for (size_t i = 0; i < stage.connections; i++) {
            cr_assert_str_empty(buffer_text(&peers[i].received));
        }
    } while (system_now().monotonic_ms < until_ms);
}

void stage_expect_inputs(const char *inputs)
{
    int64_t until_ms = system_now().monotonic_ms + PATIENCE_MS;
    while (stage.inputs.length < strlen(inputs) && system_now().monotonic_ms < until_ms) {
        turn();
    }
    cr_assert(text_equal(buffer_text(&stage.inputs), inputs), "wanted \"%s\", got \"%s\"", inputs,
              buffer_text(&stage.inputs));
    buffer_fini(&stage.inputs);
}

void stage_answer(struct arrival arrival, const char *head, const char *body)
{
    cr_assert_gt(dprintf(arrival.connection, JSON_HEAD "Content-Length: %zu\r\n\r\n%s", head,
                         strlen(body), body),
                 0);
}

void stage_open_stream(struct arrival arrival)
{
    cr_assert_gt(dprintf(arrival.connection, JSON_HEAD "Transfer-Encoding: chunked\r\n\r\n", "200"),
                 0);
}

void stage_stream(struct arrival arrival, const char *piece)
{
    cr_assert_gt(dprintf(arrival.connection, "%zx\r\n%s\r\n", strlen(piece), piece), 0);
}

void stage_hang_up(struct arrival arrival)
{
    shutdown(arrival.connection, SHUT_RDWR);
}
