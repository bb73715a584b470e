/* The parts of the manifests that are repeated for each kind. */
#pragma once

#include "deploy/generate/custom_kind.h"

section_writer append_crd_path, append_operator_rules, append_viewer_rules, append_editor_rules,
    append_webhooks, append_health_check;
