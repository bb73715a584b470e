#include "core/repair/steps/reboot.h"

#include <string.h>

#include "core/model/annotations.h"
#include "core/model/duration.h"
#include "core/repair/step_end.h"
#include "core/repair/steps/drain.h"

#define REBOOTING "Rebooting"
#define RECALLING "Recalling"

#define FIELD_BOOT "boot"

/* A node that the agent had begun to shut down has stopped being Ready by then. */
#define RECALL_MS (2 * MINUTE_MS)

enum {
    BOOT_ID_LENGTH_MAX = 64
};

/* A kubelet writes it, and it goes into two records. */
static bool is_boot_id(const char *text)
{
    static const char ALLOWED[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-";
    size_t length = text != NULL ? strspn(text, ALLOWED) : 0;
    return length > 0 && length <= BOOT_ID_LENGTH_MAX && text[length] == '\0';
}

bool reboot_has_happened(const struct node *node)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct record record = {string_map_get(node->annotations, ANNOTATION_REPAIR)};
    const char *asked = record_get(record, FIELD_BOOT, &arena);
    return asked[0] != '\0' && is_boot_id(node->boot_id) && !string_equal(node->boot_id, asked);
}

static void begin(struct repair *repair)
{
    const char *boot_id = repair->node->node->boot_id;
    if (!is_boot_id(boot_id)) {
        repair_block(repair, "its status.nodeInfo.bootID is empty or malformed, so a reboot could "
                             "not be proved and none is requested");
        return;
    }
    struct record fields = repair->state.fields;
    record_set(&fields, FIELD_BOOT, boot_id, &repair->ctx->arena);
    repair_defer_event(repair, REASON_REBOOT_REQUESTED, "asked its agent to end boot %s", boot_id);
    repair_advance(repair, REBOOTING, fields);
}

/* Completes the step if the node has a new bootID. */
static bool has_rebooted(struct repair *repair)
{
    const char *boot_id = repair->node->node->boot_id;
    if (!reboot_has_happened(repair->node->node)) {
        return false;
    }
    repair_defer_event(repair, REASON_NODE_REBOOTED, "rebooted; its bootID is now %s", boot_id);
    repair_complete_step(repair);
    return true;
}

static void await_reboot(struct repair *repair)
{
    if (!has_rebooted(repair)) {
        repair_requeue_after(repair, POLL_SOON_MS,
                             "its agent is asked to reboot; waiting for a new bootID");
    }
}

static void undo(struct repair *repair)
{
    if (repair_is_released(repair, repair->state.fields) ||
        repair_ending(repair) == ENDING_FAILED) {
        repair_end_step(repair);
    } else if (!has_rebooted(repair)) {
        repair_defer_event(repair, REASON_REBOOT_WITHDRAWN, "the reboot is withdrawn, since %s",
                           repair->claim.eligibility != REPAIR_ELIGIBLE
                               ? repair->claim.reason
                               : "it is no longer asked for");
        repair_advance_to(repair, RECALLING);
    }
}

/* The agent may have acted just before the request went. Only a node that is still Ready under the
 * old bootID gets its attempt back. */
static void recall(struct repair *repair)
{
    if (repair_is_released(repair, repair->state.fields)) {
        repair_end_step(repair);
        return;
    }
    if (has_rebooted(repair)) {
        return;
    }
    if (repair->ctx->now.wall_ms < repair->state.since_ms + RECALL_MS) {
        repair_requeue_after(repair, POLL_SOON_MS,
                             "the reboot is withdrawn; waiting to see whether it had begun");
    } else if (node_is_ready(repair->node->node)) {
        repair_cancel_step(repair);
    } else {
        repair_end_step(repair);
    }
}

static void patch_node(const struct repair *repair, struct record next,
                       struct patch_builder *builder)
{
    const struct node *node = repair->node->node;
    CLEANUP(arena_fini) struct arena arena = {0};
    struct record request = {0};
    if (string_equal(record_get(next, "step", &arena), REBOOTING) &&
        string_equal(record_get(next, "node", &arena), node->uid)) {
        record_set(&request, FIELD_BOOT, record_get(next, FIELD_BOOT, &arena), &arena);
    }
    patch_builder_reconcile_annotation(builder, node, ANNOTATION_REBOOT, request.text);
}

static int64_t after_ms(const struct repair_steps *steps)
{
    return steps->reboot.present ? steps->reboot.after_ms : STEP_ABSENT;
}

static struct step_limits limits(const struct repair_steps *steps)
{
    return steps->reboot.limits;
}

static const char *describe(const struct repair_steps *steps, struct arena *arena)
{
    return arena_format(arena, "have the agent reboot it %s after the taint",
                        duration_format(steps->reboot.after_ms).text);
}

static const struct phase PHASES[] = {
    {REBOOTING, await_reboot, .withdrawable = true},
    {RECALLING, recall, .undoes = true},
    {0},
};

const struct step_type REBOOT_STEP = {
    .name = "reboot",
    .title = "the reboot",
    .changes_machine = true,
    .needs = &DRAIN_STEP,
    .phases = PHASES,
    .required_fields = {FIELD_BOOT},
    .after_ms = after_ms,
    .limits = limits,
    .describe = describe,
    .begin = begin,
    .undo = undo,
    .patch_node = patch_node,
};
