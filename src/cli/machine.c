#include "cli/machine.h"

#include <stdlib.h>
#include <string.h>

#include "cli/process.h"
#include "cli/support.h"
#include "rules/architectures.h"

static void examine_toolkit(cli_machine *machine) {
    machine->nvcc = cli_find_program("nvcc", getenv("PATH"));
    if (!machine->nvcc) return;
    char *banner;
    int code = cli_capture((char *[]){machine->nvcc, "--version", NULL}, &banner);
    char *release = strstr(banner, "release ");
    if (code == 0 && release) {
        long major = strtol(release + strlen("release "), &release, 10);
        long minor = *release == '.' ? strtol(release + 1, NULL, 10) : 0;
        machine->toolkit_version = (int)(major * 1000 + minor * 10);
        cli_capture((char *[]){machine->nvcc, "--list-gpu-code", NULL}, &machine->nvcc_targets);
    }
    free(banner);
}

static cudaError_t query_gpus(cli_machine *machine) {
    int count = 0;
    cudaError_t status = CUCHK(cudaGetDeviceCount(&count));
    if (status != cudaSuccess) return status;
    machine->gpus = cli_allocated(calloc((size_t)count + 1, sizeof *machine->gpus));
    /* Asking for device 0 even if there is none gets the library to say why. */
    do status = cuchk_device_query(machine->gpu_count, &machine->gpus[machine->gpu_count]);
    while (status == cudaSuccess && ++machine->gpu_count < count);
    return status;
}

/* The report without what it says of this file and its build, which the reader would take for their own. */
static char *about_the_machine(const cuchk_report *report) {
    char *lines = cli_format("%s", report->text), *rest = lines;
    char *buffer = cli_allocated(malloc(strlen(lines) + 1));
    cuchk__text text = cuchk__text_in(buffer, strlen(lines) + 1);
    cuchk__append(&text, "%s", report->message);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, " was built ")) continue;
        if (cli_starts_with(line, "  note: ") || cli_starts_with(line, "  help: "))
            cuchk__append(&text, "\n%s", line);
    }
    free(lines);
    return buffer;
}

cli_machine cli_examine_machine(void) {
    cli_machine machine = {0};
    examine_toolkit(&machine);
    unsetenv("CUCHK_OPTIONS"); /* meant for the user's programs, and `ignore` could hide the diagnosis */
    if (cudaDriverGetVersion(&machine.driver_version) != cudaSuccess) machine.driver_version = 0;
    if (CUCHK_TRY(query_gpus(&machine)) != cudaSuccess) {
        const cuchk_report *report = cuchk_last_report();
        machine.failure_id = cli_format("%s", report->id);
        machine.failure_text = about_the_machine(report);
    }
    return machine;
}

void cli_free_machine(cli_machine *machine) {
    free(machine->nvcc);
    free(machine->nvcc_targets);
    free(machine->gpus);
    free(machine->failure_id);
    free(machine->failure_text);
}

int cli_target_for(const cli_machine *machine, int gpu_sm) {
    /* nvcc is asked first, since it may be newer than cuchk's tables. */
    char line[32];
    snprintf(line, sizeof line, "sm_%d\n", gpu_sm);
    if (machine->nvcc_targets && strstr(machine->nvcc_targets, line)) return gpu_sm;
    return cuchk__best_target(machine->toolkit_version ? machine->toolkit_version : CUDART_VERSION, gpu_sm);
}

/* The least target above `after` that some GPU needs; 0 if there is none. */
static int next_target(const cli_machine *machine, int after) {
    int next = 0;
    for (int i = 0; i < machine->gpu_count; i++) {
        int target = cli_target_for(machine, machine->gpus[i].sm);
        if (target > after && (!next || target < next)) next = target;
    }
    return next;
}

char *cli_arch_flags(const cli_machine *machine) {
    int target = next_target(machine, 0);
    if (!target) return NULL;
    if (!next_target(machine, target)) return cli_format("-arch=sm_%d", target);
    char *flags = cli_format("%s", "");
    for (int next; target; target = next) {
        next = next_target(machine, target);
        char *longer = next ? cli_format("%s-gencode=arch=compute_%d,code=sm_%d ", flags, target, target)
                            : cli_format("%s-gencode=arch=compute_%d,code=sm_%d "
                                         "-gencode=arch=compute_%d,code=compute_%d",
                                         flags, target, target, target, target);
        free(flags);
        flags = longer;
    }
    return flags;
}
