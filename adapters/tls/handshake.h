/* What a server with a thread for each connection needs in order to present an identity. */
#pragma once

#include "adapters/tls/identity.h"

/* Makes each handshake under this mbedtls_ssl_config present the identity as it then is. */
void tls_handshake_configure(void *ssl_config, struct tls_identity *identity);

/* On a connection's thread once it is closed: lets go of the pair that it was shown. */
void tls_handshake_forget(void);
