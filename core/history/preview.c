#include "core/history/preview.h"

void history_preview_fini(struct history_preview *preview)
{
    episodes_fini(&preview->episodes);
}

struct node_repairs history_preview_step(struct history_preview *preview,
                                         const struct engine *engine, const struct input *input,
                                         struct instant now, struct effects effects,
                                         struct arena *arena)
{
    struct episodes *episodes = &preview->episodes;
    episodes->has_adopted = true;
    episodes_observe(episodes, engine, input, now, effects);
    if (now.monotonic_ms >= episodes_scan_due_ms(episodes) && view_is_current(engine)) {
        episodes_scan(episodes, engine, now);
    }
    struct node_repairs shown = {0};
    for (struct episode *episode; (episode = episodes_take_due(episodes, TIME_NEVER)) != NULL;) {
        bool has_ended = node_repair_has_ended(&episode->news);
        if (has_ended || !episode->is_stored) {
            *ARENA_APPEND(arena, &shown) = node_repair_merge(arena, &episode->news, &episode->news);
        }
        episode->is_stored = true; /* The steps stay, since they decide the outcome. */
        if (has_ended) {
            episodes_on_written(episodes, episode, episode->revision);
        }
    }
    return shown;
}
