/* The requests that a person's commands make, and their answers. */
#pragma once

#include "adapters/codec/api/api_request.h"
#include "core/model/node.h"
#include "core/model/object.h"
#include "core/model/reference.h"

/* `name` is NULL for the collection. */
struct api_request command_encode_get(enum kind kind, const char *name);
struct api_request command_encode_pause(struct reference object, bool paused);
struct api_request command_encode_forget_failures(struct reference object);

/* Sends the spec's node names, reason and action. The API server makes up a name that is NULL. */
struct api_request command_encode_create_maintenance(const char *name,
                                                     const struct maintenance *spec);

/* Applies only to this node, and not to another that has taken its name. */
struct api_request command_encode_annotate(const struct node *node, const char *key,
                                           const char *value);

/* As a table with no objects, which is small for any fleet. The selector may be NULL. */
struct api_request command_encode_list_names(enum kind kind, const char *label_selector);

MUST_USE bool command_decode_names(const struct buffer *body, struct arena *arena,
                                   struct string_list *names, struct error *error);
MUST_USE bool command_decode_node(const struct buffer *body, struct arena *arena, struct node *node,
                                  struct error *error);
MUST_USE bool command_decode_object(const struct buffer *body, enum kind kind,
                                    struct object **object, struct error *error);
