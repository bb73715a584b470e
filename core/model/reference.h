/* Names one object. It owns nothing. */
#pragma once

#include "core/base/strings.h"
#include "core/model/kind.h"

struct reference {
    enum kind kind;
    const char *name;
    const char *uid;
};

/* By kind and name. */
static inline bool reference_equal(struct reference a, struct reference b)
{
    return a.kind == b.kind && string_equal(a.name, b.name);
}
