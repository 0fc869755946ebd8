/* Who sees each cell, and what a player therefore knows of the state. */

typedef struct {
    const Cell *cell;
    bool sized; /* Whether the viewer sees its size. */
} Hidden;

typedef struct {
    Hidden *cells;
    int count;
} HiddenCells;

static Value clause(Machine *m, Function function, const Cell *cell) { return function(m, NULL, cell->indexes); }

static bool is_bag(const Cell *cell) { return cell->variable->shape.depth > 0; }

static Value cell_size(const Machine *m, const Cell *cell) {
    Value value = m->s[cell->slot];
    return value == NONE ? 0 : is_bag(cell) ? size_of(value) : 1;
}

static int order_slot(const Cell *pile) { return pile->variable->order + pile->slot - pile->variable->first_slot; }

static int known_slot(const Machine *m, const Cell *pile, int player) {
    int number = pile->slot - pile->variable->first_slot;
    return pile->variable->known + number * m->rules.numbers->count + (int)m->rules.seats->items[player];
}

INLINE bool is_hidden(Machine *m, const Cell *cell, Value viewer, bool *sized) {
    const Variable *variable = cell->variable;
    if ((cell->fixed ? cell->sees : clause(m, variable->seers, cell)) & viewer) return false;
    *sized = viewer & (cell->fixed ? cell->sizes : variable->size_seers ? clause(m, variable->size_seers, cell) : 0);
    return true;
}

static HiddenCells hidden_from(Machine *m, int player) {
    HiddenCells hidden = {NEW(m, Hidden, m->rules.secret_count), 0};
    refuel(m);
    for (int i = 0; i < m->rules.secret_count; i++) {
        bool sized;
        if (is_hidden(m, m->rules.secrets[i], (Value)1 << player, &sized))
            hidden.cells[hidden.count++] = (Hidden){m->rules.secrets[i], sized};
    }
    return hidden;
}

/* A hash of all that the player sees of the state. */
static uint64_t observed(Machine *m, int player) {
    uint64_t hash = 0;
    refuel(m);
    for (int v = 0; v < m->rules.variable_count; v++) {
        const Variable *variable = &m->rules.variables[v];
        for (const Cell *cell = variable->cells; cell < variable->cells + variable->cell_count; cell++) {
            bool sized;
            if (variable->secret && is_hidden(m, cell, (Value)1 << player, &sized))
                hash = hashed(~hash, sized ? cell_size(m, cell) : -1, 0);
            else
                hash = hashed(hash, m->s[cell->slot], variable->shape.depth);
        }
    }
    return hash;
}

/* Whether the cell's `only if` lets it hold the item. */
static bool takes(Machine *m, const Cell *cell, Value item) {
    Value *arguments = NEW(m, Value, cell->index_count + 1);
    for (int i = 0; i < cell->index_count; i++) arguments[i] = cell->indexes[i];
    arguments[cell->index_count] = item;
    return cell->variable->only(m, NULL, arguments);
}
