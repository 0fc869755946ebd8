/* The built-in bots. `lab/bots/` explains them. */

typedef enum { RANDOM_BOT, GREEDY_BOT, SEARCHING_BOT } BotKind;

/* `native/protocol.py` describes these. */
typedef struct {
    int64_t kind, looks_ahead, always, never;
    double randomness;
    int64_t iterations, work;
} Bot;

typedef struct {
    SearchSettings search;
    double stray_chance;
    int64_t most_repeats, most_rounds, most_tried;
} BotSettings;

static const Option *option_of(const Point *point, Value action) {
    const Option *option = point->options;
    while ((uint64_t)(action - option->first_id) >= (uint64_t)option->size) option++;
    return option;
}

static Value item_counter(const Option *option, Value action) {
    return option->item_counters->count ? option->item_counters->items[action - option->first_id] : NONE;
}

static bool has_repeated(const History *history, int player, Value times) {
    if (history->count - history->phase_start < times) return false;
    Value latest = NONE;
    for (Value i = history->count - 1; i >= history->phase_start; i--) {
        Input input = history->inputs[i];
        if (input.player != player || (latest != NONE && latest != input.action)) continue;
        latest = input.action;
        if (!--times) return true;
    }
    return false;
}

static bool should_stray(const Machine *m, const BotSettings *settings, int player, Luck *luck) {
    return uniform(luck) < settings->stray_chance &&
           (m->s[ROUND] > settings->most_rounds || has_repeated(&m->history, player, settings->most_repeats));
}

/* Of these places among the legal actions, those that are, or are not, counted under `counter`; or else all. */
static List *narrowed(Machine *m, List *places, Value counter, bool wanted) {
    if (counter < 0) return places;
    List *kept = new_list(m, places->count);
    kept->count = 0;
    for (int i = 0; i < places->count; i++) {
        Value action = m->progress.legal->items[places->items[i]];
        const Option *option = option_of(point_of(m, m->progress.frame), action);
        if ((option->counter == counter || item_counter(option, action) == counter) == wanted)
            kept->items[kept->count++] = places->items[i];
    }
    return kept->count ? kept : places;
}

/* Whether the step wins or loses, and then the score that it leaves, as one number. */
static Value outcome(Machine *m, int player) {
    Value scores[MOST_PLAYERS], others = 0, rivals = m->rules.player_count - 1;
    find_scores(m, scores);
    for (int p = 0; p <= rivals; p++) {
        if (scores[p] < -MAX_NUMBER || scores[p] > MAX_NUMBER) give_up(m, DEFERRED);
        others += p == player ? 0 : scores[p];
    }
    if (m->rules.plays_for_score) return scores[player];
    Value winners = is_over(m) ? m->progress.winners : 0;
    Value verdict = has(winners, player) ? 1 : winners || (is_over(m) && m->rules.plays_together) ? -1 : 0;
    Value lead = m->rules.plays_together ? scores[player] : scores[player] * rivals - others;
    return verdict * ((Value)1 << 60) + lead;
}

/* Tries each of these places among the legal actions in an imagined game. */
static Value look_ahead(Machine *m, const BotSettings *settings, int player, List *places, Luck *luck) {
    const List *legal = m->progress.legal;
    Resampler known = start_imagining(m, player, false);
    Value place;
    if (!imagine(m, &known, next_seed(luck)) || !same(VALUE(legal_for(m, player)), VALUE(legal), 1)) {
        place = any_of(luck, places);
    } else {
        if (places->count > settings->most_tried) {
            shuffle(luck, places->items, places->count);
            places->count = (int32_t)settings->most_tried;
        }
        const Snapshot *guess = save(m);
        Value *outcomes = NEW(m, Value, places->count);
        char *mark = m->heap.top;
        for (int i = 0; i < places->count; i++) {
            heed_stop(m);
            restore(m, guess);
            answer(m, player, legal->items[places->items[i]]);
            outcomes[i] = outcome(m, player);
            release(&m->heap, mark);
        }
        place = places->items[best_of(outcomes, places->count, luck)];
    }
    stop_imagining(m, &known);
    return place;
}

static Value greedy_choice(Machine *m, const Bot *bot, const BotSettings *settings, int player, Luck *luck) {
    const List *legal = m->progress.legal;
    if (should_stray(m, settings, player, luck)) return any_of(luck, legal);
    List *places = new_list(m, legal->count);
    for (int i = 0; i < legal->count; i++) places->items[i] = i;
    places = narrowed(m, narrowed(m, places, bot->always, true), bot->never, false);
    if (places->count == 1) return legal->items[places->items[0]];
    if (bot->randomness > 0 && uniform(luck) < bot->randomness) return legal->items[any_of(luck, places)];
    const Value *ratings = ratings_for(m, player, false);
    if (!ratings) return legal->items[bot->looks_ahead ? look_ahead(m, settings, player, places, luck) : any_of(luck, places)];
    Value *among = NEW(m, Value, places->count);
    for (int i = 0; i < places->count; i++) among[i] = ratings[places->items[i]];
    return legal->items[places->items[best_of(among, places->count, luck)]];
}

/* One of the actions that `legal_for` has just listed. */
static Value decide(Machine *m, const Bot *bot, const BotSettings *settings, int player, Luck *luck) {
    const List *legal = m->progress.legal;
    if (legal->count == 1) return legal->items[0];
    if (bot->kind == RANDOM_BOT) return any_of(luck, legal);
    char *mark = m->heap.top;
    Value action = NONE;
    if (bot->kind == SEARCHING_BOT)
        action = should_stray(m, settings, player, luck)
                     ? any_of(luck, legal)
                     : search_for(m, player, &settings->search, bot->iterations, bot->work, luck);
    if (action == NONE) action = greedy_choice(m, bot, settings, player, luck);
    release(&m->heap, mark);
    return action;
}
