#include "adapters/codec/record/record_json.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/object_json.h"
#include "adapters/codec/object/partial_object_json.h"
#include "adapters/codec/record/fields.h"
#include "core/base/limits.h"
#include "core/model/timestamp.h"

#define AT(member) .offset = offsetof(struct record, member)
#define NEEDED(member) AT(member), .required = true

/* Each in the order of its enum. */
static const char *const OUTCOMES[] = {"done",     "conflict", "gone", "rejected",
                                       "deferred", "unknown",  NULL};
static const char *const ACTIONS[] = {"add", "update", "remove", NULL};
static const char *const CHANGE_TYPES[] = {"taint", "label", "annotation", "cordon", NULL};
static const char *const ENDS[] = {"stopped", "size limit", NULL};

static const struct field HEADER[] = {
    {"release", &FIELD_STRING, AT(release)},
    {"continued", &FIELD_BOOLEAN, AT(continued)},
    {"seed", &FIELD_SEED, NEEDED(options.seed)},
    {"statusListLimit", &FIELD_SIZE, NEEDED(options.status_list_limit), .max = LIMIT_STATUS_LIST},
    {"nodeWritesMax", &FIELD_SIZE, NEEDED(options.node_writes_max), .min = 1, .max = 1024},
    {"handoverMs", &FIELD_INTEGER, NEEDED(options.handover_ms), .max = DAY_MS},
    {"undoAll", &FIELD_BOOLEAN, AT(options.undo_all)},
    {"abandon", &FIELD_BOOLEAN, AT(options.abandon)},
    {0},
};

/* Every input begins with these. */
static const struct field TIMES[] = {
    {"wall", &FIELD_INTEGER, NEEDED(now.wall_ms), .max = TIMESTAMP_MAX_MS},
    {"mono", &FIELD_INTEGER, NEEDED(now.monotonic_ms), .max = TIMESTAMP_MAX_MS},
    {"late", &FIELD_BOOLEAN, AT(late)},
    {0},
};

static const struct field NONE[] = {{0}};
static const struct field OF_KIND[] = {{"kind", &FIELD_KIND, NEEDED(input.kind)}, {0}};
static const struct field NODE[] = {{"node", &FIELD_NODE, NEEDED(node)}, {0}};

static const struct field LEAD[] = {
    {"until", &FIELD_INTEGER, NEEDED(input.lead_until_ms)},
    {"first", &FIELD_BOOLEAN, AT(input.first_leader)},
    {0},
};

static const struct field LOSS[] = {
    {"kind", &FIELD_KIND, NEEDED(input.kind)},
    {"message", &FIELD_STRING, AT(input.message)},
    {0},
};

static const struct field DELETION[] = {
    {"kind", &FIELD_KIND, NEEDED(input.kind)},
    {"name", &FIELD_STRING, NEEDED(input.name)},
    {0},
};

static const struct field HEARTBEAT[] = {
    {"name", &FIELD_STRING, NEEDED(node.name)},
    {"version", &FIELD_STRING, NEEDED(node.resource_version)},
    {"heartbeats", &FIELD_HEARTBEATS, AT(node.conditions), .max = UINT32_MAX},
    {0},
};

static const struct field REPLY[] = {
    {"id", &FIELD_INTEGER, NEEDED(reply.id), .min = 1, .max = INT64_MAX},
    {"outcome", &FIELD_CHOICE, NEEDED(reply.outcome), .choices = OUTCOMES},
    {"forbidden", &FIELD_BOOLEAN, AT(reply.forbidden)},
    {"version", &FIELD_STRING, AT(reply.resource_version)},
    {"message", &FIELD_STRING, AT(reply.message)},
    {"retryAfterMs", &FIELD_INTEGER, AT(reply.retry_after_ms), .max = DAY_MS},
    {"items", &FIELD_LIST, AT(reply.answer.items), .fields = PARTIAL_OBJECT_FIELDS,
     .item_bytes = sizeof(struct partial_object)},
    {"nextPage", &FIELD_STRING, AT(reply.answer.next_page)},
    {"plural", &FIELD_STRING, AT(reply.answer.plural)},
    {0},
};

/* Every request begins with these. */
static const struct field TARGET[] = {
    {"id", &FIELD_INTEGER, NEEDED(effect.request.id), .min = 1, .max = INT64_MAX},
    {"kind", &FIELD_KIND, NEEDED(effect.request.target.kind)},
    {"name", &FIELD_STRING, NEEDED(effect.request.target.name)},
    {"version", &FIELD_STRING, NEEDED(effect.request.target.resource_version)},
    {0},
};

static const struct field PATCH[] = {
    {"taints", &FIELD_LIST, AT(effect.request.patch.taints), .fields = TAINT_FIELDS,
     .item_bytes = sizeof(struct taint),
     .presence = FIELD_PRESENCE(struct record, effect.request.patch.sets_taints)},
    {"unschedulable", &FIELD_BOOLEAN, AT(effect.request.patch.unschedulable),
     .presence = FIELD_PRESENCE(struct record, effect.request.patch.sets_unschedulable)},
    {"labels", &FIELD_STRING_MAP_PATCH, AT(effect.request.patch.labels)},
    {"annotations", &FIELD_STRING_MAP_PATCH, AT(effect.request.patch.annotations)},
    {0},
};

/* Never the payload of a creation. */
static const struct field CALL[] = {
    {"verb", &FIELD_CHOICE, NEEDED(effect.request.call.verb), .choices = VERB_NAMES},
    {"replicas", &FIELD_INTEGER, AT(effect.request.call.replicas),
     .presence = FIELD_PRESENCE(struct record, effect.request.call.sets_replicas)},
    {"graceSeconds", &FIELD_INTEGER, AT(effect.request.call.grace_s),
     .presence = FIELD_PRESENCE(struct record, effect.request.call.sets_grace)},
    {"annotations", &FIELD_STRING_MAP_PATCH, AT(effect.request.call.annotations)},
    {0},
};

static const struct field FINALIZERS[] = {
    {"finalizers", &FIELD_STRINGS, NEEDED(effect.request.finalizers)}, {0}};
static const struct field STATUS[] = {{"status", &FIELD_STATUS, NEEDED(effect.request.status)},
                                      {0}};
static const struct field SYNC[] = {{"kind", &FIELD_KIND, NEEDED(effect.kind)}, {0}};

static const struct field REFERENCE[] = {
    {"kind", &FIELD_KIND, .offset = offsetof(struct reference, kind), .required = true},
    {"name", &FIELD_STRING, .offset = offsetof(struct reference, name), .required = true},
    {0},
};

static const struct field CHANGE[] = {
    {"node", &FIELD_STRING, NEEDED(effect.change.node.name)},
    {"action", &FIELD_CHOICE, NEEDED(effect.change.action), .choices = ACTIONS},
    {"type", &FIELD_CHOICE, NEEDED(effect.change.type), .choices = CHANGE_TYPES},
    {"key", &FIELD_STRING, NEEDED(effect.change.key)},
    {"value", &FIELD_STRING, AT(effect.change.value)},
    {"taintEffect", &FIELD_STRING, AT(effect.change.effect)},
    {"by", &FIELD_OBJECT, NEEDED(effect.change.by), .fields = REFERENCE},
    {"why", &FIELD_STRING, AT(effect.change.why)},
    {0},
};

static const struct field EVENT[] = {
    {"regarding", &FIELD_OBJECT, NEEDED(effect.event.regarding), .fields = REFERENCE},
    {"warning", &FIELD_BOOLEAN, AT(effect.event.warning)},
    {"reason", &FIELD_STRING, NEEDED(effect.event.reason)},
    {"note", &FIELD_STRING, AT(effect.event.note)},
    {0},
};

static const struct field END[] = {
    {"reason", &FIELD_CHOICE, NEEDED(end), .choices = ENDS},
    {0},
};

/* A line's first member says what it is, as in {"input":"tick", ...}. */
static const struct form {
    const char *key;
    const char *name;
    const struct field *common_fields;
    const struct field *fields;
    enum record_type type;
    enum input_type input;
    enum effect_type effect;
    enum request_type request;
} FORMS[] = {
    {"input", "heartbeat", TIMES, HEARTBEAT, RECORD_HEARTBEAT, .input = INPUT_UPSERT_NODE},
    {"input", "tick", TIMES, NONE, RECORD_INPUT, .input = INPUT_TICK},
    {"input", "node", TIMES, NODE, RECORD_INPUT, .input = INPUT_UPSERT_NODE},
    {"input", "object", TIMES, OF_KIND, RECORD_INPUT, .input = INPUT_UPSERT_OBJECT},
    {"input", "delete", TIMES, DELETION, RECORD_INPUT, .input = INPUT_DELETE},
    {"input", "reply", TIMES, REPLY, RECORD_INPUT, .input = INPUT_REPLY},
    {"input", "lead", TIMES, LEAD, RECORD_INPUT, .input = INPUT_LEAD},
    {"input", "sync-begin", TIMES, OF_KIND, RECORD_INPUT, .input = INPUT_SYNC_BEGIN},
    {"input", "sync-end", TIMES, OF_KIND, RECORD_INPUT, .input = INPUT_SYNC_END},
    {"input", "watch-lost", TIMES, LOSS, RECORD_INPUT, .input = INPUT_WATCH_LOST},
    {"input", "watch-resumed", TIMES, OF_KIND, RECORD_INPUT, .input = INPUT_WATCH_RESUMED},
    {"input", "kind-absent", TIMES, OF_KIND, RECORD_INPUT, .input = INPUT_KIND_ABSENT},
    {"input", "shutdown", TIMES, NONE, RECORD_INPUT, .input = INPUT_SHUTDOWN},
    {"effect", "patch-node", TARGET, PATCH, RECORD_EFFECT, .request = REQUEST_PATCH_NODE},
    {"effect", "set-finalizers", TARGET, FINALIZERS, RECORD_EFFECT,
     .request = REQUEST_SET_FINALIZERS},
    {"effect", "write-status", TARGET, STATUS, RECORD_EFFECT, .request = REQUEST_WRITE_STATUS},
    {"effect", "call", TARGET, CALL, RECORD_EFFECT, .request = REQUEST_DYNAMIC},
    {"effect", "sync", NONE, SYNC, RECORD_EFFECT, .effect = EFFECT_SYNC},
    {"effect", "changed", NONE, CHANGE, RECORD_EFFECT, .effect = EFFECT_CHANGED},
    {"effect", "event", NONE, EVENT, RECORD_EFFECT, .effect = EFFECT_EVENT},
    {"recording", "node-warden", NONE, HEADER, .type = RECORD_HEADER},
    {"recording", "end", NONE, END, .type = RECORD_END},
};

static bool form_fits(const struct form *form, const struct record *record)
{
    if (form->type != record->type) {
        return false;
    }
    if (record->type == RECORD_EFFECT) {
        return form->effect == record->effect.type &&
               (form->effect != EFFECT_REQUEST || form->request == record->effect.request.type);
    }
    return record->type != RECORD_INPUT || form->input == record->input.type;
}

bool record_keeps_effect(const struct effect *effect)
{
    return effect->type == EFFECT_REQUEST || effect->type == EFFECT_SYNC ||
           effect->type == EFFECT_EVENT || effect->type == EFFECT_CHANGED;
}

void record_encode(struct buffer *out, const struct record *record)
{
    const struct form *form = FORMS;
    while (!form_fits(form, record)) {
        form++;
        assert(form < FORMS + COUNT_OF(FORMS));
    }
    json_auto_t *json = json_pack("{ss}", form->key, form->name);
    if (record->type == RECORD_HEADER) {
        json_put(json, "version", json_integer(RECORDING_VERSION));
    }
    (void)json_object_update_new(json, schema_write(form->common_fields, record));
    (void)json_object_update_new(json, schema_write(form->fields, record));
    if (form->input == INPUT_UPSERT_OBJECT) {
        json_put(json, "object", object_to_json(record->input.object));
    }
    json_print(out, json);
    buffer_append_string(out, "\n");
}

static const struct form *find_form(const json_t *json)
{
    for (const struct form *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++) {
        if (string_equal(json_string_at(json, form->key), form->name)) {
            return form;
        }
    }
    return NULL;
}

static bool check_version(const json_t *header, struct error *error)
{
    json_int_t version = json_integer_value(json_object_get(header, "version"));
    if (version < 1) {
        return error_set(error, "the header has no version");
    }
    return version <= RECORDING_VERSION ||
           error_set(error, "the format is version %lld, and this release reads up to version %d",
                     version, RECORDING_VERSION);
}

static bool link_input(const json_t *json, struct record *record, struct error *error)
{
    struct input *input = &record->input;
    if (input->type == INPUT_UPSERT_NODE) {
        input->node = &record->node;
    } else if (input->type == INPUT_REPLY) {
        input->reply = &record->reply;
    } else if (input->type == INPUT_UPSERT_OBJECT) {
        if (input->kind == KIND_NODE) {
            return error_set(error, "kind: a Node is not an object");
        }
        return object_from_json(input->kind, json_object_get(json, "object"), SCHEMA_LENIENT,
                                &input->object, error) ||
               error_wrap(error, "object");
    }
    return true;
}

bool record_decode(struct span line, struct arena *arena, struct record *record,
                   struct error *error)
{
    memset(record, 0, sizeof *record);
    json_auto_t *json = NULL;
    if (!json_parse(line.bytes, line.length, &json, error)) {
        return false;
    }
    const struct form *form = find_form(json);
    if (form == NULL) {
        return error_set(error, "this is no line of a recording that this release knows");
    }
    record->type = form->type;
    record->input.type = form->input;
    record->effect.type = form->effect;
    record->effect.request.type = form->request;
    return (form->type != RECORD_HEADER || check_version(json, error)) &&
           schema_read(form->common_fields, json, "", SCHEMA_LENIENT, arena, record, error) &&
           schema_read(form->fields, json, "", SCHEMA_LENIENT, arena, record, error) &&
           link_input(json, record, error);
}

void record_fini(struct record *record)
{
    if (record->input.type == INPUT_UPSERT_OBJECT) {
        object_release(record->input.object);
        record->input.object = NULL;
    }
}
