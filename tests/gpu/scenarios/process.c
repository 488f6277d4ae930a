#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 40, MOST_OUTPUT = 1 << 15, EXIT_NOT_STARTED = 127 };

typedef struct child {
    pid_t id;
    process *owner;
    FILE *out, *err, *json;
    char json_path[32];
} child;

static void demand(bool holds, const char *action) {
    if (holds) return;
    perror(action);
    exit(EXIT_FAILURE);
}

static void become_scenario(const child *self) {
    const expectation *expected = self->owner->expected;
    const struct rlimit no_core_file = {0, 0};
    char options[256];
    snprintf(options, sizeof options, "json=%s%s%s", self->json_path, expected->options ? "," : "",
             expected->options ? expected->options : "");
    setenv("CUCHK_OPTIONS", options, 1);
    if (expected->hides_gpus) setenv("CUDA_VISIBLE_DEVICES", "", 1);
    dup2(fileno(self->out), STDOUT_FILENO);
    dup2(fileno(self->err), STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &no_core_file);
    alarm(TIME_LIMIT_SECONDS);
    execl(self->owner->program, self->owner->program, expected->scenario, (char *)NULL);
    perror(self->owner->program);
    _exit(EXIT_NOT_STARTED);
}

static child start(process *owner) {
    child started = {0, owner, tmpfile(), tmpfile(), NULL, "/tmp/cuchk-test-XXXXXX"};
    const int json_file = mkstemp(started.json_path);
    if (json_file >= 0) started.json = fdopen(json_file, "r");
    demand(started.out && started.err && started.json, "making a temporary file");
    started.id = fork();
    demand(started.id >= 0, "fork");
    if (started.id == 0) become_scenario(&started);
    return started;
}

static char *take_text(FILE *file) {
    char *text = calloc(MOST_OUTPUT + 1, 1);
    demand(text && pread(fileno(file), text, MOST_OUTPUT, 0) >= 0, "reading a scenario's output");
    fclose(file);
    return text;
}

static void finish(const child *done) {
    int status = 0;
    demand(waitpid(done->id, &status, 0) == done->id, "waitpid");
    done->owner->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    done->owner->out = take_text(done->out);
    done->owner->err = take_text(done->err);
    done->owner->json = take_text(done->json);
    unlink(done->json_path);
}

void run_processes(process *processes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const child running = start(&processes[i]);
        finish(&running);
    }
}
