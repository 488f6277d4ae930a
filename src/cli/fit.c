#include "cli/fit.h"

#include <stdlib.h>

#include "cli/support.h"
#include "report/diagnostics.h"

static int major_of(int cuda_version) {
    return cuda_version / 1000;
}

static cuchk__phrase toolkit_for(int sm) {
    int first = cuchk__first_toolkit_for(sm);
    return first ? cuchk__say("CUDA %s or newer", cuchk__version_text(first).text)
                 : cuchk__say("a recent toolkit");
}

/* Toolkits drop architectures only with a new major version. */
static int last_major_for(int sm, int toolkit_version) {
    int major = major_of(toolkit_version);
    while (major > 0 && cuchk__best_target(major * 1000 + 990, sm) == 0) major--;
    return major;
}

void cli_judge_driver(const cli_machine *machine, cli_findings *findings) {
    if (machine->failure_id)
        cli_add_finding(findings, EX_UNAVAILABLE, machine->failure_id,
                        cli_format("%s", machine->failure_text));
}

static void judge_target(const cli_machine *machine, const cuchk_device_info *gpu, cli_findings *findings) {
    int toolkit = machine->toolkit_version ? machine->toolkit_version : CUDART_VERSION;
    int target = cli_target_for(machine, gpu->sm);
    if (!target) {
        cli_add_finding(findings, EX_UNAVAILABLE, cuchk__id_text(CUCHK__ARCH_MISMATCH),
                        cli_format("CUDA %s no longer compiles for %s (sm_%d)\n  help: use a CUDA %d toolkit",
                                   cuchk__version_text(toolkit).text, gpu->name, gpu->sm,
                                   last_major_for(gpu->sm, toolkit)));
        return;
    }
    if (cuchk__code_runs_on((cuchk__code){.sm = target}, gpu->sm)) return;
    /* A driver that knows the GPU is newer than a toolkit that does not, so it can read the PTX. */
    cli_add_finding(findings, EX_OK, NULL,
                    cli_format("CUDA %s is older than %s (sm_%d)\n"
                               "  note: programs work, but the driver must first compile their sm_%d PTX\n"
                               "  help: %s compiles for this GPU directly",
                               cuchk__version_text(toolkit).text, gpu->name, gpu->sm, target,
                               toolkit_for(gpu->sm).text));
}

void cli_judge_targets(const cli_machine *machine, cli_findings *findings) {
    for (int i = 0; i < machine->gpu_count; i++) judge_target(machine, &machine->gpus[i], findings);
}

static void judge_toolkit_against_driver(int toolkit, int driver, cli_findings *findings) {
    if (major_of(toolkit) > major_of(driver))
        cli_add_finding(findings, EX_UNAVAILABLE, cuchk__id_text(CUCHK__DRIVER_TOO_OLD),
                        cli_format("nvcc is CUDA %s, but the driver supports only CUDA %s\n"
                                   "  help: install %s, or use a CUDA %d toolkit",
                                   cuchk__version_text(toolkit).text, cuchk__version_text(driver).text,
                                   cuchk__driver_for(toolkit).text, major_of(driver)));
    else if (toolkit > driver)
        cli_add_finding(findings, EX_OK, cuchk__id_text(CUCHK__PTX_TOO_NEW),
                        cli_format("nvcc is CUDA %s, whose PTX a driver for CUDA %s may not read\n"
                                   "  help: always compile with the flag from `cuchk arch`, or install %s",
                                   cuchk__version_text(toolkit).text, cuchk__version_text(driver).text,
                                   cuchk__driver_for(toolkit).text));
}

void cli_judge_toolkit(const cli_machine *machine, cli_findings *findings) {
    int toolkit = machine->toolkit_version;
    if (!toolkit) {
        cli_add_finding(
            findings, EX_UNAVAILABLE, NULL,
            machine->nvcc
                ? cli_format("`%s --version` fails\n  help: reinstall the CUDA toolkit", machine->nvcc)
                : cli_format("nvcc is not on PATH\n  help: install the CUDA toolkit, or add "
                             "its bin folder, usually /usr/local/cuda/bin, to PATH"));
        return;
    }
    /* Where CUDA does not start, the driver has been reported already. */
    if (!machine->failure_id) judge_toolkit_against_driver(toolkit, machine->driver_version, findings);
    if (major_of(toolkit) != major_of(CUDART_VERSION))
        cli_add_finding(findings, EX_OK, cuchk__id_text(CUCHK__VERSION_MISMATCH),
                        cli_format("nvcc is CUDA %s, but cuchk was built with CUDA %s\n"
                                   "  help: rebuild cuchk with this toolkit before linking programs with it",
                                   cuchk__version_text(toolkit).text,
                                   cuchk__version_text(CUDART_VERSION).text));
}

static cli_fit fit_of_image(const cli_image *image, int gpu_sm, int driver_version) {
    if (!cuchk__code_runs_on(image->code, gpu_sm)) return CLI_FIT_NONE;
    if (!image->code.is_ptx) return CLI_FIT_MACHINE_CODE;
    return driver_version && image->cuda_version > driver_version ? CLI_FIT_PTX_TOO_NEW : CLI_FIT_PTX;
}

/* The kernel's image that serves the GPU best. */
static const cli_image *best_image(const cli_binary *binary, const cli_kernel *kernel, int gpu_sm,
                                   int driver_version) {
    const cli_image *best = NULL;
    for (size_t i = 0; i < binary->image_count; i++) {
        const cli_image *image = &binary->images[i];
        if (!(kernel->images >> i & 1)) continue;
        if (!best || fit_of_image(image, gpu_sm, driver_version) > fit_of_image(best, gpu_sm, driver_version))
            best = image;
    }
    return best;
}

cli_fit cli_judge_binary(const cli_binary *binary, const cuchk_device_info *gpu, int driver_version,
                         cli_findings *findings) {
    cli_fit worst = CLI_FIT_MACHINE_CODE;
    size_t first = 0, count = 0;
    int needed_version = 0;
    for (size_t i = 0; i < binary->kernel_count; i++) {
        const cli_image *image = best_image(binary, &binary->kernels[i], gpu->sm, driver_version);
        cli_fit fit = fit_of_image(image, gpu->sm, driver_version);
        if (fit < worst) worst = fit, first = i, count = 0;
        if (fit == worst) count++;
        if (fit == CLI_FIT_PTX_TOO_NEW && image->cuda_version > needed_version)
            needed_version = image->cuda_version;
    }
    if (worst >= CLI_FIT_PTX) return worst;

    char *kernel = cli_demangle(binary->kernels[first].name);
    if (worst == CLI_FIT_NONE)
        cli_add_finding(findings, EX_SOFTWARE, cuchk__id_text(CUCHK__ARCH_MISMATCH),
                        cli_format("no code for %s in %zu of %zu kernels, such as `%s`\n"
                                   "  help: compile every .cu file with -arch=sm_%d (%s)",
                                   gpu->name, count, binary->kernel_count, kernel, gpu->sm,
                                   toolkit_for(gpu->sm).text));
    else
        cli_add_finding(findings, EX_SOFTWARE, cuchk__id_text(CUCHK__PTX_TOO_NEW),
                        cli_format("only PTX from CUDA %s for %s in %zu of %zu kernels, such as `%s`\n"
                                   "  note: the driver reads PTX up to CUDA %s\n"
                                   "  help: compile every .cu file with -arch=sm_%d, or install %s",
                                   cuchk__version_text(needed_version).text, gpu->name, count,
                                   binary->kernel_count, kernel, cuchk__version_text(driver_version).text,
                                   gpu->sm, cuchk__driver_for(needed_version).text));
    free(kernel);
    return worst;
}
