/* Keeps process ids wrapping, and takes freed ids with processes that notice any signal.
 * Each bystander leads a process group, so that a signal to a stale group id hits it too.
 * This ends when its input does, and fails if a bystander was hit or the ids never wrapped. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 40, LIFE_SECONDS = 2, PAUSE_MS = 50 };

static void on_signal(int number) { _exit(number); }

static void stand_by(void) {
    setsid();
    for (int number = 1; number < 32; number++) signal(number, on_signal);
    sleep(LIFE_SECONDS);
    _exit(0);
}

int main(void) {
    struct pollfd input = {0, POLLIN, 0};
    int living = 0, started = 0, wraps = 0, hit = 0, is_over = 0, status;
    pid_t last = 0, pid;
    while (!is_over || living) {
        is_over = poll(&input, !is_over, PAUSE_MS) > 0 || is_over;
        if (!is_over && living < AT_ONCE && (pid = fork()) >= 0) {
            if (pid == 0) stand_by();
            living++, started++, wraps += pid < last, last = pid;
        }
        while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
            if (status) hit++, printf("bystander %d was hit: status %#x\n", pid, status);
            if (WIFSTOPPED(status)) kill(pid, SIGKILL);
            else living--;
        }
    }
    printf("%d bystanders, %d wraps of the process ids, %d hit\n", started, wraps, hit);
    return hit || !wraps;
}
