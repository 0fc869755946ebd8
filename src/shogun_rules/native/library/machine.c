/* Runs the pieces of the rules, from one decision to the next. */

static bool has(Value players, int player) { return players >> player & 1; }
static int size_of_set(Value players) { return __builtin_popcountll((uint64_t)players); }

static int nth_of(Value players, Value number) {
    while (number--) players &= players - 1;
    return __builtin_ctzll((uint64_t)players);
}

static const Point *point_of(const Machine *m, const Frame *frame) { return &m->rules.points[frame->point]; }
static bool is_over(const Machine *m) { return m->progress.ending >= 0; }

static Value to_act(const Machine *m) {
    const Progress *now = &m->progress;
    return now->then ? now->waiting : now->asked >= 0 ? (Value)1 << now->asked : 0;
}

static void run(Machine *m, const Frame *frame) {
    m->progress.asked = -1;
    while (frame) frame = AS_FRAME(point_of(m, frame)->piece(m, frame, NULL));
}

static const List *list_actions(Machine *m, const Frame *frame) {
    m->epoch = ++m->epochs;
    Value legal = point_of(m, frame)->legal(m, frame, NULL);
    m->epoch = 0;
    return AS_LIST(legal);
}

Value ask(Machine *m, Value row, const Frame *frame, bool skip_if_forced) {
    const List *legal = list_actions(m, frame);
    if (skip_if_forced && legal->count == 1) {
        m->s[ANSWER] = legal->items[0];
        m->s[CHOOSER] = row;
        return VALUE(frame);
    }
    if (!legal->count) fault(m, point_of(m, frame)->line);
    m->progress.asked = player_at(m, row);
    m->progress.frame = frame;
    m->progress.legal = legal;
    return 0;
}

/* The legal actions of a player who is to act. In a block, they are listed from the state as it is now. */
static const List *legal_for(Machine *m, int player) {
    if (m->progress.asked != player) {
        refuel(m);
        ask(m, m->rules.seats->items[player], m->progress.parts[player], false);
    }
    return m->progress.legal;
}

/* After a part has run. `player` is -1 for a row that is not playing. */
static void note_part(Machine *m, int player) {
    Progress *now = &m->progress;
    if (now->asked >= 0 && now->asked != player) fault(m, point_of(m, now->frame)->line);
    if (player < 0) return;
    now->waiting = (now->waiting & ~((Value)1 << player)) | (Value)(now->asked >= 0) << player;
    now->parts[player] = now->frame;
}

static const Frame *close_block(Machine *m) {
    const Frame *then = m->progress.then;
    m->progress.then = NULL;
    return then;
}

Value begin(Machine *m, bool negotiated, Value seconds, Value rows, Value frames, const Frame *then) {
    Progress *now = &m->progress;
    now->then = then;
    now->negotiated = negotiated;
    now->seconds = seconds;
    now->waiting = 0;
    now->blocks_begun++;
    const List *in_order = AS_LIST(to_bag(m, rows));
    const List *starts = AS_LIST(ranked(m, frames, list_of(m, AS_LIST(rows)->items, in_order->count), 0));
    for (int i = 0; i < in_order->count; i++) {
        if (i && in_order->items[i] == in_order->items[i - 1]) continue;
        int player = player_at(m, in_order->items[i]);
        if (player >= 0) now->starts[player] = AS_FRAME(starts->items[i]);
        run(m, AS_FRAME(starts->items[i]));
        note_part(m, player);
    }
    return now->waiting ? 0 : VALUE(close_block(m));
}

/* Takes an action that `legal_for` has just listed, and runs on to the next decision. */
static void answer(Machine *m, int player, Value action) {
    bool in_block = m->progress.then;
    m->s[ANSWER] = action;
    m->s[CHOOSER] = m->rules.seats->items[player];
    refuel(m);
    run(m, m->progress.frame);
    if (!in_block) return;
    note_part(m, player);
    if (!m->progress.waiting) run(m, close_block(m));
}

static void expire(Machine *m) {
    refuel(m);
    run(m, close_block(m));
}

static void find_each(Machine *m, Function of_player, Value *values) {
    for (int player = 0; player < m->rules.player_count; player++)
        values[player] = of_player ? of_player(m, NULL, &m->rules.seats->items[player])
                                   : is_over(m) && has(m->progress.winners, player);
}

static void find_scores(Machine *m, Value *scores) {
    refuel(m);
    find_each(m, m->rules.score, scores);
}

void finish(Machine *m, int site, Value rows) {
    Value winners = 0;
    if (rows != NONE) {
        winners = audience_of_all(m, rows);
    } else {
        List *scores = new_list(m, m->rules.player_count);
        find_each(m, m->rules.score, scores->items);
        Value best = extreme(VALUE(scores), 1);
        for (int player = 0; player < scores->count; player++) winners |= (Value)(scores->items[player] == best) << player;
    }
    m->progress.winners = winners;
    m->progress.ending = site;
}

static void start_game(Machine *m, uint64_t seed) {
    memcpy(m->s, m->rules.blank, sizeof(Value) * m->rules.slot_count);
    m->progress = (Progress){.asked = -1, .ending = -1, .seed = seed};
    refuel(m);
    run(m, new_frame(m, m->rules.main, NULL, 0));
}
