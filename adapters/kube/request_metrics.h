/* client-go's metrics of requests, under its names, so that existing dashboards keep working. */
#pragma once

#include "adapters/kube/client.h"
#include "core/base/buffer.h"

/* A status of 0 means that there was no answer. */
void request_metrics_count(const struct kube_client *client, const char *method, int status);

void request_metrics_time(const struct kube_client *client, const char *method, const char *path,
                          double seconds);

/* Appends the path without its query and with "{name}" and "{namespace}" in place of names, so
 * that the number of series does not grow with the cluster. */
void request_metrics_template(struct buffer *template, const char *path);
