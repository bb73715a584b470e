#include "adapters/codec/schema/toleration.h"

#include "core/model/toleration.h"

#define AT(member) .offset = offsetof(struct toleration, member)

const struct field TOLERATION_FIELDS[] = {
    {"key", &FIELD_TEXT, AT(key)},
    {"operator", &FIELD_TEXT, AT(operator)},
    {"value", &FIELD_TEXT, AT(value)},
    {"effect", &FIELD_TEXT, AT(effect)},
    {"tolerationSeconds", &FIELD_INTEGER, AT(seconds),
     .presence = FIELD_PRESENCE(struct toleration, has_seconds)},
    {0},
};
