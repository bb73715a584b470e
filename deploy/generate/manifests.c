#include "deploy/generate/manifests.h"

void append_crd_path(struct buffer *out, const struct custom_kind *kind)
{
    buffer_format(out, "  - crds/%s.yaml\n", kind->names->plural);
}

static void append_rule(struct buffer *out, const struct custom_kind *kind, const char *subresource,
                        const char *verbs)
{
    buffer_format(out,
                  "  - apiGroups: [%s]\n"
                  "    resources: [%s%s]\n"
                  "    verbs: [%s]\n",
                  kind->group, kind->names->plural, subresource, verbs);
}

void append_operator_rules(struct buffer *out, const struct custom_kind *kind)
{
    if (kind->is_watched) {
        append_rule(out, kind, "",
                    kind->schema->crd->has_finalizer ? "list, watch, patch" : "list, watch");
        append_rule(out, kind, "/status", "patch");
    }
}

void append_viewer_rules(struct buffer *out, const struct custom_kind *kind)
{
    append_rule(out, kind, "", "get, list, watch");
}

void append_editor_rules(struct buffer *out, const struct custom_kind *kind)
{
    append_rule(out, kind, "",
                kind->is_watched ? "get, list, watch, create, update, patch, delete"
                                 : "get, list, watch");
    if (kind->names->runs_as_policy) {
        append_rule(out, kind, "/status", "patch");
    }
}

#define PACK_SELECTOR(match) \
    "    objectSelector:\n"  \
    "      matchExpressions: [{key: warden.scality.com/pack, operator: " match "}]\n"

#define SPEC_CHANGED         \
    "    matchConditions:\n" \
    "      - {name: spec-changed, expression: object.spec != oldObject.spec}\n"

#define MORE_THAN_A_PAUSE                                            \
    "      - name: more-than-a-pause\n"                              \
    "        expression: >-\n"                                       \
    "          !has(object.spec.paused) || !object.spec.paused ||\n" \
    "          oldObject.spec.exists(k, !(k in object.spec)) ||\n"   \
    "          object.spec.exists(k, k != 'paused' &&\n"             \
    "          !(k in oldObject.spec && object.spec[k] == oldObject.spec[k]))\n"

static void append_webhook(struct buffer *out, const struct custom_kind *kind, const char *name,
                           const char *operation, const char *failure_policy, const char *filter)
{
    buffer_format(out,
                  "  - name: %s.%s.warden.scality.com\n"
                  "    failurePolicy: %s\n"
                  "    rules:\n"
                  "      - operations: [%s]\n"
                  "        apiGroups: [%s]\n"
                  "        apiVersions: [%s]\n"
                  "        resources: [%s]\n"
                  "%s"
                  "    clientConfig:\n"
                  "      service:\n"
                  "        namespace: node-warden-system\n"
                  "        name: node-warden-webhook\n"
                  "        port: 9443\n"
                  "        path: %s\n"
                  "    admissionReviewVersions: [v1]\n"
                  "    sideEffects: None\n"
                  "    timeoutSeconds: 5\n",
                  name, kind->singular, failure_policy, operation, kind->group, kind->version,
                  kind->names->plural, filter, kind->review_path);
}

/* deploy/base/webhooks.yaml gives the reasons. */
void append_webhooks(struct buffer *out, const struct custom_kind *kind)
{
    if (kind->review_path == NULL) {
        return;
    }
    if (kind->schema->crd->in_packs) {
        append_webhook(out, kind, "create", "CREATE", "Fail", PACK_SELECTOR("DoesNotExist"));
        append_webhook(out, kind, "create-pack", "CREATE", "Ignore", PACK_SELECTOR("Exists"));
    } else {
        append_webhook(out, kind, "create", "CREATE", "Fail", "");
    }
    append_webhook(out, kind, "update", "UPDATE", "Ignore",
                   kind->names->runs_as_policy ? SPEC_CHANGED MORE_THAN_A_PAUSE : SPEC_CHANGED);
}

void append_health_check(struct buffer *out, const struct custom_kind *kind)
{
    if (kind->is_watched) {
        buffer_format(out, "      - resource.customizations.health.%s_%s=health.lua\n", kind->group,
                      kind->names->kind);
    }
}
