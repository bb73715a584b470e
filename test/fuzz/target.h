/* A fuzz target takes any bytes, and asserts what must hold whatever they are. */
#pragma once

#include "adapters/codec/bytes/span.h"
#include "core/base/arena.h"
#include "core/base/error.h"
#include "core/model/node.h"
#include "core/model/object.h"

struct sample {
    struct span bytes; /* The sanitizer sees any read past them. */
    const char *text;  /* The same, up to the first NUL. */
    struct arena *arena;
};

void fuzz_admission(struct sample sample);
void fuzz_agent(struct sample sample);
void fuzz_annotations(struct sample sample);
void fuzz_certificates(struct sample sample);
void fuzz_kubeconfig(struct sample sample);
void fuzz_manifest(struct sample sample);
void fuzz_protobuf(struct sample sample);
void fuzz_recording(struct sample sample);
void fuzz_reply(struct sample sample);
void fuzz_selectors(struct sample sample);
void fuzz_stream(struct sample sample);
void fuzz_times(struct sample sample);

/* The path of a file in memory that holds the bytes until the next call. */
const char *sample_file(struct span bytes);

/* Splits off the next line, without its newline. */
struct span sample_take_line(struct span *rest);

/* Each of these stops the program unless its property holds. */
void require_same_text(const char *a, const char *b);
void require_success(bool succeeded, const struct error *error);
void require_utf8(const char *text);

/* Written as JSON, it reads back the same. Returns that JSON. */
const char *require_node_survives_json(const struct node *node, struct arena *arena);
const char *require_object_survives_json(const struct object *object, struct arena *arena);
