/* ALPHA-BETA-SEARCH with the `cells` evaluator on the usual Connect Four board, as somebody would
 * write it in C for that job alone. It walks the same tree as `alpha-beta+cells`, keeps the same
 * three counts, and finds the same value and path. It has no clock and no other way to stop.
 */
#include <stdint.h>
#include <string.h>

enum { COLS = 7, ROWS = 6, STRIDE = ROWS + 1, LONGEST = COLS * ROWS };

#define BOTTOM 0x40810204081ULL
#define BOARD (BOTTOM * 0x3F)
#define WIN 1000000000000LL
#define INFINITE INT64_MAX

typedef struct {
    int64_t depth_limit;
    uint64_t lines_through[4]; /* a bitboard for each binary digit of a square's weight */
    int64_t visited, expanded, generated;
} Search;

typedef struct {
    int length;
    int8_t moves[LONGEST];
} Path;

static const int CENTRE_FIRST[COLS] = {3, 2, 4, 1, 5, 0, 6};

static int has_four(uint64_t stones) {
    static const int steps[] = {1, STRIDE, STRIDE + 1, STRIDE - 1};
    uint64_t starts = 0;
    for (int i = 0; i < 4; i++) {
        uint64_t pairs = stones & stones >> steps[i];
        starts |= pairs & pairs >> 2 * steps[i];
    }
    return starts != 0;
}

static int64_t cells(const Search *s, uint64_t mine, uint64_t theirs) {
    int64_t value = 0;
    for (int digit = 0; digit < 4; digit++) {
        uint64_t squares = s->lines_through[digit];
        value += (1 << digit) *
                 (__builtin_popcountll(mine & squares) - __builtin_popcountll(theirs & squares));
    }
    return value;
}

/* Whether the line stops here; if so, `value` is for the player to move. */
static inline int is_cutoff(Search *s, uint64_t mine, uint64_t theirs, int depth, int64_t *value) {
    s->visited++;
    if (has_four(theirs))
        *value = depth - WIN;
    else if ((mine | theirs) == BOARD)
        *value = 0;
    else if (depth >= s->depth_limit)
        *value = cells(s, mine, theirs);
    else
        return 0;
    return 1;
}

static inline uint64_t playable(Search *s, uint64_t stones) {
    uint64_t squares = (stones + BOTTOM) & BOARD;
    s->expanded++;
    s->generated += __builtin_popcountll(squares);
    return squares;
}

static inline void prepend(Path *path, int move, const Path *rest) {
    path->moves[0] = move;
    memcpy(path->moves + 1, rest->moves, LONGEST - 1);
    path->length = rest->length + 1;
}

static int64_t min_value(Search *, uint64_t, uint64_t, int, int64_t, int64_t, Path *);

static int64_t max_value(Search *s, uint64_t mine, uint64_t theirs, int depth, int64_t alpha,
                         int64_t beta, Path *path) {
    int64_t v = -INFINITE;
    path->length = 0;
    if (is_cutoff(s, mine, theirs, depth, &v)) return v;
    uint64_t squares = playable(s, mine | theirs);
    for (int i = 0; i < COLS; i++) {
        uint64_t square = squares & 0x3FULL << CENTRE_FIRST[i] * STRIDE;
        if (!square) continue;
        Path rest;
        int64_t v2 = min_value(s, theirs, mine | square, depth + 1, alpha, beta, &rest);
        if (v2 > v) {
            v = v2;
            prepend(path, CENTRE_FIRST[i], &rest);
            if (v > alpha) alpha = v;
        }
        if (v >= beta) break;
    }
    return v;
}

static int64_t min_value(Search *s, uint64_t mine, uint64_t theirs, int depth, int64_t alpha,
                         int64_t beta, Path *path) {
    int64_t v = INFINITE;
    path->length = 0;
    if (is_cutoff(s, mine, theirs, depth, &v)) return -v;
    uint64_t squares = playable(s, mine | theirs);
    for (int i = 0; i < COLS; i++) {
        uint64_t square = squares & 0x3FULL << CENTRE_FIRST[i] * STRIDE;
        if (!square) continue;
        Path rest;
        int64_t v2 = max_value(s, theirs, mine | square, depth + 1, alpha, beta, &rest);
        if (v2 < v) {
            v = v2;
            prepend(path, CENTRE_FIRST[i], &rest);
            if (v < beta) beta = v;
        }
        if (v <= alpha) break;
    }
    return v;
}

int64_t alpha_beta_search(Search *s, uint64_t mine, uint64_t theirs, Path *path) {
    return max_value(s, mine, theirs, 0, -INFINITE, INFINITE, path);
}
