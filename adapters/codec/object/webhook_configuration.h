/* The caBundle of a Validating- or MutatingWebhookConfiguration. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends the strategic merge patch that gives each of the configuration's webhooks this bundle,
 * or nothing if all have it. The patch fails against any other version of the configuration. */
MUST_USE bool webhook_configuration_patch(const struct buffer *configuration,
                                          const char *bundle_pem, struct buffer *patch,
                                          struct error *error);
