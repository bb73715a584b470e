/* The flags, requests and report that the commands which operate a cluster share. */
#pragma once

#include "adapters/codec/api/api_request.h"
#include "adapters/codec/preview/overview_json.h"
#include "adapters/kube/request_sync.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_cluster.h"
#include "cmd/cli/flags_io.h"

/* The first member of each command's options. */
struct session_flags {
    struct kube_source cluster; /* Filled by CLUSTER_FLAGS. */
    const char *output;         /* Filled by OUTPUT_FLAGS. */
};

#define SESSION_FLAG_GROUPS                                    \
    {OUTPUT_FLAGS, offsetof(struct session_flags, output)},    \
    {                                                          \
        CLUSTER_FLAGS, offsetof(struct session_flags, cluster) \
    }

struct session {
    struct kube_client *client;
    struct kube_response response; /* To the latest request. */
    bool as_json;
    struct command_results results;
    struct arena arena;
};

/* Needs session_fini() even if it fails. */
MUST_USE bool session_init(struct session *session, const struct session_flags *flags,
                           struct error *error);
void session_fini(struct session *session);

/* Takes over the request, and fails unless the answer is a success. */
MUST_USE bool session_send(struct session *session, struct api_request request,
                           struct error *error);

/* Appends the names of a kind's objects. A kind whose optional CRD is missing has none. */
MUST_USE bool session_list_names(struct session *session, enum kind kind,
                                 const char *label_selector, struct string_list *names,
                                 struct error *error);

/* Prints it now as text, or keeps it for session_conclude(). It borrows the strings. */
void session_report(struct session *session, struct command_result result);

/* Prints the JSON, if that is wanted, with the plan unless that is NULL. */
enum exit_status session_conclude(struct session *session, const struct plan *plan, bool succeeded);

/* Flushes the output first. */
void session_sleep(int64_t duration_ms);
