/* One of our CRDs, with the forms of its name that the generated files use. */
#pragma once

#include "adapters/codec/schema/kinds.h"

struct custom_kind {
    const struct kind_names *names;
    const struct kind_schema *schema;
    const char *group;
    const char *version;
    const char *singular;
    const char *short_name;  /* NULL if it has none. */
    const char *review_path; /* NULL if it has no webhook. */
    bool is_watched; /* If not, it is a record that the operator writes whole, status included. */
};

/* Appends the lines that one section of a file has for this kind. */
typedef void section_writer(struct buffer *out, const struct custom_kind *kind);
