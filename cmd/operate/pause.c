/* `pause` and `resume`. */
#include "adapters/codec/api/command_http.h"
#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"
#include "cmd/operate/session.h"
#include "cmd/plan/input.h"
#include "cmd/plan/text.h"
#include "core/overview/control.h"

struct pause_options {
    struct session_flags session;
    struct string_list names;
    bool all;
    bool yes;
    bool dry_run;
};

#define AT(member) .offset = offsetof(struct pause_options, member)

static const struct flag ALL_FLAGS[] = {
    {"all", NULL, FLAG_BOOL, AT(all), .help = "Every policy and maintenance."},
    {0},
};

static const struct flag RESUME_FLAGS[] = {
    {"yes", "y", FLAG_BOOL, AT(yes), .help = "Do not ask, even on a terminal."},
    {"dry-run", NULL, FLAG_BOOL, AT(dry_run), .help = "Only show what would start."},
    {0},
};

static bool check_names(struct string_list names, struct references known, struct error *error)
{
    for (size_t i = 0; i < names.count; i++) {
        size_t meanings = 0;
        for (size_t j = 0; j < known.count; j++) {
            meanings += operand_means(names.items[i], known.items[j]);
        }
        if (meanings == 0) {
            return error_set(error, "there is no policy or maintenance \"%s\"; nothing was changed",
                             names.items[i]);
        }
        if (meanings > 1) {
            return error_set(
                error, "\"%s\" is both a policy and a maintenance; put nrp/ or nmt/ before it",
                names.items[i]);
        }
    }
    return true;
}

/* Needs no node, so that pausing is quick in any cluster. */
static bool find_targets(struct session *session, const struct pause_options *options,
                         struct references *targets, struct error *error)
{
    struct references known = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct string_list names = {0};
        if (kind_names(kind)->runs_as_policy &&
            !session_list_names(session, kind, NULL, &names, error)) {
            return false;
        }
        for (size_t i = 0; i < names.count; i++) {
            *ARENA_APPEND(&session->arena, &known) = (struct reference){kind, names.items[i], ""};
        }
    }
    for (size_t i = 0; i < known.count; i++) {
        bool is_named = options->all;
        for (size_t j = 0; j < options->names.count; j++) {
            is_named |= operand_means(options->names.items[j], known.items[i]);
        }
        if (is_named) {
            *ARENA_APPEND(&session->arena, targets) = known.items[i];
        }
    }
    if (known.count == 0 && options->all) {
        warning_show("there is no policy or maintenance");
    }
    return check_names(options->names, known, error);
}

static bool begin(struct session *session, const struct pause_options *options,
                  struct references *targets, struct error *error)
{
    *session = (struct session){0};
    if (options->all == (options->names.count > 0)) {
        return error_set(error, "give either names or --all");
    }
    return session_init(session, &options->session, error) &&
           find_targets(session, options, targets, error);
}

/* One object that fails does not stop the others. */
static void report(struct session *session, struct command_result result, const struct error *cause,
                   size_t *failures)
{
    if (cause != NULL) {
        result.result = "failed";
        result.detail = arena_string(&session->arena, cause->message);
        ++*failures;
    }
    session_report(session, result);
}

/* For the report alone, so that a person knows what to leave paused afterwards. The pause is
 * written whatever the answer. */
static bool is_known_to_be_paused(struct session *session, struct reference target)
{
    struct object *object = NULL;
    struct error ignored;
    if (!session_send(session, command_encode_get(target.kind, target.name), &ignored) ||
        !command_decode_object(&session->response.body, target.kind, &object, &ignored)) {
        return false;
    }
    bool paused = control_is_paused(object);
    object_release(object);
    return paused;
}

static enum exit_status run_pause(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    CLEANUP(session_fini) struct session session;
    struct references targets = {0};
    if (!begin(&session, parsed, &targets, error)) {
        return EXIT_ERROR;
    }
    size_t failures = 0;
    for (size_t i = 0; i < targets.count; i++) {
        struct reference target = targets.items[i];
        struct command_result result =
            is_known_to_be_paused(&session, target)
                ? (struct command_result){target, "unchanged", "it was already paused"}
                : (struct command_result){target, "paused", ""};
        struct error cause;
        bool done = session_send(&session, command_encode_pause(target, true), &cause);
        report(&session, result, done ? NULL : &cause, &failures);
    }
    return session_conclude(&session, NULL,
                            failures == 0 || error_set(error, "%zu of %zu could not be paused",
                                                       failures, targets.count));
}

/* Why one object starts nothing. */
struct stops {
    bool paused;
    bool stalled;
};

/* Resumes the object in the input's copy of the cluster. */
static bool resume_copy(struct plan_input *input, struct reference target, struct stops *stops,
                        struct error *error)
{
    struct memory_cluster *cluster = input->simulation.cluster;
    struct object *object = memory_cluster_object(cluster, target.kind, target.name);
    if (object == NULL) {
        return error_set(error, "%s could not be read; nothing was resumed",
                         operand_of(target, &input->arena));
    }
    *stops = (struct stops){control_is_paused(object), control_is_stalled(object)};
    struct object *resumed = control_resumed(object, &input->arena);
    memory_cluster_put_object(cluster, resumed);
    object_release(resumed);
    return true;
}

static bool resume(struct session *session, struct reference target, struct stops stops,
                   struct error *error)
{
    return (!stops.stalled ||
            session_send(session, command_encode_forget_failures(target), error)) &&
           (!stops.paused || session_send(session, command_encode_pause(target, false), error));
}

static struct command_result result_of(struct reference target, struct stops stops, bool dry_run)
{
    if (!stops.paused && !stops.stalled) {
        return (struct command_result){target, "unchanged", "it is neither paused nor stalled"};
    }
    return (struct command_result){
        target, dry_run ? "would be resumed" : "resumed",
        stops.stalled ? "its failures are forgotten, so machine steps start again, one at a time"
                      : ""};
}

static enum exit_status run_resume(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct pause_options *options = parsed;
    CLEANUP(session_fini) struct session session;
    CLEANUP(plan_input_fini) struct plan_input input = {0};
    struct references targets = {0};
    if (!begin(&session, options, &targets, error) ||
        !plan_input_init_live(&input, session.client, error)) {
        return EXIT_ERROR;
    }
    struct stops *stops = ARENA_NEW(&session.arena, struct stops, targets.count + 1);
    struct references held = {0};
    for (size_t i = 0; i < targets.count; i++) {
        if (!resume_copy(&input, targets.items[i], &stops[i], error)) {
            return EXIT_ERROR;
        }
        if (stops[i].paused || stops[i].stalled) {
            *ARENA_APPEND(&session.arena, &held) = targets.items[i];
        }
    }
    struct plan plan = plan_input_simulate(&input);
    control_narrow_plan(&plan, held);
    plan_input_assess_pods(&input, &plan);
    if (held.count > 0 && !session.as_json) {
        plan_print_text(&plan, true);
        if (!options->dry_run && !options->yes && !prompt_confirms("Resume?")) {
            error_set(error, "nothing was resumed");
            return EXIT_ERROR;
        }
    }
    size_t failures = 0;
    for (size_t i = 0; i < targets.count; i++) {
        struct error cause;
        bool done = options->dry_run || resume(&session, targets.items[i], stops[i], &cause);
        report(&session, result_of(targets.items[i], stops[i], options->dry_run),
               done ? NULL : &cause, &failures);
    }
    return session_conclude(
        &session, &plan,
        failures == 0 || error_set(error, "%zu of %zu could not be resumed", failures, held.count));
}

const struct command PAUSE_COMMAND = {
    .name = "pause",
    .operand = "[NAME...]",
    .operands_offset = offsetof(struct pause_options, names),
    .summary = "Stop policies and maintenances from starting anything",
    .description = "Sets spec.paused. No taint, eviction or machine step starts, and requests that "
                   "have not been acted on are withdrawn. Nodes that recover are still released. "
                   "It works while the operator and its webhook are down.",
    .examples = {{"Stop everything", "pause --all"}, {"Stop one policy", "pause bad-disk"}},
    .groups = {{ALL_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct pause_options),
    .run = run_pause,
};

const struct command RESUME_COMMAND = {
    .name = "resume",
    .operand = "[NAME...]",
    .operands_offset = offsetof(struct pause_options, names),
    .summary = "Let paused or stalled policies and maintenances go on",
    .description = "First shows what would start, and on a terminal asks. Then it removes "
                   "spec.paused, and forgets the failed repairs of what is stalled.",
    .examples = {{"Go on with one policy", "resume bad-disk"},
                 {"Only see what would start", "resume --all --dry-run"}},
    .groups = {{ALL_FLAGS, 0}, {RESUME_FLAGS, 0}, SESSION_FLAG_GROUPS},
    .options_bytes = sizeof(struct pause_options),
    .run = run_resume,
};
