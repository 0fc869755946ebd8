/* What a searching bot remembers of where the hidden items of each pool are.
 *
 * A memory is a list of sightings, the surest first. A sighting is a list of two bags: some slots, and the
 * items that are somewhere among them.
 */

static Value slots_of(Value sighting) { return AS_LIST(sighting)->items[0]; }
static Value items_of(Value sighting) { return AS_LIST(sighting)->items[1]; }

/* As `bag_plus`, with no limit on the size. */
static Value both(Machine *m, Value one, Value other) { return to_bag(m, concatenated(m, one, other)); }

/* Below 0 if the first slots are the surer, and 0 if they are the same. */
static Value by_sureness(const List *one, const List *other) {
    if (one->count != other->count) return one->count - other->count;
    for (int i = 0; i < one->count; i++)
        if (one->items[i] != other->items[i]) return one->items[i] - other->items[i];
    return 0;
}

/* The memory with some items added to, or taken from, the sighting for these slots. */
static Value changed(Machine *m, Value memory, Value slots, Value added, Value taken) {
    const List *old = AS_LIST(memory);
    if (!size_of(slots)) return memory;
    int place = 0;
    while (place < old->count && by_sureness(AS_LIST(slots_of(old->items[place])), AS_LIST(slots)) < 0) place++;
    bool known = place < old->count && same(slots_of(old->items[place]), slots, 1);
    Value items = bag_without(m, both(m, known ? items_of(old->items[place]) : EMPTY, added), taken);
    List *made = new_list(m, old->count + 1);
    made->count = 0;
    for (int i = 0; i < place; i++) made->items[made->count++] = old->items[i];
    if (size_of(items)) made->items[made->count++] = list_of(m, (Value[]){slots, items}, 2);
    for (int i = place + known; i < old->count; i++) made->items[made->count++] = old->items[i];
    return VALUE(made);
}

static Value with_items_in(Machine *m, Value memory, Value slot, Value items) {
    return changed(m, memory, single(m, slot), items, EMPTY);
}

/* These items are seen in this cell, so they are no longer among those that are being followed. */
static Value found_in(Machine *m, Value memory, Value slot, Value items) {
    for (int n = 0; n < size_of(items); n++) {
        const List *old = AS_LIST(memory);
        Value item = AS_LIST(items)->items[n], surest = NONE;
        for (int i = 0; i < old->count; i++) {
            Value slots = slots_of(old->items[i]), count = copies(items_of(old->items[i]), item);
            if (!count || !holds(slots, slot)) continue;
            if (surest == NONE) {
                memory = changed(m, memory, surest = slots, EMPTY, single(m, item));
                continue;
            }
            /* It may have been another copy that was found. The first is then still where it might have been. */
            Value others = repeated(m, item, count, 0);
            memory = changed(m, memory, slots, EMPTY, others);
            memory = changed(m, memory, distinct(m, both(m, slots, surest), 0), others, EMPTY);
        }
    }
    return memory;
}

/* What may be in this cell may now be in those. With `leaves`, it is here no more. */
static Value spread(Machine *m, Value memory, Value slot, Value to, bool leaves) {
    const List *old = AS_LIST(memory);
    for (int i = 0; i < old->count; i++) {
        Value slots = slots_of(old->items[i]), items = items_of(old->items[i]);
        if (!holds(slots, slot) || (!leaves && contains(slots, to))) continue;
        Value wider = bag_without(m, distinct(m, both(m, slots, to), 0), leaves ? single(m, slot) : EMPTY);
        memory = changed(m, changed(m, memory, slots, EMPTY, items), wider, items, EMPTY);
    }
    return memory;
}

/* The cards whose places the player knows in a secret pile. */
static Value known_cards(Machine *m, const Cell *pile, int player) {
    Value cards = to_bag(m, m->s[known_slot(m, pile, player)]);
    return list_of(m, AS_LIST(cards)->items + copies(cards, NONE), size_of(cards) - copies(cards, NONE));
}

static Value with_known_order(Machine *m, Value memory, int player) {
    for (int i = 0; i < m->rules.secret_count; i++) {
        const Cell *pile = m->rules.secrets[i];
        Value known = pile->variable->known ? known_cards(m, pile, player) : EMPTY;
        bool sized;
        if (size_of(known) && is_hidden(m, pile, (Value)1 << player, &sized))
            memory = with_items_in(m, found_in(m, memory, pile->slot, known), pile->slot, known);
    }
    return memory;
}

/* How much a player sees of a pool's cell. */
typedef enum { IN_SIGHT, SIZED, UNSIZED } Sight;

static bool is_pooled_secret(const Cell *cell) { return cell->variable->pool >= 0 && !cell->variable->implicit; }

/* By slot. Who sees a cell may have no answer until the set-up has run. */
static const char *sight_of(Machine *m, int player, bool before_set_up) {
    char *sight = ZEROED(m, char, m->rules.slot_count);
    refuel(m);
    for (int i = 0; i < m->rules.secret_count; i++) {
        const Cell *cell = m->rules.secrets[i];
        bool sized = true;
        if (is_pooled_secret(cell) && ((before_set_up && !cell->fixed) || is_hidden(m, cell, (Value)1 << player, &sized)))
            sight[cell->slot] = sized ? SIZED : UNSIZED;
    }
    return sight;
}

static Value watch(Machine *m, Value memory, const Moved *move, int player, const char *then, const char *now) {
    Value source = move->source, destination = move->destination;
    bool from_hiding = then[source] || now[source], into_hiding = then[destination] || now[destination];
    if (from_hiding && into_hiding && !(move->witnesses >> player & 1)) {
        bool is_sized = then[source] != UNSIZED && now[source] != UNSIZED;
        return spread(m, memory, source, single(m, destination), move->emptied && is_sized);
    }
    if (from_hiding) memory = found_in(m, memory, source, move->items);
    return into_hiding ? with_items_in(m, memory, destination, move->items) : memory;
}

static void collect_hidden(Machine *m, Collector *slots, const List *variables, const char *now, Sight least) {
    for (int v = 0; v < variables->count; v++) {
        const Variable *variable = &m->rules.variables[variables->items[v]];
        for (int i = 0; i < variable->cell_count; i++)
            if (now[variable->cells[i].slot] >= (char)least) collect(m, slots, variable->cells[i].slot);
    }
}

/* Allows for moves that the player would not notice, so that memory cannot tell of them. */
static Value doubted(Machine *m, Value memory, const char *now) {
    for (Value earlier = NONE; earlier != memory;) {
        earlier = memory;
        for (int i = 0; i < m->rules.secret_count; i++) {
            const Cell *cell = m->rules.secrets[i];
            if (!now[cell->slot] || (now[cell->slot] == SIZED && !cell->variable->swaps_with->count)) continue;
            Collector to = new_collector(m);
            collect_hidden(m, &to, cell->variable->swaps_with, now, SIZED);
            if (now[cell->slot] == UNSIZED) collect_hidden(m, &to, cell->variable->moves_to, now, UNSIZED);
            memory = spread(m, memory, cell->slot, distinct(m, sorted_bag(m, to.list), 0), false);
        }
    }
    return memory;
}

/* Nothing can be followed through a cell that the rules also change by `=`, `+=` or `-=`. */
static Value lasting(Machine *m, Value memory) {
    List *kept = new_list(m, size_of(memory));
    kept->count = 0;
    for (int i = 0; i < size_of(memory) && kept->count < MAX_SIGHTINGS; i++) {
        const List *slots = AS_LIST(slots_of(AS_LIST(memory)->items[i]));
        bool rewritten = false;
        for (int n = 0; n < slots->count; n++) rewritten |= m->rules.cell_at[slots->items[n]]->variable->rewritten;
        if (!rewritten) kept->items[kept->count++] = AS_LIST(memory)->items[i];
    }
    return VALUE(kept);
}

/* A step of the real game, as those who remember see it begin. */
typedef struct {
    const Value *slots;
    const char *sights[MOST_PLAYERS];
} Watch;

static Value held_then(Machine *m, const Watch *before, const Cell *cell) {
    const Value *value = &before->slots[cell->slot];
    return is_bag(cell) ? *value : list_of(m, value, *value != NONE);
}

static Watch begin_watching(Machine *m, bool before_set_up) {
    History *history = &m->history;
    Watch before = {before_set_up ? m->rules.blank : save(m)->slots};
    m->thinking = true; /* A fault here is none of the game's. */
    for (int player = 0; player < m->rules.player_count; player++) {
        if (!(history->watchers >> player & 1)) continue;
        const char *sight = before.sights[player] = sight_of(m, player, before_set_up);
        Value *memory = &history->memories[player];
        for (int i = 0; before_set_up && i < m->rules.secret_count; i++) {
            const Cell *cell = m->rules.secrets[i];
            if (sight[cell->slot]) *memory = with_items_in(m, *memory, cell->slot, held_then(m, &before, cell));
        }
    }
    m->thinking = false;
    history->first_move = NULL;
    history->next_move = &history->first_move;
    return before;
}

/* A cell is in sight during a step only if it is so both before and after. */
static Value after_step(Machine *m, Value memory, int player, const Watch *before) {
    const char *then = before->sights[player], *now = sight_of(m, player, false);
    for (int i = 0; i < m->rules.secret_count; i++) {
        const Cell *cell = m->rules.secrets[i];
        if (now[cell->slot] && !then[cell->slot]) memory = with_items_in(m, memory, cell->slot, held_then(m, before, cell));
    }
    for (const Moved *move = m->history.first_move; move; move = move->next) memory = watch(m, memory, move, player, then, now);
    for (int slot = 0; slot < m->rules.slot_count; slot++) {
        if (now[slot] || !then[slot]) continue;
        memory = spread(m, found_in(m, memory, slot, held(m, slot, is_bag(m->rules.cell_at[slot]))), slot, EMPTY, true);
    }
    return with_known_order(m, lasting(m, doubted(m, memory, now)), player);
}

static void end_watching(Machine *m, const Watch *before) {
    History *history = &m->history;
    history->next_move = NULL;
    m->thinking = true;
    for (int player = 0; player < m->rules.player_count; player++)
        if (history->watchers >> player & 1) history->memories[player] = after_step(m, history->memories[player], player, before);
    m->thinking = false;
}
