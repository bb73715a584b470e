#include "adapters/codec/json/prune.h"

#include <criterion/criterion.h>
#include <string.h>

#include "adapters/codec/json/tree.h"
#include "core/base/random.h"

static const struct json_keep INNER[] = {{"a", NULL}, {"b", NULL}, {0}};
static const struct json_keep OUTER[] = {{"a", INNER}, {"b", NULL}, {0}};

static const char SAMPLE[] =
    "{\"c\":[1,-2.5e+3,{\"a\":null},[]], \"a\" : {\"c\":\"x\\\"\\n}\","
    "\"a\":{\"c\":true},\"ab\":{},\"b\":0},\"\":\"\\u0041\",\"b\":[false]}";

static void prune_tree(json_t *object, const struct json_keep *keep)
{
    const char *key = NULL;
    json_t *member = NULL;
    void *next = NULL;
    json_object_foreach_safe(object, next, key, member)
    {
        if (!string_equal(key, keep[0].key) && !string_equal(key, keep[1].key) &&
            strpbrk(key, "\"\\/\b\f\n\r\t") == NULL) {
            json_object_del(object, key);
        }
    }
}

Test(json_prune, keeps_what_the_table_names)
{
    CLEANUP(buffer_fini) struct buffer out = {0};
    struct error error;
    cr_assert(json_prune(SAMPLE, strlen(SAMPLE), OUTER, &out, &error), "%s", error.message);
    cr_assert_str_eq(out.bytes, "{\"a\" :{\"a\":{\"c\":true},\"b\":0},\"b\":[false]}");
}

Test(json_prune, an_escaped_key_cannot_hide_a_member)
{
    const char *text = "{\"\\u0062\":1,\"c\":2}";
    CLEANUP(buffer_fini) struct buffer out = {0};
    struct error error;
    cr_assert(json_prune(text, strlen(text), OUTER, &out, &error));
    cr_assert_str_eq(out.bytes, "{\"\\u0062\":1}");
}

Test(json_prune, refuses_deep_nesting_in_what_it_drops)
{
    char text[4096] = "{\"c\":";
    memset(text + 5, '[', sizeof text - 5);
    CLEANUP(buffer_fini) struct buffer out = {0};
    struct error error;
    cr_assert_not(json_prune(text, sizeof text, OUTER, &out, &error));
    cr_assert_not_null(strstr(error.message, "deeper than 64"));
}

Test(json_prune, agrees_with_the_parser_on_damaged_texts)
{
    static const char BYTES[] = "{}[]\",:\\ \n-+.01eEabtu";
    struct random random = {1};
    size_t sound = 0;
    for (int round = 0; round < 30000; round++) {
        size_t length = round % 10 > 0 ? strlen(SAMPLE) : 1 + random_below(&random, strlen(SAMPLE));
        char *text = memcpy(malloc(length), SAMPLE, length); /* No NUL to stop an overrun. */
        for (int edit = 0; edit <= round % 2; edit++) {
            text[random_below(&random, length)] = BYTES[random_below(&random, sizeof BYTES)];
        }
        json_error_t fault;
        json_auto_t *whole = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
        CLEANUP(buffer_fini) struct buffer out = {0};
        struct error error;
        bool pruned = json_prune(text, length, OUTER, &out, &error);
        /* jansson passes over a NUL after a number or a word, and has a limit on numbers. */
        bool parsed = (whole != NULL || json_error_code(&fault) == json_error_numeric_overflow) &&
                      memchr(text, '\0', length) == NULL;
        cr_assert_eq(pruned, parsed, "%.*s", (int)length, text);
        if (pruned && whole != NULL) {
            json_auto_t *kept = json_loads(out.bytes, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
            prune_tree(whole, OUTER);
            prune_tree(json_object_get(whole, "a"), INNER);
            cr_assert(json_equal(whole, kept), "%.*s gave %s", (int)length, text, out.bytes);
            sound++;
        }
        free(text);
    }
    cr_assert_gt(sound, 1000);
}
