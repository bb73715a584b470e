#include "adapters/codec/api/access_review.h"

#include "adapters/codec/json/tree.h"

static void print_review(const char *api_version, const char *kind, json_t *spec,
                         struct buffer *json)
{
    json_auto_t *review =
        json_pack("{ss ss so}", "apiVersion", api_version, "kind", kind, "spec", spec);
    json_print(json, review);
}

void token_review_encode(const char *token, struct buffer *json)
{
    json_t *spec = json_pack("{so}", "token", json_from_string(token));
    print_review("authentication.k8s.io/v1", "TokenReview", spec, json);
}

bool token_review_follow_up(const struct buffer *answer, const char *url_path, struct buffer *json,
                            struct error *error)
{
    json_auto_t *review = NULL;
    if (!json_parse(buffer_string(answer), answer->length, &review, error)) {
        return false;
    }
    if (!json_is_true(JSON_AT(review, "status", "authenticated"))) {
        return true;
    }
    const json_t *user = JSON_AT(review, "status", "user");
    json_t *spec = json_object();
    json_put_string(spec, "user", json_string_at(user, "username"));
    json_put_string(spec, "uid", json_string_at(user, "uid"));
    json_put(spec, "groups", json_incref(json_object_get(user, "groups")));
    json_put(spec, "extra", json_incref(json_object_get(user, "extra")));
    json_put(spec, "nonResourceAttributes", json_pack("{ss ss}", "path", url_path, "verb", "get"));
    print_review("authorization.k8s.io/v1", "SubjectAccessReview", spec, json);
    return true;
}

bool access_review_decode(const struct buffer *answer, bool *allowed, struct error *error)
{
    json_auto_t *review = NULL;
    if (!json_parse(buffer_string(answer), answer->length, &review, error)) {
        return false;
    }
    *allowed = json_is_true(JSON_AT(review, "status", "allowed"));
    return true;
}
