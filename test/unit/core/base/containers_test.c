#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/heap.h"
#include "core/base/intern.h"
#include "core/base/random.h"

enum {
    KEYS = 200,
    STEPS = 20000
};

static char names[KEYS][16];

static void name_keys(void)
{
    for (int i = 0; i < KEYS; i++) {
        (void)snprintf(names[i], sizeof names[i], "k%03d", i);
    }
}

Test(map, agrees_with_an_array_under_churn, .init = name_keys)
{
    struct random random = {1};
    struct map map = {0};
    bool present[KEYS] = {false};
    for (int step = 0; step < STEPS; step++) {
        size_t key = random_below(&random, KEYS);
        if (present[key]) {
            map_remove(&map, names[key]);
        } else {
            map_add(&map, names[key], names[key]);
        }
        present[key] = !present[key];
        size_t probed = random_below(&random, KEYS);
        cr_assert_eq(map_get(&map, names[probed]), present[probed] ? names[probed] : NULL);
    }
    map_fini(&map);
}

Test(heap, yields_the_least_key_and_then_the_least_name, .init = name_keys)
{
    struct random random = {2};
    struct heap heap = {0};
    struct heap_entry entries[KEYS] = {0};
    for (int step = 0; step < STEPS; step++) {
        size_t index = random_below(&random, KEYS);
        if (random_below(&random, 3) == 0) {
            heap_remove(&heap, &entries[index]);
        } else {
            heap_put(&heap, &entries[index], (int64_t)random_below(&random, 20), names[index]);
        }
        struct heap_entry *least = NULL;
        for (size_t i = 0; i < KEYS; i++) {
            if (entries[i].position != 0 && (least == NULL || entries[i].key < least->key)) {
                least = &entries[i];
            }
        }
        cr_assert_eq(heap_first(&heap), least);
    }
    heap_fini(&heap);
}

Test(intern, shares_a_string_until_its_last_release)
{
    struct intern_pool pool = {0};
    char text[] = "zone-a";
    const char *first = intern_acquire(&pool, text);
    cr_assert_eq(intern_acquire(&pool, "zone-a"), first);
    intern_release(&pool, first);
    cr_assert_str_eq(first, "zone-a");
    intern_release(&pool, first);
    cr_assert_eq(pool.entries.count, 0);
    intern_pool_fini(&pool);
}

Test(arena, appended_items_survive_growth)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct string_list list = {0};
    for (int i = 0; i < 5000; i++) {
        const char *text = arena_format(&arena, "%d", i);
        *ARENA_APPEND(&arena, &list) = text;
    }
    cr_assert_str_eq(list.items[0], "0");
    cr_assert_str_eq(list.items[4999], "4999");
}

Test(buffer, drops_from_either_end)
{
    CLEANUP(buffer_fini) struct buffer buffer = {0};
    buffer_format(&buffer, "%s-%d", "node", 123);
    buffer_consume(&buffer, 2);
    buffer_truncate(&buffer, 4);
    cr_assert_str_eq(buffer_string(&buffer), "de-1");
}

Test(error, a_long_message_is_cut_between_characters)
{
    CLEANUP(buffer_fini) struct buffer euros = {0};
    for (int i = 0; i < 400; i++) {
        buffer_append_string(&euros, "\xE2\x82\xAC");
    }
    struct error error;
    error_set(&error, "%s", euros.bytes);
    error_wrap(&error, "file");
    cr_assert(string_starts_with(error.message, "file: "));
    cr_assert_eq((strlen(error.message) - strlen("file: ")) % 3, 0);
}

Test(error, a_precision_leaves_no_half_character)
{
    const char *text = "\xC3\xA9\xF0\x9F\x94\xA5";
    struct error error;
    error_set(&error, "%.1s %.2s %.5s %s %.3s", text, text, text, text, text);
    cr_assert_str_eq(error.message, "? \xC3\xA9 \xC3\xA9? \xC3\xA9\xF0\x9F\x94\xA5 \xC3\xA9?");
}

Test(text, a_number_ends_at_its_last_digit_and_never_overflows)
{
    int64_t number = -1;
    cr_assert_eq(string_read_number("042%", &number), 3);
    cr_assert_eq(number, 42);
    cr_assert_eq(string_read_number("-1", &number), 0);
    cr_assert_eq(number, 0);
    cr_assert_eq(string_read_number("99999999999999999999", &number), 20);
    cr_assert_eq(number, INT64_MAX);
}

Test(text, a_list_is_sorted_without_repeats_and_then_searched_and_joined)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct string_list list = string_list_sort_unique(arena_split(&arena, "b,c,a,b,b,a", ','));
    cr_assert_str_eq(arena_join(&arena, list, ", "), "a, b, c");
    cr_assert(string_list_search(list, "c") && !string_list_search(list, "bb"));

    struct string_list empty = string_list_sort_unique((struct string_list){0});
    cr_assert_str_eq(arena_join(&arena, empty, ", "), "");
    cr_assert(!string_list_search(empty, ""));
}

Test(map, an_entry_owns_its_key_and_starts_zeroed)
{
    CLEANUP(map_free_entries) struct map map = {0};
    char key[] = "a";
    ++*(int *)map_entry(&map, key, sizeof(int));
    key[0] = 'b';
    ++*(int *)map_entry(&map, key, sizeof(int));
    cr_assert_eq(*(int *)map_entry(&map, "a", sizeof(int)), 1);
    map_free_entry(&map, "a");
    map_free_entry(&map, "a");
    cr_assert_eq(map.count, 1);
}
