/* Bind addresses, from Go's spelling to civetweb's. Only for adapters/http. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends the value for "listening_ports". No host means every address, IPv6 too if the machine
 * has it. Of host names only "localhost" is known. */
MUST_USE bool address_translate(const char *address, struct buffer *listening, struct error *error);
