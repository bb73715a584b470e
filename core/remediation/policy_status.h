/* A policy's status, as a function of its policy state. */
#pragma once

#include "core/remediation/state.h"

void policy_status(const struct remediation *remediation, struct status_draft *draft);
