/* The cluster adapter, facing a plain HTTP server on loopback that the test itself plays. */
#pragma once

#include "adapters/kube/cluster.h"
#include "core/base/buffer.h"

/* A request that has reached the server. */
struct arrival {
    int connection;
    const char *text; /* Its head and its body. */
};

struct kube_fixture {
    struct kube_client *client;
    struct kube_cluster *cluster;
    struct cluster_port port;
    struct buffer inputs;  /* A word for each so far, such as "begin n1 end " or "7:done ". */
    struct buffer log;     /* Messages and values. */
    struct buffer metrics; /* A line for each record: name, labels and value. */
    size_t connections;    /* Accepted so far. */
    void (*on_input)(const struct input *input);
};

extern struct kube_fixture fixture;

void kube_fixture_init(void);
void kube_fixture_fini(void);

/* Each of these three runs the adapter as long as it needs to. */
struct arrival kube_fixture_expect(const char *part_of_request);
void kube_fixture_expect_silence(int64_t duration_ms);
/* Clears `inputs` afterwards. */
void kube_fixture_expect_inputs(const char *inputs);

/* `head` is a status, and any further header lines. */
void kube_fixture_answer(struct arrival arrival, const char *head, const char *body);

/* For a watch: 200, then pieces of body, of which "" is the last. */
void kube_fixture_open_stream(struct arrival arrival);
void kube_fixture_stream(struct arrival arrival, const char *piece);

void kube_fixture_hang_up(struct arrival arrival);
