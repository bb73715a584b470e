#include "test/unit/adapters/kube/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct arena scratch_arena;
static char folder[] = "/tmp/node-warden-unit.XXXXXX";

void scratch_enter(void)
{
    static const char *const VARIABLES[] = {"KUBECONFIG",
                                            "KUBERNETES_SERVICE_HOST",
                                            "KUBERNETES_SERVICE_PORT",
                                            "HTTPS_PROXY",
                                            "https_proxy",
                                            "HTTP_PROXY",
                                            "http_proxy",
                                            "NO_PROXY",
                                            "no_proxy"};
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        unsetenv(VARIABLES[i]);
    }
    cr_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
    setenv("HOME", folder, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_leave(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_fini(&scratch_arena);
}

void scratch_write(const char *path, const char *format, ...)
{
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        mkdir(arena_string_sized(&scratch_arena, path, (size_t)(slash - path)), S_IRWXU);
    }
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&scratch_arena, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "we");
    cr_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0 &&
              chmod(path, S_IRWXU) == 0);
}

void scratch_write_kubeconfig(const char *cluster, const char *user)
{
    scratch_write("config",
                  "current-context: c\n"
                  "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
                  "clusters: [{name: k, cluster: {%s}}]\n"
                  "users: [{name: u, user: {%s}}]\n",
                  cluster, user);
}
