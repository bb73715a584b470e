/* Runs a body through a stream and writes down what came out, an item to a line. */
#pragma once

#include "adapters/codec/api/media_type.h"
#include "adapters/codec/stream/stream.h"
#include "core/base/buffer.h"
#include "core/base/random.h"

struct body {
    enum kind kind;
    enum stream_type type;
    const char *content_type;
    struct buffer bytes;
};

void body_fini(struct body *body);

/* In chunks of random sizes, or whole if `random` is NULL. */
const char *transcribe(struct arena *arena, const struct body *body, struct random *random);

/* The line that a transcript has for this node. */
const char *transcribe_node(struct arena *arena, const struct node *node);

/* Asserts the transcript, for the whole body and for many ways of cutting it up. */
void expect_transcript(const struct body *body, const char *expected);
