/* The types of field that hold one value. */
#include <inttypes.h>
#include <string.h>

#include "adapters/codec/bytes/utf8.h"
#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/schema.h"
#include "core/model/condition_status.h"
#include "core/model/duration.h"
#include "core/model/timestamp.h"

/* The index of the text among the field's choices. Any other text is a fault, and the default. */
static unsigned choose(struct schema_reader *reader, const struct field *field, const char *text)
{
    CLEANUP(buffer_fini) struct buffer choices = {0};
    for (unsigned i = 0; field->choices[i] != NULL; i++) {
        if (string_equal(text, field->choices[i])) {
            return i;
        }
        const char *separator = field->choices[i + 1] != NULL ? ", " : " or ";
        buffer_format(&choices, "%s%s", i > 0 ? separator : "", field->choices[i]);
    }
    schema_fail(reader, "\"%.*s\" is not %s", (int)string_fit(text, 64), text,
                buffer_string(&choices));
    return (unsigned)field->default_number;
}

static void read_text(struct schema_reader *reader, const struct field *field, const json_t *json,
                      void *value)
{
    const char **text = value;
    *text = string_or_empty(field->default_text);
    if (!schema_expect(reader, json, JSON_STRING)) {
        return;
    }
    *text = utf8_repair(reader->arena, json_string_value(json), json_string_length(json));
    struct error error;
    if (field->check != NULL && !field->check(*text, &error)) {
        schema_fail(reader, "%s", error.message);
    }
    if (field->choices != NULL) {
        (void)choose(reader, field, *text);
    }
    int64_t characters = 0;
    for (const char *byte = *text; field->min + field->max != 0 && *byte != '\0'; byte++) {
        characters += ((unsigned char)*byte & 0xC0U) != 0x80U;
    }
    schema_check_bounds(reader, field, characters, " characters");
}

static json_t *write_text(const struct field *field, const void *value)
{
    const char *text = *(const char *const *)value;
    return json_from_string(text != NULL ? text : string_or_empty(field->default_text));
}

static bool text_is_default(const struct field *field, const void *value)
{
    const char *text = *(const char *const *)value;
    return text == NULL || string_equal(text, string_or_empty(field->default_text));
}

const struct field_type FIELD_STRING = {read_text, write_text, text_is_default};

static void read_choice(struct schema_reader *reader, const struct field *field, const json_t *json,
                        void *value)
{
    *(unsigned *)value = schema_expect(reader, json, JSON_STRING)
                             ? choose(reader, field, json_string_value(json))
                             : (unsigned)field->default_number;
}

static json_t *write_choice(const struct field *field, const void *value)
{
    return json_from_string(field->choices[*(const unsigned *)value]);
}

static bool choice_is_default(const struct field *field, const void *value)
{
    return *(const unsigned *)value == field->default_number;
}

const struct field_type FIELD_CHOICE = {read_choice, write_choice, choice_is_default};

/* The API server takes 50.0 for 50. */
static bool is_whole(const json_t *json, int64_t *number)
{
    const double exact_max = 0x1p53;
    double real = json_real_value(json);
    if (json_is_real(json) && real > -exact_max && real < exact_max) {
        *number = (int64_t)real;
        return (double)*number == real;
    }
    *number = json_integer_value(json);
    return json_is_integer(json);
}

static void read_integer(struct schema_reader *reader, const struct field *field,
                         const json_t *json, void *value)
{
    int64_t number = 0;
    if (is_whole(json, &number) || schema_expect(reader, json, JSON_INTEGER)) {
        schema_check_bounds(reader, field, number, "");
        *(int64_t *)value = number;
    } else {
        *(int64_t *)value = field->default_number;
    }
}

static json_t *write_integer(const struct field *field, const void *value)
{
    (void)field;
    return json_integer(*(const int64_t *)value);
}

static bool number_is_default(const struct field *field, const void *value)
{
    return *(const int64_t *)value == field->default_number;
}

const struct field_type FIELD_INTEGER = {read_integer, write_integer, number_is_default};

static void read_amount(struct schema_reader *reader, const struct field *field, const json_t *json,
                        void *value)
{
    int64_t number = 0;
    json_auto_t *digits = is_whole(json, &number) ? json_sprintf("%" PRId64, number) : NULL;
    read_text(reader, field, digits != NULL ? digits : json, value);
}

const struct field_type FIELD_AMOUNT = {read_amount, write_text, text_is_default};

static void read_boolean(struct schema_reader *reader, const struct field *field,
                         const json_t *json, void *value)
{
    (void)field;
    *(bool *)value = schema_expect(reader, json, JSON_TRUE) && json_is_true(json);
}

static json_t *write_boolean(const struct field *field, const void *value)
{
    (void)field;
    return json_boolean(*(const bool *)value);
}

static bool boolean_is_default(const struct field *field, const void *value)
{
    (void)field;
    return !*(const bool *)value;
}

const struct field_type FIELD_BOOLEAN = {read_boolean, write_boolean, boolean_is_default};

static int64_t parse_time(struct schema_reader *reader, const json_t *json, int64_t default_ms,
                          bool (*parse)(const char *text, int64_t *ms, struct error *error))
{
    int64_t time_ms = default_ms;
    struct error error;
    if (schema_expect(reader, json, JSON_STRING) &&
        !parse(json_string_value(json), &time_ms, &error)) {
        schema_fail(reader, "%s", error.message);
        return default_ms;
    }
    return time_ms;
}

static void read_duration(struct schema_reader *reader, const struct field *field,
                          const json_t *json, void *value)
{
    if (json_is_number(json)) {
        schema_fail(reader, "needs a unit, as in %gs", json_number_value(json));
    } else if (json_string_length(json) > DURATION_LENGTH_MAX) {
        schema_fail(reader, "must have at most %d characters", DURATION_LENGTH_MAX);
    }
    *(int64_t *)value = parse_time(reader, json, field->default_number, duration_parse);
}

static json_t *write_duration(const struct field *field, const void *value)
{
    (void)field;
    const int64_t term_max_ms = 999999 * HOUR_MS; /* A term has at most six digits. */
    CLEANUP(buffer_fini) struct buffer text = {0};
    int64_t rest_ms = *(const int64_t *)value;
    for (; rest_ms > term_max_ms; rest_ms -= term_max_ms) {
        buffer_append_string(&text, duration_format(term_max_ms).text);
    }
    buffer_append_string(&text, duration_format(rest_ms).text);
    return json_from_string(buffer_string(&text));
}

const struct field_type FIELD_DURATION = {read_duration, write_duration, number_is_default};

static void read_timestamp(struct schema_reader *reader, const struct field *field,
                           const json_t *json, void *value)
{
    (void)field;
    *(int64_t *)value = parse_time(reader, json, TIME_UNSET, timestamp_parse);
}

static json_t *write_timestamp(const struct field *field, const void *value)
{
    (void)field;
    int64_t time_ms = *(const int64_t *)value;
    return json_from_string(timestamp_format(time_ms, time_ms % SECOND_MS != 0 ? 3 : 0).text);
}

static bool timestamp_is_default(const struct field *field, const void *value)
{
    (void)field;
    return *(const int64_t *)value == TIME_UNSET;
}

const struct field_type FIELD_TIMESTAMP = {read_timestamp, write_timestamp, timestamp_is_default};

const char *const CONDITION_STATUSES[] = {"True", "False", "Unknown", NULL};

static void read_condition_status(struct schema_reader *reader, const struct field *field,
                                  const json_t *json, void *value)
{
    const char *text = NULL;
    read_text(reader, field, json, (void *)&text);
    *(enum condition_status *)value = condition_status_parse(text);
}

static json_t *write_condition_status(const struct field *field, const void *value)
{
    (void)field;
    return json_from_string(condition_status_name(*(const enum condition_status *)value));
}

static bool condition_status_is_default(const struct field *field, const void *value)
{
    (void)field;
    return *(const enum condition_status *)value == CONDITION_INVALID;
}

const struct field_type FIELD_CONDITION_STATUS = {read_condition_status, write_condition_status,
                                                  condition_status_is_default};

static void read_nothing(struct schema_reader *reader, const struct field *field,
                         const json_t *json, void *value)
{
    (void)reader, (void)field, (void)json, (void)value;
}

const struct field_type FIELD_IGNORED = {.read = read_nothing};
