/* Arenas, snapshots, and the way out of a run.
 *
 * Lists and frames are made in the heap and never freed one by one. Between decisions, those that the game
 * still needs are copied to the spare heap, and the two change places.
 */

#define MEMORY_DEPTH 3 /* Of a player's memory, as a list of lists. */
#define MOST_STACK (1 << 20)
#define LEAST_GARBAGE (128 << 10) /* Small enough that the heap stays in the processor's cache. */

const List empty_list = {0, 0};

void give_up(Machine *m, Status status) { longjmp(*m->handler, status); }

void fault(Machine *m, int line) {
    m->fault_line = line;
    give_up(m, FAULT);
}

void negative_cost(Machine *m, int line) {
    if (m->thinking) return;
    m->fault_line = line;
    give_up(m, NEGATIVE_COST);
}

/* Python may remember a value that this engine does not, so spare fuel is no proof of a fault. */
void exhausted(Machine *m, int line) {
    if (m->spare_fuel == NONE) give_up(m, DEFERRED);
    fault(m, line);
}

static void refuel(Machine *m) {
    m->fuel = m->spare_fuel = STEP_LIMIT;
    m->epoch = 0;
}

/* Runs `body`, and gives how it ended. */
static Status attempt(Machine *m, void (*body)(Machine *, void *), void *context) {
    jmp_buf handler, *outer = m->handler;
    m->handler = &handler;
    int status = setjmp(handler);
    if (!status) body(m, context);
    m->handler = outer;
    return (Status)status;
}

/* Whether `body` ran with no fault and no misdeal. Any other way out is passed on. */
static bool succeeds(Machine *m, void (*body)(Machine *, void *), void *context) {
    Status status = attempt(m, body, context);
    if (status != FINISHED && status != FAULT && status != MISDEAL) give_up(m, status);
    return status == FINISHED;
}

void check_stack(Machine *m) {
    if ((uintptr_t)m->stack_start - (uintptr_t)__builtin_frame_address(0) > MOST_STACK) give_up(m, DEFERRED);
}

static size_t rounded(size_t bytes) { return (bytes + 7) & ~(size_t)7; }

#define NEW(m, type, count) ((type *)allocate_in(m, &(m)->heap, rounded(sizeof(type) * (size_t)(count))))
#define ZEROED(m, type, count) ((type *)memset(NEW(m, type, count), 0, sizeof(type) * (size_t)(count)))

/* Frees all that was made in the arena since its top was `mark`. */
static void release(Arena *arena, char *mark) {
    ASAN_POISON_MEMORY_REGION(mark, arena->top - mark);
    arena->top = mark;
}

static List *new_list_in(Machine *m, Arena *arena, Value count) {
    List *list = allocate_in(m, arena, sizeof(List) + sizeof(Value) * (size_t)count);
    list->count = (int32_t)count;
    list->hidden = 0;
    return list;
}

List *new_list(Machine *m, Value count) { return new_list_in(m, &m->heap, count); }

Frame *new_frame(Machine *m, int point, const Frame *caller, int locals) {
    Frame *frame = allocate_in(m, &m->heap, sizeof(Frame) + sizeof(Value) * locals);
    frame->point = point;
    frame->caller = caller;
    return frame;
}

Value new_origin(Machine *m, Value chooser, const Frame *frame) {
    Origin *origin = NEW(m, Origin, 1);
    *origin = (Origin){chooser, ++m->s[TICKET], frame};
    return VALUE(origin);
}

static size_t snapshot_size(const Machine *m) { return sizeof(Snapshot) + sizeof(Value) * m->rules.slot_count; }

static Snapshot *save_into(const Machine *m, Snapshot *snapshot) {
    snapshot->progress = m->progress;
    memcpy(snapshot->slots, m->s, sizeof(Value) * m->rules.slot_count);
    return snapshot;
}

static Snapshot *save(Machine *m) { return save_into(m, allocate_in(m, &m->heap, snapshot_size(m))); }

static void restore(Machine *m, const Snapshot *snapshot) {
    m->progress = snapshot->progress;
    memcpy(m->s, snapshot->slots, sizeof(Value) * m->rules.slot_count);
    m->epoch = 0;
}

static bool is_in(const Arena *arena, Value address) {
    return (uintptr_t)address - (uintptr_t)arena->start < (uintptr_t)(arena->end - arena->start);
}

/* The value, with all of it that lies in `from` copied to `to`. */
static Value carried(Machine *m, Value value, int depth, const Arena *from, Arena *to) {
    if (!depth || value == NONE || !is_in(from, value)) return value;
    const List *list = AS_LIST(value);
    List *copy = new_list_in(m, to, list->count);
    copy->hidden = list->hidden;
    for (int i = 0; i < list->count; i++)
        copy->items[i] = depth > 1 ? carried(m, list->items[i], depth - 1, from, to) : list->items[i];
    return VALUE(copy);
}

static const Frame *carried_frames(Machine *m, const Frame *frame, bool with_callers) {
    const Frame *top = NULL, **link = &top;
    for (; frame; frame = with_callers ? frame->caller : NULL) {
        const Point *point = &m->rules.points[frame->point];
        Frame *copy = new_frame(m, (int)frame->point, NULL, point->local_count);
        for (int i = 0; i < point->local_count; i++)
            copy->locals[i] = carried(m, frame->locals[i], point->locals[i].depth, &m->spare_heap, &m->heap);
        *link = copy;
        link = &copy->caller;
    }
    return top;
}

static void carry_state(Machine *m, Progress *progress, Value *slots) {
    for (int v = 0; v < m->rules.variable_count; v++) {
        const Variable *variable = &m->rules.variables[v];
        Value *cells = slots + variable->first_slot, *origins = cells + variable->origins;
        for (int i = 0; variable->shape.depth && i < variable->slot_count; i++)
            cells[i] = carried(m, cells[i], variable->shape.depth, &m->spare_heap, &m->heap);
        for (int i = 0; variable->origins && i < variable->slot_count; i++) {
            if (origins[i] == NONE) continue;
            Origin *copy = NEW(m, Origin, 1);
            *copy = *(const Origin *)(intptr_t)origins[i];
            copy->frame = carried_frames(m, copy->frame, false);
            origins[i] = VALUE(copy);
        }
    }
    if (progress->asked >= 0) {
        progress->frame = carried_frames(m, progress->frame, true);
        progress->legal = AS_LIST(carried(m, VALUE(progress->legal), 1, &m->spare_heap, &m->heap));
    }
    progress->then = carried_frames(m, progress->then, true);
    for (int player = 0; progress->then && player < m->rules.player_count; player++) {
        if (!(progress->waiting >> player & 1)) continue;
        progress->starts[player] = carried_frames(m, progress->starts[player], true);
        progress->parts[player] = carried_frames(m, progress->parts[player], true);
    }
}

static bool is_in_secret_block(const Machine *m) { return m->progress.then && !m->progress.negotiated; }

/* Gives whether anything has moved. Only the game in play and its history may point into the heap. */
static bool collect_garbage(Machine *m) {
    if (m->heap.top - m->heap.start < LEAST_GARBAGE + 4 * m->live_bytes) return false;
    Arena full = m->heap;
    m->heap = m->spare_heap;
    m->spare_heap = full;
    release(&m->heap, m->heap.start);
    carry_state(m, &m->progress, m->s);
    Snapshot *earlier = m->history.at_block_start;
    if (earlier && is_in_secret_block(m)) carry_state(m, &earlier->progress, earlier->slots);
    for (int player = 0; m->history.watchers && player < m->rules.player_count; player++) {
        Value *memories[] = {&m->history.memories[player], &m->history.memories_at_block_start[player]};
        for (int i = 0; i < 2; i++) *memories[i] = carried(m, *memories[i], MEMORY_DEPTH, &m->spare_heap, &m->heap);
    }
    release(&m->spare_heap, m->spare_heap.start);
    m->live_bytes = m->heap.top - m->heap.start + (ptrdiff_t)snapshot_size(m);
    return true;
}

/* Call this only between games, when nothing points to the heap or to a remembered value. */
static void empty_heap(Machine *m) {
    release(&m->heap, m->heap.start);
    m->live_bytes = 0;
    if (m->remembered.end - m->remembered.top < m->remembered.top - m->remembered.start) {
        release(&m->remembered, m->remembered.start);
        memset(m->memos, 0xFF, sizeof(Memo) * MEMO_SIZE);
    }
}

static Value item_count(Value list, int depth) {
    if (!depth || list == NONE) return 0;
    Value count = size_of(list);
    for (int i = 0; depth > 1 && i < AS_LIST(list)->count; i++)
        count += item_count(AS_LIST(list)->items[i], depth - 1);
    return count;
}

Value begin_recall(Machine *m) {
    Value fuel = m->fuel;
    if (m->spare_fuel == NONE) return NONE;
    m->fuel = m->spare_fuel;
    m->spare_fuel = NONE;
    return fuel;
}

void end_recall(Machine *m, Value fuel) {
    if (fuel == NONE) return;
    m->spare_fuel = m->fuel;
    m->fuel = fuel;
}

void remember(Machine *m, Memo *place, Memo memo, int depth) {
    /* An item that is itself a list also needs a header and a fence. */
    Value bytes = (1 + item_count(memo.value, depth)) * (Value)(2 * sizeof(Value) + FENCE);
    if (bytes > m->remembered.end - m->remembered.top) return;
    memo.value = carried(m, memo.value, depth, &m->heap, &m->remembered);
    *place = memo;
}
