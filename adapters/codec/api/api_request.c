#include "adapters/codec/api/api_request.h"

#include <string.h>

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/json/tree.h"
#include "core/io/request.h"

#define FIELD_MANAGER "node-warden"

static void append_segment(struct buffer *path, const char *segment)
{
    if (segment != NULL) {
        buffer_append_string(path, "/");
        request_path_escape(path, segment);
    }
}

struct api_request api_request_new(struct api_path path, int64_t timeout_ms)
{
    struct api_request request = {"GET", .accept = MEDIA_JSON, .timeout_ms = timeout_ms};
    const char *slash = strchr(path.api_version, '/');
    append_segment(&request.path, slash != NULL ? "apis" : "api");
    if (slash != NULL) {
        CLEANUP(buffer_fini) struct buffer group = {0};
        buffer_append(&group, path.api_version, (size_t)(slash - path.api_version));
        append_segment(&request.path, buffer_string(&group));
    }
    append_segment(&request.path, slash != NULL ? slash + 1 : path.api_version);
    append_segment(&request.path, path.namespace != NULL ? "namespaces" : NULL);
    append_segment(&request.path, path.namespace);
    append_segment(&request.path, path.plural);
    append_segment(&request.path, path.name);
    append_segment(&request.path, path.subresource);
    return request;
}

struct api_request api_request_of_kind(enum kind kind, const char *name, const char *subresource,
                                       int64_t timeout_ms)
{
    const struct kind_names *names = kind_names(kind);
    return api_request_new(
        (struct api_path){names->api_version, NULL, names->plural, name, subresource}, timeout_ms);
}

void api_request_fini(struct api_request *request)
{
    buffer_fini(&request->path);
    buffer_fini(&request->body);
}

struct api_request api_request_with_body(struct api_request request, const char *method,
                                         const char *content_type, const char *body)
{
    request.method = method;
    request.content_type = content_type;
    buffer_append_string(&request.body, body);
    return request;
}

struct api_request api_request_read(struct api_request request)
{
    buffer_format(&request.path, "?timeout=%gs",
                  (double)max_i64(request.timeout_ms, REQUEST_TIMEOUT_MS) / SECOND_MS);
    return request;
}

struct api_request api_request_write(struct api_request request, const char *method,
                                     const char *content_type, json_t *body)
{
    request = api_request_with_body(api_request_read(request), method, content_type, "");
    buffer_append_string(&request.path, "&fieldManager=" FIELD_MANAGER);
    json_print(&request.body, body);
    json_decref(body);
    return request;
}

bool request_version_is_exact(const char *resource_version)
{
    /* The server reads it as a number, so "00" is as bad as "0". */
    return resource_version[strspn(resource_version, "0")] != '\0';
}

void request_path_escape(struct buffer *path, const char *text)
{
    static const char UNRESERVED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    bool climbs = string_equal(text, ".") || string_equal(text, "..");
    while (*text != '\0') {
        size_t plain = climbs ? 0 : strspn(text, UNRESERVED);
        buffer_append(path, text, plain);
        text += plain;
        if (*text != '\0') {
            buffer_format(path, "%%%02X", (unsigned char)*text++);
        }
    }
}

void request_path_parameter(struct buffer *path, const char *name, const char *value)
{
    if (value != NULL && value[0] != '\0') {
        buffer_format(path, "&%s=", name);
        request_path_escape(path, value);
    }
}
