/* The taint keys that remediation policies own. */
#pragma once

#include "core/remediation/policy_check.h"
