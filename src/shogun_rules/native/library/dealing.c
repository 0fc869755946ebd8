/* Deals items at random into places that each take only some of them. An item is the number of its kind. */

typedef struct {
    Value room;
    const bool *takes; /* By kind; null if it takes anything. */
    List *dealt;
    bool open; /* Whether it had room at the start. */
} Place;

static bool is_home(const Place *place, Value item) { return place->open && (!place->takes || place->takes[item]); }

static void give(Place *place, Value item) { place->dealt->items[place->dealt->count++] = item; }

static void take_back(Place *place, Value item) {
    List *dealt = place->dealt;
    Value position = position_of(item, VALUE(dealt), 0);
    memmove(dealt->items + position - 1, dealt->items + position, sizeof(Value) * (dealt->count-- - position));
}

/* Finds the shortest chain of items that can each move on, so that this one fits. */
static bool make_room(Machine *m, Value item, Place *places, int count) {
    struct Arrival {
        Value item;
        int from;
        bool reached;
    } *arriving = ZEROED(m, struct Arrival, count);
    int *queue = NEW(m, int, count), queued = 0;
    for (int p = 0; p < count; p++)
        if (is_home(&places[p], item)) arriving[queue[queued++] = p] = (struct Arrival){item, -1, true};
    for (int next = 0; next < queued; next++) {
        int here = queue[next];
        if (places[here].room) {
            places[here].room--;
            for (int p = here; p >= 0; p = arriving[p].from) {
                give(&places[p], arriving[p].item);
                if (arriving[p].from >= 0) take_back(&places[arriving[p].from], arriving[p].item);
            }
            return true;
        }
        for (int i = 0; i < places[here].dealt->count; i++) {
            Value resident = places[here].dealt->items[i];
            for (int p = 0; p < count; p++)
                if (!arriving[p].reached && is_home(&places[p], resident))
                    arriving[queue[queued++] = p] = (struct Arrival){resident, here, true};
        }
    }
    return false;
}

/* Fills each place exactly, if that can be done. There is an item for each space. */
static bool deal(Machine *m, Value *items, Value item_count, Place *places, int count, Luck *luck) {
    bool choosy = false;
    shuffle(luck, items, item_count);
    for (int p = 0; p < count; p++) {
        places[p].dealt = new_list(m, places[p].room);
        places[p].dealt->count = 0;
        places[p].open = places[p].room > 0;
        choosy |= places[p].takes != NULL;
    }
    if (!choosy) {
        for (int p = 0; p < count; p++)
            for (Value i = 0; i < places[p].room; i++) give(&places[p], items[--item_count]);
        return true;
    }
    Value *homes = ZEROED(m, Value, item_count);
    for (Value i = 0; i < item_count; i++)
        for (int p = 0; p < count; p++) homes[i] += is_home(&places[p], items[i]);
    sort(m, homes, items, item_count);
    for (Value i = 0; i < item_count; i++) {
        Value room = 0;
        for (int p = 0; p < count; p++) room += is_home(&places[p], items[i]) * places[p].room;
        Value ticket = below(luck, room);
        int p = 0;
        while (p < count && !(is_home(&places[p], items[i]) && (ticket -= places[p].room) < 0)) p++;
        if (p < count) {
            give(&places[p], items[i]);
            places[p].room--;
        } else if (!make_room(m, items[i], places, count)) {
            return false;
        }
    }
    return true;
}
