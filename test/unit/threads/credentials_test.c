#include <criterion/criterion.h>
#include <pthread.h>
#include <unistd.h>

#include "adapters/codec/file/exec_credential.h"
#include "adapters/kube/credentials.h"
#include "adapters/memory/discard.h"

/* Each run gives another token. */
#define SCRIPT                                                                   \
    "echo '{\"kind\": \"ExecCredential\", \"apiVersion\": \"" EXEC_CREDENTIAL_V1 \
    "\", \"status\": {\"token\": \"'$$'\"}}'"

static void *refuse_until_renewed_twice(void *credentials)
{
    for (uint64_t generation = 0; generation < 3;) {
        CLEANUP(arena_fini) struct arena arena = {0};
        struct credential credential = credentials_get(credentials, &arena);
        if (credential.token == NULL || credential.generation < generation) {
            return NULL;
        }
        generation = credential.generation;
        credentials_refused(credentials, generation);
        (void)credentials_await_newer(credentials, generation, 100);
        usleep(1000);
    }
    return credentials;
}

Test(credentials, threads_share_them_while_a_plugin_renews_them, .timeout = 120)
{
    struct kubeconfig config = {.exec = {.command = "sh",
                                         .arguments = {(const char *[]){"-c", SCRIPT}, 2},
                                         .api_version = EXEC_CREDENTIAL_V1}};
    struct error error;
    struct credentials *credentials = credentials_new(&config, discard_log_port(), &error);
    cr_assert_not_null(credentials, "%s", error.message);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, refuse_until_renewed_twice, credentials), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        cr_assert_eq(pthread_join(threads[i], &result), 0);
        cr_assert_not_null(result);
    }
    credentials_free(credentials);
}
