/* Imagines other games that look the same to one player. */

/* All that the player knows of the game in play. */
typedef struct {
    int player;
    const Snapshot *now, *block_start;
    HiddenCells hidden, hidden_at_start;
    Value memory, memory_at_start;
    uint64_t observed;
    Value to_act;
    bool *excused; /* By check: the invariants that the real game breaks. */
    /* Of the try that is being made. */
    Luck luck;
    int attempt;
} Resampler;

static void find_excuses(Machine *m, void *excused) {
    refuel(m);
    for (int i = 0; i < m->rules.check_count; i++)
        ((bool *)excused)[i] = m->rules.checks[i].invariant && !m->rules.checks[i].invariant(m, NULL, NULL);
}

/* What the player has been shown since the block began must stay as it is. */
static HiddenCells hidden_at_block_start(Machine *m, const Resampler *known) {
    bool *hidden_now = ZEROED(m, bool, m->rules.slot_count);
    for (int i = 0; i < known->hidden.count; i++) hidden_now[known->hidden.cells[i].cell->slot] = true;
    restore(m, known->block_start);
    HiddenCells then = hidden_from(m, known->player), kept = {then.cells, 0};
    for (int i = 0; i < then.count; i++) {
        const Cell *cell = then.cells[i].cell;
        if (hidden_now[cell->slot] || !same(m->s[cell->slot], known->now->slots[cell->slot], cell->variable->shape.depth))
            kept.cells[kept.count++] = then.cells[i];
    }
    return kept;
}

/* From here on the machine plays imagined games, until `stop_imagining`. */
static Resampler start_imagining(Machine *m, int player, bool remembers) {
    Resampler known = {.player = player, .now = save(m), .to_act = to_act(m)};
    m->thinking = true;
    known.hidden = hidden_from(m, player);
    known.memory = with_known_order(m, remembers ? m->history.memories[player] : EMPTY, player);
    known.observed = observed(m, player);
    known.excused = NEW(m, bool, m->rules.check_count);
    if (!succeeds(m, find_excuses, known.excused)) give_up(m, DEFERRED);
    if (is_in_secret_block(m)) {
        known.block_start = m->history.at_block_start;
        known.hidden_at_start = hidden_at_block_start(m, &known);
        known.memory_at_start = with_known_order(m, remembers ? m->history.memories_at_block_start[player] : EMPTY, player);
    }
    return known;
}

static void stop_imagining(Machine *m, const Resampler *known) {
    restore(m, known->now);
    m->thinking = false;
}

static void redraw_from(Machine *m, Resampler *known, const Snapshot *real, HiddenCells hidden, Value memory) {
    Progress *now = &m->progress;
    restore(m, real);
    refuel(m);
    m->s[DRAWS] = m->s[TOLD] = m->s[GROWTH] = 0;
    now->imagined = true;
    now->seed = next_seed(&known->luck);
    redraw(m, real->slots, known->player, hidden, memory, &known->luck, known->attempt >= STRICT_TRIES);
    if (!now->then) {
        now->legal = list_actions(m, now->frame);
        if (!now->legal->count) misdeal(m);
        return;
    }
    for (int player = 0; now->negotiated && player < m->rules.player_count; player++) {
        if (player == known->player || !has(real->progress.waiting, player)) continue;
        run(m, now->starts[player]);
        note_part(m, player);
    }
    now->asked = -1;
}

static bool is_asked_in(const Machine *m, const Snapshot *block_start, int player) {
    bool same_block = m->progress.then && m->progress.blocks_begun == block_start->progress.blocks_begun;
    return same_block && has(m->progress.waiting, player);
}

/* Plays the secret block again: the player's own steps as they were, and the others' at random. */
static void replay_block(Machine *m, Resampler *known) {
    const Snapshot *start = known->block_start;
    for (Value i = m->history.block_start; i < m->history.count; i++) {
        Input input = m->history.inputs[i];
        if (input.player != known->player) continue;
        if (!is_asked_in(m, start, input.player) || !holds(VALUE(legal_for(m, input.player)), input.action)) misdeal(m);
        answer(m, input.player, input.action);
    }
    for (int player = 0; player < m->rules.player_count; player++) {
        if (player == known->player || !has(start->progress.waiting, player)) continue;
        Value steps = has(known->to_act, player) ? below(&known->luck, 4) * (known->attempt % 2) : LONGEST_PART;
        while (steps-- && is_asked_in(m, start, player)) answer(m, player, any_of(&known->luck, legal_for(m, player)));
    }
    if (!is_asked_in(m, start, known->player)) misdeal(m);
}

static void try_deal(Machine *m, void *context) {
    Resampler *known = context;
    if (known->block_start && known->attempt < TRIES_FROM_BLOCK_START) {
        redraw_from(m, known, known->block_start, known->hidden_at_start, known->memory_at_start);
        replay_block(m, known);
    } else {
        redraw_from(m, known, known->now, known->hidden, known->memory);
    }
    if (to_act(m) != known->to_act || observed(m, known->player) != known->observed) misdeal(m);
    for (int player = 0; m->progress.then && player < m->rules.player_count; player++)
        if (has(known->to_act, player)) legal_for(m, player);
    refuel(m);
    for (int i = 0; i < m->rules.check_count; i++)
        if (m->rules.checks[i].invariant && !m->rules.checks[i].invariant(m, NULL, NULL) && !known->excused[i]) misdeal(m);
}

static void heed_stop(Machine *m) {
    if (*m->stop) give_up(m, STOPPED);
}

/* Puts another deal into the machine, if one is found. */
static bool imagine(Machine *m, Resampler *known, uint64_t seed) {
    char *mark = m->heap.top;
    known->luck = (Luck){seed};
    for (known->attempt = 0; known->attempt < MAX_TRIES; known->attempt++) {
        heed_stop(m);
        if (succeeds(m, try_deal, known)) return true;
        release(&m->heap, mark);
    }
    return false;
}
