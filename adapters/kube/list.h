/* Lists objects of any kind once, as JSON, outside the loop. It blocks. */
#pragma once

#include "adapters/codec/api/api_request.h"
#include "adapters/codec/api/list_page.h"
#include "adapters/kube/client.h"

struct kube_list {
    struct api_path path;
    const char *field_selector; /* Either may be NULL. */
    const char *label_selector;
};

MUST_USE bool kube_list(struct kube_client *client, const struct kube_list *list,
                        struct list_page_sink sink, struct error *error);
