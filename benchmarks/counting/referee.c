/* A referee that answers at once. The seats take turns, so every move costs a line to it and a line back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TURN                                                                                              \
    "{\"legal\":[\"2\",\"5\",\"7\",\"10\"],\"view\":{\"hand\":[\"2\",\"5\",\"7\",\"7\",\"10\"],\"total\":%d," \
    "\"direction\":1,\"chips\":[3,3],\"stock\":%d},\"events\":[{\"event\":\"play\",\"seat\":0,\"card\":\"7\"}]}"

int main(void) {
    int step = 0, luck = 0;
    for (char line[1024]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (line[9] == 's') step = 0, luck = atoll(strstr(line, "\"seed\":") + 7) % 100;
        if (++step > 40) printf("{\"scores\":[%d,50]}\n", luck);
        else printf(step % 2 ? "{\"turns\":[" TURN ",null]}\n" : "{\"turns\":[null," TURN "]}\n", step, luck);
    }
}
