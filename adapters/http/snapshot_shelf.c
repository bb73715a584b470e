#include "adapters/http/snapshot_shelf.h"

#include "adapters/system/monitor.h"
#include "core/base/memory.h"

struct edition {
    struct snapshot *snapshot;
    size_t readers;
    struct edition *older;
};

struct snapshot_shelf {
    struct monitor monitor;
    struct edition *latest; /* NULL until the first is published. */
    size_t waiters;
};

static const struct snapshot NOTHING_YET;

struct snapshot_shelf *snapshot_shelf_new(void)
{
    struct snapshot_shelf *shelf = memory_new(sizeof *shelf);
    monitor_init(&shelf->monitor);
    return shelf;
}

static void free_editions(struct edition *edition)
{
    while (edition != NULL) {
        struct edition *older = edition->older;
        assert(edition->readers == 0);
        snapshot_free(edition->snapshot);
        free(edition);
        edition = older;
    }
}

void snapshot_shelf_free(struct snapshot_shelf *shelf)
{
    if (shelf != NULL) {
        free_editions(shelf->latest);
        monitor_fini(&shelf->monitor);
        free(shelf);
    }
}

static void collect(void *self)
{
    struct snapshot_shelf *shelf = self;
    if (shelf->latest == NULL || shelf->latest->older == NULL) {
        return; /* No lock is needed for that: only this thread changes the list. */
    }
    struct edition *unread = NULL;
    monitor_enter(&shelf->monitor);
    for (struct edition **link = &shelf->latest->older; *link != NULL;) {
        struct edition *edition = *link;
        if (edition->readers > 0) {
            link = &edition->older;
            continue;
        }
        *link = edition->older;
        edition->older = unread;
        unread = edition;
    }
    monitor_leave(&shelf->monitor);
    free_editions(unread);
}

static void publish(void *self, struct snapshot *snapshot)
{
    struct snapshot_shelf *shelf = self;
    struct edition *edition = memory_new(sizeof *edition);
    *edition = (struct edition){.snapshot = snapshot, .older = shelf->latest};
    monitor_enter(&shelf->monitor);
    shelf->latest = edition;
    monitor_notify(&shelf->monitor);
    monitor_leave(&shelf->monitor);
    collect(shelf);
}

static const struct snapshot *latest_snapshot(const struct snapshot_shelf *shelf)
{
    return shelf->latest != NULL ? shelf->latest->snapshot : &NOTHING_YET;
}

static const struct snapshot *borrow(void *self)
{
    struct snapshot_shelf *shelf = self;
    monitor_enter(&shelf->monitor);
    const struct snapshot *snapshot = latest_snapshot(shelf);
    if (shelf->latest != NULL) {
        shelf->latest->readers++;
    }
    monitor_leave(&shelf->monitor);
    return snapshot;
}

static void give_back(void *self, const struct snapshot *snapshot)
{
    struct snapshot_shelf *shelf = self;
    if (snapshot == &NOTHING_YET) {
        return;
    }
    monitor_enter(&shelf->monitor);
    struct edition *edition = shelf->latest;
    while (edition != NULL && edition->snapshot != snapshot) {
        edition = edition->older;
    }
    assert(edition != NULL && edition->readers > 0);
    edition->readers--;
    monitor_leave(&shelf->monitor);
}

static bool borrow_next(void *self, const struct snapshot **snapshot, int64_t *patience_ms)
{
    struct snapshot_shelf *shelf = self;
    monitor_enter(&shelf->monitor);
    bool has_next = *patience_ms > 0;
    bool may_wait = shelf->waiters < SHELF_WAITERS_MAX;
    shelf->waiters++;
    while (has_next && latest_snapshot(shelf) == *snapshot) {
        has_next = may_wait && monitor_wait(&shelf->monitor, patience_ms);
    }
    shelf->waiters--;
    monitor_leave(&shelf->monitor);
    if (has_next) {
        give_back(shelf, *snapshot);
        *snapshot = borrow(shelf);
    }
    return has_next;
}

struct admission_port snapshot_shelf_port(struct snapshot_shelf *shelf)
{
    return (struct admission_port){shelf, publish, collect, borrow, give_back, borrow_next};
}
