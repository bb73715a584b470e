/* The core's calls, as HTTP. */
#pragma once

#include "adapters/codec/api/reply_http.h"
#include "adapters/codec/api/request_http.h"

struct api_request call_encode(const struct call *call);

/* Like reply_decode(). */
struct reply call_reply_decode(struct arena *arena, uint64_t id, const struct call *call,
                               const struct api_response *response);
