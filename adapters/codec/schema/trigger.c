#include "adapters/codec/schema/trigger.h"

#include "adapters/codec/json/tree.h"
#include "core/model/policy.h"

#define RULE(member) .offset = offsetof(struct condition_rule, member)
#define KEY(member) .offset = offsetof(struct key_rule, member)
#define AT(member) .offset = offsetof(struct trigger_entry, member)

/* `status` and `statuses` fill one set, the second replacing the first. */
static void read_status(struct schema_reader *reader, const struct field *field, const json_t *json,
                        void *triggers)
{
    const char *status = NULL;
    FIELD_STRING.read(reader, field, json, (void *)&status);
    *(unsigned *)triggers = condition_status_bit(condition_status_parse(status));
}

static void read_statuses(struct schema_reader *reader, const struct field *field,
                          const json_t *json, void *triggers)
{
    struct string_list statuses;
    FIELD_STRINGS.read(reader, field, json, &statuses);
    unsigned set = 0;
    for (size_t i = 0; i < statuses.count; i++) {
        set |= condition_status_bit(condition_status_parse(statuses.items[i]));
    }
    if ((size_t)__builtin_popcount(set) < statuses.count) {
        schema_fail(reader, "must not repeat a status");
    }
    if (set != 0) {
        *(unsigned *)triggers = set;
    }
}

static json_t *write_statuses(const struct field *field, const void *triggers)
{
    (void)field;
    json_t *json = json_array();
    for (enum condition_status status = 0; status <= CONDITION_INVALID; status++) {
        if ((*(const unsigned *)triggers & condition_status_bit(status)) != 0) {
            json_push(json, json_from_string(condition_status_name(status)));
        }
    }
    return json;
}

static json_t *write_status(const struct field *field, const void *triggers)
{
    json_auto_t *statuses = write_statuses(field, triggers);
    return json_array_size(statuses) == 1 ? json_incref(json_array_get(statuses, 0)) : NULL;
}

static bool is_only_true(const struct field *field, const void *triggers)
{
    (void)field;
    return *(const unsigned *)triggers == condition_status_bit(CONDITION_TRUE);
}

static bool is_single(const struct field *field, const void *triggers)
{
    (void)field;
    return __builtin_popcount(*(const unsigned *)triggers) <= 1;
}

static const struct field_type FIELD_STATUS = {read_status, write_status, is_only_true};
static const struct field_type FIELD_STATUSES = {read_statuses, write_statuses, is_single};

static const char *const WHEN_ABSENT[] = {[WHEN_ABSENT_UNKNOWN] = "Unknown",
                                          [WHEN_ABSENT_CLEARED] = "Cleared",
                                          [WHEN_ABSENT_MATCHED] = "Matched",
                                          NULL};

const struct field CONDITION_RULE_FIELDS[] = {
    {"type", &FIELD_STRING, RULE(type), .required = true, .min = 1,
     DOC("Its type, such as Ready or KernelDeadlock.")},
    {"status", &FIELD_STATUS, RULE(triggers), .default_text = "True", .choices = CONDITION_STATUSES,
     DOC("The status that means trouble.", .stored_default = true, .like = &FIELD_STRING)},
    {"statuses", &FIELD_STATUSES, RULE(triggers), .choices = CONDITION_STATUSES, .min = 1, .max = 3,
     DOC("Several statuses that mean trouble, in place of `status`. Moving between them is not "
         "recovery.",
         .like = &FIELD_STRINGS, .openapi = "{\"x-kubernetes-list-type\": \"set\"}")},
    {"reasons", &FIELD_STRINGS, RULE(reasons), .max = TRIGGER_REASONS_MAX,
     DOC("Patterns, one of which must match the whole reason. Once one has, the node stays matched "
         "while the status does.")},
    {"message", &FIELD_STRING, RULE(message), .max = TRIGGER_PATTERN_BYTES_MAX,
     DOC("A pattern that must be found somewhere in the message.")},
    {"whenAbsent", &FIELD_CHOICE, RULE(when_absent), .choices = WHEN_ABSENT,
     DOC("What it means when a node does not have the condition.")},
    {"maxHeartbeatAge", &FIELD_DURATION, RULE(max_heartbeat_age_ms),
     .default_number = POLICY_ABSENT,
     DOC("A condition whose lastHeartbeatTime is older than this gives no signal. 0s turns that "
         "off. The default is 24h for a disruptive policy, and otherwise off. It never applies to "
         "Ready.")},
    {0},
};

#define KEY_AND_VALUE                                                                          \
    {"key", &FIELD_STRING, KEY(key), .required = true, .min = 1, .max = 317, DOC("Its key.")}, \
    {                                                                                          \
        "value", &FIELD_STRING, KEY(value),                                                    \
            .presence = FIELD_PRESENCE(struct key_rule, has_value),                            \
            DOC("Its value. Absent means any.")                                                \
    }

static const struct field ANNOTATION[] = {
    KEY_AND_VALUE,
    {0},
};

static const struct field TAINT[] = {
    KEY_AND_VALUE,
    {"effect", &FIELD_STRING, KEY(effect), .choices = TAINT_EFFECTS,
     DOC("Its effect. Absent means any.")},
    {0},
};

const struct field TRIGGER_FIELDS[] = {
    {"conditions", &FIELD_LIST, AT(conditions), .max = TRIGGER_CONDITIONS_MAX,
     .fields = CONDITION_RULE_FIELDS, .item_bytes = sizeof(struct condition_rule),
     DOC("Node conditions, all of which must match.")},
    {"labels", &FIELD_OBJECT, AT(labels), .fields = SELECTOR_FIELDS,
     DOC("Labels that the node must have.")},
    {"annotations", &FIELD_LIST, AT(annotations), .max = TRIGGER_KEYS_MAX, .fields = ANNOTATION,
     .item_bytes = sizeof(struct key_rule), DOC("Annotations that the node must have.")},
    {"taints", &FIELD_LIST, AT(taints), .max = TRIGGER_KEYS_MAX, .fields = TAINT,
     .item_bytes = sizeof(struct key_rule), DOC("Taints that the node must have.")},
    {"enter", &FIELD_DURATION, AT(enter_ms), .default_number = POLICY_ABSENT,
     DOC("How long this trigger must match. The default is debounce.enter.")},
    {0},
};
