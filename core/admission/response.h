/* A webhook's answer to the API server. */
#pragma once

#include "core/base/arena.h"
#include "core/model/admission_request.h"

/* A zeroed response allows the request, with no warning. */
struct admission_response {
    const char *denial; /* Why not, or NULL. */
    bool retriable;     /* The denial is about our state, not about the object. */
    struct string_list warnings;
};
