#include "core/remediation/repair/external.h"

#include <string.h>

#include "core/remediation/remediation.h"
#include "core/remediation/repair/confirm.h"

#define DELETION_PATIENCE_MS (10 * MINUTE_MS)

/* Remediators that serve several templates read the node and the template from these. */
#define ANNOTATION_MEDIK8S_NODE "remediation.medik8s.io/node-name"
#define ANNOTATION_MEDIK8S_TEMPLATE "remediation.medik8s.io/template-name"

/* The node's remediation object, as this pass found it. */
struct sighting {
    struct place place;
    const struct item *object; /* NULL if there is none. */
    bool ours;
    const char *title; /* Such as "SelfNodeRemediation medik8s/worker-3". */
};

struct repair_record external_record(const struct job *job, enum stage stage)
{
    const struct policy *policy = job_policy(job);
    struct repair_record record = repair_record_blank(job->node_uid);
    record.policy_uid = job->tracker->resource->object->uid;
    record.stage = stage;
    record.api_version = policy->external.api_version;
    record.kind = policy->external.kind;
    record.namespace = policy->external.namespace;
    record.name = policy->external.name;
    return record;
}

static bool locate(struct job *job, const struct repair_record *record, const char *kind,
                   struct place *place)
{
    *place = (struct place){
        .api_version = record->api_version, .kind = kind, .namespace = record->namespace};
    return job_discover(job, place);
}

bool external_locate(struct job *job, const struct repair_record *record, struct place *place)
{
    size_t length = strlen(record->kind);
    size_t suffix = strlen(POLICY_TEMPLATE_SUFFIX);
    return locate(
        job, record,
        arena_text_sized(&job->step->arena, record->kind, length > suffix ? length - suffix : 0),
        place);
}

const char *external_node_uid(const struct item *object, const char *policy_uid)
{
    for (size_t i = 0; i < object->owners.count; i++) {
        if (text_equal(object->owners.items[i].uid, policy_uid)) {
            return pairs_get(object->annotations, ANNOTATION_NODE_UID);
        }
    }
    return NULL;
}

static bool look(struct job *job, const struct repair_record *record, struct sighting *sighting)
{
    *sighting = (struct sighting){0};
    if (!external_locate(job, record, &sighting->place) ||
        (sighting->place.plural != NULL &&
         !job_get(job, sighting->place, job->node_name, &sighting->object))) {
        return false;
    }
    sighting->ours =
        sighting->object != NULL &&
        text_equal(external_node_uid(sighting->object, record->policy_uid), job->node_uid);
    sighting->title = arena_format(&job->step->arena, "%s %s/%s", sighting->place.kind,
                                   record->namespace, job->node_name);
    return true;
}

/* The template, if all is in place for a request; otherwise the caller must return. */
static const struct item *prepare(struct job *job, const struct repair_record *record,
                                  const struct sighting *sighting)
{
    struct place templates;
    const struct item *template = NULL;
    if (!locate(job, record, record->kind, &templates)) {
        return NULL;
    }
    if (templates.plural == NULL || sighting->place.plural == NULL) {
        job_block(
            job,
            "the cluster does not serve %s in %s. Install the remediator, or correct templateRef",
            templates.plural == NULL ? record->kind : sighting->place.kind, record->api_version);
        return NULL;
    }
    if (sighting->object != NULL && !sighting->ours) {
        job_block(job,
                  "%s exists and was not made by this policy for this node. It is left alone; the "
                  "repair goes on once it is deleted",
                  sighting->title);
        return NULL;
    }
    if (!job_get(job, templates, record->name, &template)) {
        return NULL;
    }
    if (template == NULL || !template->is_template) {
        job_block(job, "%s %s/%s %s, or correct templateRef", record->kind, record->namespace,
                  record->name,
                  template == NULL ? "does not exist. Create it" : "has no spec.template. Add one");
        return NULL;
    }
    return template;
}

void external_begin(struct job *job)
{
    /* The record keeps the taint on until the object is seen to be absent, so it is written only
     * once that is known to be possible. */
    struct repair_record record = external_record(job, STAGE_REQUESTING);
    struct sighting sighting;
    if (look(job, &record, &sighting) && prepare(job, &record, &sighting) != NULL) {
        job_advance(job, record);
    }
}

static void create(struct job *job, const struct sighting *sighting, const struct item *template)
{
    struct arena *arena = &job->step->arena;
    const struct object *policy = job->tracker->resource->object;
    const struct kind_names *names = kind_names(KIND_POLICY);
    struct call call = {
        .verb = VERB_CREATE,
        .place = sighting->place,
        .name = job->node_name,
        .owner = {names->api_version, names->kind, policy->name, policy->uid},
        .payload = template->payload,
    };
    pairs_put(arena, &call.annotations, ANNOTATION_NODE_UID, job->node_uid);
    pairs_put(arena, &call.annotations, ANNOTATION_MEDIK8S_NODE, job->node_name);
    pairs_put(arena, &call.annotations, ANNOTATION_MEDIK8S_TEMPLATE, template->name);
    job_act(job, &call);
}

static bool is_still_wanted(const struct job *job)
{
    return job->standing != STANDING_OVER &&
           (job->tracker->role != ROLE_ACTIVE || job_policy(job)->external.present);
}

static bool names_the_policys_template(const struct job *job)
{
    struct repair_record wanted = external_record(job, STAGE_REQUESTING);
    return text_equal(wanted.api_version, job->record.api_version) &&
           text_equal(wanted.kind, job->record.kind) &&
           text_equal(wanted.namespace, job->record.namespace) &&
           text_equal(wanted.name, job->record.name);
}

void external_request(struct job *job)
{
    struct sighting sighting;
    if (!is_still_wanted(job)) {
        job_advance_to(job, STAGE_WITHDRAWING);
        return;
    }
    if (!look(job, &job->record, &sighting)) {
        return;
    }
    if (sighting.ours) {
        job_promise(job, "RepairRequested", false, "created %s", sighting.title);
        job_advance_to(job, STAGE_REQUESTED);
        return;
    }
    if (job_has_lost_taint(job)) {
        job_finish(job);
        return;
    }
    if (!job_is_clear(job)) {
        return;
    }
    if (!names_the_policys_template(job)) {
        job_finish(job); /* Nothing was made from the old one, so it starts over. */
        return;
    }
    const struct item *template = prepare(job, &job->record, &sighting);
    if (template != NULL && confirm_node_is_clear(job)) {
        create(job, &sighting, template);
    }
}

void external_await(struct job *job)
{
    struct sighting sighting;
    if (!is_still_wanted(job)) {
        job_advance_to(job, STAGE_WITHDRAWING);
    } else if (!look(job, &job->record, &sighting)) {
        return;
    } else if (sighting.ours) {
        job_rest(job, POLL_RARELY_MS, "%s is requested; waiting for the node to recover",
                 sighting.title);
    } else {
        job_warn(job, "RepairBlocked", POLL_RARELY_MS,
                 "%s was deleted by someone else, and is not made twice. To try again, remove the "
                 "node's annotation " ANNOTATION_REPAIR,
                 sighting.title);
    }
}

void external_withdraw(struct job *job)
{
    struct sighting sighting;
    if (!look(job, &job->record, &sighting)) {
        return;
    }
    if (!sighting.ours) {
        job_promise(job, "RepairWithdrawn", false, "its request to the remediator is gone");
        job_finish(job);
        return;
    }
    const struct item *object = sighting.object;
    const struct remediation *remediation = job->remediation;
    if (!item_is_deleting(object)) {
        job_act(job, &(struct call){VERB_DELETE, sighting.place, object->name, .uid = object->uid});
        return;
    }
    bool stuck = job->step->now.wall_ms - object->deletion_ms >= DELETION_PATIENCE_MS;
    if (remediation->abandon || (stuck && remediation->undo_all)) {
        job_promise(job, "RepairAbandoned", true, "%s is still being deleted, and is left as it is",
                    sighting.title);
        job_finish(job);
    } else if (stuck) {
        job_block(job,
                  "%s is still being deleted after ten minutes, and the taint stays until it is "
                  "gone. Check its remediator; node-warden cleanup abandons it",
                  sighting.title);
    } else {
        job_rest(job, SECOND_MS, "waiting for %s to go", sighting.title);
    }
}
