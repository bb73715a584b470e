#include "adapters/codec/schema/steps.h"

#include "core/model/policy.h"
#include "core/model/syntax.h"

#define AT(member) .offset = offsetof(struct policy, member)
#define PRESENCE(member) .presence = FIELD_PRESENCE(struct policy, member)
#define AFTER DOC("How long after the taint was added this step may start.", .stored_default = true)

static void read_unset_time(struct schema_reader *reader, const struct field *field,
                            const json_t *json, void *time_ms)
{
    FIELD_TIMESTAMP.read(reader, field, json, time_ms);
    *(int64_t *)time_ms = TIME_UNSET;
}

static const struct field_type FIELD_UNSET_TIME = {.read = read_unset_time};

static const struct field TAINT[] = {
    {"key", &FIELD_STRING, AT(taint.key), .required = true, .check = syntax_check_qualified_name,
     DOC("A qualified name that no other policy and no NodeConfig uses.")},
    {"value", &FIELD_STRING, AT(taint.value), .check = syntax_check_label_value,
     DOC("A label value. It may be empty.")},
    {"effect", &FIELD_STRING, AT(taint.effect), .required = true, .choices = TAINT_EFFECTS,
     DOC("NoExecute also evicts running pods, ignoring PodDisruptionBudgets.")},
    {"timeAdded", &FIELD_UNSET_TIME, AT(taint.added_ms),
     DOC("Accepted and ignored.", .like = &FIELD_TIMESTAMP)},
    {0},
};

static const char *const ON_TIMEOUT[] = {
    [ON_TIMEOUT_HOLD] = "Hold", [ON_TIMEOUT_DELETE] = "Delete", [ON_TIMEOUT_ABORT] = "Abort", NULL};

const struct field DRAIN_FIELDS[] = {
    {"after", &FIELD_DURATION, AT(steps.drain.after_ms), AFTER},
    {"timeout", &FIELD_DURATION, AT(steps.drain.timeout_ms),
     .default_number = POLICY_DEFAULT_DRAIN_TIMEOUT_MS,
     DOC("How long the drain may take before onTimeout applies.", .stored_default = true)},
    {"onTimeout", &FIELD_CHOICE, AT(steps.drain.on_timeout), .choices = ON_TIMEOUT,
     DOC("Hold keeps trying. Delete makes the timeout a deadline, at which the pods that are left "
         "are deleted whatever their budgets. Abort uncordons the node, keeps the taint and tries "
         "again after an hour.",
         .stored_default = true)},
    {"force", &FIELD_BOOLEAN, AT(steps.drain.force),
     DOC("Also evicts pods that have no controller, which nothing brings back.")},
    {"deleteEmptyDirData", &FIELD_BOOLEAN, AT(steps.drain.delete_empty_dir_data),
     DOC("Also evicts pods that have an emptyDir on disk, whose data is lost.")},
    {0},
};

#define ATTEMPTS(step)                                                                   \
    "attempts", &FIELD_INTEGER, AT(steps.step.limits.attempts),                          \
        .min = 1, .max = POLICY_ATTEMPTS_MAX, .default_number = POLICY_DEFAULT_ATTEMPTS, \
        DOC("How often one node gets this step in 24 hours, from all policies together.")
#define TIMEOUT(step, default_ms)                                 \
    "timeout", &FIELD_DURATION, AT(steps.step.limits.timeout_ms), \
        .default_number = (default_ms),                           \
        DOC("How long the node has to become healthy before the next step takes over.")

static const struct field REBOOT[] = {
    {"after", &FIELD_DURATION, AT(steps.reboot.after_ms), AFTER},
    {ATTEMPTS(reboot)},
    {TIMEOUT(reboot, POLICY_DEFAULT_REBOOT_TIMEOUT_MS)},
    {0},
};

static const struct field TEMPLATE_REFERENCE[] = {
    {"apiVersion", &FIELD_STRING, AT(steps.external.api_version), .required = true, .min = 1,
     .max = 317, DOC("The template's group and version.")},
    {"kind", &FIELD_STRING, AT(steps.external.kind), .required = true, .min = 1, .max = 253,
     DOC("Its kind, which ends in Template.")},
    {"namespace", &FIELD_STRING, AT(steps.external.namespace), .required = true, .min = 1,
     .max = 63, DOC("Its namespace.")},
    {"name", &FIELD_STRING, AT(steps.external.name), .required = true, .min = 1, .max = 253,
     DOC("Its name.")},
    {0},
};

static const struct field EXTERNAL[] = {
    {"after", &FIELD_DURATION, AT(steps.external.after_ms), AFTER},
    {ATTEMPTS(external)},
    {TIMEOUT(external, POLICY_DEFAULT_EXTERNAL_TIMEOUT_MS)},
    {"templateRef", &FIELD_OBJECT, .required = true, .fields = TEMPLATE_REFERENCE,
     DOC("The remediation template to make the request from.")},
    {0},
};

const char *const REPLACE_STRATEGIES[] = {
    [REPLACE_SURGE_FIRST] = "SurgeFirst", [REPLACE_DELETE_FIRST] = "DeleteFirst", NULL};

static const struct field REPLACE[] = {
    {"after", &FIELD_DURATION, AT(steps.replace.after_ms), AFTER},
    {"timeout", &FIELD_DURATION, AT(steps.replace.timeout_ms),
     .default_number = POLICY_DEFAULT_REPLACE_TIMEOUT_MS,
     DOC("How long a new Machine has to become healthy.", .stored_default = true)},
    {"strategy", &FIELD_CHOICE, AT(steps.replace.strategy), .choices = REPLACE_STRATEGIES,
     DOC("SurgeFirst adds a Machine, and drains and removes the original once the new one is "
         "healthy. DeleteFirst drains and then deletes the Machine or the Karpenter NodeClaim, "
         "for pools whose size an autoscaler sets.")},
    {0},
};

const struct field REMEDIATION_FIELDS[] = {
    {"taint", &FIELD_OBJECT, .required = true, .fields = TAINT,
     DOC("The taint that a matching node gets. It cannot be changed.", .rule = "self == oldSelf",
         .message = "the taint is immutable; to change it, delete the policy and create it again")},
    {"drain", &FIELD_OBJECT, .fields = DRAIN_FIELDS, PRESENCE(steps.drain.present),
     DOC("Evicts the node's pods through the Eviction API, so PodDisruptionBudgets hold.")},
    {"reboot", &FIELD_OBJECT, .fields = REBOOT, PRESENCE(steps.reboot.present),
     DOC("Asks the node's agent for a reboot. The node is drained first, with the defaults if "
         "`drain` is absent.")},
    {"external", &FIELD_OBJECT, .fields = EXTERNAL, PRESENCE(steps.external.present),
     DOC("Asks a medik8s remediator to repair the node, after the drain if there is one.")},
    {"replace", &FIELD_OBJECT, .fields = REPLACE, PRESENCE(steps.replace.present),
     DOC("Drains the node and replaces its machine, if no earlier step has mended it.")},
    {"verify", &FIELD_DURATION, AT(steps.verify_ms), .default_number = POLICY_DEFAULT_VERIFY_MS,
     DOC("How long the node, or its replacement, must be Ready and healthy after a reboot, an "
         "external repair or a replacement. The taint stays until then.")},
    {0},
};
