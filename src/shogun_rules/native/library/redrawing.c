/* Draws afresh all the state that one player cannot see. */

#define UNKNOWN_SIZE (-1)
#define SINGLE_CELL_ODDS 0.9

/* A hidden cell that is to be filled. */
typedef struct {
    const Cell *cell;
    Value size;
    const bool *takes;
    Collector given;
} Holder;

FAILS static void misdeal(Machine *m) { give_up(m, MISDEAL); }

static void put(Machine *m, const Cell *cell, List *items) {
    m->s[cell->slot] = is_bag(cell) ? sorted_bag(m, items) : first(VALUE(items));
}

static const bool *kinds_taken(Machine *m, const Cell *cell, const List *kinds) {
    if (!cell->variable->only) return NULL;
    bool *taken = NEW(m, bool, kinds->count);
    for (int i = 0; i < kinds->count; i++) taken[i] = takes(m, cell, kinds->items[i]);
    return taken;
}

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

static void deal_pool(Machine *m, Holder *holders, int count, Value items, Luck *luck) {
    const List *kinds = AS_LIST(distinct(m, items, 0));
    Place *places = NEW(m, Place, count + 1);
    Holder **owners = NEW(m, Holder *, count);
    bool *spare_takes = ZEROED(m, bool, kinds->count), any_unsized = false, takes_anything = false;
    int sized = 0;
    Value room = 0;
    for (Holder *holder = holders; holder < holders + count; holder++) {
        Function needs = holder->cell->variable->required;
        Value required = needs ? clause(m, needs, holder->cell) : EMPTY;
        if (size_of(required)) {
            if (!contains(items, required) || (holder->size != UNKNOWN_SIZE && size_of(required) > holder->size)) misdeal(m);
            items = bag_without(m, items, required);
        }
        holder->given = collect_all(m, new_collector(m), required, 0);
        if (holder->size == UNKNOWN_SIZE) {
            holder->takes = kinds_taken(m, holder->cell, kinds);
            any_unsized = true;
            takes_anything |= !holder->takes;
            for (int i = 0; holder->takes && i < kinds->count; i++) spare_takes[i] |= holder->takes[i];
        } else if (holder->size > size_of(required)) {
            owners[sized] = holder;
            places[sized] = (Place){.room = holder->size - size_of(required), .takes = kinds_taken(m, holder->cell, kinds)};
            room += places[sized++].room;
        }
    }
    /* The holders of unknown size first share one place, and then split it. */
    places[sized] = (Place){.room = size_of(items) - room, .takes = any_unsized && !takes_anything ? spare_takes : NULL};
    Value *numbered = NEW(m, Value, size_of(items));
    for (int i = 0, kind = 0; i < size_of(items); i++) {
        while (kinds->items[kind] != AS_LIST(items)->items[i]) kind++;
        numbered[i] = kind;
    }
    if (places[sized].room < 0 || !deal(m, numbered, size_of(items), places, sized + 1, luck)) misdeal(m);
    for (int p = 0; p < sized; p++)
        for (int i = 0; i < places[p].dealt->count; i++) collect(m, &owners[p]->given, kinds->items[places[p].dealt->items[i]]);
    share_out(m, holders, count, places[sized].dealt, kinds, luck);
    for (int h = 0; h < count; h++) put(m, holders[h].cell, holders[h].given.list);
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

static void redraw(Machine *m, HiddenCells hidden, Luck *luck, bool lenient) {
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
        deal_pool(m, holders, count, sorted_bag(m, items.list), luck);
    }
    remake_all(m, made, made_count, luck, lenient);
}
