#include "adapters/system/libraries.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <civetweb.h>
#include <curl/curlver.h>
#include <jansson.h>
#include <mbedtls/build_info.h>
#include <pcre2.h>
#include <yaml.h>

/* The program is linked statically, so what the headers say holds at run time too. */
void libraries_describe(struct buffer *text)
{
    buffer_format(text, "civetweb %s\n", CIVETWEB_VERSION);
    buffer_format(text, "jansson %s\n", JANSSON_VERSION);
    buffer_format(text, "libcurl %s\n", LIBCURL_VERSION);
    buffer_format(text, "libyaml %s\n", yaml_get_version_string());
    buffer_format(text, "mbedTLS %s\n", MBEDTLS_VERSION_STRING);
    buffer_format(text, "PCRE2 %d.%d\n", PCRE2_MAJOR, PCRE2_MINOR);
}
