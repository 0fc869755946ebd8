/* Whether a state keeps its invariants, pools and clauses. */

static bool is_conserved(Machine *m, const Check *check) {
    Counter due = new_counter(m, check->pool->count, 0);
    Value missing = check->pool->count;
    for (int i = 0; i < check->pool->count; i++) count_one(&due, check->pool->items[i]);
    for (int v = 0; v < check->reads->count; v++) {
        const Variable *holder = &m->rules.variables[check->reads->items[v]];
        for (const Cell *cell = holder->cells; cell < holder->cells + holder->cell_count; cell++) {
            const List *items = AS_LIST(held(m, cell->slot, is_bag(cell)));
            for (int i = 0; i < items->count; i++, missing--)
                if (entry_for(&due, items->items[i])->count-- <= 0) return false;
        }
    }
    return missing == 0;
}

static bool keeps_clauses(Machine *m, const Variable *variable) {
    int end = variable->cell_count < variable->slot_count ? variable->first_slot + variable->slot_count : 0;
    for (int slot = variable->first_slot; slot < end; slot++)
        if (!m->rules.cell_at[slot] && !same(m->s[slot], m->rules.blank[slot], variable->shape.depth)) return false;
    if (!variable->bounds && !variable->required && !variable->only) return true;
    for (const Cell *cell = variable->cells; cell < variable->cells + variable->cell_count; cell++) {
        Value value = m->s[cell->slot];
        if (variable->bounds) {
            Value bounds = clause(m, variable->bounds, cell);
            if (value < first(bounds) || value > last(bounds)) return false;
        }
        if (variable->required && !contains(value, clause(m, variable->required, cell))) return false;
        if (!variable->only || value == NONE) continue;
        if (variable->shape.depth > 1) give_up(m, DEFERRED);
        const List *items = AS_LIST(held(m, cell->slot, is_bag(cell)));
        for (int i = 0; i < items->count; i++)
            if (!(i && items->items[i] == items->items[i - 1]) && !takes(m, cell, items->items[i])) return false;
    }
    return true;
}

/* Looks only at what depends on state that has changed since `sound`, which it then brings up to date.
 * Lists are compared by address, so `everything` must be set if any have moved. */
static void audit(Machine *m, Value *sound, bool everything) {
    char *mark = m->heap.top;
    bool *changed = NEW(m, bool, m->rules.variable_count);
    everything |= sound[ROUND] != m->s[ROUND];
    sound[ROUND] = m->s[ROUND];
    for (int v = 0; v < m->rules.variable_count; v++) {
        int slot = m->rules.variables[v].first_slot;
        size_t bytes = sizeof(Value) * m->rules.variables[v].slot_count;
        changed[v] = everything || memcmp(sound + slot, m->s + slot, bytes);
        if (changed[v]) memcpy(sound + slot, m->s + slot, bytes);
    }
    refuel(m);
    for (const Check *check = m->rules.checks; check < m->rules.checks + m->rules.check_count; check++) {
        bool due = everything;
        for (int i = 0; !due && i < check->reads->count; i++) due = changed[check->reads->items[i]];
        if (due && !(check->invariant ? check->invariant(m, NULL, NULL)
                     : check->pool    ? is_conserved(m, check)
                                      : keeps_clauses(m, check->clauses)))
            give_up(m, BREACH);
    }
    release(&m->heap, mark);
}
