/* What the rules' hints make of the legal actions. */

/* What a hint reads in place of a hidden cell, if it sees no size. */
static Value stand_in(const Machine *m, const Cell *cell) {
    const Variable *variable = cell->variable;
    return variable->optional ? NONE : is_bag(cell) ? EMPTY : variable->is_row ? m->rules.blank[cell->slot] : 0;
}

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
        for (const Cell *cell = variable->cells; cell < variable->cells + variable->cell_count; cell++) {
            Value value = m->s[cell->slot], blank = stand_in(m, cell);
            bool sized, has_items = is_bag(cell) && value != NONE && AS_LIST(value)->count;
            if (value == blank || (blank == EMPTY && !has_items) || !is_hidden(m, cell, (Value)1 << player, &sized)) continue;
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
