#include "core/model/kind.h"

#include "core/base/strings.h"

#define ROW(kind, type, member, ...) [kind] = {__VA_ARGS__, .noun = #member},
static const struct kind_names NAMES[KIND_COUNT] = {
    [KIND_NODE] = {"v1", "Node", "nodes", "node", LIMIT_NODES, "node", .required = true},
    OBJECT_KINDS(ROW)};

const struct kind_names *kind_names(enum kind kind)
{
    assert(kind < KIND_COUNT);
    return &NAMES[kind];
}

bool kind_is_custom(enum kind kind)
{
    return kind != KIND_NODE && !kind_names(kind)->read_only;
}

bool kind_parse(const char *name, enum kind *kind)
{
    for (enum kind candidate = 0; candidate < KIND_COUNT; candidate++) {
        if (string_equal(name, NAMES[candidate].kind)) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}
