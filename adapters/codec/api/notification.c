#include "adapters/codec/api/notification.h"

#include "adapters/codec/json/tree.h"
#include "adapters/system/escape.h"
#include "core/model/timestamp.h"

/* Slack acts on <!channel> and <links> wherever they stand. Mattermost also acts on a bare @channel
 * and on Markdown, except between backticks. */
static void append_as_code(struct buffer *out, const char *text)
{
    CLEANUP(buffer_fini) struct buffer line = {0};
    escape_for_terminal(&line, text);
    buffer_append_string(out, "`");
    for (const char *next = buffer_string(&line); *next != '\0'; next++) {
        if (*next == '&' || *next == '<' || *next == '>') {
            buffer_append_string(out, *next == '&' ? "&amp;" : *next == '<' ? "&lt;" : "&gt;");
        } else {
            buffer_append(out, *next == '`' ? "'" : next, 1);
        }
    }
    buffer_append_string(out, "`");
}

static void append_part(struct buffer *out, const char *before, const char *text)
{
    if (text[0] != '\0') {
        buffer_append_string(out, before);
        append_as_code(out, text);
    }
}

static void append_notice(struct buffer *out, const struct notice *notice)
{
    buffer_format(out, "%s %s", timestamp_format(notice->time_ms, 0).text,
                  notice_names(notice->type).phrase);
    append_part(out, " on node ", notice->node);
    buffer_format(out, " (%s", notice->reason);
    append_part(out, ", by ", notice->name);
    buffer_append_string(out, ")");
    append_part(out, ": ", notice->message);
}

static json_t *slack_body(const struct digest *digest)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    const char *separator = " ";
    buffer_append_string(&text, "node-warden:");
    for (enum notice_type type = 0; digest->total > 1 && type < NOTICE_TYPE_COUNT; type++) {
        if (digest->counts[type] > 0) {
            buffer_format(&text, "%s%zu × %s", separator, digest->counts[type],
                          notice_names(type).phrase);
            separator = ", ";
        }
    }
    for (size_t i = 0; i < digest->notice_count; i++) {
        buffer_append_string(&text, digest->total > 1 ? "\n• " : " ");
        append_notice(&text, &digest->notices[i]);
    }
    if (digest->total > digest->notice_count) {
        buffer_format(&text, "\n%zu more are not listed: see `kubectl get noderepairs`.",
                      digest->total - digest->notice_count);
    }
    return json_pack("{so sb sb}", "text", json_from_string(buffer_string(&text)), "unfurl_links",
                     false, "unfurl_media", false);
}

static json_t *json_body(const struct digest *digest)
{
    json_t *counts = json_object();
    for (enum notice_type type = 0; type < NOTICE_TYPE_COUNT; type++) {
        json_put(counts, notice_names(type).key, json_integer((json_int_t)digest->counts[type]));
    }
    json_t *notices = json_array();
    for (size_t i = 0; i < digest->notice_count; i++) {
        const struct notice *notice = &digest->notices[i];
        json_t *item = json_add_object(notices);
        json_put_string(item, "type", notice_names(notice->type).key);
        json_put_string(item, "time", timestamp_format(notice->time_ms, 0).text);
        json_put_string(item, "node", notice->node);
        json_put_string(item, "kind", notice->kind);
        json_put_string(item, "name", notice->name);
        json_put_string(item, "reason", notice->reason);
        json_put_string(item, "message", notice->message);
    }
    return json_pack("{si sI so so}", "version", 1, "total", (json_int_t)digest->total, "counts",
                     counts, "notifications", notices);
}

void notification_encode(struct buffer *out, const struct digest *digest,
                         enum notification_format format)
{
    json_auto_t *body = format == NOTIFICATION_SLACK ? slack_body(digest) : json_body(digest);
    json_print(out, body);
}
