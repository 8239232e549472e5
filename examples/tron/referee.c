// Light cycles. It reads only the arena's own lines and its own four moves, so it needs no JSON library.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 60 };
static char map[LARGEST][LARGEST + 1];  // '.' is free, '#' is a rock, and a digit is that seat's wall
static int size, seats, watched, row[4], column[4], riding[4], score[4];
static uint64_t seed;

static const char *value_of(const char *line, const char *quoted_key) {
    return strstr(line, quoted_key) + strlen(quoted_key) + 1;
}

// All chance comes from the seed.
static int random_below(int limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed >> 33) % limit;
}

// The map is the same after each quarter turn, so no seat is favoured.
static void start(void) {
    int last = size - 1;
    for (int y = 0; y < size; y++) memset(map[y], '.', size), map[y][size] = '\0';
    for (int rocks = size * size / 40; rocks > 0; rocks--) {
        int y = random_below(size), x = random_below(size);
        map[y][x] = map[x][last - y] = map[last - y][last - x] = map[last - x][y] = '#';
    }
    int y = 1 + random_below(size / 2 - 2), x = 1 + random_below(size / 2 - 2);
    int starts[4][2] = {{y, x}, {last - y, last - x}, {x, last - y}, {last - x, y}};
    for (int seat = 0; seat < 4; seat++) {
        row[seat] = starts[seat][0], column[seat] = starts[seat][1];
        riding[seat] = seat < seats, score[seat] = 0;
        map[row[seat]][column[seat]] = riding[seat] ? '0' + seat : '.';
    }
}

// `moves` is a list such as ["N",null]. A rider whose move is null has forfeited, and stops.
static void ride(const char *moves) {
    int y[4], x[4];
    for (int seat = 0; seat < seats; seat++, moves += strcspn(moves + 1, ",]") + 1) {
        char move = moves[1] == '"' ? moves[2] : 0;
        y[seat] = row[seat] + (move == 'S') - (move == 'N');
        x[seat] = column[seat] + (move == 'E') - (move == 'W');
        int is_inside = y[seat] >= 0 && y[seat] < size && x[seat] >= 0 && x[seat] < size;
        riding[seat] = riding[seat] && is_inside && map[y[seat]][x[seat]] == '.';
    }
    for (int seat = 0; seat < seats; seat++)
        for (int other = 0; other < seats; other++)
            if (other != seat && riding[other] && y[other] == y[seat] && x[other] == x[seat])
                map[y[seat]][x[seat]] = '#';
    for (int seat = 0; seat < seats; seat++) {
        riding[seat] = riding[seat] && map[y[seat]][x[seat]] == '.';
        if (!riding[seat]) continue;
        row[seat] = y[seat], column[seat] = x[seat], score[seat]++;
        map[y[seat]][x[seat]] = '0' + seat;
    }
}

static void print_position(void) {
    printf("{\"map\":[");
    for (int y = 0; y < size; y++) printf("%s\"%s\"", y ? "," : "", map[y]);
    printf("],\"riders\":[");
    for (int seat = 0; seat < seats; seat++)
        printf(riding[seat] ? "%s[%d,%d]" : "%snull", seat ? "," : "", row[seat], column[seat]);
    printf("]}");
}

static void answer(void) {
    int left = riding[0] + riding[1] + riding[2] + riding[3];
    printf(left > 1 ? "{\"turns\":[" : "{\"scores\":[");
    for (int seat = 0; seat < seats; seat++) {
        if (seat) printf(",");
        if (left <= 1) printf("%d", score[seat]);
        else if (!riding[seat]) printf("null");
        else printf("{\"legal\":[\"N\",\"E\",\"S\",\"W\"],\"view\":"), print_position(), printf("}");
    }
    printf("]");
    if (left <= 1) printf(",\"reason\":\"%s\"", left ? "one rider is left" : "the last riders crashed at once");
    if (watched) {
        printf(",\"frame\":"), print_position(), printf(",\"text\":\"");
        for (int y = 0; y < size; y++) printf("%s\\n", map[y]);
        printf("\"");
    }
    printf("}\n");
}

int main(void) {
    for (char line[1024]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (strstr(line, "\"type\":\"start\"")) {
            seats = atoi(value_of(line, "\"seats\"")), size = atoi(value_of(line, "\"size\""));
            seed = strtoull(value_of(line, "\"seed\""), NULL, 10);
            watched = *value_of(line, "\"watched\"") == 't';
            if (size < 6 || size > LARGEST) {
                printf("{\"error\":\"size must be from 6 to %d.\"}\n", LARGEST);
                continue;
            }
            start();
        } else {
            ride(value_of(line, "\"moves\":") - 1);
        }
        answer();
    }
}
