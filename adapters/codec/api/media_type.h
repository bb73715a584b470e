/* The API server's media types. */
#pragma once

#include <string.h>
#include <strings.h>

#include "core/base/compiler.h"

#define MEDIA_JSON "application/json"
#define MEDIA_PROTOBUF "application/vnd.kubernetes.protobuf"
#define MEDIA_JSON_PATCH "application/json-patch+json"
#define MEDIA_MERGE_PATCH "application/merge-patch+json"
#define MEDIA_STRATEGIC_PATCH "application/strategic-merge-patch+json"

/* An answer of metadata alone, which spares the server from sending a whole object back. */
#define ACCEPT_METADATA MEDIA_JSON ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1, " MEDIA_JSON

/* Ignores parameters such as ";stream=watch". The header may be NULL. */
static inline bool media_type_is(const char *content_type, const char *media_type)
{
    size_t length = strlen(media_type);
    return content_type != NULL && strcspn(content_type, "; \t") == length &&
           strncasecmp(content_type, media_type, length) == 0;
}
