#include "core/overview/release.h"
#include "adapters/codec/api/command_http.h"
#include "adapters/system/clock.h"
#include "cmd/cli/printer.h"
#include "cmd/operate/session.h"
#include "cmd/plan/input.h"
#include "core/model/annotations.h"
#include "core/model/duration.h"

#define POLL_MS (SECOND_MS / 4)

struct release_options {
    struct session_flags session;
    int64_t timeout_ms;
};

static const struct flag RELEASE_FLAGS[] = {
    {"timeout", NULL, FLAG_DURATION, offsetof(struct release_options, timeout_ms),
     .placeholder = "DURATION", .fallback = "30s", .help = "How long to wait for the operator."},
    {0},
};

struct releasing {
    struct session session;
    struct plan_input input;
    struct release_request request;
    struct node node; /* As last read. */
    int64_t timeout_ms;
};

static bool read_node(struct releasing *release, struct error *error)
{
    struct session *session = &release->session;
    return (session_send(session, command_encode_get(KIND_NODE, release->node.name), error) &&
            command_decode_node(&session->response.body, &session->arena, &release->node, error)) ||
           error_wrap(error, "the release is requested, but reading the node failed");
}

static const char *join(struct string_list phrases, struct arena *arena)
{
    const char *text = "";
    for (size_t i = 0; i < phrases.count; i++) {
        const char *separator = i + 1 < phrases.count ? ", " : " and ";
        text = arena_format(arena, "%s%s%s", text, i > 0 ? separator : "", phrases.items[i]);
    }
    return text;
}

static bool give_up(struct releasing *release, const char *remains, struct error *error)
{
    struct arena *arena = &release->session.arena;
    struct leader leader = plan_input_leader(&release->input);
    const char *cause = leader.state == LEADER_LIVE
                            ? "the operator has not finished, and `explain` says why"
                            : arena_format(arena, "no operator answered: %s", leader.message);
    if (release->request.invalid != NULL) {
        cause = arena_format(arena, "%s is invalid, and changes no node until it is mended",
                             release->request.invalid);
    }
    return error_set(error, "%s still has %s after %s; %s. The request stays on the node",
                     release->node.name, remains, duration_format(release->timeout_ms).text, cause);
}

static bool await_operator(struct releasing *release, struct error *error)
{
    struct arena *arena = &release->session.arena;
    int64_t deadline_ms = system_now().monotonic_ms + release->timeout_ms;
    for (int64_t poll_ms = POLL_MS;; poll_ms = min_i64(poll_ms * 2, 2 * SECOND_MS)) {
        struct string_list remains = release_remains(&release->request, &release->node, arena);
        int64_t left_ms = deadline_ms - system_now().monotonic_ms;
        if (remains.count == 0 || left_ms <= 0) {
            return remains.count == 0 || give_up(release, join(remains, arena), error);
        }
        progress_show("Waiting for the operator");
        session_sleep(min_i64(poll_ms, left_ms));
        if (!read_node(release, error)) {
            return false;
        }
    }
}

static bool carry_out(struct releasing *release, struct error *error)
{
    struct session *session = &release->session;
    struct arena *arena = &session->arena;
    struct reference node = {KIND_NODE, release->node.name, release->node.uid};
    if (release->request.holders.count == 0) {
        session_report(session, (struct command_result){node, "unchanged",
                                                        "no policy or maintenance holds it"});
        return true;
    }
    struct string_list undone = release_remains(&release->request, &release->node, arena);
    if (!session_send(session,
                      command_encode_annotate(&release->node, ANNOTATION_RELEASED,
                                              release->request.annotation),
                      error) ||
        !await_operator(release, error)) {
        return false;
    }
    session_report(
        session, (struct command_result){
                     node, "released",
                     undone.count > 0 ? arena_format(arena, "undid %s", join(undone, arena)) : ""});
    for (size_t i = 0; i < release->request.holders.count; i++) {
        const struct object *holder = release->request.holders.items[i];
        session_report(session, (struct command_result){{holder->kind, holder->name, holder->uid},
                                                        "lets it go",
                                                        "its present fault is ignored until it has "
                                                        "cleared once"});
    }
    if (release->node.unschedulable) {
        warning_show("%s stays cordoned, by someone else or for a maintenance", node.name);
    }
    return true;
}

static bool find_holders(struct releasing *release, const char *operand, struct error *error)
{
    struct plan_input *input = &release->input;
    const struct node *node = plan_input_node(input, operand, error);
    if (node != NULL) {
        struct overview overview = plan_input_overview(input);
        release->node = *node;
        release->request = release_request_for(input->observer, &overview, node, &input->arena);
    }
    return node != NULL;
}

static enum exit_status run(const void *parsed, const char *operand, struct error *error)
{
    const struct release_options *options = parsed;
    struct releasing release = {.timeout_ms = options->timeout_ms};
    bool released = session_init(&release.session, &options->session, error) &&
                    plan_input_init_live(&release.input, release.session.client, error) &&
                    find_holders(&release, operand, error) && carry_out(&release, error);
    enum exit_status status = session_conclude(&release.session, NULL, released);
    plan_input_fini(&release.input);
    session_fini(&release.session);
    return status;
}

const struct command RELEASE_COMMAND = {
    .name = "release",
    .operand = "NODE",
    .summary = "Undo the taints, cordon and repair of one node",
    .description = "Asks every policy and maintenance that holds the node to let it go, also after "
                   "a failed repair, and waits until the operator has done so. The node's present "
                   "fault is then ignored until it has cleared once.",
    .examples = {{"Put a node back into service", "release worker-3"}},
    .groups = {{RELEASE_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct release_options),
    .run = run,
};
