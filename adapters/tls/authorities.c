#include "adapters/tls/authorities.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "adapters/system/file.h"
#include "adapters/tls/crypto.h"
#include "core/base/arena.h"

#define FILE_BYTES_MAX ((size_t)1024 * 1024)

#define SYSTEM_FILES                                                                              \
    "/etc/ssl/certs/ca-certificates.crt:/etc/pki/tls/certs/ca-bundle.crt:/etc/ssl/ca-bundle.pem:" \
    "/etc/pki/tls/cacert.pem:/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem:/etc/ssl/cert.pem"
#define SYSTEM_FOLDERS "/etc/ssl/certs:/etc/pki/tls/certs"

bool authorities_add_pem(mbedtls_x509_crt *authorities, const char *pem, bool *skipped,
                         struct error *error)
{
    if (strstr(pem, "-----BEGIN CERTIFICATE-----") == NULL) {
        return error_set(error, "there is no PEM certificate");
    }
    int unreadable =
        mbedtls_x509_crt_parse(authorities, (const unsigned char *)pem, strlen(pem) + 1);
    *skipped = unreadable > 0;
    return *skipped || crypto_check(unreadable, "no certificate can be read", error);
}

bool authorities_add_file(mbedtls_x509_crt *authorities, const char *path, bool *skipped,
                          struct error *error)
{
    CLEANUP(buffer_fini) struct buffer pem = {0};
    return file_read(path, FILE_BYTES_MAX, &pem, error) &&
           (authorities_add_pem(authorities, buffer_string(&pem), skipped, error) ||
            error_wrap(error, "%s", path));
}

static bool add_if_regular_file(mbedtls_x509_crt *authorities, const char *path)
{
    struct stat status;
    bool skipped;
    struct error ignored;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           authorities_add_file(authorities, path, &skipped, &ignored);
}

void authorities_add_system_file(mbedtls_x509_crt *authorities)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *chosen = getenv("SSL_CERT_FILE");
    struct string_list paths = chosen != NULL && chosen[0] != '\0'
                                   ? (struct string_list){&chosen, 1}
                                   : arena_split(&arena, SYSTEM_FILES, ':');
    for (size_t i = 0; i < paths.count && !add_if_regular_file(authorities, paths.items[i]); i++) {
    }
}

void authorities_add_system_folders(mbedtls_x509_crt *authorities)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *chosen = getenv("SSL_CERT_DIR");
    struct string_list paths =
        arena_split(&arena, chosen != NULL && chosen[0] != '\0' ? chosen : SYSTEM_FOLDERS, ':');
    for (size_t i = 0; i < paths.count; i++) {
        DIR *folder = opendir(paths.items[i]);
        if (folder == NULL) {
            continue;
        }
        for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
            add_if_regular_file(authorities,
                                arena_format(&arena, "%s/%s", paths.items[i], entry->d_name));
        }
        closedir(folder);
    }
}
