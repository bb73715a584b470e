/* Digests, random bytes and error text from mbedTLS. Any thread may call. */
#pragma once

#include "core/base/error.h"

#define CRYPTO_UNSUPPORTED_ALGORITHM                                                     \
    "it uses Ed25519, P-224 or another unsupported algorithm; use RSA or ECDSA (P-256, " \
    "P-384 or P-521) with SHA-256, SHA-384 or SHA-512"

enum {
    CRYPTO_DIGEST_BYTES = 32
};

struct crypto_digest {
    unsigned char bytes[CRYPTO_DIGEST_BYTES];
};

/* SHA-256. */
struct crypto_digest crypto_digest(const char *text);

/* The kernel's random bytes, as an mbedTLS `f_rng` that needs no context. */
int crypto_random(void *unused, unsigned char *bytes, size_t length);

/* True if `result` is 0. Otherwise sets the error to "<what>: <the cause in words>". */
MUST_USE bool crypto_check(int result, const char *what, struct error *error);
