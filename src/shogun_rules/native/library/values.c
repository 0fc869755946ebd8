/* The operations on lists, bags, players and texts, and the metering of their size. */

#define FEW 24 /* Up to this many items are quickest to sort, or to look for, one by one. */

static void count_state(Machine *m, Value count, int line) {
    for (int v = 0; v < m->rules.variable_count; v++) {
        const Variable *variable = &m->rules.variables[v];
        for (int i = 0; variable->shape.depth && i < variable->slot_count; i++)
            count += item_count(m->s[variable->first_slot + i], variable->shape.depth);
    }
    if (count > MAX_STATE_ITEMS) fault(m, line);
}

Value meter(Machine *m, Value list, int depth, Meter kind, int line) {
    Value count = item_count(list, depth);
    if (kind == TELL) m->s[TOLD] += count;
    if (kind == TELL || count <= SMALL) return list;
    pay(m, count / (kind == SCAN ? ITEMS_SCANNED_PER_STEP : ITEMS_BUILT_PER_STEP), line);
    if (kind == STORE && (m->s[GROWTH] += count) > GROWTH_BETWEEN_COUNTS) {
        m->s[GROWTH] = 0;
        count_state(m, count, line);
    }
    return list;
}

Value list_of(Machine *m, const Value *items, Value count) {
    if (!count) return EMPTY;
    List *list = new_list(m, count);
    for (Value i = 0; i < count; i++) list->items[i] = items[i];
    return VALUE(list);
}

Value single(Machine *m, Value item) { return list_of(m, &item, 1); }

bool same(Value a, Value b, int depth) {
    if (a == b || !depth || a == NONE || b == NONE) return a == b;
    const List *one = AS_LIST(a), *other = AS_LIST(b);
    if (one->count != other->count || one->hidden != other->hidden) return false;
    for (int i = 0; i < one->count; i++)
        if (one->items[i] != other->items[i] && !same(one->items[i], other->items[i], depth - 1)) return false;
    return true;
}

static uint64_t mixed(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

static uint64_t hashed(uint64_t hash, Value value, int depth) {
    bool is_list = depth && value != NONE;
    hash = (hash ^ hash >> 29 ^ (uint64_t)(is_list ? size_of(value) : value)) * 0x9E3779B97F4A7C15u + 1;
    for (int i = 0; is_list && i < AS_LIST(value)->count; i++) hash = hashed(hash, AS_LIST(value)->items[i], depth - 1);
    return hash;
}

Value position_of(Value item, Value list, int depth) {
    for (int i = 0; i < AS_LIST(list)->count; i++)
        if (same(item, AS_LIST(list)->items[i], depth)) return i + 1;
    return NONE;
}

Value copies(Value list, Value item) {
    Value count = 0;
    for (int i = 0; i < AS_LIST(list)->count; i++) count += AS_LIST(list)->items[i] == item;
    return count;
}

bool contains(Value bag, Value wanted) {
    const List *all = AS_LIST(bag), *some = AS_LIST(wanted);
    int found = 0;
    for (int i = 0; i < all->count && found < some->count; i++) found += all->items[i] == some->items[found];
    return found == some->count;
}

/* The highest item for a sign of 1, and the lowest for -1. Of no items, 0. */
Value extreme(Value list, int sign) {
    const List *items = AS_LIST(list);
    Value best = items->count ? items->items[0] : 0;
    for (int i = 1; i < items->count; i++)
        if (sign > 0 ? items->items[i] > best : items->items[i] < best) best = items->items[i];
    return best;
}

Value required_items(Machine *m, Value list, int line) {
    if (holds(list, NONE)) fault(m, line);
    return list;
}

Value limited(Machine *m, Value list, int line) {
    if (size_of(list) > MAX_ITEMS) fault(m, line);
    return list;
}

Value span(Machine *m, Value low, Value high, int line) {
    if (high - low >= MAX_ITEMS) fault(m, line);
    List *list = new_list(m, high < low ? 0 : high - low + 1);
    for (int i = 0; i < list->count; i++) list->items[i] = low + i;
    return VALUE(list);
}

Value repeated(Machine *m, Value item, Value count, int line) {
    if (count < 0 || count > MAX_ITEMS) fault(m, line);
    List *list = new_list(m, count);
    for (int i = 0; i < count; i++) list->items[i] = item;
    return VALUE(list);
}

/* Sorts by key, and keeps ties in their order. `items` may be null. */
static void sort(Machine *m, Value *keys, Value *items, Value count) {
    if (count <= FEW) {
        for (Value i = 1; i < count; i++) {
            Value key = keys[i], item = items ? items[i] : 0, j = i;
            for (; j && keys[j - 1] > key; j--) {
                keys[j] = keys[j - 1];
                if (items) items[j] = items[j - 1];
            }
            keys[j] = key;
            if (items) items[j] = item;
        }
        return;
    }
    Value half = count / 2;
    sort(m, keys, items, half);
    sort(m, keys + half, items ? items + half : NULL, count - half);
    char *mark = m->heap.top;
    const Value *left_keys = AS_LIST(list_of(m, keys, half))->items;
    const Value *left_items = items ? AS_LIST(list_of(m, items, half))->items : NULL;
    for (Value left = 0, right = half, out = 0; left < half; out++) {
        bool from_right = right < count && keys[right] < left_keys[left];
        if (items) items[out] = from_right ? items[right] : left_items[left];
        keys[out] = from_right ? keys[right++] : left_keys[left++];
    }
    release(&m->heap, mark);
}

static Value sorted_bag(Machine *m, List *list) {
    sort(m, list->items, NULL, list->count);
    return VALUE(list);
}

Value to_bag(Machine *m, Value list) {
    Value copy = list_of(m, AS_LIST(list)->items, AS_LIST(list)->count);
    return copy == EMPTY ? copy : sorted_bag(m, (List *)(intptr_t)copy);
}

Value merged(Machine *m, Value bags, int line) {
    Value size = item_count(bags, 2) - AS_LIST(bags)->count;
    if (size > MAX_ITEMS) fault(m, line);
    List *all = new_list(m, size);
    all->count = 0;
    for (int b = 0; b < AS_LIST(bags)->count; b++) {
        const List *bag = AS_LIST(AS_LIST(bags)->items[b]);
        for (int i = 0; i < bag->count; i++) all->items[all->count++] = bag->items[i];
    }
    return sorted_bag(m, all);
}

Value bag_plus(Machine *m, Value one, Value other, int line) {
    const List *a = AS_LIST(one), *b = AS_LIST(other);
    if (!a->count || !b->count) return a->count ? one : other;
    if (a->count + b->count > MAX_ITEMS) fault(m, line);
    List *sum = new_list(m, a->count + b->count);
    int i = 0, j = 0, out = 0;
    while (i < a->count && j < b->count) sum->items[out++] = a->items[i] <= b->items[j] ? a->items[i++] : b->items[j++];
    while (i < a->count) sum->items[out++] = a->items[i++];
    while (j < b->count) sum->items[out++] = b->items[j++];
    return VALUE(sum);
}

Value bag_times(Machine *m, Value bag, Value count, int line) {
    const List *items = AS_LIST(bag);
    if ((count > 0 && multiply(size_of(bag), count) > MAX_ITEMS) || (items->count && count < 0)) fault(m, line);
    if (!items->count) return EMPTY;
    List *product = new_list(m, items->count * count);
    for (int i = 0; i < product->count; i++) product->items[i] = items->items[i / count];
    return VALUE(product);
}

Value bag_without(Machine *m, Value bag, Value unwanted) {
    const List *all = AS_LIST(bag), *some = AS_LIST(unwanted);
    List *left = new_list(m, all->count);
    int out = 0;
    for (int i = 0, j = 0; i < all->count; i++) {
        while (j < some->count && some->items[j] < all->items[i]) j++;
        if (j < some->count && some->items[j] == all->items[i]) j++;
        else left->items[out++] = all->items[i];
    }
    left->count = out;
    return VALUE(left);
}

/* A count for each of up to a known number of items. */
typedef struct {
    struct Entry {
        Value item, count;
        bool used;
    } *entries;
    uint64_t size;
    int depth;
} Counter;

static Counter new_counter(Machine *m, Value items, int depth) {
    uint64_t size = 4;
    while (size < 2 * (uint64_t)items) size *= 2;
    return (Counter){ZEROED(m, struct Entry, size), size, depth};
}

static struct Entry *entry_for(const Counter *counter, Value item) {
    for (uint64_t place = mixed(hashed(0, item, counter->depth));; place++) {
        struct Entry *entry = &counter->entries[place & (counter->size - 1)];
        if (!entry->used || same(entry->item, item, counter->depth)) return entry;
    }
}

static Value count_one(const Counter *counter, Value item) {
    struct Entry *entry = entry_for(counter, item);
    entry->item = item;
    entry->used = true;
    return ++entry->count;
}

Value list_without(Machine *m, Value list, Value unwanted, int depth) {
    const List *all = AS_LIST(list), *some = AS_LIST(unwanted);
    List *left = new_list(m, all->count);
    char *mark = m->heap.top;
    Counter due = new_counter(m, some->count, depth);
    for (int i = 0; i < some->count; i++) count_one(&due, some->items[i]);
    left->count = 0;
    for (int i = 0; i < all->count; i++) {
        struct Entry *entry = entry_for(&due, all->items[i]);
        if (entry->count) entry->count--;
        else left->items[left->count++] = all->items[i];
    }
    release(&m->heap, mark);
    return VALUE(left);
}

Value distinct(Machine *m, Value list, int depth) {
    const List *all = AS_LIST(list);
    List *firsts = new_list(m, all->count);
    char *mark = m->heap.top;
    bool few = all->count <= FEW && !depth;
    Counter seen = few ? (Counter){0} : new_counter(m, all->count, depth);
    firsts->count = 0;
    for (int i = 0; i < all->count; i++)
        if (few ? !holds(VALUE(firsts), all->items[i]) : count_one(&seen, all->items[i]) == 1)
            firsts->items[firsts->count++] = all->items[i];
    release(&m->heap, mark);
    return VALUE(firsts);
}

Value concatenated(Machine *m, Value one, Value other) {
    const List *a = AS_LIST(one), *b = AS_LIST(other);
    List *both = new_list(m, a->count + b->count);
    for (int i = 0; i < a->count; i++) both->items[i] = a->items[i];
    for (int i = 0; i < b->count; i++) both->items[a->count + i] = b->items[i];
    return VALUE(both);
}

Value take(Machine *m, Value count, Value list) {
    const List *all = AS_LIST(list);
    return list_of(m, all->items, count < 0 ? 0 : count < all->count ? count : all->count);
}

Value rest(Machine *m, Value list) {
    return AS_LIST(list)->count ? list_of(m, AS_LIST(list)->items + 1, AS_LIST(list)->count - 1) : EMPTY;
}

Value reversed(Machine *m, Value list) {
    const List *all = AS_LIST(list);
    List *backwards = new_list(m, all->count);
    for (int i = 0; i < all->count; i++) backwards->items[i] = all->items[all->count - 1 - i];
    return VALUE(backwards);
}

/* The values with the highest key for a sign of 1, the lowest for -1, and all of them sorted for 0.
 * Both lists come fresh from their collectors, so they are changed in place. */
Value ranked(Machine *m, Value values, Value keys, int sign) {
    List *items = (List *)(intptr_t)values, *by = (List *)(intptr_t)keys;
    if (!sign) {
        sort(m, by->items, items->items, items->count);
        return values;
    }
    Value best = extreme(keys, sign);
    items->count = 0;
    for (int i = 0; i < by->count; i++)
        if (by->items[i] == best) items->items[items->count++] = items->items[i];
    return values;
}

Value distances(Machine *m, Value graph, Value start) {
    int places = AS_LIST(graph)->count, reached = 1;
    List *found = new_list(m, places);
    Value *queue = NEW(m, Value, places + 1);
    for (int i = 0; i < places; i++) found->items[i] = NONE;
    found->items[queue[0] = checked(m, start, places)] = 0;
    for (int next = 0; next < reached; next++) {
        const List *links = AS_LIST(AS_LIST(graph)->items[queue[next]]);
        for (int i = 0; i < links->count; i++) {
            if (found->items[checked(m, links->items[i], places)] != NONE) continue;
            found->items[links->items[i]] = found->items[queue[next]] + 1;
            queue[reached++] = links->items[i];
        }
    }
    return VALUE(found);
}

#define FIRST_ROOM 14

Collector new_collector(Machine *m) {
    List *list = new_list(m, FIRST_ROOM);
    list->count = 0;
    return (Collector){list, FIRST_ROOM};
}

Collector grown(Machine *m, Collector collector) {
    List *larger = new_list(m, 4 * collector.room);
    memcpy(larger, collector.list, sizeof(List) + sizeof(Value) * collector.list->count);
    return (Collector){larger, 4 * collector.room};
}

Collector collect_all(Machine *m, Collector collector, Value items, int line) {
    for (int i = 0; i < AS_LIST(items)->count; i++) collect(m, &collector, AS_LIST(items)->items[i]);
    limited(m, VALUE(collector.list), line);
    return collector;
}

/* Players. */

static int player_at(Machine *m, Value row) { return (int)column(m, VALUE(m->rules.numbers), row); }

Value seated(Machine *m, Value count, Value players, int line) {
    if (size_of(players) != count) fault(m, line);
    return players;
}

Value neighbour(Machine *m, Value row, int step, int line) {
    int player = player_at(m, row), count = m->rules.player_count;
    if (player < 0) fault(m, line);
    player += step;
    return m->rules.seats->items[player < 0 ? player + count : player >= count ? player - count : player];
}

Value clockwise(Machine *m, Value row, int line) {
    List *order = new_list(m, m->rules.player_count);
    for (int i = 0; i < order->count; i++) order->items[i] = neighbour(m, row, i, line);
    return VALUE(order);
}

Value audience_of(Machine *m, Value row) {
    return row == NONE || player_at(m, row) < 0 ? 0 : (Value)1 << player_at(m, row);
}

Value audience_of_all(Machine *m, Value rows) {
    Value audience = 0;
    for (int i = 0; i < AS_LIST(rows)->count; i++) audience |= audience_of(m, AS_LIST(rows)->items[i]);
    return audience;
}

/* Texts. A known one holds its rank in the upper half and its length in the lower. One that was filled in
 * is -1 less the most that its length can be. */

Value most_characters(Machine *m, Value value, int depth, bool text) {
    const Value joint = 12; /* Enough for " and ", and for a count of copies. */
    if (value == NONE || (!depth && !text)) return m->rules.longest_word;
    if (!depth) return value < 0 ? -1 - value : value & 0xFFFFFFFF;
    Value total = joint;
    for (int i = 0; i < AS_LIST(value)->count; i++)
        total += joint + most_characters(m, AS_LIST(value)->items[i], depth - 1, text);
    return total;
}

Value filled(Machine *m, Value characters, Value limit) {
    if (characters > limit) give_up(m, DEFERRED);
    return -1 - characters;
}

Value known_texts(Machine *m, Value texts, int depth) {
    if (texts == NONE) return texts;
    if (!depth && texts < 0) give_up(m, DEFERRED);
    for (int i = 0; depth && i < AS_LIST(texts)->count; i++) known_texts(m, AS_LIST(texts)->items[i], depth - 1);
    return texts;
}
