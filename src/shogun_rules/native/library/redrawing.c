/* Draws afresh all the state that one player cannot see. */

/* For state of a known size that no pool or choice accounts for. */
static void fill_at_random(Machine *m, const Cell *cell, Value size, Luck *luck) {
    if (cell->variable->shape.depth > 1) give_up(m, DEFERRED);
    List *allowed = new_list(m, cell->variable->kinds), *items = new_list(m, size);
    allowed->count = 0;
    for (int kind = 0; kind < cell->variable->kinds; kind++)
        if (!cell->variable->only || takes(m, cell, kind)) allowed->items[allowed->count++] = kind;
    if (size && !allowed->count) misdeal(m);
    for (int i = 0; i < size; i++) items->items[i] = any_of(luck, allowed);
    put(m, cell, items);
}

/* Puts other cards in the places of a pile's order that the player does not know.
 * Everyone knows which places are fixed, and who has seen each. */
static void reorder(Machine *m, const Value *real, const Cell *pile, int player, Luck *luck) {
    const List *own = AS_LIST(real[known_slot(m, pile, player)]), *old = AS_LIST(real[order_slot(pile)]);
    Value known = known_cards(m, pile, player), size = size_of(m->s[pile->slot]);
    if (size < size_of(known)) give_up(m, DEFERRED);
    /* A pile that is in no pool has been filled with no regard to the known cards. */
    Value others = take(m, size - size_of(known), bag_without(m, m->s[pile->slot], known));
    m->s[pile->slot] = both(m, known, others);
    List *order = new_list(m, old->count);
    for (int place = 0; place < old->count; place++) {
        order->items[place] = old->items[place];
        if (old->items[place] == NONE || (place < own->count && own->items[place] != NONE)) continue;
        if (!size_of(others)) misdeal(m);
        order->items[place] = any_of(luck, AS_LIST(others));
        others = bag_without(m, others, single(m, order->items[place]));
    }
    m->s[order_slot(pile)] = VALUE(order);
    for (int each = 0; each < m->rules.player_count; each++) {
        const List *seen = AS_LIST(real[known_slot(m, pile, each)]);
        List *now = new_list(m, smaller(seen->count, order->count));
        for (int place = 0; place < now->count; place++) now->items[place] = seen->items[place] == NONE ? NONE : order->items[place];
        m->s[known_slot(m, pile, each)] = VALUE(now);
    }
}

typedef struct {
    const Holder *holder;
    Luck *luck;
} Remaking;

static const Origin *origin_of(const Machine *m, const Cell *cell) {
    Value origin = cell->variable->origins ? m->s[cell->slot + cell->variable->origins] : NONE;
    return origin == NONE ? NULL : (const Origin *)(intptr_t)origin;
}

/* Makes again the choice or the roll that filled a cell. */
static void remake(Machine *m, void *context) {
    Luck *luck = ((Remaking *)context)->luck;
    const Cell *cell = ((Remaking *)context)->holder->cell;
    Value size = ((Remaking *)context)->holder->size;
    const Frame *frame = origin_of(m, cell)->frame;
    const Point *point = point_of(m, frame);
    if (!point->legal) {
        Value both = point->piece(m, frame, NULL), count = last(both);
        const List *faces = AS_LIST(first(both));
        if (!faces->count) misdeal(m);
        count = count == NONE ? 1 : size != UNKNOWN_SIZE ? size : count < 0 ? 0 : count;
        if (count > MAX_ITEMS) misdeal(m);
        List *dice = new_list(m, count);
        for (int i = 0; i < count; i++) dice->items[i] = any_of(luck, faces);
        put(m, cell, dice);
        return;
    }
    Function stored = NULL;
    for (int i = 0; i < point->stores->count; i += 2)
        if (&m->rules.variables[point->stores->items[i]] == cell->variable) stored = compiled_functions[point->stores->items[i + 1]];
    if (!stored) give_up(m, DEFERRED);
    const List *legal = list_actions(m, frame);
    List *fitting = new_list(m, legal->count);
    fitting->count = 0;
    for (int i = 0; i < legal->count; i++) {
        Value value = stored(m, frame, &legal->items[i]);
        if (size == UNKNOWN_SIZE || size == (value == NONE ? 0 : is_bag(cell) ? size_of(value) : 1))
            fitting->items[fitting->count++] = value;
    }
    if (!fitting->count) misdeal(m);
    m->s[cell->slot] = any_of(luck, fitting);
}

static void remake_all(Machine *m, const Holder *made, int count, Luck *luck, bool lenient) {
    Value *order = NEW(m, Value, count), *keys = NEW(m, Value, count);
    for (int i = 0; i < count; i++) {
        const Origin *origin = origin_of(m, made[i].cell);
        order[i] = i;
        keys[i] = origin->chooser * ((Value)1 << 48) + origin->ticket;
    }
    sort(m, keys, order, count);
    for (int i = 0; i < count; i++) {
        const Holder *holder = &made[order[i]];
        if (succeeds(m, remake, &(Remaking){holder, luck})) continue;
        if (!lenient) misdeal(m);
        refuel(m);
        if (holder->size != UNKNOWN_SIZE || holder->cell->variable->is_row)
            fill_at_random(m, holder->cell, holder->size == UNKNOWN_SIZE ? 1 : holder->size, luck);
    }
}

/* `real` holds the slots as they still are. */
static void redraw(Machine *m, const Value *real, int player, HiddenCells hidden, Value memory, Luck *luck, bool lenient) {
    Holder *pooled = NEW(m, Holder, hidden.count), *made = NEW(m, Holder, hidden.count);
    Value *contents = NEW(m, Value, hidden.count);
    int pooled_count = 0, made_count = 0;
    for (int i = 0; i < hidden.count; i++) {
        const Cell *cell = hidden.cells[i].cell;
        Holder holder = {.cell = cell, .size = hidden.cells[i].sized ? cell_size(m, cell) : UNKNOWN_SIZE};
        if (cell->variable->pool >= 0) {
            contents[pooled_count] = held(m, cell->slot, is_bag(cell));
            pooled[pooled_count++] = holder;
            m->s[cell->slot] = is_bag(cell) ? EMPTY : NONE;
            continue;
        }
        m->s[cell->slot] = m->rules.blank[cell->slot];
        if (origin_of(m, cell)) made[made_count++] = holder;
        else if (holder.size != UNKNOWN_SIZE && holder.size != cell_size(m, cell)) fill_at_random(m, cell, holder.size, luck);
    }
    Holder *holders = NEW(m, Holder, pooled_count);
    for (int start = 0; start < pooled_count; start++) {
        if (!pooled[start].cell) continue;
        int pool = pooled[start].cell->variable->pool, count = 0;
        Collector items = new_collector(m);
        for (int i = start; i < pooled_count; i++) {
            if (!pooled[i].cell || pooled[i].cell->variable->pool != pool) continue;
            for (int n = 0; n < AS_LIST(contents[i])->count; n++) collect(m, &items, AS_LIST(contents[i])->items[n]);
            holders[count++] = pooled[i];
            pooled[i].cell = NULL;
        }
        deal_pool(m, holders, count, sorted_bag(m, items.list), memory, luck);
    }
    for (int i = 0; i < m->rules.secret_count; i++)
        if (m->rules.secrets[i]->variable->known) reorder(m, real, m->rules.secrets[i], player, luck);
    remake_all(m, made, made_count, luck, lenient);
}
