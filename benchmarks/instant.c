/* A bot that answers at once with its first legal move. It relies on how the arena lays out its JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char input[1 << 17];

int main(void) {
    size_t held = 0;
    ssize_t got;
    while ((got = read(0, input + held, sizeof input - 1 - held)) > 0) {
        char *line = input, *end, *legal, reply[96];
        input[held += got] = 0;
        for (; (end = strchr(line, '\n')); line = end + 1) {
            int length = 0;
            if (!strncmp(line, "{\"type\":\"hello\"", 15)) {
                length = sprintf(reply, "{\"ready\":true}\n");
            } else if (!strncmp(line, "{\"type\":\"turn\"", 14) && (legal = strstr(line, "\"legal\":[\""))) {
                length = sprintf(reply, "{\"id\":%d,\"move\":\"%.*s\"}\n", atoi(strstr(line, "\"id\":") + 5),
                                 (int)strcspn(legal + 10, "\""), legal + 10);
            }
            if (length && write(1, reply, length) != length) return 1;
        }
        memmove(input, line, held -= line - input);
    }
    return 0;
}
