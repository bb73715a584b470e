/* One YAML or JSON document as a jansson tree, read as kubectl reads it. */
#pragma once

#include <jansson.h>

#include "core/base/error.h"

/* The first document of the file, which is an empty object if the file has none. Errors begin with
 * the path and, where there is one, the line. They never quote a value. */
MUST_USE bool document_load(const char *path, json_t **tree, struct error *error);
