#include "core/remediation/repair/sweep.h"

#include "core/remediation/policy_check.h"
#include "core/remediation/remediation.h"
#include "core/remediation/repair/external.h"
#include "core/remediation/repair/fleet.h"
#include "core/remediation/repair/replace.h"

/* What we may not list we cannot have made, so a refusal finds nothing and holds no finalizer.
 * False if the caller must return. */
static bool list(struct job *sweeper, const struct call *call, struct items *items)
{
    *items = (struct items){0};
    const struct finding *finding =
        call->place.plural != NULL ? errand_ask(&sweeper->errand, sweeper->step, call) : NULL;
    if (finding == NULL) {
        return call->place.plural == NULL;
    }
    if (finding->outcome != OUTCOME_DONE && !finding->forbidden) {
        job_fail(sweeper, call, finding);
        return false;
    }
    *items = finding->items;
    return true;
}

static bool sweep_remediations(struct job *sweeper)
{
    struct repair_record record = external_record(sweeper, STAGE_WITHDRAWING);
    struct call call = {.verb = VERB_LIST};
    struct items objects;
    if (!external_locate(sweeper, &record, &call.place) || !list(sweeper, &call, &objects)) {
        return false;
    }
    for (size_t i = 0; i < objects.count; i++) {
        record.node_uid = external_node_uid(&objects.items[i], record.policy_uid);
        /* Cleanup would take up again what it has just abandoned. */
        bool done = sweeper->remediation->undo_all && item_is_deleting(&objects.items[i]);
        if (record.node_uid != NULL && !done) {
            repairs_adopt(sweeper, objects.items[i].name, &record);
        }
    }
    return true;
}

static bool sweep_replicas(struct job *sweeper)
{
    struct fleet fleet;
    struct items deployments;
    if (!fleet_locate(sweeper, NULL, &fleet) ||
        !list(sweeper,
              &(struct call){VERB_LIST, fleet.deployment_place, .label_selector = LABEL_REPLACING},
              &deployments)) {
        return false;
    }
    for (size_t i = 0; i < deployments.count; i++) {
        const struct item *deployment = &deployments.items[i];
        struct repair_record record = replace_record(sweeper, STAGE_REVERTING, deployment);
        struct replacement_record found;
        /* A management cluster holds other clusters' repairs too; the policy's uid tells ours. */
        if (replacement_record_parse(pairs_get(deployment->annotations, ANNOTATION_REPLACEMENT),
                                     &sweeper->step->arena, &found) &&
            text_equal(found.policy_uid, record.policy_uid)) {
            record.node_uid = found.node_uid;
            repairs_adopt(sweeper, found.node_name, &record);
        }
    }
    return true;
}

void sweep_run(struct job *sweeper)
{
    const struct policy *policy = job_policy(sweeper);
    bool has_template = policy_has_usable_template(policy);
    if (!sweeper->gives_up && ((has_template && !sweep_remediations(sweeper)) ||
                               (policy->replace.present && !sweep_replicas(sweeper)))) {
        return;
    }
    sweeper->swept = true;
    job_rest(sweeper, POLL_RARELY_MS, "%s", "");
}
