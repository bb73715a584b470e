/* The projection of a Node: the few fields that any rule reads. It owns nothing. */
#pragma once

#include "core/model/change_type.h"
#include "core/model/condition_status.h"
#include "core/model/labels.h"
#include "core/model/taint.h"

#define NODE_READY "Ready"

struct node_condition {
    const char *type;
    int64_t transition_ms; /* TIME_UNSET if missing. */
    enum condition_status status;
    uint32_t heartbeat_s; /* Since 1970, or 0 if missing. Seconds fit the struct's padding. */
};

struct node_conditions {
    struct node_condition *items;
    size_t count;
};

/* A condition's reason and message. They are kept apart, since the cache drops most of them. */
struct condition_detail {
    const char *type;
    const char *reason;
    const char *message;
};

struct condition_details {
    struct condition_detail *items;
    size_t count;
};

enum {
    CONDITION_TEXT_BYTES_MAX = 4096, /* The cache cuts a longer reason or message. */
    NODE_BOOT_UNKNOWN = 1,
};

/* No string but `boot_id` is NULL; a missing one is "". */
struct node {
    const char *name;
    const char *uid;
    const char *resource_version;
    const char *provider_id;
    struct labels labels;
    struct string_map annotations;
    struct taints taints;
    struct node_conditions conditions;
    int64_t created_ms; /* TIME_UNSET if missing. */
    bool deleting;
    bool unschedulable;
    struct condition_details details;
    const char *boot_id; /* NULL if missing, or if nothing has asked the cache for it. */
};

/* As `heartbeat_s` holds it. */
uint32_t node_heartbeat_of(int64_t time_ms);

/* The first condition of this type, or NULL. */
const struct node_condition *node_condition(const struct node *node, const char *type);

/* With "" for what is missing. */
struct condition_detail node_condition_detail(const struct node *node, const char *type);

/* A positive number of at most 15 digits for the boot ID, or NODE_BOOT_UNKNOWN if there is none. */
int64_t node_boot_hash(const struct node *node);

bool node_is_ready(const struct node *node);
bool node_is_control_plane(const struct node *node);

/* Of a label or an annotation. NULL if absent. */
const char *node_value(const struct node *node, enum change_type type, const char *key);

/* Compares everything but the version and the heartbeat times. */
bool node_equal(const struct node *a, const struct node *b);

struct node node_copy(struct arena *arena, const struct node *node);
