#include "core/model/toleration.h"

#include <inttypes.h>

static bool is_exists(const struct toleration *toleration)
{
    return string_equal(toleration->operator, TOLERATION_EXISTS);
}

static const char *operator_of(const struct toleration *toleration)
{
    const char *written = toleration->operator;
    return written[0] != '\0' ? written : TOLERATION_EQUAL;
}

static bool is_equal(const struct toleration *toleration)
{
    return string_equal(operator_of(toleration), TOLERATION_EQUAL);
}

/* As Kubernetes reads one: 64 bits, with no plus sign and no leading zero. */
static bool read_integer(const char *text, int64_t *number)
{
    bool negative = text[0] == '-';
    const char *digits = text + negative;
    size_t length = string_read_number(digits, number);
    if (length == 0 || digits[length] != '\0' || (digits[0] == '0' && text[1] != '\0')) {
        return false;
    }
    if (string_equal(text, "-9223372036854775808")) {
        *number = INT64_MIN;
        return true;
    }
    bool fits = *number < INT64_MAX || string_equal(digits, "9223372036854775807");
    *number = negative ? -*number : *number;
    return fits;
}

/* Whether the operator is Gt or Lt, and `value` is a number on that side of the toleration's. */
static bool is_in_range(const struct toleration *toleration, const char *value)
{
    int64_t bound = 0;
    int64_t number = 0;
    return read_integer(toleration->value, &bound) && read_integer(value, &number) &&
           ((string_equal(toleration->operator, TOLERATION_GREATER) && number > bound) ||
            (string_equal(toleration->operator, TOLERATION_LESS) && number < bound));
}

static bool accepts_value(const struct toleration *toleration, const char *value)
{
    if (is_equal(toleration)) {
        return string_equal(toleration->value, value);
    }
    return is_exists(toleration) || is_in_range(toleration, value);
}

bool toleration_check(const struct toleration *toleration, struct error *error)
{
    if (!is_exists(toleration) && !is_equal(toleration)) {
        return error_set(error, "operator: \"%.64s\" is not Equal or Exists", toleration->operator);
    }
    if (toleration->key[0] == '\0' && !is_exists(toleration)) {
        return error_set(error, "operator: must be Exists when there is no key");
    }
    if (toleration->value[0] != '\0' && is_exists(toleration)) {
        return error_set(error, "value: must be empty when the operator is Exists");
    }
    if (toleration->has_seconds && !string_equal(toleration->effect, TAINT_NO_EXECUTE)) {
        return error_set(error, "effect: must be NoExecute when tolerationSeconds is set");
    }
    /* The rest is the syntax of a taint, in which key and effect cannot be left out. */
    struct taint sample = {
        .key = toleration->key[0] != '\0' ? toleration->key : "any",
        .value = toleration->value,
        .effect = toleration->effect[0] != '\0' ? toleration->effect : TAINT_NO_SCHEDULE,
    };
    return taint_check(&sample, error);
}

bool toleration_equal(const struct toleration *a, const struct toleration *b)
{
    return string_equal(a->key, b->key) && string_equal(operator_of(a), operator_of(b)) &&
           string_equal(a->value, b->value) && string_equal(a->effect, b->effect) &&
           a->has_seconds == b->has_seconds && (!a->has_seconds || a->seconds == b->seconds);
}

static bool spans(const struct toleration *toleration, const char *key, const char *effect)
{
    bool every_key = toleration->key[0] == '\0' && is_exists(toleration);
    return (every_key || string_equal(toleration->key, key)) &&
           (toleration->effect[0] == '\0' || string_equal(toleration->effect, effect));
}

bool toleration_tolerates(const struct toleration *toleration, const struct taint *taint)
{
    return spans(toleration, taint->key, taint->effect) && accepts_value(toleration, taint->value);
}

bool toleration_covers(const struct toleration *wide, const struct toleration *narrow)
{
    if (toleration_equal(wide, narrow)) {
        return true; /* Even with an operator from a later Kubernetes. */
    }
    if (!spans(wide, narrow->key, narrow->effect)) {
        return false;
    }
    bool timed = wide->has_seconds && string_equal(wide->effect, TAINT_NO_EXECUTE);
    if (timed && (!narrow->has_seconds || narrow->seconds > wide->seconds)) {
        return false;
    }
    if (is_exists(wide) || is_equal(narrow)) {
        return accepts_value(wide, narrow->value);
    }
    return string_equal(wide->operator, narrow->operator) &&
           (string_equal(wide->value, narrow->value) || is_in_range(wide, narrow->value));
}

const char *toleration_describe(struct arena *arena, const struct toleration *toleration)
{
    const char *key = toleration->key[0] != '\0' ? toleration->key : "*";
    const char *effect = toleration->effect[0] != '\0' ? toleration->effect : "*";
    const char *value = is_exists(toleration) ? "*" : toleration->value;
    const char *relation = value[0] != '\0' ? "=" : "";
    if (!is_exists(toleration) && !is_equal(toleration)) {
        relation = arena_format(arena, " %s ", toleration->operator);
    }
    const char *time = toleration->has_seconds
                           ? arena_format(arena, " for %" PRId64 "s", toleration->seconds)
                           : "";
    return arena_format(arena, "%s%s%s:%s%s", key, relation, value, effect, time);
}

bool tolerations_tolerate(struct tolerations tolerations, const struct taint *taint)
{
    for (size_t i = 0; i < tolerations.count; i++) {
        if (toleration_tolerates(&tolerations.items[i], taint)) {
            return true;
        }
    }
    return false;
}

static bool any_relates(struct tolerations tolerations, const struct toleration *other,
                        bool (*relates)(const struct toleration *, const struct toleration *))
{
    for (size_t i = 0; i < tolerations.count; i++) {
        if (relates(&tolerations.items[i], other)) {
            return true;
        }
    }
    return false;
}

bool tolerations_cover(struct tolerations tolerations, const struct toleration *narrow)
{
    return any_relates(tolerations, narrow, toleration_covers);
}

bool tolerations_contain(struct tolerations tolerations, const struct toleration *toleration)
{
    return any_relates(tolerations, toleration, toleration_equal);
}
