#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "adapters/codec/api/event_http.h"
#include "adapters/codec/api/request_http.h"
#include "adapters/codec/json/tree.h"
#include "core/model/syntax.h"

#define WRITE "?timeout=5s&fieldManager=node-warden"
#define POLICIES "/apis/warden.scality.com/v1alpha1/noderemediationpolicies"
#define LEASES "/apis/coordination.k8s.io/v1/namespaces/ns/leases"

/* The expected text has apostrophes for quotation marks. */
static void expect(struct api_request request, const char *expected)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text, "%s %s", request.method, request.path.bytes);
    if (request.content_type != NULL) {
        buffer_format(&text, " %s %s", request.content_type, request.body.bytes);
    }
    for (char *mark = text.bytes; (mark = strchr(mark, '"')) != NULL;) {
        *mark = '\'';
    }
    api_request_fini(&request);
    cr_assert_str_eq(text.bytes, expected);
}

Test(request, a_node_patch_names_its_version_and_only_what_changes)
{
    struct taint taints[] = {{"theirs", "v", "NoExecute", 1000},
                             {"ours", "", "NoSchedule", TIME_UNSET}};
    struct request request = {.type = REQUEST_PATCH_NODE,
                              .target = {KIND_NODE, "n1", "7"},
                              .patch = {.sets_taints = true, .taints = {taints, 2}}};
    expect(request_encode(&request),
           "PATCH /api/v1/nodes/n1" WRITE
           "&fieldValidation=Ignore application/strategic-merge-patch+json "
           "{'metadata':{'resourceVersion':'7'},'spec':{'taints':["
           "{'key':'theirs','value':'v','effect':'NoExecute','timeAdded':'1970-01-01T00:00:01Z'},"
           "{'key':'ours','effect':'NoSchedule'}]}}");

    request.patch = (struct node_patch){.labels = {&(struct pair){"a", ""}, 1},
                                        .annotations = {&(struct pair){"b", NULL}, 1}};
    expect(request_encode(&request),
           "PATCH /api/v1/nodes/n1" WRITE
           "&fieldValidation=Ignore application/strategic-merge-patch+json "
           "{'metadata':{'resourceVersion':'7','labels':{'a':''},'annotations':{'b':null}}}");

    CLEANUP(api_request_fini) struct api_request http = request_encode(&request);
    cr_assert_not_null(strstr(http.accept, "as=PartialObjectMetadata;"));
}

Test(request, an_unguarded_write_is_a_bug, .signal = SIGABRT)
{
    (void)fclose(stderr);
    request_encode(&(struct request){.type = REQUEST_PATCH_NODE, .target = {KIND_NODE, "n", "0"}});
}

Test(request, finalizers_and_status_are_guarded_too)
{
    struct request request = {.type = REQUEST_SET_FINALIZERS, .target = {KIND_POLICY, "p", "7"}};
    request.finalizers = (struct string_list){0};
    expect(request_encode(&request), "PATCH " POLICIES "/p" WRITE " application/merge-patch+json "
                                     "{'metadata':{'resourceVersion':'7','finalizers':[]}}");

    request.type = REQUEST_WRITE_STATUS;
    request.status = (struct status){.counts = {&(struct status_count){"heldCount", 0}, 1}};
    expect(request_encode(&request),
           "PATCH " POLICIES "/p/status" WRITE " application/json-patch+json "
           "[{'op':'replace','path':'/metadata/resourceVersion','value':'7'},"
           "{'op':'add','path':'/status','value':{'heldCount':0}}]");
}

Test(request, a_lease_is_read_created_and_updated)
{
    struct request request = {.type = REQUEST_GET_LEASE,
                              .lease = {"ns", "l", "", "me", 15, TIME_UNSET, 2000, 0}};
    expect(request_encode(&request), "GET " LEASES "/l?timeout=5s");
    request.type = REQUEST_PUT_LEASE;
    expect(request_encode(&request),
           "POST " LEASES WRITE " application/json {'apiVersion':'coordination.k8s.io/v1',"
           "'kind':'Lease','metadata':{'namespace':'ns','name':'l'},'spec':{'holderIdentity':'me',"
           "'leaseDurationSeconds':15,'renewTime':'1970-01-01T00:00:02.000000Z'}}");
    request.lease = (struct lease){"ns", "l", "7", "", 1, TIME_UNSET, TIME_UNSET, 3, NULL};
    expect(request_encode(&request),
           "PUT " LEASES "/l" WRITE " application/json {'apiVersion':'coordination.k8s.io/v1',"
           "'kind':'Lease','metadata':{'namespace':'ns','name':'l','resourceVersion':'7'},"
           "'spec':{'leaseDurationSeconds':1,'leaseTransitions':3}}");
}

Test(request, text_from_the_cluster_cannot_change_a_path)
{
    expect(request_encode_list(KIND_NODE, 500, ""), "GET /api/v1/nodes?limit=500");
    expect(request_encode_list(KIND_POLICY, 5, "a+b/é=&"),
           "GET " POLICIES "?limit=5&continue=a%2Bb%2F%C3%A9%3D%26");
    expect(request_encode_watch(KIND_NODE, "7 #", 60),
           "GET /api/v1/nodes?watch=1&allowWatchBookmarks=true&timeoutSeconds=60"
           "&resourceVersion=7%20%23");
    expect(request_encode(&(struct request){.type = REQUEST_GET_LEASE, .lease = {"ns", ".."}}),
           "GET " LEASES "/%2E%2E?timeout=5s");
}

static json_t *event_body(const char *name, const char *note, const char *instance,
                          uint64_t sequence)
{
    struct event event = {{KIND_NODE, name, "u"}, true, "Why", "Act", note, 1500};
    CLEANUP(api_request_fini) struct api_request http = event_encode(&event, instance, sequence);
    cr_assert_str_eq(http.path.bytes, "/apis/events.k8s.io/v1/namespaces/default/events" WRITE);
    return json_loads(http.body.bytes, 0, NULL);
}

static const char *name_of(const json_t *body)
{
    return json_string_at(json_object_get(body, "metadata"), "name");
}

Test(event, has_what_the_server_and_kubectl_describe_need)
{
    json_auto_t *body = event_body("n1", "note", "me", 1);
    json_auto_t *regarding =
        json_pack("{ssssssss}", "apiVersion", "v1", "kind", "Node", "name", "n1", "uid", "u");
    cr_assert(json_equal(json_object_get(body, "regarding"), regarding));
    cr_assert_str_eq(json_string_at(body, "eventTime"), "1970-01-01T00:00:01.500000Z");
    cr_assert_str_eq(json_string_at(body, "type"), "Warning");
    cr_assert_str_eq(json_string_at(body, "reportingInstance"), "me");
}

Test(event, names_are_valid_and_differ_by_process_and_sequence)
{
    char longest[254] = {0};
    memset(longest, 'a', sizeof longest - 1);
    longest[179] = '.';
    const char *objects[] = {"n1", "a.b-c", "--", "Ünï:code", longest};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        json_auto_t *first = event_body(objects[i], "", "me", UINT64_MAX);
        json_auto_t *next = event_body(objects[i], "", "me", 0);
        json_auto_t *rival = event_body(objects[i], "", "you", 0);
        struct error error;
        cr_assert(syntax_check_subdomain(name_of(first), &error), "%s", error.message);
        cr_assert_str_neq(name_of(first), name_of(next));
        cr_assert_str_neq(name_of(next), name_of(rival));
    }
}

Test(event, a_long_note_is_cut_between_characters)
{
    CLEANUP(buffer_fini) struct buffer note = {0};
    for (int i = 0; i < 400; i++) {
        buffer_append_string(&note, i % 2 == 0 ? "€" : "\xFF");
    }
    json_auto_t *body = event_body("n1", note.bytes, note.bytes, 1);
    cr_assert_eq(strlen(json_string_at(body, "note")), 1023);
    cr_assert_eq(strlen(json_string_at(body, "reportingInstance")), 126);
}
