/* A NodeMaintenance's status: how far each of its nodes is, and its Ready condition. */
#pragma once

#include "core/remediation/state.h"

void maintenance_status(const struct remediation *remediation, struct status_draft *next);
