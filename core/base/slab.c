#include "core/base/slab.h"

#include "core/base/memory.h"

enum {
    SLAB_BYTES = 16000 /* Under the size from which the operator maps blocks, in whole pages. */
};

struct cell {
    union {
        struct slab *slab; /* While it is taken. */
        struct cell *next_free;
    };
    char block[];
};

struct slab {
    struct slab **list; /* Of the slabs with room in its size class; NULL for a lone block. */
    struct slab *next;
    struct slab **link; /* The pointer to this slab in that list. */
    struct cell *first_free;
    size_t taken;
};

static void enlist(struct slab *slab)
{
    slab->next = *slab->list;
    slab->link = slab->list;
    if (slab->next != NULL) {
        slab->next->link = &slab->next;
    }
    *slab->list = slab;
}

static void delist(struct slab *slab)
{
    *slab->link = slab->next;
    if (slab->next != NULL) {
        slab->next->link = slab->link;
    }
}

static struct slab *slab_new(struct slab **list, size_t cell_bytes)
{
    /* Shared slabs are all of one size, so that any can take the place of any other. */
    size_t bytes = list != NULL ? SLAB_BYTES : cell_bytes;
    struct slab *slab = memory_new(sizeof *slab + bytes);
    slab->list = list;
    for (size_t offset = 0; offset + cell_bytes <= bytes; offset += cell_bytes) {
        struct cell *cell = (void *)((char *)(slab + 1) + offset);
        cell->next_free = slab->first_free;
        slab->first_free = cell;
    }
    if (list != NULL) {
        enlist(slab);
    }
    return slab;
}

void *slab_take(struct slab_pool *pool, size_t bytes)
{
    size_t steps = (sizeof(struct cell) + bytes + SLAB_STEP_BYTES - 1) / SLAB_STEP_BYTES;
    struct slab **list = steps < SLAB_SIZES && !pool->solitary ? &pool->with_room[steps] : NULL;
    struct slab *slab =
        list != NULL && *list != NULL ? *list : slab_new(list, steps * SLAB_STEP_BYTES);
    struct cell *cell = slab->first_free;
    assert(cell != NULL);
    slab->first_free = cell->next_free;
    slab->taken++;
    if (slab->first_free == NULL && list != NULL) {
        delist(slab);
    }
    cell->slab = slab;
    return cell->block;
}

void slab_release(void *block)
{
    struct cell *cell = CONTAINER_OF(block, struct cell, block);
    struct slab *slab = cell->slab;
    if (slab->first_free == NULL && slab->list != NULL) {
        enlist(slab);
    }
    cell->next_free = slab->first_free;
    slab->first_free = cell;
    if (--slab->taken == 0) {
        if (slab->list != NULL) {
            delist(slab);
        }
        free(slab);
    }
}
