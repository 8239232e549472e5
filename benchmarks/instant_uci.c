/* A chess engine that speaks UCI, and answers at once with a legal move.
   The move follows from the position and the move's number, however the position was sent. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A square is 16 * rank + file, so one that is off the board has a bit of 0x88. */
typedef struct { char at[128]; int is_white, passed_over, number; } Position;

static const char START[] = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
static const int LINES[] = {1, -1, 16, -16, 15, -15, 17, -17}, LEAPS[] = {14, -14, 18, -18, 31, -31, 33, -33};

static int square(const char *name) { return 16 * (name[1] - '1') + name[0] - 'a'; }
static char own(int is_white, char piece) { return is_white ? piece - 32 : piece; }
static int is_own(int is_white, char piece) { return piece && (piece < 'a') == is_white; }

static void read_fen(Position *p, const char *fen) {
    memset(p, 0, sizeof *p);
    for (int at = 112; *fen != ' '; fen++) {
        if (*fen == '/') at -= 24;
        else if (isdigit(*fen)) at += *fen - '0';
        else p->at[at++] = *fen;
    }
    p->is_white = fen[1] == 'w';
    fen = strchr(fen + 3, ' ') + 1;
    p->passed_over = *fen == '-' ? -1 : square(fen);
    p->number = atoi(strchr(strchr(fen, ' ') + 1, ' '));
}

static void play(Position *p, int from, int to, char promotion) {
    char piece = p->at[from], kind = piece | 32;
    if (kind == 'p' && to == p->passed_over) p->at[(from & 112) | (to & 7)] = 0;
    if (kind == 'k' && abs(to - from) == 2) {
        int corner = to > from ? from + 3 : from - 4;
        p->at[(from + to) / 2] = p->at[corner];
        p->at[corner] = 0;
    }
    p->passed_over = kind == 'p' && abs(to - from) == 32 ? (from + to) / 2 : -1;
    p->at[to] = promotion ? own(p->is_white, promotion) : piece;
    p->at[from] = 0;
    p->number += !p->is_white;
    p->is_white = !p->is_white;
}

static int attacks_king(const Position *p) {
    int us = p->is_white, king = (char *)memchr(p->at, own(!us, 'k'), 128) - p->at;
    for (int i = 0; i < 8; i++) {
        int step = LINES[i], at = king + step;
        if (!((king + LEAPS[i]) & 0x88) && p->at[king + LEAPS[i]] == own(us, 'n')) return 1;
        if (at & 0x88) continue;
        if (p->at[at] == own(us, 'k') || (i >= 4 && (step < 0) == us && p->at[at] == own(us, 'p'))) return 1;
        while (!(at & 0x88) && !p->at[at]) at += step;
        if (!(at & 0x88) && (p->at[at] == own(us, 'q') || p->at[at] == own(us, i < 4 ? 'r' : 'b'))) return 1;
    }
    return 0;
}

/* It never castles, and never needs to: where castling is legal, so is the king's single step. */
static int list_moves(const Position *p, int moves[]) {
    int count = 0, us = p->is_white, forward = us ? 16 : -16;
    for (int from = 0; from < 120; from++) {
        char kind = p->at[from] | 32;
        if (!is_own(us, p->at[from])) continue;
        if (kind == 'p') {
            int to = from + forward;
            if (!p->at[to]) moves[count++] = from << 8 | to;
            if (!p->at[to] && from / 16 == (us ? 1 : 6) && !p->at[to + forward]) moves[count++] = from << 8 | (to + forward);
            for (int side = to - 1; side <= to + 1; side += 2)
                if (!(side & 0x88) && (is_own(!us, p->at[side]) || side == p->passed_over)) moves[count++] = from << 8 | side;
            continue;
        }
        for (int i = kind == 'b' ? 4 : 0; i < (kind == 'r' ? 4 : 8); i++) {
            int step = kind == 'n' ? LEAPS[i] : LINES[i];
            for (int to = from + step; !(to & 0x88) && !is_own(us, p->at[to]); to += step) {
                moves[count++] = from << 8 | to;
                if (p->at[to] || kind == 'n' || kind == 'k') break;
            }
        }
    }
    return count;
}

static void answer(const Position *p) {
    int moves[256], count = list_moves(p, moves);
    unsigned hash = p->number;
    for (int i = 0; i < count; i++) hash = (hash ^ moves[i]) * 16777619;
    for (int i = 0; i < count; i++) {
        int move = moves[((hash >> 8) + i) % count], from = move >> 8, to = move & 255;
        int promotes = (p->at[from] | 32) == 'p' && (to < 8 || to >= 112);
        Position after = *p;
        play(&after, from, to, 0);
        if (attacks_king(&after)) continue;
        printf("bestmove %c%d%c%d%s\n", 'a' + from % 16, 1 + from / 16, 'a' + to % 16, 1 + to / 16, promotes ? "q" : "");
        return;
    }
}

int main(void) {
    static char line[1 << 16];
    Position position;
    while (fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4)) {
        if (!strcmp(line, "uci\n")) puts("uciok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        if (!strncmp(line, "go", 2)) answer(&position);
        if (!strncmp(line, "position", 8)) {
            char *moves = strstr(line, "moves"), *move;
            read_fen(&position, line[9] == 'f' ? line + 13 : START);
            for (move = moves ? strtok(moves + 5, " \n") : NULL; move; move = strtok(NULL, " \n"))
                play(&position, square(move), square(move + 2), move[4]);
        }
        fflush(stdout);
    }
    return 0;
}
