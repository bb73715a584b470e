#include "core/remediation/repair/records.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/model/timestamp.h"

#define RECORD_VERSION "v1"
#define TAINT_FIELD_PREFIX "taint:"

enum {
    NUMBER_DIGITS_MAX = 15
};

static const char *const STAGE_NAMES[STAGE_COUNT] = {
    [STAGE_WAITING] = "Waiting",     [STAGE_DRAINING] = "Draining",
    [STAGE_DRAINED] = "Drained",     [STAGE_REQUESTING] = "Requesting",
    [STAGE_REQUESTED] = "Requested", [STAGE_WITHDRAWING] = "Withdrawing",
    [STAGE_SCALING] = "Scaling",     [STAGE_PROVISIONING] = "Provisioning",
    [STAGE_VACATING] = "Vacating",   [STAGE_RETIRING] = "Retiring",
    [STAGE_REPLACED] = "Replaced",   [STAGE_REVERTING] = "Reverting",
    [STAGE_COOLING] = "Cooling",     [STAGE_FAILED] = "Failed",
};

const char *stage_name(enum stage stage)
{
    assert(stage < STAGE_COUNT);
    return STAGE_NAMES[stage];
}

/* None unless the text is a record of our version. */
static struct text_list fields_of(const char *text, struct arena *arena)
{
    bool ours = text != NULL && text_starts_with(text, RECORD_VERSION ";");
    return ours ? arena_split(arena, text, ';') : (struct text_list){0};
}

static const char *text_field(struct text_list fields, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < fields.count; i++) {
        if (text_starts_with(fields.items[i], name) && fields.items[i][length] == '=') {
            return fields.items[i] + length + 1;
        }
    }
    return "";
}

static bool number_field(struct text_list fields, const char *name, int64_t *number)
{
    const char *text = text_field(fields, name);
    int64_t value = 0;
    size_t digits = text_read_number(text, &value);
    if (digits == 0 || digits > NUMBER_DIGITS_MAX || text[digits] != '\0') {
        return false;
    }
    *number = value;
    return true;
}

struct repair_record repair_record_blank(const char *node_uid)
{
    return (struct repair_record){.node_uid = node_uid,
                                  .policy_uid = "",
                                  .api_version = "",
                                  .kind = "",
                                  .namespace = "",
                                  .name = ""};
}

bool repair_record_parse(const char *text, struct arena *arena, struct repair_record *record)
{
    struct text_list fields = fields_of(text, arena);
    *record = (struct repair_record){
        .node_uid = text_field(fields, "node"),
        .policy_uid = text_field(fields, "policy"),
        .stage = STAGE_DRAINING,
        .api_version = text_field(fields, "apiVersion"),
        .kind = text_field(fields, "kind"),
        .namespace = text_field(fields, "namespace"),
        .name = text_field(fields, "name"),
    };
    while (record->stage < STAGE_COUNT &&
           !text_equal(text_field(fields, "step"), stage_name(record->stage))) {
        record->stage++;
    }
    bool needs_subject = record->stage != STAGE_DRAINING && record->stage != STAGE_DRAINED;
    return record->stage < STAGE_COUNT && record->node_uid[0] != '\0' &&
           (!needs_subject || (record->namespace[0] != '\0' && record->name[0] != '\0')) &&
           number_field(fields, "since", &record->since_ms) &&
           number_field(fields, "failures", &record->failures) &&
           number_field(fields, "pause", &record->pause_ms);
}

const char *repair_record_format(const struct repair_record *record, struct arena *arena)
{
    const char *subject = "";
    if (record->name[0] != '\0') {
        subject = arena_format(arena, ";apiVersion=%s;kind=%s;namespace=%s;name=%s",
                               record->api_version, record->kind, record->namespace, record->name);
    }
    return arena_format(arena,
                        RECORD_VERSION ";step=%s;since=%" PRId64
                                       ";node=%s;policy=%s;failures=%" PRId64 ";pause=%" PRId64
                                       "%s",
                        stage_name(record->stage), record->since_ms, record->node_uid,
                        record->policy_uid, record->failures, record->pause_ms, subject);
}

bool node_has_remediation_out(const struct node *node, const char *policy_uid)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct repair_record record;
    return repair_record_parse(pairs_get(node->annotations, ANNOTATION_REPAIR), &arena, &record) &&
           text_equal(record.node_uid, node->uid) && text_equal(record.policy_uid, policy_uid) &&
           (record.stage == STAGE_REQUESTING || record.stage == STAGE_REQUESTED ||
            record.stage == STAGE_WITHDRAWING);
}

bool replacement_record_parse(const char *text, struct arena *arena,
                              struct replacement_record *record)
{
    struct text_list fields = fields_of(text, arena);
    *record = (struct replacement_record){
        .node_name = text_field(fields, "nodeName"),
        .node_uid = text_field(fields, "node"),
        .policy_uid = text_field(fields, "policy"),
        .old_machine = text_field(fields, "machine"),
        .machines_before = arena_split(arena, text_field(fields, "before"), ','),
    };
    return record->node_uid[0] != '\0' && record->old_machine[0] != '\0' &&
           text_list_contains(record->machines_before, record->old_machine) &&
           number_field(fields, "replicas", &record->replicas) && record->replicas > 0 &&
           number_field(fields, "since", &record->since_ms);
}

const char *replacement_record_format(const struct replacement_record *record, struct arena *arena)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text,
                  RECORD_VERSION ";nodeName=%s;node=%s;policy=%s;machine=%s;replicas=%" PRId64
                                 ";since=%" PRId64 ";before=",
                  record->node_name, record->node_uid, record->policy_uid, record->old_machine,
                  record->replicas, record->since_ms);
    for (size_t i = 0; i < record->machines_before.count; i++) {
        buffer_format(&text, "%s%s", i > 0 ? "," : "", record->machines_before.items[i]);
    }
    return arena_text(arena, buffer_text(&text));
}

int64_t taint_clock_read(const struct node *node, const char *key)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct text_list fields = fields_of(pairs_get(node->annotations, ANNOTATION_TAINTED), &arena);
    int64_t added_ms = 0;
    bool known =
        text_equal(text_field(fields, "node"), node->uid) &&
        number_field(fields, arena_format(&arena, TAINT_FIELD_PREFIX "%s", key), &added_ms);
    return known ? added_ms : TIME_UNSET;
}

const char *taint_clock_format(const char *node_uid, const struct taint_time *times, size_t count,
                               struct arena *arena)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    buffer_format(&text, RECORD_VERSION ";node=%s", node_uid);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&text, ";" TAINT_FIELD_PREFIX "%s=%" PRId64, times[i].key,
                      time_later(times[i].added_ms, 0));
    }
    return arena_text(arena, buffer_text(&text));
}
