/* The state of a native game, and all that it knows of its rules.
 *
 * This library mirrors the Python engine, which is the reference: names follow `engine/` and `lab/bots/`.
 * The limits and the registers' slots are defined on the command line, from the Python that states them.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A number, a truth value, a row's index, a text's rank and length, NONE, or the address of a List. */
typedef int64_t Value;
#define NONE INT64_MIN

/* A list, or a sorted bag. It never changes once it is made, so states share their lists. */
typedef struct {
    int32_t count;
    int32_t hidden; /* Where it stands in for a bag that a player cannot see, that bag's size. */
    Value items[];
} List;

typedef struct Frame {
    int64_t point;
    const struct Frame *caller;
    Value locals[];
} Frame;

/* The choice or roll that filled a secret cell. */
typedef struct {
    Value chooser, ticket;
    const Frame *frame;
} Origin;

#define AS_LIST(value) ((const List *)(intptr_t)(value))
#define AS_FRAME(value) ((const Frame *)(intptr_t)(value))
#define VALUE(address) ((Value)(intptr_t)(address))

typedef struct Machine Machine;
/* A compiled function. Those that take no frame or no arguments ignore them. */
typedef Value (*Function)(Machine *, const Frame *, const Value *arguments);

/* How a run ends. `native/protocol.py` has the same numbers. */
typedef enum {
    FINISHED,
    CUT_SHORT, /* At the limit of decisions. */
    FAULT,
    BREACH,        /* An invariant, a pool or a clause does not hold. */
    NEGATIVE_COST,
    DEFERRED, /* Only Python can tell how this goes on: it needs words, huge numbers or more memory. */
    STOPPED,
    MISDEAL, /* An imagined game did not fit what its player knows. This never leaves the library. */
} Status;

/* How many lists deep a value is, and whether it ends in text. */
typedef struct {
    int depth;
    bool text;
} Shape;

typedef struct Cell Cell;

typedef struct {
    Shape shape;
    bool optional, is_row, secret, implicit;
    int first_slot, slot_count;
    int origins; /* How far beyond each cell its Origin stands, or 0. */
    int pool;    /* Or -1. */
    int kinds;   /* The rows of its items' table, or 1. */
    int order, known; /* For a pile, the first slots of its order and of what the players know of that; or 0. */
    bool rewritten;
    const List *moves_to, *swaps_with; /* Variables. */
    Function seers, size_seers, bounds, only, required, refill;
    Cell *cells; /* Those in play. */
    int cell_count;
} Variable;

struct Cell {
    int slot;
    const Variable *variable;
    const Value *indexes;
    int index_count;
    bool fixed;        /* Whether who sees it is the same in every state. */
    Value sees, sizes; /* If so, who sees its value, and who at least its size. */
};

/* The actions of one option, and the counters that the lab keeps for them. */
typedef struct {
    Value first_id, size;
    int counter;
    const List *item_counters; /* One for each action, or empty. */
} Option;

typedef struct {
    Function piece, legal, hint;
    int line;
    Shape *locals;
    int local_count;
    Option *options;
    int option_count;
    const List *hint_reads; /* Variables. */
    const List *stores;     /* Pairs of a variable and a function's id. */
} Point;

typedef struct {
    bool is_phase;
    int event_counter, score_counter, ending; /* Each -1 if it has none. */
} Site;

/* Something that must hold at every decision. Exactly one of the last three is set. */
typedef struct {
    const List *reads; /* Variables. */
    Function invariant;
    const List *pool; /* The items with which the variables that it reads began. */
    const Variable *clauses;
} Check;

/* Players are numbered from 0 in seat order. A set of them is a mask, in which SPECTATOR may be set too. */
#define MOST_PLAYERS 32
#define SPECTATOR ((Value)1 << MOST_PLAYERS)

typedef struct {
    int player_count;
    const List *seats;   /* Each player's row. */
    const List *numbers; /* Each row's player, or -1. */
    int slot_count, main;
    Function score, standing;
    bool plays_for_score, plays_together;
    Value longest_word;
    Value *blank;
    Variable *variables;
    int variable_count;
    const Cell **cell_at; /* By slot. */
    const Cell **secrets;
    int secret_count;
    Point *points;
    Site *sites;
    Check *checks;
    int check_count, branch_count;
    int option_counters, event_counters, score_counters;
} Rules;

/* All of a game's state but its slots. */
typedef struct {
    int asked; /* The player whose legal actions are listed, or -1. */
    const Frame *frame;
    const List *legal;
    int ending; /* A site, or -1. */
    Value winners;
    bool imagined; /* An imagined game takes its luck from the quick generator. */
    uint64_t seed;
    /* The running simultaneous block. `then` is null outside one. */
    const Frame *then;
    bool negotiated;
    Value seconds, waiting;
    int64_t blocks_begun;
    const Frame *starts[MOST_PLAYERS], *parts[MOST_PLAYERS];
} Progress;

typedef struct {
    Progress progress;
    Value slots[];
} Snapshot;

typedef struct {
    char *start, *top, *end;
} Arena;

typedef struct {
    int32_t player, action;
} Input;

typedef struct Moved {
    Value source, destination, items, witnesses;
    bool emptied;
    struct Moved *next;
} Moved;

/* What the game in play has done so far. A bot's imagined games add nothing to it. */
typedef struct {
    Input *inputs;
    int64_t count, room;
    int64_t phase_start, block_start; /* Places among the inputs. */
    Snapshot *at_block_start;         /* Kept only for a `together`. */
    int64_t blocks_seen;
    Value round;                      /* At the start of this step. */
    bool round_is_over;
    Value scored_since[MOST_PLAYERS]; /* Since the first phase of a later round. */
    Value *events, *score_totals, *score_changes, *rounds;
    Value watchers; /* The players whose bots remember what they see move. */
    Value memories[MOST_PLAYERS], memories_at_block_start[MOST_PLAYERS];
    Moved *first_move, **next_move; /* The moves of this step. `next_move` is null unless it is being watched. */
} History;

#define MOST_KEYS 4
#define MEMO_SIZE 16384
#define CACHE_SIZE 512 /* Of the memos for defs that read state, which are soon out of date. */
/* A def's remembered value. `epoch` is 0 if the def reads no state. */
typedef struct {
    int32_t function, steps;
    int64_t epoch;
    Value arguments[MOST_KEYS], value;
} Memo;

struct Machine {
    Arena heap;
    Value fuel;
    const Value *constants; /* The statics, and then the lists and texts that the code names. */
    Value *covered;
    Memo *memos, *cache;
    int64_t epoch; /* Nonzero while the state cannot change, and different each time. */
    int64_t epochs;
    Value spare_fuel; /* NONE while a remembered def is worked out. */
    const char *stack_start;
    jmp_buf *handler;
    int fault_line;
    const volatile int *stop;
    Arena spare_heap, remembered, permanent;
    ptrdiff_t live_bytes;
    Rules rules;
    History history;
    bool thinking; /* Whether a bot is playing an imagined game. */
    Progress progress;
    Value s[];
};

#endif
