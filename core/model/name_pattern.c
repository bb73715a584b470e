#include "core/model/name_pattern.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    HEAP_MAX_KIB = 1024,
    STACK_BYTES = 22 * 1024,
};

struct name_pattern {
    const pcre2_code *code;
};

static void *allocate_from(size_t bytes, void *arena)
{
    return arena_array(arena, 1, bytes);
}

static void leave_to_arena(void *block, void *arena)
{
    (void)block;
    (void)arena;
}

static bool compile(pcre2_compile_context *context, const char *source,
                    struct name_pattern *pattern, struct error *error)
{
    int quoted = (int)string_fit(source, 80);
    if (strlen(source) > NAME_PATTERN_BYTES_MAX) {
        return error_set(error, "pattern \"%.*s...\" is longer than %d bytes", quoted, source,
                         NAME_PATTERN_BYTES_MAX);
    }
    /* Anchoring by option, since text around the pattern could be undone by "a)|(b". */
    uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_NEVER_UTF;
    int code = 0;
    PCRE2_SIZE offset = 0;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, &code, &offset, context);
    if (pattern->code == NULL) {
        PCRE2_UCHAR cause[160] = {0};
        (void)pcre2_get_error_message(code, cause, sizeof cause);
        return error_set(error, "pattern \"%.*s\": %s at offset %zu", quoted, source,
                         (const char *)cause, offset);
    }
    return true;
}

bool name_patterns_compile(struct arena *arena, struct string_list sources,
                           struct name_patterns *patterns, struct error *error)
{
    *patterns = (struct name_patterns){0};
    if (sources.count > NAME_PATTERNS_MAX) {
        return error_set(error, "%zu patterns, the limit is %d", sources.count, NAME_PATTERNS_MAX);
    }
    pcre2_compile_context *context = pcre2_compile_context_create(
        pcre2_general_context_create(allocate_from, leave_to_arena, arena));
    struct name_pattern *items = ARENA_NEW(arena, struct name_pattern, sources.count);
    for (size_t i = 0; i < sources.count; i++) {
        if (!compile(context, sources.items[i], &items[i], error)) {
            return false;
        }
    }
    *patterns = (struct name_patterns){items, sources.count};
    return true;
}

/* PCRE2 starts each match with 20 KiB. From malloc, a block that large is a mapping of its own,
 * which costs ten times as much as the match. */
struct stack_memory {
    size_t used;
    _Alignas(max_align_t) char bytes[STACK_BYTES];
};

static void *allocate_on_stack(size_t bytes, void *context)
{
    struct stack_memory *stack = context;
    if (bytes > STACK_BYTES - stack->used) {
        return malloc(bytes);
    }
    void *block = stack->bytes + stack->used;
    stack->used += bytes + -bytes % _Alignof(max_align_t);
    return block;
}

static void free_unless_on_stack(void *block, void *context)
{
    const struct stack_memory *stack = context;
    if ((uintptr_t)block - (uintptr_t)stack->bytes >= STACK_BYTES) {
        free(block);
    }
}

enum name_match name_patterns_match(struct name_patterns patterns, const char *name)
{
    /* With scratch space of its own, a match never writes to the pattern or to its arena. */
    struct stack_memory stack;
    stack.used = 0;
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate_on_stack, free_unless_on_stack, &stack);
    pcre2_match_context *limits = pcre2_match_context_create(memory);
    pcre2_match_data *scratch = pcre2_match_data_create(1, memory);
    (void)pcre2_set_match_limit(limits, NAME_PATTERN_STEPS_MAX);
    (void)pcre2_set_heap_limit(limits, HEAP_MAX_KIB);

    enum name_match answer = NAME_MATCH_NO;
    for (size_t i = 0; i < patterns.count && answer != NAME_MATCH_YES; i++) {
        int result = pcre2_match(patterns.items[i].code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0,
                                 0, scratch, limits);
        if (result != PCRE2_ERROR_NOMATCH) {
            answer = result >= 0 ? NAME_MATCH_YES : NAME_MATCH_GAVE_UP;
        }
    }
    pcre2_match_data_free(scratch);
    return answer;
}
