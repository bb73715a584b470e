/* Compiler attributes, and the check of our own invariants. */
#pragma once

#ifdef NDEBUG
#error "invariants are asserted in release builds too"
#endif

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, arguments_at) \
    __attribute__((format(printf, format_at, arguments_at)))
#define CLEANUP(function) __attribute__((cleanup(function)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Sorts any struct with `items` and `count`. qsort() must not get the NULL of an empty one. */
#define LIST_SORT(list, compare)                                                                 \
    ((list).count > 1 ? qsort((void *)(list).items, (list).count, sizeof *(list).items, compare) \
                      : (void)0)

/* Stops on a broken invariant of our own. Never for outside data. `why` is a string literal. */
#define panic(why) (assert(0 && (why)), abort())
