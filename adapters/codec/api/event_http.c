#include "adapters/codec/api/event_http.h"

#include <inttypes.h>

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/json/tree.h"
#include "core/model/timestamp.h"

#define EVENT_API_VERSION "events.k8s.io/v1"
#define EVENT_CONTROLLER "warden.scality.com/node-warden"

/* Of the two namespaces that may hold the Events of a cluster-scoped object, the usual one. */
#define EVENT_NAMESPACE "default"

enum {
    NOTE_BYTES_MAX = 1024,
    FIELD_BYTES_MAX = 128,
    STEM_BYTES_MAX = 180, /* Leaves room, in a name of 253, for three numbers. */
};

/* The UTF-8 is repaired before the text is cut, as that can lengthen it. */
static void put_fitted(json_t *body, const char *key, const char *text, size_t max_bytes)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *valid = utf8_repair(&arena, text, strlen(text));
    json_put(body, key, json_stringn(valid, string_fit(valid, max_bytes)));
}

/* The object's name, made into one valid label of a DNS subdomain wherever it is cut. */
static void append_stem(struct buffer *name, const char *object)
{
    for (; *object != '\0' && name->length < STEM_BYTES_MAX; object++) {
        if ((*object >= 'a' && *object <= 'z') || (*object >= '0' && *object <= '9')) {
            buffer_append(name, object, 1);
        } else if (name->length > 0) {
            buffer_append_string(name, "-");
        }
    }
    while (name->length > 0 && name->bytes[name->length - 1] == '-') {
        buffer_truncate(name, name->length - 1);
    }
    buffer_append_string(name, name->length > 0 ? "" : "event");
}

static json_t *metadata_of(const struct event *event, const char *instance, uint64_t sequence)
{
    CLEANUP(buffer_fini) struct buffer name = {0};
    append_stem(&name, event->regarding.name);
    buffer_format(&name, ".%" PRIx64 "-%" PRIx32 "-%" PRIx64, (uint64_t)event->time_ms,
                  (uint32_t)string_hash(instance), sequence);
    return json_pack("{ssss}", "name", name.bytes, "namespace", EVENT_NAMESPACE);
}

/* `kubectl describe` finds an Event by kind, name and uid, and only if it gives no namespace. */
static json_t *reference_to_json(const struct reference *reference)
{
    const struct kind_names *names = kind_names(reference->kind);
    json_t *json = json_pack("{ssss}", "apiVersion", names->api_version, "kind", names->kind);
    json_put_string(json, "name", reference->name);
    json_put_string(json, "uid", reference->uid);
    return json;
}

struct api_request event_encode(const struct event *event, const char *instance, uint64_t sequence)
{
    json_t *body = json_pack("{ssss}", "apiVersion", EVENT_API_VERSION, "kind", "Event");
    json_put(body, "metadata", metadata_of(event, instance, sequence));
    json_put(body, "regarding", reference_to_json(&event->regarding));
    json_put_string(body, "eventTime", timestamp_format(event->time_ms, 6).text);
    json_put_string(body, "type", event->warning ? "Warning" : "Normal");
    json_put_string(body, "reportingController", EVENT_CONTROLLER);
    put_fitted(body, "reportingInstance", instance, FIELD_BYTES_MAX);
    put_fitted(body, "reason", event->reason, FIELD_BYTES_MAX);
    put_fitted(body, "action", event->action, FIELD_BYTES_MAX);
    put_fitted(body, "note", event->note, NOTE_BYTES_MAX);

    struct api_path path = {EVENT_API_VERSION, EVENT_NAMESPACE, .plural = "events"};
    struct api_request http = api_request_new(path, 0);
    http.accept = ACCEPT_METADATA;
    return api_request_write(http, "POST", MEDIA_JSON, body);
}
