#include "core/admission/verdict.h"

void verdict_deny(struct arena *arena, struct verdict *verdict, const char *format, ...)
{
    if (verdict->denial != NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    verdict->denial = arena_vformat(arena, format, arguments);
    va_end(arguments);
}

void verdict_warn(struct arena *arena, struct verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = arena_vformat(arena, format, arguments);
    va_end(arguments);
    *ARENA_APPEND(arena, &verdict->warnings) = warning;
}
