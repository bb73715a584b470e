/* Plays a scenario of the agent's core from standard input. It prints the script again, with what
 * the agent does after each line as lines that begin with ">". See docs/testing.md. */
#include <stdio.h>
#include <string.h>

#include "core/agent/agent.h"
#include "core/model/duration.h"

struct world {
    struct arena arena;
    struct user_rules user;
    struct rule_set rules;
    struct agent_options options;
    struct agent *agent;
    struct agent_conditions node;
    struct instant now;
    bool refuses_writes;
    unsigned boots;
};

static size_t index_of(const char *const *names, const char *name)
{
    size_t index = 0;
    while (!string_equal(names[index], name)) {
        assert(names[index] != NULL);
        index++;
    }
    return index;
}

static const char *take_word(struct world *world, const char **text)
{
    size_t length = strcspn(*text, " ");
    const char *word = arena_string_sized(&world->arena, *text, length);
    *text += length + ((*text)[length] == ' ');
    return word;
}

static int64_t take_duration(struct world *world, const char **text)
{
    int64_t duration_ms = 0;
    struct error error;
    assert(duration_parse(take_word(world, text), &duration_ms, &error));
    return duration_ms;
}

/* Shows only the conditions that the write changes. */
static void write_node(struct world *world, const struct agent_conditions *written)
{
    printf("> %s %s", duration_format(world->now.wall_ms).text,
           world->refuses_writes ? "refused" : "write");
    for (enum fault_type type = 0; type < FAULT_TYPE_COUNT && !world->refuses_writes; type++) {
        const struct finding *finding = &written->findings[type];
        if (!finding_exists(finding)) {
            continue;
        }
        if (!string_equal(finding->reason, world->node.findings[type].reason) ||
            written->transition_ms[type] != world->node.transition_ms[type]) {
            printf(" %s=%s/%s", FAULT_TYPE_NAMES[type], condition_status_name(finding->status),
                   finding->reason);
        }
        world->node.findings[type] = *finding;
        world->node.transition_ms[type] = written->transition_ms[type];
    }
    printf("\n");
    agent_on_written(world->agent, !world->refuses_writes, world->now);
}

static void run_for(struct world *world, int64_t duration_ms)
{
    int64_t end_ms = world->now.monotonic_ms + duration_ms;
    for (struct agent_conditions written; world->agent != NULL;) {
        if (agent_tick(world->agent, world->now, &written)) {
            write_node(world, &written);
        } else if (world->now.monotonic_ms == end_ms) {
            break;
        } else {
            int64_t next_ms = min_i64(end_ms, agent_deadline_ms(world->agent));
            assert(next_ms > world->now.monotonic_ms);
            world->now = (struct instant){next_ms, next_ms};
        }
    }
}

static void start(struct world *world, const char *checks)
{
    struct agent_state saved = {0};
    if (world->agent != NULL) {
        saved = agent_state(world->agent);
        agent_free(world->agent);
    }
    const char *disks[] = {"sda1", "sda", "nvme0"};
    struct error error;
    assert(rule_set_compile(&world->arena, &world->user, (struct string_list){disks, 3},
                            &world->rules, &error));
    world->options = (struct agent_options){
        .rules = &world->rules,
        .period_ms = 10 * SECOND_MS,
        .boot_id = arena_format(&world->arena, "boot%u", world->boots),
    };
    while (*checks != '\0') {
        world->options.checks[index_of(AGENT_CHECK_NAMES, take_word(world, &checks))] = true;
    }
    world->agent = agent_new(&world->options, &saved);
    agent_on_node(world->agent, &world->node);
}

static void log_line(struct world *world, const char *record)
{
    struct kernel_line line;
    assert(kernel_line_parse_kmsg(record, &line));
    (void)agent_on_kernel_line(world->agent, &line, world->now);
}

static void probe(struct world *world, const char *rest)
{
    static const char *const OUTCOMES[] = {"passes", "fails", "absent", "cannot-run", NULL};
    enum agent_check check = (enum agent_check)index_of(AGENT_CHECK_NAMES, take_word(world, &rest));
    agent_on_probe_start(world->agent, check, world->now);
    if (!string_equal(rest, "hangs")) {
        struct probe_result result = {.outcome = (enum probe_outcome)index_of(OUTCOMES, rest)};
        agent_on_probe_result(world->agent, check, &result);
    }
}

static void add_rule(struct world *world, const char *rest)
{
    struct kernel_rule *rule = ARENA_APPEND(&world->arena, &world->user.rules);
    rule->type = (enum fault_type)index_of(FAULT_TYPE_NAMES, take_word(world, &rest));
    rule->reason = take_word(world, &rest);
    (void)string_read_number(take_word(world, &rest), &rule->count);
    rule->window_ms = take_duration(world, &rest);
    rule->pattern = arena_string(&world->arena, rest);
}

static void play(struct world *world, const char *rest)
{
    const char *verb = take_word(world, &rest);
    if (string_equal(verb, "start")) {
        start(world, rest);
    } else if (string_equal(verb, "boot")) {
        world->boots++;
        start(world, rest);
    } else if (string_equal(verb, "rule")) {
        add_rule(world, rest);
    } else if (string_equal(verb, "ignore")) {
        *ARENA_APPEND(&world->arena, &world->user.ignore) = arena_string(&world->arena, rest);
    } else if (string_equal(verb, "kmsg")) {
        log_line(world, rest);
    } else if (string_equal(verb, "log")) {
        log_line(world, arena_format(&world->arena, "3,1,%lld000,-;%s",
                                     (long long)world->now.monotonic_ms, rest));
    } else if (string_equal(verb, "log-ends")) {
        agent_on_kernel_end(world->agent, world->now.monotonic_ms, world->now);
    } else if (string_equal(verb, "log-fails")) {
        agent_on_kernel_failure(world->agent, "no right");
    } else if (string_equal(verb, "log-loses-lines")) {
        agent_on_kernel_loss(world->agent, world->now);
    } else if (string_equal(verb, "probe")) {
        probe(world, rest);
    } else if (string_equal(verb, "writes")) {
        world->refuses_writes = string_equal(rest, "fail");
    } else if (string_equal(verb, "request")) {
        printf("%s", agent_on_reboot_request(world->agent, rest) ? "> reboot\n" : "");
    } else {
        assert(string_equal(verb, "wait"));
        run_for(world, take_duration(world, &rest));
    }
}

int main(void)
{
    struct world world = {0};
    for (char line[1024]; fgets(line, sizeof line, stdin) != NULL;) {
        printf("%s", line[0] != '>' ? line : "");
        line[strcspn(line, "\n")] = '\0';
        int64_t times = 0; /* "3x log ..." plays the line three times. */
        size_t digits = string_read_number(line, &times);
        for (int64_t i = 0; i < max_i64(times, 1) && strchr("#>", line[0]) == NULL; i++) {
            play(&world, line + (digits > 0 ? digits + strlen("x ") : 0));
        }
        run_for(&world, strchr("#>", line[0]) == NULL ? SECOND_MS : 0);
    }
    agent_free(world.agent);
    arena_fini(&world.arena);
    return 0;
}
