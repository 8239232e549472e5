/* The floor: two processes pass a 283-byte line and a 32-byte reply over pipes. Prints round trips a second. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TRIPS = 200000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(void) {
    int there[2], back[2];
    char buffer[4096] = {0};
    if (pipe(there) || pipe(back)) return 1;
    if (fork() == 0) {
        close(there[1]);
        while (read(there[0], buffer, sizeof buffer) > 0)
            if (write(back[1], buffer, 32) != 32) return 1;
        return 0;
    }
    double began = now();
    for (int trip = 0; trip < TRIPS; trip++)
        if (write(there[1], buffer, 283) != 283 || read(back[0], buffer, sizeof buffer) != 32) return 1;
    printf("%f\n", TRIPS / (now() - began));
    return 0;
}
