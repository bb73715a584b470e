#include "core/remediation/ledger.h"

#include "core/base/memory.h"

struct ledger_member {
    const struct pool *pool;
    uint32_t charges;
};

static struct account *account_new(struct object *object, int64_t now_ms)
{
    struct account *account = memory_new(sizeof *account);
    struct error error;
    account->object = object_retain(object);
    account->rules = memory_new(sizeof *account->rules);
    account->covers_all =
        object->problem != NULL || !selector_check(&object->spec.budget->selector, &error);
    if (object->problem != NULL ||
        !budget_rules_parse(object->spec.budget, account->rules, &error)) {
        account->problem = text_copy(object->problem != NULL ? object->problem : error.message);
        *account->rules = (struct budget_rules){.items = {{.amount = 0}}, .count = 1};
    }
    account->allowance = budget_rules_allowance(account->rules, now_ms);
    return account;
}

static void close_books(struct ledger *ledger)
{
    size_t cursor = 0;
    for (struct pool *pool; (pool = map_next(&ledger->pools, &cursor)) != NULL;) {
        vector_fini(&pool->accounts);
        free(pool);
    }
    map_fini(&ledger->pools);
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = ledger->accounts.items[i];
        object_release(account->object);
        free(account->problem);
        free(account->rules);
        free(account);
    }
    vector_fini(&ledger->accounts);
    for (size_t slot = 0; slot < ledger->member_capacity; slot++) {
        ledger->members[slot].pool = NULL;
    }
}

void ledger_fini(struct ledger *ledger)
{
    close_books(ledger);
    free(ledger->members);
}

void ledger_rebuild(struct ledger *ledger, const struct resource_set *budgets,
                    const struct node_store *nodes, int64_t now_ms)
{
    close_books(ledger);
    for (size_t i = 0; i < budgets->resources.count; i++) {
        vector_append(&ledger->accounts, account_new(resource_set_at(budgets, i)->object, now_ms));
    }
    for (size_t i = 0; i < nodes->records.count; i++) {
        ledger_enrol(ledger, node_store_at(nodes, i));
    }
    ledger_advance(ledger, now_ms);
    ledger->changed = true;
}

bool ledger_advance(struct ledger *ledger, int64_t now_ms)
{
    bool moved = false;
    ledger->until_ms = TIME_NEVER;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = ledger->accounts.items[i];
        if (now_ms < account->allowance.from_ms || now_ms >= account->allowance.until_ms) {
            account->allowance = budget_rules_allowance(account->rules, now_ms);
            ledger->changed = moved = true;
        }
        ledger->until_ms = time_earlier(ledger->until_ms, account->allowance.until_ms);
    }
    return moved;
}

static const struct pool *pool_for(struct ledger *ledger, const struct node *node)
{
    if (ledger->accounts.count == 0) {
        return NULL;
    }
    struct pool *pool = memory_new(sizeof *pool + ledger->accounts.count + 1);
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = ledger->accounts.items[i];
        bool covered = account->covers_all ||
                       selector_matches(&account->object->spec.budget->selector, node->labels);
        pool->key[i] = covered ? 'y' : 'n';
        if (covered) {
            vector_append(&pool->accounts, account);
        }
    }
    const struct pool *known = map_get(&ledger->pools, pool->key);
    if (known != NULL || pool->accounts.count == 0) {
        vector_fini(&pool->accounts);
        free(pool);
        return known;
    }
    map_add(&ledger->pools, pool->key, pool);
    return pool;
}

static struct ledger_member *member_of(struct ledger *ledger, const struct node_record *record)
{
    ledger->members = memory_reach(ledger->members, &ledger->member_capacity, record->slot,
                                   sizeof *ledger->members);
    return &ledger->members[record->slot];
}

/* Enters the member in its pool's accounts, or takes it out of them. */
static void post(struct ledger *ledger, const struct ledger_member *member, bool entered)
{
    size_t used = member->charges > 0 ? 1 : 0;
    for (size_t i = 0; member->pool != NULL && i < member->pool->accounts.count; i++) {
        struct account *account = member->pool->accounts.items[i];
        account->selected = entered ? account->selected + 1 : account->selected - 1;
        account->used = entered ? account->used + used : account->used - used;
        ledger->changed = true;
    }
}

static void move_to(struct ledger *ledger, struct ledger_member *member, const struct pool *pool)
{
    if (member->pool != pool) {
        post(ledger, member, false);
        member->pool = pool;
        post(ledger, member, true);
    }
}

void ledger_enrol(struct ledger *ledger, const struct node_record *record)
{
    move_to(ledger, member_of(ledger, record), pool_for(ledger, record->node));
}

void ledger_expel(struct ledger *ledger, const struct node_record *record)
{
    assert(!ledger_is_charged(ledger, record));
    move_to(ledger, member_of(ledger, record), NULL);
}

void ledger_charge(struct ledger *ledger, const struct node_record *record, bool charged)
{
    struct ledger_member *member = member_of(ledger, record);
    assert(charged || member->charges > 0);
    post(ledger, member, false);
    member->charges = charged ? member->charges + 1 : member->charges - 1;
    post(ledger, member, true);
}

bool ledger_is_charged(const struct ledger *ledger, const struct node_record *record)
{
    return ledger->members[record->slot].charges > 0;
}

const struct pool *ledger_pool_of(const struct ledger *ledger, const struct node_record *record)
{
    return ledger->members[record->slot].pool;
}

const struct account *ledger_account(const struct ledger *ledger, const char *name)
{
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = ledger->accounts.items[i];
        if (text_equal(account->object->name, name)) {
            return account;
        }
    }
    return NULL;
}

size_t account_limit(const struct account *account)
{
    return allowance_limit(&account->allowance, account->selected);
}

bool account_has_room(const struct account *account, bool already_charged)
{
    return account_limit(account) > (already_charged ? 0 : account->used);
}

const struct account *pool_full_account(const struct pool *pool, bool already_charged)
{
    for (size_t i = 0; pool != NULL && i < pool->accounts.count; i++) {
        if (!account_has_room(pool->accounts.items[i], already_charged)) {
            return pool->accounts.items[i];
        }
    }
    return NULL;
}

bool pool_is_limited(const struct pool *pool)
{
    for (size_t i = 0; pool != NULL && i < pool->accounts.count; i++) {
        if (account_limit(pool->accounts.items[i]) != BUDGET_UNLIMITED) {
            return true;
        }
    }
    return false;
}
