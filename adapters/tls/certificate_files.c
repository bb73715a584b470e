#include "adapters/tls/certificate_files.h"

#include <string.h>

#include "adapters/system/file.h"
#include "adapters/system/log_dedup.h"
#include "adapters/system/ticker.h"
#include "adapters/tls/crypto.h"
#include "core/base/instant.h"
#include "core/base/memory.h"

#define PEM_BYTES_MAX ((size_t)1024 * 1024)

struct certificate_files {
    struct tls_identity *identity;
    struct log_port log;
    const char *key_name;
    struct buffer chain_path;
    struct buffer key_path;
    struct ticker *ticker;

    /* Contents are compared, since a swap of symbolic links need not move any time or size. */
    struct crypto_digest in_service[2];
    struct log_dedup failures;
};

static bool load(struct certificate_files *files, struct error *error)
{
    CLEANUP(buffer_fini) struct buffer chain = {0};
    CLEANUP(buffer_fini) struct buffer key = {0};
    if (!file_read(files->chain_path.bytes, PEM_BYTES_MAX, &chain, error) ||
        !file_read(files->key_path.bytes, PEM_BYTES_MAX, &key, error)) {
        return false;
    }
    struct crypto_digest found[2] = {crypto_digest(buffer_string(&chain)),
                                     crypto_digest(buffer_string(&key))};
    if (memcmp(found, files->in_service, sizeof found) == 0) {
        return true;
    }
    if (!tls_identity_set(files->identity, buffer_string(&chain), buffer_string(&key), error)) {
        return error_wrap(error, "%s and %s", files->chain_path.bytes, files->key_name);
    }
    memcpy(files->in_service, found, sizeof found);
    tls_identity_log(files->identity, files->chain_path.bytes, files->log);
    return true;
}

static int64_t reload(void *context)
{
    struct certificate_files *files = context;
    struct error error;
    if (load(files, &error)) {
        log_dedup_end(&files->failures, files->log, "certificate files are in order again");
    } else {
        log_dedup_report(&files->failures, files->log,
                         "cannot reload the certificate; the last one stays in service", &error);
    }
    return SECOND_MS;
}

struct certificate_files *certificate_files_new(struct certificate_paths paths,
                                                struct tls_identity *identity, struct log_port log,
                                                struct error *error)
{
    struct certificate_files *files = memory_new(sizeof *files);
    *files = (struct certificate_files){identity, log, .key_name = paths.key_name};
    buffer_format(&files->chain_path, "%s/%s", paths.folder, paths.chain_name);
    buffer_format(&files->key_path, "%s/%s", paths.folder, paths.key_name);
    files->ticker = load(files, error) ? ticker_new(reload, files, error) : NULL;
    if (files->ticker == NULL) {
        certificate_files_free(files);
        return NULL;
    }
    return files;
}

void certificate_files_free(struct certificate_files *files)
{
    if (files != NULL) {
        ticker_free(files->ticker);
        buffer_fini(&files->chain_path);
        buffer_fini(&files->key_path);
        free(files);
    }
}
