/* Records the real loop against an in-memory cluster, in a folder of its own, and replays that. */
#pragma once

#include "adapters/record/recorder.h"
#include "cmd/rehearsal.h"
#include "cmd/replay/replay.h"
#include "core/base/buffer.h"

#define STUDIO_KEY "example.com/sick"

struct studio {
    struct arena arena;
    const char *folder;
    const char *path;
    struct rehearsal rehearsal;
    struct recorder *recorder;
    struct buffer log; /* The recorder's messages, a line each. */
};

extern struct studio studio;

/* A suite's set-up and tear-down. The cluster has a policy "p" with waits of ten seconds. */
void studio_open(void);
void studio_close(void);

void studio_start(size_t max_bytes);
void studio_stop(void);
void studio_run_for(int64_t duration_ms);

/* Creates the node if need be, and keeps all else about it. */
void studio_set_health(const char *name, bool sick);

/* Policy "p" with these waits, in a file. */
const char *studio_policy_file(const char *enter, const char *exit);

const char *studio_read(const char *path);
void studio_write(const char *path, const char *text);

struct outcome_of_replay {
    enum exit_status status;
    const char *text; /* The output, and then any error. */
};

/* `policy_file` may be NULL. */
struct outcome_of_replay studio_replay(const char *path, const char *policy_file);
