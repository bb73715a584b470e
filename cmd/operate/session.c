#include "cmd/operate/session.h"

#include <poll.h>
#include <stdio.h>

#include "adapters/codec/api/command_http.h"
#include "adapters/memory/discard.h"
#include "cmd/cli/operand.h"
#include "cmd/cli/printer.h"

bool session_init(struct session *session, const struct session_flags *flags, struct error *error)
{
    *session = (struct session){
        kube_client_new(flags->cluster, discard_log_port(), (struct metrics_port){0}, error),
        .as_json = string_equal(flags->output, "json")};
    return session->client != NULL;
}

void session_fini(struct session *session)
{
    kube_response_fini(&session->response);
    kube_client_free(session->client);
    arena_fini(&session->arena);
}

bool session_send(struct session *session, struct api_request request, struct error *error)
{
    return kube_request_sync(session->client, request, &session->response, error);
}

bool session_list_names(struct session *session, enum kind kind, const char *label_selector,
                        struct string_list *names, struct error *error)
{
    return (session_send(session, command_encode_list_names(kind, label_selector), error) &&
            command_decode_names(&session->response.body, &session->arena, names, error)) ||
           (session->response.status == HTTP_NOT_FOUND && kind_names(kind)->optional) ||
           error_wrap(error, "listing %s", kind_names(kind)->plural);
}

void session_report(struct session *session, struct command_result result)
{
    if (session->as_json) {
        *ARENA_APPEND(&session->arena, &session->results) = result;
        return;
    }
    progress_clear();
    line_print(stdout, "%s %s%s%s", operand_of(result.object, &session->arena), result.result,
               result.detail[0] != '\0' ? ": " : "", result.detail);
    (void)fflush(stdout);
}

enum exit_status session_conclude(struct session *session, const struct plan *plan, bool succeeded)
{
    progress_clear();
    if (session->as_json && (succeeded || session->results.count > 0)) {
        command_results_print_json(stdout, session->results, plan);
    }
    return succeeded ? EXIT_OK : EXIT_ERROR;
}

void session_sleep(int64_t duration_ms)
{
    (void)fflush(stdout);
    (void)poll(NULL, 0, (int)duration_ms);
}
