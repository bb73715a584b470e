#include "core/model/name_pattern.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>

#define EXPLOSIVE "(a|aa)+(a|aa)+[bc]"
#define MANY_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

static struct arena arena;

static void release(void)
{
    arena_fini(&arena);
}

TestSuite(name_pattern, .fini = release);

static struct name_patterns compiled(const char *first, const char *second)
{
    const char *sources[] = {first, second};
    struct name_patterns patterns;
    struct error error;
    cr_assert(name_patterns_compile(&arena, (struct string_list){sources, second != NULL ? 2 : 1},
                                    &patterns, &error),
              "%s", error.message);
    return patterns;
}

static const char *refusal(const char *source)
{
    struct name_patterns patterns;
    struct error error;
    cr_assert_not(
        name_patterns_compile(&arena, (struct string_list){&source, 1}, &patterns, &error));
    cr_assert_eq(name_patterns_match(patterns, source), NAME_MATCH_NO);
    return arena_string(&arena, error.message);
}

Test(name_pattern, matches_whole_names_only)
{
    cr_assert_eq(name_patterns_match(compiled("edge-\\d+", NULL), "edge-12"), NAME_MATCH_YES);
    cr_assert_eq(name_patterns_match(compiled("web|db", NULL), "web-7"), NAME_MATCH_NO);
    cr_assert_eq(name_patterns_match(compiled("web|db", NULL), "my-db"), NAME_MATCH_NO);
    cr_assert_eq(name_patterns_match(compiled("web|web-7", NULL), "web-7"), NAME_MATCH_YES);
    cr_assert_eq(name_patterns_match(compiled("^(w)(e)(b)$", NULL), "web"), NAME_MATCH_YES);
    cr_assert_eq(name_patterns_match(compiled("web(*ACCEPT)", NULL), "web-7"), NAME_MATCH_NO);
    cr_assert_eq(name_patterns_match(compiled("a", "b"), "b"), NAME_MATCH_YES);
}

Test(name_pattern, running_out_of_steps_is_neither_yes_nor_no)
{
    cr_assert_eq(name_patterns_match(compiled(EXPLOSIVE, "x"), MANY_A), NAME_MATCH_GAVE_UP);
    cr_assert_eq(name_patterns_match(compiled("(*LIMIT_MATCH=99999999)" EXPLOSIVE, NULL), MANY_A),
                 NAME_MATCH_GAVE_UP);
    cr_assert_eq(name_patterns_match(compiled(EXPLOSIVE, "a+"), MANY_A), NAME_MATCH_YES);
}

Test(name_pattern, refusals_name_the_cause)
{
    cr_assert_str_eq(refusal("a)|(b"),
                     "pattern \"a)|(b\": unmatched closing parenthesis at offset 1");
    cr_assert_not_null(strstr(refusal("((ab){1000}){1000}"), "too large"));
    cr_assert_not_null(strstr(refusal(arena_format(&arena, "%01025d", 0)), "longer than 1024"));
}

static void *match_repeatedly(void *patterns)
{
    for (int i = 0; i < 500; i++) {
        if (name_patterns_match(*(struct name_patterns *)patterns, MANY_A "-1") != NAME_MATCH_YES) {
            return NULL;
        }
    }
    return patterns;
}

Test(name_pattern, threads_share_a_pattern)
{
    struct name_patterns patterns = compiled("((a)|b)+-\\d", NULL);
    size_t used = arena.used;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, match_repeatedly, &patterns), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        cr_assert_eq(pthread_join(threads[i], &result), 0);
        cr_assert_not_null(result);
    }
    cr_assert_eq(arena.used, used, "a match allocated from the shared arena");
}

Test(name_pattern, a_match_may_outgrow_its_first_scratch_space)
{
    struct name_patterns patterns = compiled("(0|1)*", NULL);
    cr_assert_eq(name_patterns_match(patterns, arena_format(&arena, "%01000d", 1)), NAME_MATCH_YES);
}
