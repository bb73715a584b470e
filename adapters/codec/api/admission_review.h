/* AdmissionReview, in admission.k8s.io/v1 and v1beta1. */
#pragma once

#include "adapters/codec/json/prune.h"
#include "core/admission/response.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

struct json_t;

/* Its members borrow from `document` or `arena`. */
struct admission_review {
    const char *api_version;
    struct admission_request request;
    struct json_t *object;     /* A JSON object, except on DELETE, where it may be NULL. */
    struct json_t *old_object; /* A JSON object on UPDATE; otherwise it may be NULL. */

    struct json_t *document;
    struct arena arena;
};

struct admission_answer {
    struct admission_response verdict;
    const char *patch; /* The text of a JSON patch, or NULL. Only from a mutating webhook. */
    /* Why there is no verdict, or NULL. The call then fails, and the failurePolicy decides. */
    const char *failure;
};

/* Appends the review, less what decoding ignores and what `keep` does not name in its objects. */
MUST_USE bool admission_review_prune(const char *bytes, size_t length, const struct json_keep *keep,
                                     struct buffer *out, struct error *error);

/* Fills a zeroed review, which needs its _fini even after a failure. */
MUST_USE bool admission_review_decode(const char *bytes, size_t length,
                                      struct admission_review *review, struct error *error);
void admission_review_fini(struct admission_review *review);

/* The fields of `spec` that differ from the old object's, and "" if its type does. */
struct string_list admission_review_changed_fields(const struct admission_review *review,
                                                   struct arena *arena);

/* Appends the response, in the version of the request. A denial drops the patch. */
void admission_answer_encode(const struct admission_review *review,
                             const struct admission_answer *answer, struct buffer *json);
