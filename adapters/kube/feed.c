#include "adapters/kube/feed.h"

#include "adapters/codec/api/http_status.h"
#include "adapters/system/clock.h"
#include "core/base/memory.h"

enum {
    ERROR_BODY_BYTES_MAX = 65536,
};

struct feed {
    struct transfer transfer;
    struct multiplexer *multiplexer;
    enum kind kind;
    enum stream_type type;
    struct feed_listener listener;
    struct stream *stream; /* Once it is answered with 200. */
    int64_t heard_ms;
    bool failed; /* Then the next two say why. */
    struct error error;
    struct api_status failure; /* Without its strings. */
};

static void note_failure(struct feed *feed, const struct api_status *status)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    feed->failed = true;
    feed->failure =
        (struct api_status){.code = status->code, .retry_after_ms = status->retry_after_ms};
    error_set(&feed->error, "%s", api_status_describe(&arena, status));
}

static void on_item(void *context, const struct stream_item *item)
{
    struct feed *feed = context;
    if (item->type == STREAM_FAILURE) {
        note_failure(feed, &item->failure);
    } else if (!feed->failed) {
        feed->listener.accept(feed->listener.context, item);
    }
}

/* An idle watch sends its headers and then nothing, so the body is too late to learn of it. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is curl's. */
static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct feed *feed = context;
    bool ends_headers = size * count <= 2 && (line[0] == '\r' || line[0] == '\n');
    if (!ends_headers || feed->stream != NULL || transfer_status(&feed->transfer) != HTTP_OK) {
        return size * count;
    }
    transfer_count(&feed->transfer);
    feed->heard_ms = system_now().monotonic_ms;
    feed->stream =
        stream_new(feed->kind, feed->type, transfer_response(&feed->transfer).content_type,
                   (struct stream_sink){feed, on_item}, &feed->error);
    if (feed->stream == NULL) {
        feed->failed = true;
        return CURL_WRITEFUNC_ERROR;
    }
    feed->listener.answered(feed->listener.context);
    return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct feed *feed = context;
    if (feed->stream == NULL) {
        return transfer_gather(&feed->transfer, bytes, size * count);
    }
    feed->heard_ms = system_now().monotonic_ms;
    if (!stream_feed(feed->stream, bytes, size * count, &feed->error)) {
        feed->failed = true;
    }
    return feed->failed ? CURL_WRITEFUNC_ERROR : size * count;
}

static void judge(struct feed *feed, CURLcode code)
{
    if (feed->failed) {
        return;
    }
    if (code != CURLE_OK) {
        feed->failed = true;
        error_set(&feed->error, "%s", transfer_failure(&feed->transfer, code));
    } else if (feed->stream == NULL) {
        CLEANUP(arena_fini) struct arena arena = {0};
        struct api_response response = transfer_response(&feed->transfer);
        struct api_status status = api_status_decode(&arena, &response);
        note_failure(feed, &status);
    } else if (!stream_finish(feed->stream, &feed->error)) {
        feed->failed = true;
    }
}

static void on_finished(struct transfer *transfer, CURLcode code)
{
    struct feed *feed = CONTAINER_OF(transfer, struct feed, transfer);
    if (feed->type == STREAM_LIST) {
        transfer_account(transfer);
    } else {
        transfer_count(transfer);
    }
    judge(feed, code);
    struct error cause = feed->error; /* The listener may free the feed. */
    struct feed_end end = {!feed->failed, feed->failure.code, cause.message,
                           feed->failure.retry_after_ms};
    feed->listener.ended(feed->listener.context, &end);
}

struct feed *feed_new(struct multiplexer *multiplexer, enum kind kind, enum stream_type type,
                      struct api_request request, struct feed_listener listener)
{
    struct feed *feed = memory_new(sizeof *feed);
    *feed = (struct feed){.multiplexer = multiplexer,
                          .kind = kind,
                          .type = type,
                          .listener = listener,
                          .heard_ms = system_now().monotonic_ms};
    struct transfer *transfer = &feed->transfer;
    transfer_init(transfer, multiplexer->client, NULL, request, 0);
    transfer->body_bytes_max = ERROR_BODY_BYTES_MAX;
    transfer->finished = on_finished;
    curl_easy_setopt(transfer->handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(transfer->handle, CURLOPT_HEADERDATA, feed);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer->handle, CURLOPT_WRITEDATA, feed);
    multiplexer_add(multiplexer, transfer);
    return feed;
}

void feed_free(struct feed *feed)
{
    if (feed == NULL) {
        return;
    }
    multiplexer_remove(feed->multiplexer, &feed->transfer);
    transfer_fini(&feed->transfer);
    stream_free(feed->stream);
    free(feed);
}

bool feed_is_answered(const struct feed *feed)
{
    return feed->stream != NULL;
}

int64_t feed_heard_ms(const struct feed *feed)
{
    return feed->heard_ms;
}
