/* Reads the numbers that describe the rules, or a position. `native/encoding.py` writes them in this order. */

typedef struct {
    const Value *next;
} Reader;

#define KEEP(m, type, count) ((type *)allocate_in(m, &(m)->permanent, rounded(sizeof(type) * (size_t)(count))))

static Value number(Reader *in) { return *in->next++; }
static int small(Reader *in) { return (int)number(in); }

static Function function(Reader *in) {
    Value id = number(in);
    return id == NONE ? NULL : compiled_functions[id];
}

/* Braces would leave the order of the two reads open. */
static Shape shape(Reader *in) {
    Shape read = {.depth = small(in)};
    read.text = number(in);
    return read;
}

/* A list is its length and then its items. */
static Value value(Machine *m, Reader *in, int depth) {
    Value count = number(in);
    if (!depth || count == NONE) return count;
    if (!count) return EMPTY;
    List *list = new_list_in(m, &m->permanent, count);
    for (int i = 0; i < count; i++) list->items[i] = value(m, in, depth - 1);
    return VALUE(list);
}

static const List *numbers(Machine *m, Reader *in) { return AS_LIST(value(m, in, 1)); }

static void read_variable(Machine *m, Reader *in, Variable *variable) {
    Rules *rules = &m->rules;
    variable->shape = shape(in);
    variable->optional = number(in);
    variable->is_row = number(in);
    variable->secret = number(in);
    variable->first_slot = small(in);
    variable->slot_count = small(in);
    variable->origins = small(in);
    variable->pool = small(in);
    variable->kinds = small(in);
    variable->implicit = number(in);
    variable->order = small(in);
    variable->known = small(in);
    variable->rewritten = number(in);
    variable->moves_to = numbers(m, in);
    variable->swaps_with = numbers(m, in);
    Function *clauses[] = {&variable->seers, &variable->size_seers, &variable->bounds,
                           &variable->only,  &variable->required,   &variable->refill};
    for (size_t i = 0; i < sizeof clauses / sizeof *clauses; i++) *clauses[i] = function(in);
    variable->cell_count = small(in);
    variable->cells = KEEP(m, Cell, variable->cell_count);
    for (Cell *cell = variable->cells; cell < variable->cells + variable->cell_count; cell++) {
        cell->variable = variable;
        cell->slot = small(in);
        const List *indexes = numbers(m, in);
        cell->indexes = indexes->items;
        cell->index_count = indexes->count;
        cell->fixed = number(in);
        cell->sees = number(in);
        cell->sizes = number(in);
        rules->cell_at[cell->slot] = cell;
        if (variable->secret) rules->secrets[rules->secret_count++] = cell;
    }
}

static void read_slots(Machine *m, Reader *in, Value *slots) {
    for (int slot = 0; slot < m->rules.slot_count; slot++) slots[slot] = NONE;
    slots[ROUND] = number(in);
    slots[DRAWS] = slots[TICKET] = slots[TOLD] = slots[GROWTH] = 0;
    for (const Variable *each = m->rules.variables; each < m->rules.variables + m->rules.variable_count; each++)
        for (int i = 0; i < each->slot_count; i++) slots[each->first_slot + i] = value(m, in, each->shape.depth);
}

static void read_point(Machine *m, Reader *in, Point *point) {
    point->piece = function(in);
    point->legal = function(in);
    point->hint = function(in);
    point->line = small(in);
    point->local_count = small(in);
    point->locals = KEEP(m, Shape, point->local_count);
    for (int i = 0; i < point->local_count; i++) point->locals[i] = shape(in);
    point->option_count = small(in);
    point->options = KEEP(m, Option, point->option_count);
    for (Option *option = point->options; option < point->options + point->option_count; option++) {
        option->first_id = number(in);
        option->size = number(in);
        option->counter = small(in);
        option->item_counters = numbers(m, in);
    }
    point->hint_reads = numbers(m, in);
    point->stores = numbers(m, in);
}

static void read_site(Reader *in, Site *site) {
    site->is_phase = number(in);
    site->event_counter = small(in);
    site->score_counter = small(in);
    site->ending = small(in);
}

static void read_check(Machine *m, Reader *in, Check *check) {
    check->reads = numbers(m, in);
    check->invariant = function(in);
    Value pool = value(m, in, 1), variable = number(in);
    check->pool = pool == NONE ? NULL : AS_LIST(pool);
    check->clauses = variable == NONE ? NULL : &m->rules.variables[variable];
}

static void read_rules(Machine *m, void *in) {
    Rules *rules = &m->rules;
    rules->seats = numbers(m, in);
    rules->player_count = rules->seats->count;
    rules->numbers = numbers(m, in);
    rules->main = small(in);
    rules->score = function(in);
    rules->standing = function(in);
    rules->plays_for_score = number(in);
    rules->plays_together = number(in);
    rules->longest_word = number(in);
    rules->branch_count = small(in);
    rules->option_counters = small(in);
    rules->event_counters = small(in);
    rules->score_counters = small(in);

    int count = small(in);
    Value *constants = KEEP(m, Value, count);
    for (int i = 0; i < count; i++) constants[i] = value(m, in, small(in));
    m->constants = constants;

    rules->cell_at = memset(KEEP(m, const Cell *, rules->slot_count), 0, sizeof(Cell *) * rules->slot_count);
    rules->secrets = KEEP(m, const Cell *, rules->slot_count);
    rules->variable_count = small(in);
    rules->variables = KEEP(m, Variable, rules->variable_count);
    for (int i = 0; i < rules->variable_count; i++) read_variable(m, in, &rules->variables[i]);
    read_slots(m, in, rules->blank = KEEP(m, Value, rules->slot_count));

    rules->points = KEEP(m, Point, count = small(in));
    for (int i = 0; i < count; i++) read_point(m, in, &rules->points[i]);
    rules->sites = KEEP(m, Site, count = small(in));
    for (int i = 0; i < count; i++) read_site(in, &rules->sites[i]);
    rules->checks = KEEP(m, Check, rules->check_count = small(in));
    for (int i = 0; i < rules->check_count; i++) read_check(m, in, &rules->checks[i]);

    m->history.at_block_start = allocate_in(m, &m->permanent, snapshot_size(m));
    m->memos = memset(KEEP(m, Memo, MEMO_SIZE), 0xFF, sizeof(Memo) * MEMO_SIZE);
    m->cache = memset(KEEP(m, Memo, CACHE_SIZE), 0xFF, sizeof(Memo) * CACHE_SIZE);
}

/* A stack is its depth, and then each frame from the outermost. */
static const Frame *read_frames(Machine *m, Reader *in) {
    const Frame *caller = NULL;
    for (int depth = small(in); depth; depth--) {
        const Point *point = &m->rules.points[number(in)];
        Frame *frame = allocate_in(m, &m->permanent, sizeof(Frame) + sizeof(Value) * point->local_count);
        *frame = (Frame){point - m->rules.points, caller};
        for (int i = 0; i < point->local_count; i++) frame->locals[i] = value(m, in, point->locals[i].depth);
        caller = frame;
    }
    return caller;
}

static void read_position(Machine *m, Reader *in, Match *match) {
    Snapshot *position = allocate_in(m, &m->permanent, snapshot_size(m));
    Progress *progress = &position->progress;
    *progress = (Progress){.ending = -1, .imagined = true, .blocks_begun = 1};
    read_slots(m, in, position->slots);
    progress->asked = small(in);
    progress->frame = read_frames(m, in);
    progress->legal = numbers(m, in);
    progress->then = read_frames(m, in);
    progress->negotiated = number(in);
    for (int player = 0; player < m->rules.player_count; player++) {
        progress->parts[player] = read_frames(m, in);
        progress->waiting |= (Value)(progress->parts[player] != NULL) << player;
    }
    if (number(in)) {
        const int depths[] = {0, 0, 1, 1, 0, 0};
        Value *pending = KEEP(m, Value, 6);
        for (int i = 0; i < 6; i++) pending[i] = value(m, in, depths[i]);
        match->pending = pending;
    }
    match->position = position;
}
