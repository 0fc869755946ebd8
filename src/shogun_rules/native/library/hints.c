/* What the rules' hints make of the legal actions. */

typedef struct Covered {
    struct Covered *next;
    int slot;
    Value value;
} Covered;

static void exchange(Machine *m, Covered *covered) {
    for (; covered; covered = covered->next) {
        Value value = m->s[covered->slot];
        m->s[covered->slot] = covered->value;
        covered->value = value;
    }
}

/* The stand-ins for the cells that the hints read and the player cannot see. */
static Covered *stand_ins(Machine *m, const Point *point, int player) {
    Covered *covered = NULL;
    refuel(m);
    for (int v = 0; v < point->hint_reads->count; v++) {
        const Variable *variable = &m->rules.variables[point->hint_reads->items[v]];
        const Cell *cell = variable->cells, *end = cell + variable->cell_count;
        const bool is_list = variable->shape.depth, is_row = variable->is_row && !variable->optional;
        const Value nothing = variable->optional ? NONE : is_list ? EMPTY : 0;
        for (; cell < end; cell++) {
            Value value = m->s[cell->slot], blank = is_row ? m->rules.blank[cell->slot] : nothing;
            if (value == blank) continue;
            bool sized, has_items = is_list && AS_LIST(value)->count;
            if ((blank == EMPTY && !has_items) || !is_hidden(m, cell, (Value)1 << player, &sized)) continue;
            if (sized && has_items) {
                List *unseen = new_list(m, 0);
                unseen->hidden = AS_LIST(value)->count;
                blank = VALUE(unseen);
            }
            Covered *next = covered;
            *(covered = NEW(m, Covered, 1)) = (Covered){next, cell->slot, blank};
        }
    }
    return covered;
}

/* A rating for each action that `legal_for` has just listed, or null if the decision has no hint.
 * With `peek`, nothing is hidden: that is for a game that is already imagined. */
static const Value *ratings_for(Machine *m, int player, bool peek) {
    const Frame *frame = m->progress.frame;
    const List *legal = m->progress.legal;
    const Point *point = point_of(m, frame);
    if (!point->hint) return NULL;
    Value *ratings = NEW(m, Value, legal->count);
    char *mark = m->heap.top;
    Covered *covered = peek ? NULL : stand_ins(m, point, player);
    exchange(m, covered);
    refuel(m);
    m->epoch = ++m->epochs;
    for (int i = 0; i < legal->count; i++) ratings[i] = point->hint(m, frame, &legal->items[i]);
    m->epoch = 0;
    exchange(m, covered);
    release(&m->heap, mark);
    return ratings;
}

/* The place of the highest rating. A tie is broken at random. */
static int best_of(const Value *ratings, int count, Luck *luck) {
    int best = 0;
    Value ties = 1;
    for (int i = 1; i < count; i++) {
        if (ratings[i] > ratings[best]) best = i, ties = 0;
        ties += ratings[i] == ratings[best];
    }
    for (Value skipped = ties > 1 ? below(luck, ties) : 0; skipped; skipped--) {
        Value rating = ratings[best];
        while (ratings[++best] != rating) {}
    }
    return best;
}
