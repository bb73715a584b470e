#include "adapters/codec/file/document.h"

#include "adapters/codec/file/manifest_stream.h"

static bool keep_first(void *context, const struct document *document, struct error *error)
{
    (void)error;
    json_t **tree = context;
    if (*tree == NULL && !json_is_null(document->tree)) {
        *tree = json_incref(document->tree);
    }
    return true;
}

bool document_load(const char *path, json_t **tree, struct error *error)
{
    json_auto_t *first = NULL;
    *tree = NULL;
    if (!manifest_stream_read_path(
            path, (struct document_sink){(void *)&first, .accept = keep_first}, error)) {
        return false;
    }
    *tree = first != NULL ? json_incref(first) : json_object();
    return true;
}
