/* Joins the loop to the servers: gives them its snapshots, its metrics and its health.
 *
 *     serve_new, (make the client and the loop), serve_start, serve_turn ...,
 *     serve_stop, (free the loop and the client), serve_free
 */
#pragma once

#include "adapters/kube/client.h"
#include "cmd/loop.h"
#include "cmd/serve/flags.h"

struct serve;

/* Checks the flags, whose text must outlive the result, and opens nothing. NULL on failure. */
MUST_USE struct serve *serve_new(const struct serve_flags *flags, bool dry_run, struct log_port log,
                                 struct error *error);

/* NULL is fine. */
void serve_free(struct serve *serve);

/* It measures nothing while the metrics server is off. */
struct metrics_port serve_metrics_port(const struct serve *serve);

/* Before the loop's first turn. It needs serve_stop even after a failure. */
MUST_USE bool serve_start(struct serve *serve, struct kube_client *client, struct loop *loop,
                          struct error *error);

/* Turns the loop once, and tells the servers what came of it. */
void serve_turn(struct serve *serve);

/* Fails /readyz from now on. */
void serve_withdraw(struct serve *serve);

/* Finishes the requests in hand and closes the servers. NULL is fine. */
void serve_stop(struct serve *serve);
