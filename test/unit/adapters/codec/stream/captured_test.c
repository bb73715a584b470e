/* Against bodies that a real API server sent. `make fixtures` captures them again. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "adapters/codec/api/reply_http.h"
#include "adapters/codec/bytes/utf8.h"
#include "test/unit/adapters/codec/stream/transcript.h"

static struct arena arena;

static void clean_up(void)
{
    arena_fini(&arena);
}

TestSuite(captured, .fini = clean_up);

static struct body load(const char *name, enum kind kind, enum stream_type type)
{
    const char *media_type = strstr(name, ".json") != NULL ? MEDIA_JSON : "text/plain";
    struct body body = {kind, type, strstr(name, ".pb") != NULL ? MEDIA_PROTOBUF : media_type, {0}};
    FILE *file = fopen(arena_format(&arena, FIXTURES_DIR "/wire/%s", name), "rbe");
    cr_assert_not_null(file, "%s", name);
    char block[65536];
    buffer_append(&body.bytes, block, fread(block, 1, sizeof block, file));
    cr_assert(feof(file));
    (void)fclose(file);
    return body;
}

/* Versions and times differ with each capture, so only these parts are expected, in order. */
static void expect_parts(const char *text, const char *const *parts)
{
    cr_assert(strstr(text, "broken") == NULL && strstr(text, "unreadable") == NULL, "%s", text);
    for (const char *rest = text; *parts != NULL; parts++) {
        rest = strstr(rest, *parts);
        cr_assert_not_null(rest, "no \"%s\" at its place in:\n%s", *parts, text);
        rest += strlen(*parts);
    }
}

#define EXPECT_PARTS(text, ...) expect_parts(text, (const char *const[]){__VA_ARGS__, NULL})

/* The transcript that both forms must have. A bookmark may have come in only one of them. */
static const char *transcribe_both(const char *stem, enum stream_type type)
{
    const char *texts[2];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *name = arena_format(&arena, "%s.%s", stem, i == 0 ? "pb" : "json");
        CLEANUP(body_fini) struct body body = load(name, KIND_NODE, type);
        const char *text = transcribe(&arena, &body, NULL);
        expect_transcript(&body, text);
        const char *bookmark = strstr(text, "bookmark ");
        texts[i] = bookmark ? arena_string_sized(&arena, text, (size_t)(bookmark - text)) : text;
    }
    cr_assert_str_eq(texts[0], texts[1]);
    return texts[0];
}

Test(captured, a_page_of_nodes)
{
    const char *repaired = "annotation(example.com/odd=a" UTF8_REPLACEMENT "b <\"é\"> })";
    EXPECT_PARTS(transcribe_both("nodes-page", STREAM_LIST), "page ", " next(ey", "node n0 ",
                 "condition(Sick=True)\n", "node n1 ", "label(example.com/label-9=value-9)",
                 repaired, "taint(example.com/gpu=a100:NoExecute)@1767225600000",
                 "condition(Sick=True)@");
}

Test(captured, a_watch_of_nodes)
{
    EXPECT_PARTS(transcribe_both("nodes-watch", STREAM_WATCH), "node n2 ", "node n1 ",
                 "condition(Sick=True)", "deleted n2 ");
    EXPECT_PARTS(transcribe_both("expired-watch", STREAM_WATCH),
                 "failure 410 Expired: too old resource version");
}

/* The sanitizer's own interface, for which GCC ships no header. */
int install_allocation_hooks(
    void (*on_malloc)(const volatile void *, size_t),
    void (*on_free)(const volatile void *)) __asm__("__sanitizer_install_malloc_and_free_hooks");

static volatile size_t allocations;

static void count_allocation(const volatile void *block, size_t bytes)
{
    (void)block, (void)bytes;
    allocations++;
}

static void ignore_release(const volatile void *block)
{
    (void)block;
}

static void count_item(void *count, const struct stream_item *item)
{
    *(size_t *)count += item->type == STREAM_NODE;
}

Test(captured, a_warm_protobuf_watch_allocates_nothing)
{
    CLEANUP(body_fini) struct body body = load("nodes-watch.pb", KIND_NODE, STREAM_WATCH);
    /* The node with a NUL in an annotation needs a buffer for the repair. Few nodes have one. */
    char *nul = memmem(body.bytes.bytes, body.bytes.length, "a\0b <", 5);
    cr_assert_not_null(nul);
    nul[1] = ' ';

    cr_assert(install_allocation_hooks(count_allocation, ignore_release));
    size_t nodes = 0;
    struct error error;
    struct stream *stream = stream_new(KIND_NODE, STREAM_WATCH, MEDIA_PROTOBUF,
                                       (struct stream_sink){&nodes, count_item}, &error);
    size_t when_warm = 0;
    bool sound = true;
    for (int round = 0; round < 10; round++) {
        when_warm = round == 5 ? allocations : when_warm;
        for (struct span rest = {body.bytes.bytes, body.bytes.length}; rest.length > 0;) {
            struct span chunk = span_take(&rest, 4096);
            sound = sound && stream_feed(stream, chunk.bytes, chunk.length, &error);
        }
    }
    size_t at_the_end = allocations;
    stream_free(stream);
    cr_assert(sound && nodes == 20 && when_warm > 0);
    cr_assert_eq(at_the_end, when_warm);
}

Test(captured, policies_come_before_their_pages_metadata)
{
    CLEANUP(body_fini) struct body page = load("policies-page.json", KIND_POLICY, STREAM_LIST);
    const char *text = transcribe(&arena, &page, NULL);
    EXPECT_PARTS(text, "object p1 ", "object p2 ", "page ", " next()");
    cr_assert_null(strstr(text, "problem"));

    CLEANUP(body_fini) struct body watch = load("policies-watch.json", KIND_POLICY, STREAM_WATCH);
    EXPECT_PARTS(transcribe(&arena, &watch, NULL), "object p2 ", "deleted p1 ");
}

Test(captured, answers_to_a_patch)
{
    const struct {
        const char *name;
        int code;
        enum outcome outcome;
        const char *message;
    } cases[] = {
        {"patched.json", 200, OUTCOME_DONE, ""},
        {"not-found.pb", 404, OUTCOME_GONE, "404 NotFound: nodes \"n9\" not found"},
        {"not-found.json", 404, OUTCOME_GONE, "404 NotFound: nodes \"n9\" not found"},
        {"conflict.pb", 409, OUTCOME_CONFLICT, "409 Conflict: Operation cannot be fulfilled"},
        {"conflict.json", 409, OUTCOME_CONFLICT, "409 Conflict: Operation cannot be fulfilled"},
        {"no-such-kind.txt", 404, OUTCOME_REJECTED, "404: 404 page not found"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(body_fini) struct body body = load(cases[i].name, KIND_NODE, STREAM_LIST);
        struct api_response response = {cases[i].code, body.content_type, 0, span_of(&body.bytes)};
        struct reply reply = reply_decode(&arena, 1, REQUEST_PATCH_NODE, &response);
        cr_assert_eq(reply.outcome, cases[i].outcome, "%s", cases[i].name);
        cr_assert(string_starts_with(reply.message, cases[i].message), "%s", reply.message);
    }
}
