/* DeleteFirst: deletes a drained node's Machine or NodeClaim. Its owner makes the new one. */
#pragma once

#include "core/repair/repair.h"

/* The phase Deleting. */
void replace_delete_run(struct repair *repair);
