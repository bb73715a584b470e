#include "core/remediation/budget_status.h"

#include "core/remediation/wording.h"

struct budget_gauges budget_gauges(const struct remediation *remediation, const char *name)
{
    const struct account *account = ledger_account(&remediation->ledger, name);
    if (account == NULL) {
        return (struct budget_gauges){0};
    }
    CLEANUP(arena_fini) struct arena arena = {0};
    size_t limit = account_limit(account);
    return (struct budget_gauges){
        .selected = account->selected,
        .allowed = limit != BUDGET_UNLIMITED ? limit : account->selected,
        .used = account->used,
        .waiting = queue_line(&remediation->queue, account, &arena).count,
    };
}

struct status budget_status(const struct remediation *remediation, const struct object *budget,
                            int64_t now_ms, struct arena *arena)
{
    const struct account *account = ledger_account(&remediation->ledger, budget->name);
    struct budget_gauges gauges = budget_gauges(remediation, budget->name);
    struct status status = {0};
    status_add_count(arena, &status, "selectedCount", (int64_t)gauges.selected);
    status_add_count(arena, &status, "allowedCount", (int64_t)gauges.allowed);
    status_add_count(arena, &status, "usedCount", (int64_t)gauges.used);
    status_add_count(arena, &status, "waitingCount", (int64_t)gauges.waiting);
    if (account == NULL) {
        return status;
    }

    struct status_condition ready = {
        .type = "Ready",
        .status = TRUTH_TRUE,
        .reason = account_has_room(account, false) ? "Available" : "Exhausted",
        .message = arena_format(arena, "%s, %zu waiting", wording_of_usage(account, arena),
                                gauges.waiting),
        .generation = budget->generation,
        .transition_ms = now_ms,
    };
    if (account->problem != NULL) {
        ready.status = TRUTH_FALSE;
        ready.reason = "InvalidSpec";
        ready.message =
            arena_format(arena, "%s; until that is mended it allows nothing", account->problem);
    }
    status_add_condition(arena, &status, ready, &budget->status);
    return status;
}
