/* A bot that answers at once with its first legal move. It relies on how the arena lays out its JSON. */
#include <string.h>
#include <unistd.h>

static char input[1 << 17];

int main(void) {
    size_t held = 0;
    ssize_t got;
    while ((got = read(0, input + held, sizeof input - 1 - held)) > 0) {
        char *line = input, *end, *at, reply[96];
        input[held += got] = 0;
        for (; (end = strchr(line, '\n')); line = end + 1) {
            char *out = reply;
            if (line[9] == 'h') {
                out = stpcpy(out, "{\"ready\":true}\n");
            } else if (line[9] == 't') {
                out = stpcpy(out, "{\"id\":");
                for (at = line + 20; *at != ','; at++) *out++ = *at;
                out = stpcpy(out, ",\"move\":\"");
                for (at = strchr(at, '[') + 2; *at != '"'; at++) *out++ = *at;
                out = stpcpy(out, "\"}\n");
            }
            if (out > reply && write(1, reply, out - reply) < 0) return 1;
        }
        memmove(input, line, held -= line - input);
    }
    return 0;
}
