#include "cmd/cli/operand.h"

#include <string.h>
#include <strings.h>

const char *operand_node_name(const char *operand)
{
    return string_starts_with(operand, "node/") ? strchr(operand, '/') + 1 : operand;
}

bool operand_means(const char *operand, struct reference object)
{
    const char *slash = strchr(operand, '/');
    if (slash == NULL) {
        return string_equal(operand, object.name);
    }
    size_t length = strcspn(operand, "./"); /* Without the API group. */
    const struct kind_names *kind = kind_names(object.kind);
    const char *const names[] = {kind->short_name, kind->kind, kind->plural};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && strncasecmp(operand, names[i], length) == 0) {
            return string_equal(slash + 1, object.name);
        }
    }
    return false;
}

const char *operand_of(struct reference object, struct arena *arena)
{
    return arena_format(arena, "%s/%s", kind_names(object.kind)->short_name, object.name);
}
