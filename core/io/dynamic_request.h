/* A request about objects that are not watched, answered with partial objects. */
#pragma once

#include "core/model/lease.h"
#include "core/model/partial_object.h"

enum verb {
    VERB_DISCOVER, /* Finds the plural of `kind`. OUTCOME_GONE if it is not served. */
    VERB_GET,
    VERB_LIST,   /* One page. */
    VERB_CREATE, /* From `payload` or `lease`, with `owner` and the annotations. */
    VERB_PATCH,  /* The metadata, replicas or `lease`, if it is still at `resource_version`. */
    VERB_DELETE, /* If it still has `uid`, and `resource_version` if that is set. */
    VERB_EVICT,  /* Likewise. A disruption budget's or a webhook's no is OUTCOME_REJECTED. */
};

/* A collection of objects on one of the two API servers. */
struct resource_ref {
    bool management; /* Where Cluster API's objects are, which may be another cluster. */
    const char *api_version;
    const char *kind;
    const char *plural;
    const char *namespace; /* NULL for every namespace, or for none. */
};

/* Fields that the verb does not use are NULL or zero. */
struct dynamic_request {
    enum verb verb;
    struct resource_ref resource;
    const char *name;

    const char *label_selector;
    const char *field_selector;
    const char *page; /* From the previous answer. */
    bool small_pages;
    bool from_cache;     /* The server's cache answers, in one page: cheap, but it may lag. */
    const char *on_node; /* Drops other nodes' items, for a kind that has no selector for that. */

    const char *uid;
    const char *resource_version;
    bool sets_grace;
    int64_t grace_s;
    bool sets_replicas;
    int64_t replicas;
    bool in_topology; /* The replicas are those of a Cluster's entry at `topology_index`. */
    size_t topology_index;
    struct lease lease; /* Its spec, unless the holder is NULL. */
    struct string_map labels;
    struct string_map annotations;
    struct owner owner;
    const char *payload;
};

struct answer {
    struct partial_objects items; /* One for VERB_GET; none for a write. */
    const char *next_page;        /* Both "" if there is none. */
    const char *plural;
};

/* By verb, and then a NULL. */
extern const char *const VERB_NAMES[];

bool verb_writes(enum verb verb);

/* Such as "evict pods default/web-0". Equal requests have equal descriptions. */
const char *dynamic_request_describe(struct arena *arena, const struct dynamic_request *call);

struct dynamic_request dynamic_request_copy(struct arena *arena,
                                            const struct dynamic_request *call);
