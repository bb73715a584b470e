/* The names that Go can parse in a certificate. Each takes printable ASCII. Only for
 * adapters/tls. */
#pragma once

#include <stdbool.h>

/* "" is one too. */
bool name_is_domain(const char *text);

/* Letters, digits, "-" and "_", in labels that do not begin with "-". */
bool name_is_host(const char *text);

bool name_is_mailbox(const char *text);

bool name_is_uri(const char *text);
