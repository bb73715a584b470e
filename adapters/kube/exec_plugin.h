/* Runs a kubeconfig's credential plugin. It gets no input, and shares our stderr. */
#pragma once

#include <stdatomic.h>

#include "adapters/codec/file/exec_credential.h"

struct exec_limits {
    int64_t timeout_ms;
    const atomic_bool *cancelled; /* Another thread may set it to end the plugin early. */
};

/* Blocks until the plugin has ended, or has been killed for passing a limit. */
MUST_USE bool exec_plugin_run(const struct kubeconfig *config, struct exec_limits limits,
                              struct arena *arena, struct exec_credential *credential,
                              struct error *error);
