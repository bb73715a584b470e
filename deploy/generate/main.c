/* Run at the root of the tree. Writes deploy/crds, and the marked sections of the files below. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "adapters/codec/json/tree.h"
#include "adapters/codec/schema/node_repair.h"
#include "core/controllers.h"
#include "deploy/generate/crd.h"
#include "deploy/generate/manifests.h"
#include "deploy/generate/reference.h"

/* A section is the lines between one that holds "BEGIN make generate: NAME" and one that holds
 * "END make generate". */
static const struct section {
    const char *path;
    const char *name;
    section_writer *append;
} SECTIONS[] = {
    {"deploy/kustomization.yaml", "CRDs", append_crd_path},
    {"deploy/base/rbac.yaml", "watched kinds", append_operator_rules},
    {"deploy/base/user-roles.yaml", "viewer", append_viewer_rules},
    {"deploy/base/user-roles.yaml", "editor", append_editor_rules},
    {"deploy/base/webhooks.yaml", "webhooks", append_webhooks},
    {"deploy/argocd/kustomization.yaml", "health checks", append_health_check},
    {"docs/reference.md", "fields", append_reference},
};

struct custom_kinds {
    struct custom_kind *items;
    size_t count;
};

/* libyaml leaves it to its caller to quote a string that would be read as another type. */
static int add_string(yaml_document_t *document, const char *text)
{
    CLEANUP(buffer_fini) struct buffer word = {0};
    buffer_format(&word, " %s ", text);
    bool quoted = strchr("+-0123456789~", text[0]) != NULL ||
                  strcasestr(" true false yes no y n on off null ", buffer_string(&word)) != NULL;
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                           : YAML_ANY_SCALAR_STYLE);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than our own tables. */
static int add_node(yaml_document_t *document, json_t *json)
{
    if (json_is_object(json)) {
        int node = yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE);
        const char *key = NULL;
        json_t *member = NULL;
        json_object_foreach (json, key, member) {
            int name = add_string(document, key);
            yaml_document_append_mapping_pair(document, node, name, add_node(document, member));
        }
        return node;
    }
    if (json_is_array(json)) {
        bool flat = json_is_string(json_array_get(json, 0));
        int node = yaml_document_add_sequence(
            document, NULL, flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE);
        for (size_t i = 0; i < json_array_size(json); i++) {
            yaml_document_append_sequence_item(document, node,
                                               add_node(document, json_array_get(json, i)));
        }
        return node;
    }
    if (json_is_string(json)) {
        return add_string(document, json_string_value(json));
    }
    CLEANUP(buffer_fini) struct buffer text = {0};
    json_print(&text, json);
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)buffer_string(&text), -1,
                                    YAML_PLAIN_SCALAR_STYLE);
}

static bool emit_yaml(FILE *file, json_t *json)
{
    yaml_emitter_t emitter;
    yaml_document_t document;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, json);
    bool written = yaml_emitter_dump(&emitter, &document) != 0 && yaml_emitter_close(&emitter) != 0;
    yaml_emitter_delete(&emitter);
    return written;
}

/* Writes the text and then, unless it is NULL, the tree as YAML. */
static bool write_file(const char *path, const char *text, json_t *json)
{
    FILE *file = fopen(path, "we");
    bool written =
        file != NULL && fputs(text, file) >= 0 && (json == NULL || emit_yaml(file, json));
    if (file == NULL || fclose(file) != 0 || !written) {
        perror(path);
        return false;
    }
    return true;
}

static bool write_section(const struct section *section, struct custom_kinds kinds,
                          struct arena *arena)
{
    FILE *file = fopen(section->path, "re");
    if (file == NULL) {
        perror(section->path);
        return false;
    }
    const char *begin = arena_format(arena, "BEGIN make generate: %s", section->name);
    CLEANUP(buffer_fini) struct buffer text = {0};
    enum {
        BEFORE,
        INSIDE,
        AFTER
    } position = BEFORE;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (position == INSIDE && strstr(line, "END make generate") != NULL) {
            for (size_t i = 0; i < kinds.count; i++) {
                section->append(&text, &kinds.items[i]);
            }
            position = AFTER;
        }
        buffer_append_string(&text, position != INSIDE ? line : "");
        position = position == BEFORE && strstr(line, begin) != NULL ? INSIDE : position;
    }
    free(line);
    (void)fclose(file);
    if (position != AFTER) {
        (void)fprintf(stderr, "%s: lacks \"%s\", or its END\n", section->path, begin);
        return false;
    }
    return write_file(section->path, buffer_string(&text), NULL);
}

static struct custom_kind describe(const struct kind_names *names, const struct kind_schema *schema,
                                   struct arena *arena)
{
    char *singular = ARENA_NEW(arena, char, strlen(names->kind) + 1);
    for (size_t i = 0; names->kind[i] != '\0'; i++) {
        singular[i] = (char)tolower(names->kind[i]);
    }
    struct string_list api = arena_split(arena, names->api_version, '/');
    return (struct custom_kind){
        names,
        schema,
        api.items[0],
        api.items[1],
        singular,
        .short_name = string_equal(names->short_name, singular) ? NULL : names->short_name};
}

int main(void)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    struct custom_kinds kinds = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind_is_custom(kind)) {
            struct custom_kind watched = describe(kind_names(kind), kind_schema(kind), &arena);
            watched.is_watched = true;
            watched.review_path =
                controller_of(kind)->review != NULL ? review_path(kind, &arena) : NULL;
            *ARENA_APPEND(&arena, &kinds) = watched;
        }
    }
    *ARENA_APPEND(&arena, &kinds) = describe(&NODE_REPAIR_NAMES, &NODE_REPAIR_SCHEMA, &arena);

    bool written = true;
    for (size_t i = 0; written && i < kinds.count; i++) {
        json_auto_t *crd = crd_to_json(&kinds.items[i]);
        written = write_file(
            arena_format(&arena, "deploy/crds/%s.yaml", kinds.items[i].names->plural),
            "# Written by `make generate` from adapters/codec/schema. Do not edit.\n", crd);
    }
    for (size_t i = 0; written && i < COUNT_OF(SECTIONS); i++) {
        written = write_section(&SECTIONS[i], kinds, &arena);
    }
    return written ? 0 : 1;
}
