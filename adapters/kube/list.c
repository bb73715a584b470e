#include "adapters/kube/list.h"

#include "adapters/kube/request_sync.h"
#include "core/base/instant.h"

enum {
    PAGE_ITEMS = 50, /* A page is held whole, within the limit on one body. */
    PAGES_MAX = 10000,
};

static struct api_request page_request(const struct kube_list *list, const char *token)
{
    struct api_request request = api_request_new(list->path, MINUTE_MS);
    buffer_format(&request.path, "?limit=%d", PAGE_ITEMS);
    request_path_parameter(&request.path, "fieldSelector", list->field_selector);
    request_path_parameter(&request.path, "labelSelector", list->label_selector);
    request_path_parameter(&request.path, "continue", token);
    return request;
}

bool kube_list(struct kube_client *client, const struct kube_list *list, struct list_page_sink sink,
               struct error *error)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *token = "";
    for (int page = 0; page < PAGES_MAX; page++) {
        CLEANUP(kube_response_fini) struct kube_response response = {0};
        if (!kube_request_sync(client, page_request(list, token), &response, error) ||
            !list_page_read(span_of(&response.body), sink, &arena, &token, error)) {
            return error_wrap(error, "listing %s", list->path.plural);
        }
        if (token[0] == '\0') {
            return true;
        }
    }
    return error_set(error, "listing %s: more than %d pages", list->path.plural, PAGES_MAX);
}
