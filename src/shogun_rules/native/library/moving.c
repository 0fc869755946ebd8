/* Moves items between slots. A `?` cell holds NONE or one item. */

static Value held(Machine *m, Value slot, bool is_bag) {
    return is_bag ? m->s[slot] : list_of(m, &m->s[slot], m->s[slot] != NONE);
}

static void note_move(Machine *m, Value source, Value destination, Value items, bool emptied) {
    if (!size_of(items) || source == destination) return;
    if (m->rules.cell_at[source] && m->rules.cell_at[source]->variable->implicit) return;
    if (m->rules.cell_at[destination] && m->rules.cell_at[destination]->variable->implicit) return;
    Moved *move = *m->history.next_move = NEW(m, Moved, 1);
    *move = (Moved){source, destination, items, m->s[WITNESSES], emptied};
    m->history.next_move = &move->next;
}

/* Moves the item at this place in one bag to another bag. */
static void move_place(Machine *m, int place, Value source, Value destination, int line) {
    const List *bag = AS_LIST(m->s[source]), *there = AS_LIST(m->s[destination]);
    if (there->count >= MAX_ITEMS) fault(m, line);
    List *left = new_list(m, bag->count - 1), *more = new_list(m, there->count + 1);
    Value item = bag->items[place];
    memcpy(left->items, bag->items, sizeof(Value) * place);
    memcpy(left->items + place, bag->items + place + 1, sizeof(Value) * (left->count - place));
    int gap = there->count;
    for (; gap && there->items[gap - 1] > item; gap--) more->items[gap] = there->items[gap - 1];
    more->items[gap] = item;
    while (gap--) more->items[gap] = there->items[gap];
    m->s[source] = VALUE(left);
    m->s[destination] = VALUE(more);
    if (RARELY(m->history.next_move)) note_move(m, source, destination, single(m, item), !left->count);
}

static void pay_for_move(Machine *m, Value items, Value wanted, int line) {
    Value count = items + wanted - 1;
    if (count > SMALL) pay(m, count / (wanted > 1 ? ITEMS_BUILT_PER_STEP : ITEMS_SCANNED_PER_STEP), line);
}

void move_one(Machine *m, Value item, Value source, Value destination, int line) {
    pay_for_move(m, size_of(m->s[source]) + size_of(m->s[destination]), 1, line);
    Value position = required(m, position_of(item, m->s[source], 0), line);
    if (source != destination) move_place(m, (int)position - 1, source, destination, line);
}

void move(Machine *m, Value wanted, Value source, Value destination, bool from_bag, bool to_bag, bool up_to, int line) {
    if (!size_of(wanted)) return;
    Value items = held(m, source, from_bag), moved = wanted;
    pay_for_move(m, size_of(items) + size_of(held(m, destination, to_bag)), size_of(wanted), line);
    Value left = wanted == items ? EMPTY : bag_without(m, items, wanted);
    if (size_of(items) - size_of(left) < size_of(wanted)) {
        if (!up_to) fault(m, line);
        moved = bag_without(m, items, left);
    }
    m->s[source] = from_bag ? left : first(left);
    if (to_bag) {
        m->s[destination] = bag_plus(m, m->s[destination], moved, line);
    } else if (size_of(moved)) {
        if (m->s[destination] != NONE || size_of(moved) > 1) fault(m, line);
        m->s[destination] = first(moved);
    }
    if (RARELY(m->history.next_move)) note_move(m, source, destination, moved, !size_of(left));
}

void move_all(Machine *m, Value source, Value destination, bool from_bag, bool to_bag, int line) {
    move(m, held(m, source, from_bag), source, destination, from_bag, to_bag, false, line);
}
