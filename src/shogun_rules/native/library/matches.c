/* Plays whole games between bots, and counts what the lab measures. `lab/playing.py` does the same. */

/* `native/protocol.py` describes these three. */
typedef struct {
    BotSettings settings;
    const Bot *lineup;
    int64_t max_decisions, audited, counted;
    const int64_t *role_slots;
    int64_t role_count;
} Plan;

typedef struct {
    int64_t status, line, decisions, round, ending, winners;
} Summary;

/* Where the counts go. Each array but the last has a row for each game. */
typedef struct {
    Summary *summaries;
    int64_t *scores, *opening_scores, *events, *score_totals, *score_changes;
    int64_t *offered, *chosen, *chosen_by_winners, *covered;
    int64_t *rounds; /* The library makes this one. A row has the game, the round's number, each player's score,
                        and each role's holder. */
    int64_t round_count, round_room;
} Counts;

typedef struct {
    const Plan *plan;
    Counts *counts;
    int64_t index; /* Of this game's rows. */
    uint64_t seed;
    int64_t turn_of_table; /* How many seats the bots have moved on. */
    const Snapshot *position; /* If set, the game goes on from here, and is imagined. */
    const Value *pending;     /* Its roll or draw that is due, or null. */
    Value *sound, *holders, *chosen_by, *offered_at; /* Scratch arrays. */
    Status status;
} Match;

/* The array, with room for one more than `count` items. */
static void *with_room(Machine *m, void *array, int64_t count, int64_t *room, size_t item_size) {
    if (count < *room) return array;
    void *larger = realloc(array, item_size * (size_t)(2 * count + 1024));
    if (!larger) give_up(m, DEFERRED);
    *room = 2 * count + 1024;
    return larger;
}

static void note_input(Machine *m, int player, Value action) {
    History *history = &m->history;
    history->inputs = with_room(m, history->inputs, history->count, &history->room, sizeof(Input));
    history->inputs[history->count++] = (Input){player, (int32_t)action};
}

static void begin_step(Machine *m) {
    History *history = &m->history;
    history->round = m->s[ROUND];
    if (history->round_is_over) memset(history->scored_since, 0, sizeof history->scored_since);
    history->round_is_over = false;
}

static void note_block(Machine *m) {
    History *history = &m->history;
    if (!is_in_secret_block(m) || history->blocks_seen == m->progress.blocks_begun) return;
    history->blocks_seen = m->progress.blocks_begun;
    history->block_start = history->count;
    save_into(m, history->at_block_start);
    memcpy(history->memories_at_block_start, history->memories, sizeof history->memories);
}

/* The scores as the last step's round ended, although the game has run on to a later round's decision. */
static void find_round_scores(Machine *m, Value *scores, bool final) {
    find_scores(m, scores);
    for (int p = 0; !final && p < m->rules.player_count; p++) scores[p] -= m->history.scored_since[p];
}

static void count_round(Machine *m, const Match *match) {
    Counts *counts = match->counts;
    int players = m->rules.player_count;
    Value width = 2 + players + match->plan->role_count;
    counts->rounds = m->history.rounds =
        with_room(m, counts->rounds, counts->round_count, &counts->round_room, sizeof(Value) * width);
    Value *row = counts->rounds + counts->round_count * width;
    row[0] = match->index;
    row[1] = m->history.round;
    find_round_scores(m, row + 2, is_over(m));
    memcpy(row + 2 + players, match->holders, sizeof(Value) * match->plan->role_count);
    counts->round_count++;
}

/* Two options of one decision may share a counter. */
INLINE void count_once(Value *counts, Value *counted_at, Value counter, Value now) {
    counts[counter] += counted_at[counter] != now;
    counted_at[counter] = now;
}

static void count_choice(Machine *m, const Match *match, int player, Value action) {
    const Point *point = point_of(m, m->progress.frame);
    const List *legal = m->progress.legal;
    Value *offered = match->counts->offered + match->index * m->rules.option_counters;
    Value *chosen = match->chosen_by + player * m->rules.option_counters, now = m->history.count;
    const Option *option;
    for (int i = 0; i < legal->count;) {
        option = option_of(point, legal->items[i]);
        count_once(offered, match->offered_at, option->counter, now);
        const List *by_item = option->item_counters;
        for (uint64_t place; i < legal->count && (place = legal->items[i] - option->first_id) < (uint64_t)option->size; i++)
            if (by_item->count) count_once(offered, match->offered_at, by_item->items[place], now);
    }
    option = option_of(point, action);
    chosen[option->counter]++;
    if (item_counter(option, action) != NONE) chosen[item_counter(option, action)]++;
}

static void count_choices_by_outcome(const Machine *m, const Match *match) {
    int counters = m->rules.option_counters;
    Value *chosen = match->counts->chosen + match->index * counters;
    Value *by_winners = match->counts->chosen_by_winners + match->index * counters;
    for (int player = 0; player < m->rules.player_count; player++) {
        const Value *own = match->chosen_by + player * counters;
        for (int i = 0; i < counters; i++) {
            chosen[i] += own[i];
            by_winners[i] += has(m->progress.winners, player) * own[i];
        }
    }
}

/* `pending` holds the site, the dice or cards still due, the faces or NONE, the dice so far, and two slots. */
static void resume_chance(Machine *m, const Value *pending) {
    const Frame *then = m->progress.frame;
    int line = point_of(m, then)->line;
    if (pending[2] == NONE) {
        draw(m, (int)pending[0], pending[1], pending[4], pending[5], line);
    } else {
        roll(m, pending[1], pending[2], line);
        m->s[RESULT] = bag_plus(m, m->s[RESULT], pending[3], line);
    }
    run(m, then);
}

static const Bot *bot_of(const Machine *m, const Match *match, int player) {
    int64_t turn = match->turn_of_table;
    return &match->plan->lineup[player - turn + (player < turn ? m->rules.player_count : 0)];
}

static void set_up(Machine *m, const Match *match) {
    const Rules *rules = &m->rules;
    History *history = &m->history;
    Value row = match->plan->counted ? match->index : 0;
    empty_heap(m);
    release(&m->spare_heap, m->spare_heap.start);
    m->thinking = false;
    history->count = history->phase_start = history->blocks_seen = history->round = 0;
    history->round_is_over = false;
    memset(history->scored_since, 0, sizeof(Value) * rules->player_count);
    history->events = match->counts->events + row * rules->event_counters;
    history->score_totals = match->counts->score_totals + row * rules->score_counters;
    history->score_changes = match->counts->score_changes + row * rules->score_counters;
    m->covered = match->counts->covered + row * rules->branch_count;
    history->watchers = 0;
    history->next_move = NULL;
    for (int player = 0; player < rules->player_count; player++) {
        history->memories[player] = history->memories_at_block_start[player] = EMPTY;
        history->watchers |= (Value)(rules->secret_count && bot_of(m, match, player)->kind == SEARCHING_BOT) << player;
    }
    if (!match->position) {
        Watch before;
        if (history->watchers) before = begin_watching(m, true);
        start_game(m, match->seed);
        if (history->watchers) end_watching(m, &before);
        return;
    }
    restore(m, match->position);
    m->progress.seed = match->seed;
    refuel(m);
    if (match->pending) resume_chance(m, match->pending);
}

static void play_match(Machine *m, void *context) {
    Match *match = context;
    const Plan *plan = match->plan;
    int players = m->rules.player_count;
    Summary *summary = &match->counts->summaries[match->index];
    Value turns[MOST_PLAYERS] = {0};
    set_up(m, match);
    summary->round = m->s[ROUND];
    if (plan->counted) {
        memset(match->chosen_by, 0, sizeof(Value) * players * m->rules.option_counters);
        memset(match->offered_at, 0xFF, sizeof(Value) * m->rules.option_counters);
        find_round_scores(m, match->counts->opening_scores + match->index * players, false);
    }
    note_block(m);
    bool moved = true;
    for (Value waiting;; moved = collect_garbage(m)) {
        if (plan->audited) audit(m, match->sound, moved);
        if (!(waiting = to_act(m)) || summary->decisions >= plan->max_decisions) break;
        heed_stop(m);
        Luck arrival = {stream(match->seed, 0).state + (uint64_t)summary->decisions * GOLDEN};
        int player = nth_of(waiting, waiting & (waiting - 1) ? below(&arrival, size_of_set(waiting)) : 0);
        for (int i = 0; i < plan->role_count; i++) {
            Value row = m->s[plan->role_slots[i]];
            match->holders[i] = row == NONE ? -1 : player_at(m, row);
        }
        bool is_a_choice = legal_for(m, player)->count > 1;
        const Bot *bot = bot_of(m, match, player);
        Luck luck = stream(match->seed, ((uint64_t)player + 1) << 40 | (uint64_t)turns[player]++);
        Value action = decide(m, bot, &plan->settings, player, &luck);
        if (plan->counted && is_a_choice) count_choice(m, match, player, action);
        note_input(m, player, action);
        begin_step(m);
        Watch before;
        if (m->history.watchers) before = begin_watching(m, false);
        answer(m, player, action);
        if (m->history.watchers) end_watching(m, &before);
        summary->decisions++;
        summary->round = m->s[ROUND];
        if (plan->counted && (m->s[ROUND] != m->history.round || is_over(m))) count_round(m, match);
        note_block(m);
    }
    match->status = is_over(m) ? FINISHED : CUT_SHORT;
    if (!is_over(m)) return;
    find_scores(m, match->counts->scores + match->index * players);
    summary->ending = m->rules.sites[m->progress.ending].ending;
    summary->winners = m->progress.winners;
    if (plan->counted) count_choices_by_outcome(m, match);
}
