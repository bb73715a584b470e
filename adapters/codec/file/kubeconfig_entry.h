/* Reads the fields of one cluster, user or context of a kubeconfig. */
#pragma once

#include <jansson.h>

#include "adapters/codec/file/kubeconfig.h"

struct kubeconfig_entry {
    const json_t *fields;
    const char *path; /* Of the file that defines it. */
    struct arena *arena;
    struct error *error;
};

/* NULL if the field is absent, null or empty. */
MUST_USE bool kubeconfig_entry_text(struct kubeconfig_entry entry, const char *key,
                                    const char **text);

MUST_USE bool kubeconfig_entry_cluster(struct kubeconfig_entry entry, struct kubeconfig *config);
MUST_USE bool kubeconfig_entry_user(struct kubeconfig_entry entry, struct kubeconfig *config);
