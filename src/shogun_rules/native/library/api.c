/* What Python calls. A machine serves one thread at a time. */

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* Memory that is never touched costs nothing. A step that needs more is left to Python. */
#define HEAP_BYTES ((size_t)128 << 20)
#define REMEMBERED_BYTES ((size_t)16 << 20)
#define POSITION_BYTES ((size_t)32 << 20)

static bool reserve(Arena *arena, size_t bytes) {
    arena->start = arena->top = malloc(bytes);
    arena->end = arena->start ? arena->start + bytes : NULL;
    return arena->start;
}

static Status guarded(Machine *m, void (*body)(Machine *, void *), void *context) {
    m->stack_start = __builtin_frame_address(0);
    return attempt(m, body, context);
}

EXPORT void machine_free(Machine *m) {
    Arena *arenas[] = {&m->heap, &m->spare_heap, &m->remembered, &m->permanent};
    for (int i = 0; i < 4; i++) {
        ASAN_UNPOISON_MEMORY_REGION(arenas[i]->start, arenas[i]->end - arenas[i]->start);
        free(arenas[i]->start);
    }
    free(m->history.inputs);
    free(m->history.rounds);
    free(m);
}

/* Gives null if memory is short. A run ends soon after `stop` is set. */
EXPORT Machine *machine_new(int64_t slot_count, const Value *description, int64_t length, const volatile int *stop) {
    Machine *m = calloc(1, sizeof(Machine) + sizeof(Value) * slot_count);
    if (!m) return NULL;
    m->rules.slot_count = (int)slot_count;
    m->stop = stop;
    Reader in = {description};
    size_t permanent = POSITION_BYTES + (size_t)(length + slot_count) * (4 * sizeof(Value) + FENCE);
    if (reserve(&m->heap, HEAP_BYTES) && reserve(&m->spare_heap, HEAP_BYTES) &&
        reserve(&m->remembered, REMEMBERED_BYTES) && reserve(&m->permanent, permanent) &&
        guarded(m, read_rules, &in) == FINISHED && in.next == description + length)
        return m;
    machine_free(m);
    return NULL;
}

typedef struct {
    Match match;
    Reader position;
} Run;

static void prepare_run(Machine *m, void *context) {
    Match *match = &((Run *)context)->match;
    match->sound = memset(KEEP(m, Value, m->rules.slot_count), 0, sizeof(Value) * m->rules.slot_count);
    match->holders = KEEP(m, Value, match->plan->role_count);
    match->chosen_by = KEEP(m, Value, m->rules.player_count * m->rules.option_counters);
    match->offered_at = KEEP(m, Value, m->rules.option_counters);
    if (((Run *)context)->position.next) read_position(m, &((Run *)context)->position, match);
}

/* Plays the games from `start` up to `end`, each with its seed and its turn of the table, and from the
 * position if there is one. It stops after any game that was not finished, so that its inputs can be read.
 * Gives the first game that was not played. */
EXPORT int64_t machine_play(Machine *m, const Plan *plan, const Value *position, const uint64_t *seeds,
                            const int64_t *turns_of_table, int64_t start, int64_t end, Counts *counts) {
    char *mark = m->permanent.top;
    Run run = {{.plan = plan, .counts = counts}, {position}};
    Status prepared = guarded(m, prepare_run, &run), status = FINISHED;
    m->history.count = 0;
    for (run.match.index = start; run.match.index < end && status == FINISHED; run.match.index++) {
        Summary *summary = &counts->summaries[run.match.index];
        int64_t rounds = counts->round_count;
        run.match.seed = seeds[run.match.index];
        run.match.turn_of_table = turns_of_table[run.match.index];
        status = prepared != FINISHED ? prepared : guarded(m, play_match, &run.match);
        if (status == FINISHED) status = run.match.status;
        else if (status != STOPPED && m->thinking) status = DEFERRED; /* The inputs would not show it. */
        summary->status = status;
        summary->line = m->fault_line;
        if (status != FINISHED) counts->round_count = rounds;
    }
    /* A remembered value may share a list with the position. */
    if (position) memset(m->memos, 0xFF, sizeof(Memo) * MEMO_SIZE);
    release(&m->permanent, mark);
    return run.match.index;
}

/* The latest game's inputs. */
EXPORT const Input *machine_inputs(const Machine *m, int64_t *count) {
    *count = m->history.count;
    return m->history.inputs;
}

/* One step at a time, so that this engine can be checked against Python's. */

typedef enum { START, LIST, APPLY, EXPIRE, READ, AUDIT } Command;

typedef struct {
    int64_t command, player, argument;
    int64_t line, to_act, round, winners, fuel;
    const List *result;
} Step;

static void write_value(Machine *m, Collector *out, Value value, int depth) {
    bool is_list = depth && value != NONE;
    collect(m, out, is_list ? AS_LIST(value)->count : value);
    for (int i = 0; is_list && i < AS_LIST(value)->count; i++) write_value(m, out, AS_LIST(value)->items[i], depth - 1);
}

static void take_step(Machine *m, void *context) {
    Step *step = context;
    int player = (int)step->player;
    if (step->command == START) {
        empty_heap(m);
        m->history.watchers = 0;
        m->history.next_move = NULL;
        m->thinking = true; /* Nothing is counted. */
        start_game(m, (uint64_t)step->argument);
    } else if (step->command == LIST || step->command == APPLY) {
        if (player < 0 || player >= m->rules.player_count || !has(to_act(m), player)) give_up(m, DEFERRED);
        step->result = legal_for(m, player);
        if (step->command == APPLY) {
            if (!holds(VALUE(step->result), step->argument)) give_up(m, DEFERRED);
            answer(m, player, step->argument);
            note_block(m);
            collect_garbage(m);
        }
    } else if (step->command == EXPIRE) {
        if (!m->progress.then) give_up(m, DEFERRED);
        expire(m);
    } else if (step->command == AUDIT) {
        audit(m, ZEROED(m, Value, m->rules.slot_count), true);
    } else {
        Collector out = new_collector(m);
        for (const Variable *each = m->rules.variables; each < m->rules.variables + m->rules.variable_count; each++)
            for (int i = 0; i < each->slot_count; i++) write_value(m, &out, m->s[each->first_slot + i], each->shape.depth);
        step->result = out.list;
    }
    if (step->command == START || step->command == EXPIRE) note_block(m);
}

EXPORT int machine_step(Machine *m, Step *step, int64_t *covered) {
    m->covered = covered;
    if (step->command == START) m->history.blocks_seen = 0;
    Status status = guarded(m, take_step, step);
    step->line = m->fault_line;
    step->to_act = to_act(m);
    step->round = m->s[ROUND];
    step->winners = is_over(m) ? m->progress.winners : -1;
    step->fuel = m->fuel;
    return status;
}
