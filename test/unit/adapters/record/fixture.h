/* Records the real loop against an in-memory cluster, in a folder of its own, and replays that. */
#pragma once

#include "adapters/record/recorder.h"
#include "cmd/replay/replay.h"
#include "cmd/simulation.h"
#include "core/base/buffer.h"

#define RECORDING_FIXTURE_KEY "example.com/sick"

struct recording_fixture {
    struct arena arena;
    const char *folder;
    const char *path;
    struct simulation simulation;
    struct recorder *recorder;
    struct buffer log; /* The recorder's messages, a line each. */
};

extern struct recording_fixture fixture;

/* A suite's set-up and tear-down. The cluster has a policy "p" with waits of ten seconds. */
void recording_fixture_open(void);
void recording_fixture_close(void);

void recording_fixture_start(size_t max_bytes);
void recording_fixture_stop(void);
void recording_fixture_run_for(int64_t duration_ms);

/* Creates the node if need be, and keeps all else about it. */
void recording_fixture_set_health(const char *name, bool sick);

/* Policy "p" with these waits, in a file. */
const char *recording_fixture_policy_file(const char *enter, const char *exit);

const char *recording_fixture_read(const char *path);
void recording_fixture_write(const char *path, const char *text);

struct replay_output {
    enum exit_status status;
    const char *text; /* The output, and then any error. */
};

/* `policy_file` may be NULL. */
struct replay_output recording_fixture_replay(const char *path, const char *policy_file);
