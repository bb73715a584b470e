/* Kubernetes' rules for names. Each error quotes the text and states the rule. */
#pragma once

#include "core/base/error.h"

/* An object's name: a lower-case DNS subdomain of at most 253 characters. */
MUST_USE bool syntax_check_subdomain(const char *text, struct error *error);

/* The key of a label, annotation or taint: an optional subdomain and a slash, then a name. */
MUST_USE bool syntax_check_qualified_name(const char *text, struct error *error);

MUST_USE bool syntax_check_label_value(const char *text, struct error *error);
