#include "core/io/dynamic_request.h"

const char *const VERB_NAMES[] = {
    [VERB_DISCOVER] = "discover", [VERB_GET] = "get",
    [VERB_LIST] = "list",         [VERB_CREATE] = "create",
    [VERB_PATCH] = "patch",       [VERB_DELETE] = "delete",
    [VERB_EVICT] = "evict",       NULL,
};

bool verb_writes(enum verb verb)
{
    return verb != VERB_DISCOVER && verb != VERB_GET && verb != VERB_LIST;
}

static const char *after(struct arena *arena, const char *separator, const char *text)
{
    return text != NULL ? arena_format(arena, "%s%s", separator, text) : "";
}

const char *dynamic_request_describe(struct arena *arena, const struct dynamic_request *call)
{
    const struct resource_ref *resource = &call->resource;
    if (call->verb == VERB_DISCOVER) {
        return arena_format(arena, "discover %s in %s", resource->kind, resource->api_version);
    }
    return arena_format(arena, "%s %s%s%s%s%s%s", VERB_NAMES[call->verb], resource->plural,
                        after(arena, " ", resource->namespace),
                        after(arena, resource->namespace != NULL ? "/" : " ", call->name),
                        after(arena, " with ", call->label_selector),
                        after(arena, " with ", call->field_selector),
                        call->from_cache ? " (cached)" : "");
}

struct dynamic_request dynamic_request_copy(struct arena *arena, const struct dynamic_request *call)
{
    struct dynamic_request copy = *call;
    ARENA_COPY_STRINGS(arena, &copy.resource.api_version, &copy.resource.kind,
                       &copy.resource.plural, &copy.resource.namespace, &copy.name,
                       &copy.label_selector, &copy.field_selector, &copy.page, &copy.on_node,
                       &copy.uid, &copy.resource_version, &copy.owner.api_version, &copy.owner.kind,
                       &copy.owner.name, &copy.owner.uid, &copy.payload, &copy.lease.holder);
    copy.labels = string_map_copy(arena, call->labels);
    copy.annotations = string_map_copy(arena, call->annotations);
    return copy;
}
