/* A drain's action on one pod. The drain, its recheck and `plan` all go by this rule. */
#pragma once

#include "core/model/node.h"
#include "core/model/pod.h"
#include "core/model/repair_steps.h"

enum pod_action {
    POD_LEAVE,    /* The pod stays, and holds nothing up. */
    POD_RETURNED, /* Came after the drain began and tolerates the taint, so it would come again. */
    POD_GONE,     /* Counts as gone, although no kubelet has confirmed that. */
    POD_AWAIT,    /* The pod is terminating. */
    POD_EVICT,
    POD_KEEP, /* Must not be evicted, and blocks the drain. */
};

/* A wave is evicted once the pods of the waves before it are gone. */
enum pod_wave {
    WAVE_ORDINARY,
    WAVE_CRITICAL,
    WAVE_OUR_OWN,
};

struct pod_verdict {
    enum pod_action action;
    enum pod_wave wave;
    const char *reason; /* For POD_KEEP, such as "NoController". Otherwise both are "". */
    const char *why;    /* A clause about the pod, with the way out. */
};

struct drain_rules {
    const struct repair_steps *steps;
    const struct taint *taint;
    int64_t now_ms;
    bool unreachable; /* No kubelet reports for the node. */
    bool timed_out;
    int64_t returned_from_ms; /* A pod that was created at or after this may be POD_RETURNED. */
    int64_t forced_until_ms;  /* Nothing keeps a pod that was created before this. */
};

/* For a drain that is about to begin. */
struct drain_rules drain_rules_at_start(const struct repair_steps *steps, const struct taint *taint,
                                        const struct node *node, int64_t now_ms);

struct pod_verdict pod_rule_judge(const struct partial_object *pod, const struct drain_rules *rules,
                                  struct arena *arena);
