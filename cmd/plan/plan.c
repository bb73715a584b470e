#include <stdio.h>

#include "adapters/codec/preview/plan_json.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_cluster.h"
#include "cmd/cli/flags_io.h"
#include "cmd/plan/input.h"
#include "cmd/plan/text.h"

struct plan_options {
    struct plan_flags input;
    bool exit_code;
    const char *default_namespace;
};

static const struct flag PLAN_FLAGS[] = {
    {"exit-code", NULL, FLAG_BOOL, offsetof(struct plan_options, exit_code),
     .help = "Exit with 1 if any node would change, or any pod would be changed or denied, "
             "and with 2 if an object in the files is invalid."},
    {"namespace", "n", FLAG_STRING, offsetof(struct plan_options, default_namespace),
     .placeholder = "NAME", .fallback = "default",
     .help = "Where to place the pods and workloads that name no namespace."},
    {0},
};

/* An invalid object that is only in the cluster is not the fault of the files under test. */
static bool check_files(const struct plan_input *input, const struct plan *plan,
                        struct error *error)
{
    for (size_t i = 0; i < plan->objects.count; i++) {
        struct reference object = plan->objects.items[i].reference;
        if (plan->objects.items[i].invalid &&
            map_get(&input->filed[object.kind], object.name) != NULL) {
            return error_set(error, "%s/%s is invalid", kind_names(object.kind)->kind, object.name);
        }
    }
    return true;
}

static enum exit_status run_plan(const void *parsed, const char *operand, struct error *error)
{
    (void)operand;
    const struct plan_options *options = parsed;
    if (options->input.files.count == 0 && !options->input.live) {
        error_set(error, "plan needs -f FILE, --live, or both");
        return EXIT_ERROR;
    }
    CLEANUP(plan_input_fini) struct plan_input input;
    if (!plan_input_init(&input, &options->input, error)) {
        return EXIT_ERROR;
    }
    struct plan plan = plan_input_simulate(&input);
    plan_input_assess_pods(&input, &plan);
    if (!plan_input_place_pods(&input, options->default_namespace, &plan, error)) {
        return EXIT_ERROR;
    }

    if (string_equal(options->input.output, "json")) {
        plan_print_json(stdout, &plan);
    } else {
        plan_print_text(&plan, options->input.live);
    }
    if (options->exit_code && !check_files(&input, &plan, error)) {
        return EXIT_ERROR;
    }
    size_t differences = plan.changes.count + placement_previews_changed(plan.placements) +
                         placement_previews_denied(plan.placements);
    return options->exit_code && differences > 0 ? EXIT_DIFFERENCE : EXIT_OK;
}

const struct command PLAN_COMMAND = {
    .name = "plan",
    .summary = "Show what would change, without changing anything",
    .description =
        "Runs the operator's own rules on a copy of the nodes and policies, and prints "
        "what it would change now, what waits and why, which pods a NoExecute taint "
        "would evict, which PodDisruptionBudgets that would break, and which pods a drain "
        "would evict or be blocked by. It also shows what "
        "placement policies would change or deny in the Pods and workloads of the files.",
    .examples =
        {
            {"Try a policy on the cluster before applying it", "plan --live -f policy.yaml"},
            {"The same with no cluster, from `kubectl get nodes -o yaml`",
             "plan -f policy.yaml -f nodes.yaml"},
            {"Fail a pipeline if anything would change", "plan --live -f policies/ --exit-code"},
        },
    .groups =
        {
            {PLAN_INPUT_FLAGS, offsetof(struct plan_options, input)},
            {OUTPUT_FLAGS, offsetof(struct plan_options, input.output)},
            {RECURSIVE_FLAGS, offsetof(struct plan_options, input.files)},
            {PLAN_FLAGS, 0},
            {CLUSTER_FLAGS, offsetof(struct plan_options, input.cluster)},
        },
    .options_bytes = sizeof(struct plan_options),
    .run = run_plan,
};
