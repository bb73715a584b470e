/* TokenReview and SubjectAccessReview: who a bearer token belongs to, and what they may read. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#define TOKEN_REVIEW_PATH "/apis/authentication.k8s.io/v1/tokenreviews"
#define ACCESS_REVIEW_PATH "/apis/authorization.k8s.io/v1/subjectaccessreviews"

void token_review_encode(const char *token, struct buffer *json);

/* Reads the answer to a TokenReview. If the token is somebody's, appends the SubjectAccessReview
 * that asks whether they may GET `url_path`; otherwise appends nothing. */
MUST_USE bool token_review_follow_up(const struct buffer *answer, const char *url_path,
                                     struct buffer *json, struct error *error);

MUST_USE bool access_review_decode(const struct buffer *answer, bool *allowed, struct error *error);
