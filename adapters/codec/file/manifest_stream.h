/* The documents of a file that may be YAML, JSON values in a row, or JSON and then YAML. */
#pragma once

#include "adapters/codec/yaml/stream.h"

/* Errors begin with `name` and the line. */
MUST_USE bool manifest_stream_read(FILE *file, const char *name, struct document_sink sink,
                                   struct error *error);

/* The same, for a file that it opens. */
MUST_USE bool manifest_stream_read_path(const char *path, struct document_sink sink,
                                        struct error *error);
