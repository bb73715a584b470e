#include "adapters/codec/preview/report_json.h"

#include "adapters/codec/schema/schema.h"

json_t *time_to_json(int64_t time_ms)
{
    return FIELD_TIMESTAMP.write(NULL, &time_ms);
}

json_t *reference_to_json(struct reference reference)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    return json_from_string(
        arena_format(&arena, "%s/%s", kind_names(reference.kind)->kind, reference.name));
}

void report_print(FILE *out, json_t *report)
{
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print_indented(&text, report);
    (void)fprintf(out, "%s\n", text.bytes);
    json_decref(report);
}
