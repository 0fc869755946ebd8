/* Deals the hidden part of a pool again, in keeping with its clauses and with a player's memory. */

#define UNKNOWN_SIZE (-1)
#define SINGLE_CELL_ODDS 0.9

/* A hidden cell that is to be filled. */
typedef struct {
    const Cell *cell;
    Value size;
    const bool *takes;
    Collector given;
} Holder;

/* The kinds of items that are dealt alike, and for each item the number of its kind. */
typedef struct {
    List *items;
    Value *slots; /* Where the player knows each kind to be, or NONE for anywhere. */
    List *numbers;
} Kinds;

FAILS static void misdeal(Machine *m) { give_up(m, MISDEAL); }

static void put(Machine *m, const Cell *cell, List *items) {
    m->s[cell->slot] = is_bag(cell) ? sorted_bag(m, items) : first(VALUE(items));
}

static bool is_open(const Holder *holder) { return holder->size == UNKNOWN_SIZE || holder->size > holder->given.list->count; }

static void add_kinds(Kinds *kinds, Value slots, const List *members) {
    for (int i = 0; i < members->count; i++) {
        if (!i || members->items[i] != members->items[i - 1]) {
            kinds->slots[kinds->items->count] = slots;
            kinds->items->items[kinds->items->count++] = members->items[i];
        }
        kinds->numbers->items[kinds->numbers->count++] = kinds->items->count - 1;
    }
}

/* The remembered ones come first. */
static Kinds kinds_of(Machine *m, Value items, const List *memory, const Holder *holders, int count) {
    Kinds kinds = {new_list(m, size_of(items)), NEW(m, Value, size_of(items)), new_list(m, size_of(items))};
    kinds.items->count = kinds.numbers->count = 0;
    for (int i = 0; i < memory->count; i++) {
        Value slots = slots_of(memory->items[i]), seen = items_of(memory->items[i]);
        bool rules_out_any = false;
        for (int h = 0; h < count; h++) rules_out_any |= is_open(&holders[h]) && !holds(slots, holders[h].cell->slot);
        if (!rules_out_any || !contains(items, seen)) continue;
        add_kinds(&kinds, slots, AS_LIST(seen));
        items = bag_without(m, items, seen);
    }
    add_kinds(&kinds, NONE, AS_LIST(items));
    return kinds;
}

/* By kind; null if nothing limits any cell like this one. */
static const bool *kinds_taken(Machine *m, const Cell *cell, const Kinds *kinds) {
    if (!cell->variable->only && !(kinds->items->count && kinds->slots[0] != NONE)) return NULL;
    bool *taken = NEW(m, bool, kinds->items->count);
    for (int i = 0; i < kinds->items->count; i++)
        taken[i] = (kinds->slots[i] == NONE || holds(kinds->slots[i], cell->slot)) &&
                   (!cell->variable->only || takes(m, cell, kinds->items->items[i]));
    return taken;
}

/* The items that no holder of known size got go to the others, one by one. */
static void share_out(Machine *m, Holder *holders, int count, const List *spare, const List *kinds, Luck *luck) {
    List *free = new_list(m, count), *single = new_list(m, count);
    for (int i = 0; i < spare->count; i++) {
        Value kind = spare->items[i];
        free->count = single->count = 0;
        for (int h = 0; h < count; h++) {
            const Holder *holder = &holders[h];
            if (holder->size != UNKNOWN_SIZE || (holder->takes && !holder->takes[kind])) continue;
            if (!is_bag(holder->cell) && holder->given.list->count) continue;
            free->items[free->count++] = h;
            if (!is_bag(holder->cell)) single->items[single->count++] = h;
        }
        if (!free->count) misdeal(m);
        const List *among = single->count && uniform(luck) < SINGLE_CELL_ODDS ? single : free;
        collect(m, &holders[any_of(luck, among)].given, kinds->items[kind]);
    }
}

static Value sightings_within(Machine *m, const List *memory, const Holder *holders, int count) {
    List *slots = new_list(m, count), *kept = new_list(m, memory->count);
    for (int h = 0; h < count; h++) slots->items[h] = holders[h].cell->slot;
    Value among = sorted_bag(m, slots);
    kept->count = 0;
    for (int i = 0; i < memory->count; i++)
        if (contains(among, slots_of(memory->items[i]))) kept->items[kept->count++] = memory->items[i];
    return VALUE(kept);
}

static void deal_pool(Machine *m, Holder *holders, int count, Value items, Value memory, Luck *luck) {
    memory = sightings_within(m, AS_LIST(memory), holders, count);
    for (Holder *holder = holders; holder < holders + count; holder++) {
        Function needs = holder->cell->variable->required;
        Value required = needs ? clause(m, needs, holder->cell) : EMPTY;
        if (size_of(required)) {
            if (!contains(items, required) || (holder->size != UNKNOWN_SIZE && size_of(required) > holder->size)) misdeal(m);
            items = bag_without(m, items, required);
            memory = found_in(m, memory, holder->cell->slot, required);
        }
        holder->given = collect_all(m, new_collector(m), required, 0);
    }
    Kinds kinds = kinds_of(m, items, AS_LIST(memory), holders, count);
    Place *places = NEW(m, Place, count + 1);
    Holder **owners = NEW(m, Holder *, count);
    bool *spare_takes = ZEROED(m, bool, kinds.items->count), any_unsized = false, takes_anything = false;
    int sized = 0;
    Value room = 0;
    for (Holder *holder = holders; holder < holders + count; holder++) {
        if (!is_open(holder)) continue;
        holder->takes = kinds_taken(m, holder->cell, &kinds);
        if (holder->size == UNKNOWN_SIZE) {
            any_unsized = true;
            takes_anything |= !holder->takes;
            for (int i = 0; holder->takes && i < kinds.items->count; i++) spare_takes[i] |= holder->takes[i];
        } else {
            owners[sized] = holder;
            places[sized] = (Place){.room = holder->size - holder->given.list->count, .takes = holder->takes};
            room += places[sized++].room;
        }
    }
    /* The holders of unknown size first share one place, and then split it. */
    places[sized] = (Place){.room = size_of(items) - room, .takes = any_unsized && !takes_anything ? spare_takes : NULL};
    if (places[sized].room < 0 || !deal(m, kinds.numbers->items, size_of(items), places, sized + 1, luck)) misdeal(m);
    for (int p = 0; p < sized; p++)
        for (int i = 0; i < places[p].dealt->count; i++) collect(m, &owners[p]->given, kinds.items->items[places[p].dealt->items[i]]);
    share_out(m, holders, count, places[sized].dealt, kinds.items, luck);
    for (int h = 0; h < count; h++) put(m, holders[h].cell, holders[h].given.list);
}
