#include <criterion/criterion.h>
#include <string.h>

#include "adapters/http/address.h"
#include "adapters/memory/discard.h"
#include "cmd/serve/flags.h"

static struct serve_flags flags;
static struct error error;

static bool settle(const char *first, const char *second, bool dry_run)
{
    CLEANUP(arena_fini) struct arena arena = {0};
    const char *words[] = {first, second};
    struct string_list arguments = {words, second != NULL ? 2 : 1};
    struct flag_group groups[] = {{SERVE_FLAGS, 0}, {0}};
    flags = (struct serve_flags){0};
    struct string_list operands = {0};
    return flags_parse(groups, arguments, &arena, &flags, &operands, &error) &&
           serve_flags_settle(&flags, dry_run, discard_log_port(), &error);
}

Test(serve_flags, the_webhook_is_on_when_it_has_a_certificate)
{
    const char *cases[][2] = {
        {"--webhook-cert-path=/c", ":9443"},
        {"--webhook-cert-secret=s", ":9443"},
        {"--webhook-cert-path=", "0"},
        {"--metrics-cert-path=/c", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(settle(cases[i][0], NULL, false), "%s", error.message);
        cr_expect_str_eq(flags.webhook_address, cases[i][1]);
    }
}

Test(serve_flags, mistakes_are_refused_by_the_name_of_the_flag)
{
    const char *cases[][3] = {
        {"--webhook-cert-path=/c", "--webhook-cert-secret=s", "not both"},
        {"--webhook-bind-address=:1", NULL, "--webhook-bind-address needs"},
        {"--webhook-cert-secret=../x", NULL, "--webhook-cert-secret: "},
        {"--webhook-configuration=a?b", NULL, "--webhook-configuration: "},
        {"--webhook-cert-lifetime=90d", NULL, "--webhook-cert-lifetime: "},
        {"--webhook-cert-lifetime=1s", NULL, "--webhook-cert-lifetime: must be at least 10s"},
        {"--webhook-ca-lifetime=24h", NULL, "--webhook-ca-lifetime: must be at least 2160h"},
        {"--health-stall-timeout=0s", NULL, "--health-stall-timeout: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(!settle(cases[i][0], cases[i][1], false), "%s", cases[i][0]);
        cr_expect_not_null(strstr(error.message, cases[i][2]), "%s", error.message);
    }
}

Test(serve_flags, a_dry_run_turns_off_what_would_write)
{
    cr_assert(settle("--webhook-cert-secret=s", "--metrics-bind-address=:8443", true));
    cr_expect_str_eq(flags.webhook_address, "0");
    cr_expect_str_eq(flags.metrics_address, "0");
    cr_assert(settle("--webhook-cert-path=/c", NULL, true));
    cr_expect_str_eq(flags.webhook_address, ":9443");
}

Test(serve_flags, addresses_are_read_as_go_spells_them)
{
    const char *cases[][2] = {
        {"127.0.0.1:80", "127.0.0.1:80"},
        {"localhost:80", "127.0.0.1:80"},
        {"[::1]:65535", "[::1]:65535"},
        {":8081", "8081"},
        {"8081", NULL},
        {":", NULL},
        {":65536", NULL},
        {":80s", NULL},
        {":80,81", NULL},
        {"::1:80", NULL},
        {"example.com:80", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(buffer_fini) struct buffer listening = {0};
        bool read = address_translate(cases[i][0], &listening, &error);
        /* "+" is there if the machine has IPv6. */
        const char *found = read ? listening.bytes + strspn(listening.bytes, "+") : NULL;
        cr_expect(string_equal(found, cases[i][1]), "%s", cases[i][0]);
    }
}
