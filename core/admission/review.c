#include "core/admission/review.h"

#include <string.h>

#include "core/budget/rules.h"

void review_deny(struct review *review, const char *format, ...)
{
    if (review->response.denial != NULL) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    review->response.denial = arena_vformat(review->arena, format, arguments);
    va_end(arguments);
}

void review_warn(struct review *review, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = arena_vformat(review->arena, format, arguments);
    va_end(arguments);
    *ARENA_APPEND(review->arena, &review->response.warnings) = warning;
}

void review_budget(struct review *review)
{
    struct budget_rules rules;
    struct error error;
    if (!budget_rules_read(review->object->spec.budget, review->arena, &rules, &error)) {
        review_deny(review, "%s", error.message);
    }
}

void review_placement(struct review *review)
{
    review->response.denial = arena_string(review->arena, review->object->spec.placement->problem);
}

static char path_character(char character)
{
    if (character == '.' || character == '/') {
        return '-';
    }
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

const char *review_path(enum kind kind, struct arena *arena)
{
    const struct kind_names *names = kind_names(kind);
    const char *name = arena_format(arena, "%s-%s", names->api_version, names->kind);
    char *plain = ARENA_NEW(arena, char, strlen(name) + 1);
    for (size_t i = 0; name[i] != '\0'; i++) {
        plain[i] = path_character(name[i]);
    }
    return arena_format(arena, "/validate-%s", plain);
}

enum change_scope review_scope(enum admission_operation operation, struct string_list changed)
{
    if (operation == ADMISSION_CREATE) {
        return SCOPE_CREATE;
    }
    size_t exempt = string_list_contains(changed, "paused") ? 1 : 0;
    return operation == ADMISSION_UPDATE && changed.count > exempt ? SCOPE_SPEC : SCOPE_EXEMPT;
}

struct admission_response review_object(reviewer *check, struct admission_object submitted,
                                        const struct snapshot *snapshot, struct arena *arena)
{
    struct review review = {submitted.object, submitted.scope, snapshot, .arena = arena};
    if (review.scope == SCOPE_EXEMPT) {
        return review.response;
    }
    if (review.object->problem != NULL) {
        review_deny(&review, "%s", review.object->problem);
    } else {
        check(&review);
    }
    return review.response;
}
