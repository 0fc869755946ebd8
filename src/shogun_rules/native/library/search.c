/* Information-set Monte Carlo tree search. `lab/bots/ismcts.py` explains it. */

/* `native/protocol.py` describes these. */
typedef struct {
    double exploration, trust_in_hints, evidence, decisive_lead;
    int64_t fewest_pairs, kept_deals, deepest, rating_work;
    int64_t longest_playout, longest_with_standing, steps_before_standing, steps_before_score;
} SearchSettings;

typedef struct {
    Value action, visits;
    double total;
    bool doubted;
} Branch;

/* One information set. Its actions stand in the order in which they are first tried. */
typedef struct Node {
    struct Node *next; /* Among those with the same place in the table. */
    uint64_t key;
    int player, width, size;
    int taken;        /* The branch that the running iteration took, or -1. */
    Value count;
    double total, squares;
    Branch branches[];
} Node;

#define TABLE_SIZE 4096

typedef struct {
    const SearchSettings *settings;
    Resampler known;
    Luck *luck;
    Node *root, **table, **path;
    const Snapshot **deals;
    uint64_t *deal_seeds;
    Value deal_count;
    double **payoffs; /* Of the root's player, for each of its actions on each kept deal. */
    Value work, deal_work, node_work;
    Value shortest, longest, last_round;
    double lead;
    Value opening[MOST_PLAYERS]; /* The standings in the first deal. */
} Search;

/* The tree lives in the spare heap, since the heap itself is released after each iteration. */
#define IN_TREE(m, bytes) allocate_in(m, &(m)->spare_heap, rounded(bytes))

/* Only + - * / and sqrt give the same bits everywhere, so these stand in for log and exp. */
static double rough_log(Value count) {
    int exponent;
    double fraction = frexp((double)count, &exponent);
    return 0.7 * (exponent + 2 * fraction - 2);
}

static double rough_exp(double negative) {
    double power = 1 / (1 - negative / 16);
    for (int i = 0; i < 4; i++) power *= power;
    return power;
}

static double rough_chance(double gain) { return 0.5 + 0.5 * gain / (1 + fabs(gain)); }

static Node *new_node(Machine *m, Search *search, int player, const Value *ratings) {
    const List *legal = m->progress.legal;
    Value *order = NEW(m, Value, legal->count), *keys = NEW(m, Value, legal->count);
    for (int i = 0; i < legal->count; i++) order[i] = i;
    shuffle(search->luck, order, legal->count);
    for (int i = 0; i < legal->count; i++) keys[i] = ratings ? subtract(m, 0, ratings[order[i]]) : 0;
    sort(m, keys, order, legal->count);
    Node *node = IN_TREE(m, sizeof(Node) + sizeof(Branch) * legal->count);
    *node = (Node){.player = player, .size = legal->count, .width = ratings ? 1 : legal->count, .taken = -1};
    for (int i = 0; i < legal->count; i++) node->branches[i] = (Branch){legal->items[order[i]], 0, 0, keys[i] > keys[0]};
    return node;
}

static int select_branch(const Search *search, const Node *node) {
    for (int i = 0; i < node->width; i++)
        if (!node->branches[i].visits) return i;
    double mean = node->total / (double)node->count, variance = node->squares / (double)node->count - mean * mean;
    double spread = sqrt(variance > 1e-12 ? variance : 1e-12), best_bound = 0;
    double bonus = search->settings->exploration * sqrt(rough_log(node->count));
    int best = 0;
    for (int i = 0; i < node->width; i++) {
        const Branch *branch = &node->branches[i];
        double visits = (double)branch->visits, doubt = search->settings->trust_in_hints * branch->doubted;
        double bound = branch->total / visits + spread * (bonus - doubt) / sqrt(visits);
        if (!i || bound > best_bound) best = i, best_bound = bound;
    }
    return best;
}

static void record_visit(Node *node, double payoff) {
    node->branches[node->taken].visits++;
    node->branches[node->taken].total += payoff;
    node->taken = -1;
    node->count++;
    node->total += payoff;
    node->squares += payoff * payoff;
    Value width = node->width;
    if (width < node->size && width * width * width * width * width <= node->count * node->count) node->width++;
}

static uint64_t information_set(Machine *m, int player) {
    uint64_t hash = hashed(hashed(observed(m, player), player, 0), m->s[ROUND], 0);
    for (const Frame *frame = m->progress.frame; frame; frame = frame->caller) {
        const Point *point = point_of(m, frame);
        hash = hashed(hash, frame->point, 0);
        for (int i = 0; i < point->local_count; i++) {
            if (point->locals[i].text) known_texts(m, frame->locals[i], point->locals[i].depth);
            hash = hashed(hash, frame->locals[i], point->locals[i].depth);
        }
    }
    return mixed(hashed(hash, VALUE(m->progress.legal), 1));
}

/* Playouts. */

static void find_standings(Machine *m, Value *standings) {
    refuel(m);
    find_each(m, m->rules.standing ? m->rules.standing : m->rules.score, standings);
}

static bool is_finished(const Machine *m, const Search *search) {
    return is_over(m) || (search->last_round != NONE && m->s[ROUND] > search->last_round);
}

static int mover(const Machine *m, const Search *search, Value step) {
    Value waiting = to_act(m);
    if (!(waiting & (waiting - 1))) return nth_of(waiting, 0);
    if (has(waiting, search->known.player) && is_in_secret_block(m)) return search->known.player;
    return nth_of(waiting, step % size_of_set(waiting));
}

static const Value *playout_ratings(Machine *m, Search *search, int player) {
    const Value *ratings = ratings_for(m, player, true);
    search->work += ratings ? search->settings->rating_work : 0;
    return ratings;
}

static void playout_step(Machine *m, Search *search, int player, Luck *luck) {
    const List *legal = legal_for(m, player);
    const Value *ratings = legal->count > 1 ? playout_ratings(m, search, player) : NULL;
    Value place = legal->count == 1 ? 0 : ratings ? best_of(ratings, legal->count, luck) : below(luck, legal->count);
    search->work++;
    answer(m, player, legal->items[place]);
}

static void find_payoffs(Machine *m, const Search *search, double *payoffs) {
    int count = m->rules.player_count;
    List *values = new_list(m, count);
    if (is_over(m)) find_scores(m, values->items);
    else find_standings(m, values->items);
    Value winners = m->progress.winners, top = extreme(VALUE(values), 1);
    double total = 0;
    for (int p = 0; p < count; p++) {
        if (m->rules.plays_for_score) payoffs[p] = (double)values->items[p];
        else if (is_over(m) && m->rules.plays_together) payoffs[p] = has(winners, p);
        else if (m->rules.plays_together) payoffs[p] = rough_chance((double)(values->items[p] - search->opening[p]) / search->lead);
        else if (is_over(m)) payoffs[p] = winners ? (double)has(winners, p) / size_of_set(winners) : 1.0 / count;
        else total += payoffs[p] = rough_exp((double)(values->items[p] - top) / search->lead);
    }
    for (int p = 0; total > 0 && p < count; p++) payoffs[p] /= total;
}

static void play_out(Machine *m, Search *search, Luck *luck, double *payoffs) {
    for (Value step = 0; step < search->longest; step++) {
        if (search->last_round == NONE && step >= search->shortest) search->last_round = m->s[ROUND];
        if (is_finished(m, search)) break;
        heed_stop(m);
        playout_step(m, search, mover(m, search, step), luck);
    }
    find_payoffs(m, search, payoffs);
}

/* The search. */

static bool add_deal(Machine *m, Search *search) {
    if (!imagine(m, &search->known, next_seed(search->luck))) return false;
    search->deals[search->deal_count] = save(m);
    search->deal_seeds[search->deal_count++] = next_seed(search->luck);
    return true;
}

/* Follows the tree until it has grown by one node, or comes round to a node again. Gives the path's length. */
static int descend(Machine *m, Search *search, Luck *luck) {
    int length = 1;
    for (Value step = 0; step < search->settings->deepest && !is_finished(m, search); step++) {
        int player = mover(m, search, step);
        if (legal_for(m, player)->count == 1) {
            playout_step(m, search, player, luck);
            continue;
        }
        search->work += search->node_work;
        uint64_t key = information_set(m, player);
        Node **place = &search->table[key % TABLE_SIZE], *node = *place;
        while (node && node->key != key) node = node->next;
        if (!node) {
            node = new_node(m, search, player, playout_ratings(m, search, player));
            node->key = key;
            node->next = *place;
            *place = node;
        }
        if (node->taken >= 0) break;
        search->path[length++] = node;
        node->taken = select_branch(search, node);
        answer(m, player, node->branches[node->taken].action);
        if (!node->count) break;
    }
    return length;
}

/* Gives false if there is no deal, or if the root's action is not legal in it. */
static bool iterate(Machine *m, Search *search) {
    Node *root = search->path[0] = search->root;
    int taken = root->taken = select_branch(search, root);
    Value visits = root->branches[taken].visits;
    bool kept = visits < search->settings->kept_deals;
    search->work += search->node_work + (visits >= search->deal_count) * search->deal_work;
    if (kept && visits >= search->deal_count && !add_deal(m, search)) return false;
    char *mark = m->heap.top;
    if (kept) restore(m, search->deals[visits]);
    else if (!imagine(m, &search->known, next_seed(search->luck))) return false;
    Luck own = {kept ? search->deal_seeds[visits] : 0}, *luck = kept ? &own : search->luck;
    if (!holds(VALUE(legal_for(m, root->player)), root->branches[taken].action)) return false;
    answer(m, root->player, root->branches[taken].action);
    int length = descend(m, search, luck);
    double payoffs[MOST_PLAYERS];
    play_out(m, search, luck, payoffs);
    for (int i = 0; i < length; i++) record_visit(search->path[i], payoffs[search->path[i]->player]);
    if (!visits) search->payoffs[taken] = IN_TREE(m, sizeof(double) * search->settings->kept_deals);
    if (kept) search->payoffs[taken][visits] = payoffs[root->player];
    release(&m->heap, mark);
    return true;
}

static bool is_ahead(const Branch *one, const Branch *other) {
    return one->visits > other->visits || (one->visits == other->visits && one->total > other->total);
}

/* The most visited action, unless the hints doubt it and the playouts do not overrule them. */
static Value searched_choice(const Search *search) {
    const Branch *branches = search->root->branches;
    int best = 0, favourite = 0;
    for (int i = 1; i < search->root->size; i++) {
        if (is_ahead(&branches[i], &branches[best])) best = i;
        if (!branches[i].doubted && is_ahead(&branches[i], &branches[favourite])) favourite = i;
    }
    Value pairs = branches[favourite].visits;
    pairs = pairs < search->settings->kept_deals ? pairs : search->settings->kept_deals;
    if (pairs < search->settings->fewest_pairs) return branches[favourite].action;
    double total = 0, squares = 0;
    for (Value i = 0; i < pairs; i++) {
        double gain = search->payoffs[best][i] - search->payoffs[favourite][i];
        total += gain;
        squares += gain * gain;
    }
    double mean = total / (double)pairs, variance = (squares - total * mean) / (double)(pairs - 1);
    bool clear = mean > search->settings->evidence * sqrt((variance > 0 ? variance : 0) / (double)pairs);
    return branches[clear ? best : favourite].action;
}

static void prepare_playouts(Machine *m, Search *search) {
    const SearchSettings *settings = search->settings;
    const Rules *rules = &m->rules;
    search->longest = rules->standing ? settings->longest_with_standing : settings->longest_playout;
    search->shortest = rules->standing ? settings->steps_before_standing
                       : rules->score  ? settings->steps_before_score
                                       : search->longest;
    search->deal_work = 6 + 2 * rules->secret_count;
    search->node_work = 2 + rules->secret_count / 8;
    double total = 0;
    find_standings(m, search->opening);
    for (int p = 0; p < rules->player_count; p++) total += fabs((double)search->opening[p]);
    search->lead = settings->decisive_lead * total / rules->player_count;
    search->lead = search->lead > 1 ? search->lead : 1;
}

/* The action, or NONE if the game cannot be searched. It stops at `iterations`, or if that is 0 at `work`. */
static Value search_for(Machine *m, int player, const SearchSettings *settings, Value iterations, Value work, Luck *luck) {
    Search search = {.settings = settings, .luck = luck, .last_round = NONE};
    search.root = new_node(m, &search, player, ratings_for(m, player, false));
    search.table = ZEROED(m, Node *, TABLE_SIZE);
    search.path = NEW(m, Node *, settings->deepest + 1);
    search.deals = NEW(m, const Snapshot *, settings->kept_deals);
    search.deal_seeds = NEW(m, uint64_t, settings->kept_deals);
    search.payoffs = NEW(m, double *, search.root->size);
    search.known = start_imagining(m, player, true);
    bool searchable = add_deal(m, &search);
    if (searchable) prepare_playouts(m, &search);
    while (searchable && (iterations ? search.root->count < iterations : search.work < work))
        searchable = iterate(m, &search);
    Value choice = searchable ? searched_choice(&search) : NONE;
    stop_imagining(m, &search.known);
    release(&m->spare_heap, m->spare_heap.start);
    return choice;
}
