#include <stdio.h>

#include "adapters/codec/preview/plan_json.h"
#include "cmd/cli/command.h"
#include "cmd/cli/flags_cluster.h"
#include "cmd/cli/flags_io.h"
#include "cmd/plan/input.h"
#include "cmd/plan/pods_text.h"
#include "core/model/timestamp.h"
#include "core/view.h"

static void print_text(const struct node *node, struct explanations explanations,
                       const struct plan *plan, bool live)
{
    CLEANUP(printer_fini) struct printer printer = {0};
    printer_line(&printer, COLOR_HEADING, "Node %s at %s", node->name,
                 timestamp_format(plan->now_ms, 0).text);
    for (size_t i = 0; i < node->taints.count; i++) {
        PRINTER_ROW(&printer, COLOR_PLAIN, i == 0 ? "taints" : "",
                    taint_describe(&printer.arena, &node->taints.items[i]));
    }
    if (node->taints.count == 0) {
        PRINTER_ROW(&printer, COLOR_PLAIN, "taints", "none");
    }
    for (size_t i = 0; i < explanations.count; i++) {
        const struct explanation *explanation = &explanations.items[i];
        printer_paragraph(&printer, COLOR_HEADING, "%s/%s: %s",
                          kind_names(explanation->by.kind)->kind, explanation->by.name,
                          explanation->summary);
        for (size_t j = 0; j < explanation->facts.count; j++) {
            const struct pair *fact = &explanation->facts.items[j];
            PRINTER_ROW(&printer, COLOR_PLAIN, fact->key, fact->value);
        }
    }
    if (explanations.count == 0) {
        printer_paragraph(&printer, COLOR_PLAIN, "There is no policy or NodeConfig to explain.");
    }
    plan_print_pods(&printer, plan, live, SIZE_MAX);
}

static void explain(struct plan_input *input, const struct node *stored, bool as_json)
{
    struct arena *arena = &input->arena;
    struct node node = node_copy(arena, stored); /* The simulation may change it. */
    struct overview overview = plan_input_overview(input);
    if (overview.leader.state == LEADER_EXPIRED) {
        warning_show("%s", overview.leader.message);
    }
    struct explanations explanations;
    if (!view_explain(input->observer, node.name, arena, &explanations)) {
        panic("the engine was shown this node");
    }
    overview_amend_explanations(&overview, node.name, explanations, arena);
    struct waits after = plan_input_simulate(input).waits;
    plan_amend_explanations(explanations, node.name, view_waits(input->observer, arena), after,
                            arena);
    struct plan plan = {.now_ms = input->now_ms};
    drain_previews_add_node(&plan.drains, input->observer, node.name, NULL, plan.now_ms, arena);
    plan_input_assess_pods(input, &plan);

    if (as_json) {
        explanations_print_json(stdout, node.name, &plan, explanations);
    } else {
        print_text(&node, explanations, &plan, input->live);
    }
}

static enum exit_status run_explain(const void *parsed, const char *operand, struct error *error)
{
    struct plan_flags flags = *(const struct plan_flags *)parsed;
    flags.live = flags.live || flags.files.count == 0;
    CLEANUP(plan_input_fini) struct plan_input input;
    const struct node *node =
        plan_input_init(&input, &flags, error) ? plan_input_node(&input, operand, error) : NULL;
    if (node == NULL) {
        return EXIT_ERROR;
    }
    explain(&input, node, string_equal(flags.output, "json"));
    return EXIT_OK;
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .operand = "NODE",
    .summary = "Say why a node is or is not tainted or labelled, and when that changes",
    .description = "Goes through the policies one by one: whether each selects the node, its "
                   "condition and since when, the guard's arithmetic, and what happens next. "
                   "For each NodeConfig: what it sets, what was there before, and who wins. "
                   "Then the pods that a drain of the node would evict or be blocked by. "
                   "Without -f it reads the cluster.",
    .examples =
        {
            {"Ask about a node of the cluster", "explain worker-7"},
            {"As it would be with an edited policy", "explain worker-7 --live -f policy.yaml"},
            {"From a dump, at the time of an incident",
             "explain worker-7 -f dump.yaml --now 2026-01-01T03:20:00Z"},
        },
    .groups =
        {
            {PLAN_INPUT_FLAGS, 0},
            {OUTPUT_FLAGS, offsetof(struct plan_flags, output)},
            {RECURSIVE_FLAGS, offsetof(struct plan_flags, files)},
            {CLUSTER_FLAGS, offsetof(struct plan_flags, cluster)},
        },
    .options_bytes = sizeof(struct plan_flags),
    .run = run_explain,
};
