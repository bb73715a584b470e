/* The webhooks that place pods. */
#pragma once

#include "adapters/http/admission_hook.h"
#include "adapters/http/placement_memo.h"
#include "ports/admission.h"

/* By the policy's name, which is its first label. */
extern const struct metric PLACEMENT_DECISIONS;

/* It must not move, and must outlive the server that has its routes. */
struct placement_hooks {
    struct admission_hook mutate;
    struct admission_hook validate;
    struct admission_port snapshots;
    struct placement_memo memo;
};

void placement_hooks_init(struct placement_hooks *hooks, struct admission_port snapshots,
                          struct metrics_port metrics, struct log_port log);
void placement_hooks_fini(struct placement_hooks *hooks);
