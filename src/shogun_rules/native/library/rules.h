/* All that compiled rules use. `compiler/ir.py` says what each operation means.
 * `line` is always a place in `Program.lines`, for the fault that the operation may meet.
 */
#ifndef RULES_H
#define RULES_H

#include "machine.h"

#define INLINE static inline __attribute__((always_inline, unused))
#define RARELY(test) __builtin_expect(!!(test), 0)
#define FAILS __attribute__((noreturn, cold))

extern const Function compiled_functions[];
extern const List empty_list;
#define EMPTY VALUE(&empty_list)

FAILS void fault(Machine *m, int line);
FAILS void give_up(Machine *m, Status status);
FAILS void exhausted(Machine *m, int line);
void negative_cost(Machine *m, int line);

/* Memory. Under AddressSanitizer, each block is fenced off from the next. */

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define FENCE 16
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#define FENCE 0
#endif

INLINE void *allocate_in(Machine *m, Arena *arena, size_t bytes) {
    char *block = arena->top;
    if (RARELY(bytes + FENCE > (size_t)(arena->end - block))) give_up(m, DEFERRED);
    arena->top = block + bytes + FENCE;
    ASAN_POISON_MEMORY_REGION(block + bytes, FENCE);
    ASAN_UNPOISON_MEMORY_REGION(block, bytes);
    return block;
}

List *new_list(Machine *m, Value count);
Frame *new_frame(Machine *m, int point, const Frame *caller, int locals);
void check_stack(Machine *m);

/* Numbers. All stay below 2^62, so that one sum cannot overflow. */

INLINE Value in_range(Machine *m, Value number) {
    if (RARELY(((uint64_t)number + ((uint64_t)1 << 62)) >> 63)) give_up(m, DEFERRED);
    return number;
}
/* It wraps, so that a local which is still none cannot be undefined behaviour. */
INLINE Value add(Machine *m, Value a, Value b) { return in_range(m, (Value)((uint64_t)a + (uint64_t)b)); }
INLINE Value subtract(Machine *m, Value a, Value b) { return in_range(m, (Value)((uint64_t)a - (uint64_t)b)); }

INLINE Value bounded(Machine *m, Value number, int line) {
    if (RARELY((uint64_t)number + MAX_NUMBER > 2 * (uint64_t)MAX_NUMBER)) fault(m, line);
    return number;
}

/* A product is always bounded next, so any number beyond the limit will do for an overflow. */
INLINE Value multiply(Value a, Value b) {
    Value product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

INLINE Value divide(Machine *m, Value a, Value b, int line) {
    if (RARELY(b == 0 || a == NONE)) fault(m, line);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

INLINE Value modulo(Machine *m, Value a, Value b, int line) {
    if (RARELY(b == 0 || a == NONE)) fault(m, line);
    Value rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE Value smaller(Value a, Value b) { return a < b ? a : b; }
INLINE Value larger(Value a, Value b) { return a > b ? a : b; }
INLINE Value magnitude(Machine *m, Value a) { return a < 0 ? subtract(m, 0, a) : a; }
INLINE bool within(Value low, Value number, Value high) { return low <= number && number <= high; }
INLINE bool is_bit(Value number, uint64_t mask) { return (uint64_t)number < 64 && mask >> number & 1; }

INLINE Value required(Machine *m, Value value, int line) {
    if (RARELY(value == NONE)) fault(m, line);
    return value;
}

/* The types promise that an index is in range, and that such a value is not none. These do not rely on it. */
INLINE Value checked(Machine *m, uint64_t index, uint64_t size) {
    if (RARELY(index >= size)) give_up(m, DEFERRED);
    return (Value)index;
}

INLINE Value present(Machine *m, Value value) {
    if (RARELY(value == NONE)) give_up(m, DEFERRED);
    return value;
}

/* Steps. */

INLINE void pay(Machine *m, Value steps, int line) {
    if (RARELY((m->fuel -= steps) < 0)) exhausted(m, line);
}

INLINE Value size_of(Value list) { return AS_LIST(list)->count + AS_LIST(list)->hidden; }

typedef enum { SCAN, BUILD, STORE, TELL } Meter;
Value meter(Machine *m, Value list, int depth, Meter kind, int line);
INLINE Value metered(Machine *m, Value list, Meter kind, int line) {
    return RARELY(size_of(list) > SMALL) ? meter(m, list, 1, kind, line) : list;
}

/* Lists and bags. `depth` is that of the items: 0, or 1 in a list of lists. */

INLINE Value first(Value list) { return AS_LIST(list)->count ? AS_LIST(list)->items[0] : NONE; }
INLINE Value last(Value list) {
    return AS_LIST(list)->count ? AS_LIST(list)->items[AS_LIST(list)->count - 1] : NONE;
}
INLINE Value column(Machine *m, Value list, Value row) {
    return AS_LIST(list)->items[checked(m, row, AS_LIST(list)->count)];
}
INLINE bool holds(Value list, Value item) {
    for (const Value *at = AS_LIST(list)->items, *end = at + AS_LIST(list)->count; at < end; at++)
        if (*at == item) return true;
    return false;
}
INLINE Value item_at(Machine *m, Value list, Value position, int line) {
    if (RARELY((uint64_t)position - 1 >= (uint64_t)AS_LIST(list)->count)) fault(m, line);
    return AS_LIST(list)->items[position - 1];
}

Value list_of(Machine *m, const Value *items, Value count);
Value single(Machine *m, Value item);
bool same(Value a, Value b, int depth);
Value position_of(Value item, Value list, int depth);
Value copies(Value list, Value item);
bool contains(Value bag, Value wanted);
Value extreme(Value list, int sign);
Value required_items(Machine *m, Value list, int line);
Value limited(Machine *m, Value list, int line);
Value span(Machine *m, Value low, Value high, int line);
Value repeated(Machine *m, Value item, Value count, int line);
Value to_bag(Machine *m, Value list);
Value merged(Machine *m, Value bags, int line);
Value bag_plus(Machine *m, Value one, Value other, int line);
Value bag_times(Machine *m, Value bag, Value count, int line);
Value bag_without(Machine *m, Value bag, Value unwanted);
Value list_without(Machine *m, Value list, Value unwanted, int depth);
Value concatenated(Machine *m, Value one, Value other);
Value take(Machine *m, Value count, Value list);
Value rest(Machine *m, Value list);
Value distinct(Machine *m, Value list, int depth);
Value reversed(Machine *m, Value list);
Value ranked(Machine *m, Value values, Value keys, int sign);
Value distances(Machine *m, Value graph, Value start);

/* A list that is still being made. */
typedef struct {
    List *list;
    Value room;
} Collector;

Collector new_collector(Machine *m);
Collector grown(Machine *m, Collector collector);
INLINE void collect(Machine *m, Collector *collector, Value item) {
    if (RARELY(collector->list->count == collector->room)) *collector = grown(m, *collector);
    collector->list->items[collector->list->count++] = item;
}
INLINE void collect_unless_last(Machine *m, Collector *collector, Value item) {
    if (last(VALUE(collector->list)) != item) collect(m, collector, item);
}
Collector collect_all(Machine *m, Collector collector, Value items, int line);

/* Players. */

Value seated(Machine *m, Value count, Value players, int line);
Value clockwise(Machine *m, Value row, int line);
Value neighbour(Machine *m, Value row, int step, int line);
Value audience_of(Machine *m, Value row);
Value audience_of_all(Machine *m, Value rows);

/* Texts have no words here. One that is filled in is known only by the most that its length can be. */

Value most_characters(Machine *m, Value value, int depth, bool text);
Value filled(Machine *m, Value characters, Value limit);
Value known_texts(Machine *m, Value texts, int depth);

/* Remembered defs. `begin_recall` gives what `end_recall` needs in order to put the fuel back. */

INLINE uint64_t memo_hash(int function, Value a, Value b, Value c, Value d) {
    uint64_t hash = function * 0x2F1u + (uint64_t)a * 0x1Du + (uint64_t)b * 0x3B9u + (uint64_t)c * 0x7A7u;
    return hash + (uint64_t)d * 0x1337u;
}
INLINE bool is_about(const Memo *memo, int function, Value a, Value b, Value c, Value d) {
    const Value *key = memo->arguments;
    return memo->function == function && key[0] == a && key[1] == b && key[2] == c && key[3] == d;
}
Value begin_recall(Machine *m);
void end_recall(Machine *m, Value fuel);
void remember(Machine *m, Memo *place, Memo memo, int depth);

/* Statements. */

void move(Machine *m, Value wanted, Value source, Value destination, bool from_bag, bool to_bag, bool up_to, int line);
void move_one(Machine *m, Value item, Value source, Value destination, int line);
void move_all(Machine *m, Value source, Value destination, bool from_bag, bool to_bag, int line);
Value new_origin(Machine *m, Value chooser, const Frame *frame);
void tell(Machine *m, Value site, int line);
void tell_score(Machine *m, Value site, Value row, Value change, int line);
Value ask(Machine *m, Value row, const Frame *frame, bool skip_if_forced);
void roll(Machine *m, Value count, Value faces, int line);
void draw(Machine *m, int site, Value count, Value source, Value destination, int line);
Value begin(Machine *m, bool negotiated, Value seconds, Value rows, Value frames, const Frame *then);
void finish(Machine *m, int site, Value rows);
INLINE void cover(Machine *m, int branch) { m->covered[branch] += !m->thinking; }

#endif
