#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/api/admission_review.h"
#include "adapters/codec/json/cost.h"
#include "test/support/review_fixtures.h"

#define REVIEW(version, request)                                                     \
    "{\"apiVersion\":\"admission.k8s.io/" version "\",\"kind\":\"AdmissionReview\"," \
    "\"request\":" request "}"

static struct admission_review review;
static struct error error;
static struct arena arena;
static struct buffer text;

static void end(void)
{
    admission_review_fini(&review);
    arena_fini(&arena);
    buffer_fini(&text);
}

TestSuite(admission_review, .fini = end);

static bool decode(const char *json)
{
    admission_review_fini(&review);
    return admission_review_decode(json, strlen(json), &review, &error);
}

static const char *encode(struct admission_answer answer)
{
    buffer_truncate(&text, 0);
    admission_answer_encode(&review, &answer, &text);
    return text.bytes;
}

Test(admission_review, a_request_is_read_and_answered_in_its_own_version)
{
    cr_assert(decode(REVIEW(
        "v1beta1", "{\"uid\":\"u\\\"1\",\"kind\":{\"group\":\"apps\",\"kind\":\"DaemonSet\"},"
                   "\"namespace\":\"ns\",\"operation\":\"CREATE\",\"dryRun\":true,\"object\":{},"
                   "\"userInfo\":{\"username\":\"ann\",\"groups\":[\"sre\",7]}}")));
    const struct admission_request *request = &review.request;
    cr_expect_str_eq(arena_format(&arena, "%s %s %s [%s] %s %s", request->group, request->kind,
                                  request->namespace, request->name, request->user,
                                  request->user_groups.items[0]),
                     "apps DaemonSet ns [] ann sre");
    cr_expect(request->dry_run && request->user_groups.count == 1 && review.old_object == NULL);

    struct admission_answer answer = {.patch = "[]"};
    *ARENA_APPEND(&arena, &answer.verdict.warnings) = "mind";
    cr_expect_str_eq(
        encode(answer),
        "{\"apiVersion\":\"admission.k8s.io/v1beta1\",\"kind\":\"AdmissionReview\","
        "\"response\":{\"uid\":\"u\\\"1\",\"allowed\":true,\"patchType\":\"JSONPatch\","
        "\"patch\":\"W10=\",\"warnings\":[\"mind\"]}}");

    answer.verdict.denial = "no";
    cr_expect_not_null(strstr(encode(answer),
                              "\"allowed\":false,\"status\":{\"code\":403,"
                              "\"reason\":\"Forbidden\",\"message\":\"no\"},\"warn"));
    answer.verdict.retriable = true;
    cr_expect_not_null(strstr(encode(answer), "\"code\":503"));
}

Test(admission_review, what_is_malformed_is_refused_by_name)
{
    const char *cases[][2] = {
        {"[]", "not an AdmissionReview"},
        {REVIEW("v2", "{}"), "not an AdmissionReview"},
        {REVIEW("v1", "null"), "request: "},
        {REVIEW("v1", "{\"uid\":1}"), "request.uid"},
        {REVIEW("v1", "{\"uid\":\"u\",\"operation\":\"create\"}"), "request.operation"},
        {REVIEW("v1", "{\"uid\":\"u\",\"operation\":\"CREATE\",\"object\":[]}"), "request.object"},
        {REVIEW("v1", "{\"uid\":\"u\",\"operation\":\"UPDATE\",\"object\":{}}"),
         "request.oldObject"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(!decode(cases[i][0]), "%s", cases[i][0]);
        cr_expect_not_null(strstr(error.message, cases[i][1]), "%s", error.message);
    }
    cr_expect(!decode(""));
    cr_expect(decode(REVIEW("v1", "{\"uid\":\"u\",\"operation\":\"DELETE\",\"object\":null}")));
}

Test(admission_review, an_update_is_compared_by_its_spec_alone)
{
    const struct {
        const char *before, *after;
        size_t changed;
    } cases[] = {
        {"{\"spec\":{\"a\":1,\"b\":2}}", "{\"spec\":{\"b\":2,\"a\":1},\"status\":{}}", 0},
        {"{}", "{\"metadata\":{}}", 0},
        {"{\"spec\":{\"a\":1}}", "{\"spec\":{\"a\":1,\"paused\":true}}", 1},
        {"{\"spec\":{\"a\":1}}", "{\"spec\":{\"a\":2,\"paused\":true}}", 2},
        {"{\"spec\":{\"a\":1}}", "{\"spec\":{}}", 1},
        {"{\"spec\":{\"a\":1}}", "{}", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(decode(fixture_review_json(&arena, cases[i].after, cases[i].before)));
        cr_expect_eq(admission_review_changed_fields(&review, &arena).count, cases[i].changed,
                     "case %zu", i);
    }
}

/* From the sanitizer's runtime. gcc ships no header for it. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
size_t __sanitizer_get_current_allocated_bytes(void);

Test(admission_review, the_cost_covers_what_dense_json_really_takes)
{
    const char *items[] = {"{}", "[]", "0", "\"\"", "{\"a\":{}}", "[[[[]]]]", "\"{{{{[[[[,,,,\""};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        buffer_truncate(&text, 0);
        for (int n = 0; n < 2000; n++) {
            buffer_format(&text, "%c%s", n == 0 ? '[' : ',', items[i]);
        }
        const char *json =
            fixture_review_json(&arena, arena_format(&arena, "{\"x\":%s]}", text.bytes), NULL);
        admission_review_fini(&review);
        size_t before_bytes = __sanitizer_get_current_allocated_bytes();
        cr_assert(decode(json));
        size_t taken_bytes = __sanitizer_get_current_allocated_bytes() - before_bytes;
        size_t cost_bytes = json_cost_of(json, strlen(json)).bytes;
        cr_expect(taken_bytes <= cost_bytes && cost_bytes <= 4 * taken_bytes, "%s: %zu, not %zu",
                  items[i], taken_bytes, cost_bytes);
    }
}
