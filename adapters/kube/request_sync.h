/* One blocking request, for work outside the loop. Any thread may call; connections are reused. */
#pragma once

#include "adapters/codec/api/api_request.h"
#include "adapters/codec/api/http_status.h"
#include "adapters/kube/client.h"

struct kube_response {
    int status; /* 0 if the server did not answer. */

    struct buffer body;
};

/* Takes over the request, whose timeout is for the whole call, and ten seconds if it is 0. Replaces
 * the response, which is zeroed or an earlier one, and fails as kube_response_check() does.
 * After a 401 it renews the credentials, and tries once more if they have changed. */
MUST_USE bool kube_request_sync(struct kube_client *client, struct api_request request,
                                struct kube_response *response, struct error *error);

void kube_response_fini(struct kube_response *response);

/* Fails, with the status and the server's own explanation, unless the status is 2xx. */
MUST_USE bool kube_response_check(const struct kube_response *response, struct error *error);
