/* Events, rolls and draws. An event is only counted: it has no words and no audience here. */

void tell(Machine *m, Value number, int line) {
    if (++m->s[TOLD] > MAX_TOLD) fault(m, line);
    if (m->thinking) return;
    History *history = &m->history;
    const Site *site = &m->rules.sites[number];
    if (site->event_counter >= 0) history->events[site->event_counter]++;
    if (site->is_phase) {
        history->phase_start = history->count;
        history->round_is_over |= m->s[ROUND] > history->round;
    }
}

void tell_score(Machine *m, Value number, Value row, Value change, int line) {
    tell(m, present(m, number), line);
    if (m->thinking) return;
    History *history = &m->history;
    int counter = m->rules.sites[number].score_counter, player = player_at(m, row);
    history->score_totals[counter] = add(m, history->score_totals[counter], change);
    history->score_changes[counter]++;
    if (history->round_is_over && player >= 0) history->scored_since[player] += change;
}

void roll(Machine *m, Value count, Value faces, int line) {
    m->s[RESULT] = EMPTY;
    if (count <= 0) return;
    if (count > MAX_ITEMS || !size_of(faces)) fault(m, line);
    pay(m, STEPS_PER_NUMBER * count, line);
    List *dice = new_list(m, count);
    for (int i = 0; i < count; i++) dice->items[i] = AS_LIST(faces)->items[game_below(m, size_of(faces))];
    m->s[RESULT] = sorted_bag(m, dice);
}

/* The Python engine works out who sees a draw, which may cost steps or fault. */
static void find_audience(Machine *m, const Cell *cell) {
    if (cell->fixed) return;
    clause(m, cell->variable->seers, cell);
    if (cell->variable->size_seers) clause(m, cell->variable->size_seers, cell);
}

void draw(Machine *m, int site, Value count, Value source, Value destination, int line) {
    const Cell *deck = m->rules.cell_at[source], *hand = m->rules.cell_at[destination];
    if (!deck || !hand || deck == hand) fault(m, line);
    Value drawn = 0;
    for (; drawn < count; drawn++) {
        if (deck->variable->refill && !size_of(m->s[source])) {
            Value discards = clause(m, deck->variable->refill, deck);
            if (discards != destination) {
                m->s[source] = m->s[discards];
                m->s[discards] = EMPTY;
                if (m->history.next_move) note_move(m, discards, source, m->s[source], true);
            }
        }
        /* In a pile, the cards that have a place in its order are left out. */
        bool ordered = deck->variable->order && size_of(m->s[order_slot(deck)]);
        Value loose = ordered ? bag_without(m, m->s[source], to_bag(m, m->s[order_slot(deck)])) : NONE;
        Value size = ordered ? size_of(loose) : cell_size(m, deck);
        if (!size) break;
        pay(m, STEPS_PER_NUMBER, line);
        int place = (int)game_below(m, size);
        if (ordered) place = (int)position_of(AS_LIST(loose)->items[place], m->s[source], 0) - 1;
        if (is_bag(deck) && is_bag(hand)) {
            pay_for_move(m, size_of(m->s[source]) + size_of(m->s[destination]), 1, line);
            move_place(m, place, source, destination, line);
        } else {
            Value item = list_of(m, AS_LIST(held(m, source, is_bag(deck)))->items + place, 1);
            move(m, item, source, destination, is_bag(deck), is_bag(hand), false, line);
        }
    }
    if (!drawn || hand->variable->implicit) return; /* To turn up a card of a pile is no event. */
    find_audience(m, deck);
    find_audience(m, hand);
    m->s[TOLD] += drawn;
    tell(m, site, line);
}
