#include <string.h>

#include "adapters/codec/api/command_http.h"
#include "adapters/system/clock.h"
#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"
#include "cmd/operate/session.h"
#include "core/model/duration.h"
#include "core/overview/control.h"

/* Without --wait, how long the operator has to accept or refuse it. */
#define ANSWER_WAIT_MS (5 * SECOND_MS)
#define POLL_MS (SECOND_MS / 2)

struct maintain_options {
    struct session_flags session;
    struct string_list nodes;
    const char *selector;
    bool reboot;
    const char *reason;
    const char *name;
    bool wait;
    int64_t timeout_ms;
    bool dry_run;
};

#define AT(member) .offset = offsetof(struct maintain_options, member)

static const struct flag MAINTAIN_FLAGS[] = {
    {"selector", "l", AT(selector), .placeholder = "SELECTOR",
     .help = "In place of names: the nodes that have these labels now, as for kubectl."},
    {"reboot", NULL, FLAG_BOOL, AT(reboot),
     .help = "Drain, reboot and verify one node after another, and give each back."},
    {"reason", AT(reason), .placeholder = "TEXT", .fallback = "",
     .help = "Why, for Events and the history."},
    {"name", AT(name), .placeholder = "NAME",
     .help = "Of the NodeMaintenance. Else one is made up."},
    {"wait", NULL, FLAG_BOOL, AT(wait),
     .help = "Show progress until every node is drained, or with --reboot done."},
    {"timeout", NULL, FLAG_DURATION, AT(timeout_ms), .placeholder = "DURATION",
     .help = "Stop waiting after this long. The maintenance goes on."},
    {"dry-run", NULL, FLAG_BOOL, AT(dry_run), .help = "Only list the nodes."},
    {0},
};

static bool find_nodes(struct session *session, const struct maintain_options *options,
                       struct string_list *nodes, struct error *error)
{
    const char *selector = options->selector;
    if ((selector != NULL) == (options->nodes.count > 0)) {
        return error_set(error, "give either nodes or --selector");
    }
    if (selector != NULL && selector[strspn(selector, " \t\r\n")] == '\0') {
        return error_set(error, "--selector is empty, which would take every node");
    }
    struct string_list found = {0};
    if (!session_list_names(session, KIND_NODE, selector, &found, error)) {
        return false;
    }
    *nodes = selector != NULL ? found : (struct string_list){0};
    for (size_t i = 0; i < options->nodes.count; i++) {
        const char *name = operand_node_name(options->nodes.items[i]);
        if (!string_list_contains(found, name)) {
            return error_set(error, "there is no node \"%s\" in the cluster", name);
        }
        if (!string_list_contains(*nodes, name)) {
            *ARENA_APPEND(&session->arena, nodes) = name;
        }
    }
    if (nodes->count == 0) {
        return error_set(error, "no node has the labels %s", selector);
    }
    return nodes->count <= MAINTENANCE_NODE_NAMES_MAX ||
           error_set(error,
                     "%zu nodes are more than %d; apply a NodeMaintenance with a nodeSelector",
                     nodes->count, MAINTENANCE_NODE_NAMES_MAX);
}

/* Keeps the progress if it is new. Its strings become the session's. */
static bool read_progress(struct session *session, const char *name,
                          struct maintenance_progress *progress, struct error *error)
{
    struct object *object = NULL;
    if (!session_send(session, command_encode_get(KIND_MAINTENANCE, name), error) ||
        !command_decode_object(&session->response.body, KIND_MAINTENANCE, &object, error)) {
        return false;
    }
    struct maintenance_progress next = control_progress_of(object);
    if (!string_equal(next.message, progress->message) ||
        !string_equal(next.reason, progress->reason)) {
        *progress = next;
        progress->reason = arena_string(&session->arena, next.reason);
        progress->message = arena_string(&session->arena, next.message);
    }
    object_release(object);
    return true;
}

/* A control-plane node that reboots can take the API server with it, so a failed read is tried
 * again. */
static bool follow(struct session *session, const char *name, bool to_the_end, int64_t timeout_ms,
                   struct error *error)
{
    int64_t began_ms = system_now().monotonic_ms;
    struct maintenance_progress progress = {.reason = "", .message = ""};
    bool was_read = true;
    bool has_warned = false;
    for (;;) {
        session_sleep(POLL_MS);
        const char *shown = progress.message;
        bool is_read = read_progress(session, name, &progress, error);
        if (session->response.status == HTTP_NOT_FOUND) {
            return error_set(error, "maintenance %s has been deleted", name);
        }
        if (was_read && !is_read) {
            warning_show("%s", error->message);
        }
        was_read = is_read;
        if (progress.stalled) {
            return error_set(error, "maintenance %s: %s: %s", name, progress.reason,
                             progress.message);
        }
        if (progress.message != shown) {
            session_report(session, (struct command_result){{KIND_MAINTENANCE, name, ""},
                                                            progress.reason,
                                                            progress.message});
        }
        int64_t waited_ms = system_now().monotonic_ms - began_ms;
        bool is_answered = progress.reason[0] != '\0';
        if (!is_answered && !has_warned && waited_ms >= ANSWER_WAIT_MS) {
            warning_show("no operator has answered yet; `status` says whether one runs");
            has_warned = true;
        }
        if (to_the_end ? progress.ready : is_answered || has_warned) {
            return true;
        }
        if (waited_ms >= timeout_ms) {
            return error_set(error, "maintenance %s is not done after %s, and goes on", name,
                             duration_format(timeout_ms).text);
        }
    }
}

static bool maintain(struct session *session, const struct maintain_options *options,
                     struct error *error)
{
    struct maintenance spec = {.reason = options->reason,
                               .action = options->reboot ? MAINTENANCE_REBOOT : MAINTENANCE_HOLD};
    if (!find_nodes(session, options, &spec.node_names, error)) {
        return false;
    }
    if (options->dry_run) {
        for (size_t i = 0; i < spec.node_names.count; i++) {
            session_report(session, (struct command_result){
                                        {KIND_NODE, spec.node_names.items[i], ""},
                                        options->reboot ? "would be rebooted" : "would be drained",
                                        ""});
        }
        return true;
    }
    struct object *created = NULL;
    if (!session_send(session, command_encode_create_maintenance(options->name, &spec), error) ||
        !command_decode_object(&session->response.body, KIND_MAINTENANCE, &created, error)) {
        return session->response.status == HTTP_NOT_FOUND &&
               error_wrap(error, "the NodeMaintenance CRD is not installed");
    }
    const char *name = arena_string(&session->arena, created->name);
    object_release(created);
    const char *detail =
        options->reboot
            ? ""
            : arena_format(&session->arena, "end it with `kubectl delete nmt %s`", name);
    session_report(session,
                   (struct command_result){{KIND_MAINTENANCE, name, ""}, "created", detail});
    return follow(session, name, options->wait, options->timeout_ms, error);
}

static enum exit_status run(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct maintain_options *options = parsed;
    CLEANUP(session_fini) struct session session;
    bool succeeded =
        session_init(&session, &options->session, error) && maintain(&session, options, error);
    return session_conclude(&session, NULL, succeeded);
}

const struct command MAINTAIN_COMMAND = {
    .name = "maintain",
    .operand = "[NODE...]",
    .operands_offset = offsetof(struct maintain_options, nodes),
    .summary = "Drain or reboot nodes for planned work, within the budgets",
    .description = "Creates a NodeMaintenance. Its nodes wait in the same queue, budgets and "
                   "windows as faults. Without --reboot they stay drained until it is deleted.",
    .examples = {{"Take a node out for planned work", "maintain worker-3 --wait"},
                 {"Roll a reboot through a pool", "maintain -l pool=workers --reboot --wait"}},
    .groups = {{MAINTAIN_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct maintain_options),
    .run = run,
};
