/* A file for -f. Its objects must be the same when it is saved in another way. */
#include "adapters/codec/file/manifest.h"

#include "adapters/codec/json/tree.h"
#include "adapters/codec/object/disruption_budget_json.h"
#include "adapters/codec/object/partial_object_json.h"
#include "test/fuzz/target.h"

struct objects {
    struct arena *arena;
    struct buffer json;  /* An object to a line. */
    bool self_contained; /* No item took its kind from its list. */
};

static void objects_fini(struct objects *objects)
{
    buffer_fini(&objects->json);
}

static bool note_manifest(void *context, const struct manifest *manifest, struct error *error)
{
    struct objects *objects = context;
    json_print(&objects->json, manifest->json);
    buffer_append_string(&objects->json, "\n");
    objects->self_contained &= json_string_at(manifest->json, "kind")[0] != '\0';
    if (manifest->node != NULL) {
        require_node_survives_json(manifest->node, objects->arena);
    } else if (manifest->object != NULL) {
        require_object_survives_json(manifest->object, objects->arena);
    } else if (string_equal(manifest->kind, "Pod")) {
        return pod_from_json(manifest->json, objects->arena, &(struct partial_object){0}, error);
    } else if (string_equal(manifest->kind, "PodDisruptionBudget")) {
        return disruption_budget_from_json(manifest->json, objects->arena,
                                           &(struct disruption_budget){0}, error);
    }
    return true;
}

static bool read_bytes(struct span bytes, struct objects *objects, struct error *error)
{
    return manifest_read(sample_file(bytes), (struct manifest_sink){objects, note_manifest}, error);
}

static void require_same_objects(const struct objects *original, const struct buffer *saved)
{
    CLEANUP(objects_fini) struct objects again = {.arena = original->arena};
    struct error error;
    require_success(read_bytes((struct span){buffer_string(saved), saved->length}, &again, &error),
                    &error);
    require_same_text(buffer_string(&original->json), buffer_string(&again.json));
}

/* As PowerShell does: UTF-16 with a mark, and CRLF. False unless the text is ASCII with LF. */
static bool save_for_windows(struct span text, struct buffer *saved)
{
    buffer_append_string(saved, "\xFF\xFE");
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (byte == '\0' || byte == '\r' || byte > '~') {
            return false;
        }
        if (byte == '\n') {
            buffer_append(saved, "\r", 2);
        }
        buffer_append(saved, (uint8_t[]){byte, 0}, 2);
    }
    return true;
}

void fuzz_manifest(struct sample sample)
{
    CLEANUP(objects_fini) struct objects objects = {sample.arena, .self_contained = true};
    struct error error;
    if (!read_bytes(sample.bytes, &objects, &error)) {
        assert(string_starts_with(error.message, "/proc/self/fd/"));
        return;
    }
    if (objects.self_contained) {
        require_same_objects(&objects, &objects.json);
    }
    CLEANUP(buffer_fini) struct buffer saved = {0};
    if (save_for_windows(sample.bytes, &saved)) {
        require_same_objects(&objects, &saved);
    }
}
