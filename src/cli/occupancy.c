/* `cuchk occupancy`: which blocks fit on an architecture, and how full they make it. */
#include "rules/occupancy.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/support.h"
#include "rules/architectures.h"

static const char help[] =
    "usage: cuchk occupancy --sm ARCH --regs N [--shared BYTES] [--block THREADS] [--json]\n"
    "\n"
    "Says whether a block fits and what limits it, and draws occupancy by block size. Needs no GPU.\n"
    "\n"
    "  --sm ARCH        86, 8.6 or sm_86; the first GPU here if left out\n"
    "  --regs N         registers per thread, 0 to 255, as `nvcc --resource-usage` prints them\n"
    "  --shared BYTES   fixed plus dynamic shared memory per block, such as 4096 or 48K\n"
    "  --block THREADS  the block to judge, such as 256 or 16x16\n"
    "  --json           print one JSON object\n";

enum { MOST_REGISTERS = 255, LARGEST_NUMBER = 1 << 30, CHART_ROWS = 12, THREADS_PER_LABEL = 128 };

typedef struct question {
    cuchk_device_info device;
    int registers;
    size_t shared_bytes;
    int axes[3];
    int threads; /* 0 if no block was named */
} question;

static const char *const limit_names[] = {[CUCHK_LIMIT_THREADS] = "threads",
                                          [CUCHK_LIMIT_BLOCKS] = "blocks",
                                          [CUCHK_LIMIT_REGISTERS] = "registers",
                                          [CUCHK_LIMIT_SHARED] = "shared memory"};

/* Reads digits and moves past them. Yields -1 if there are none, or too many. */
static long long read_number(const char **text) {
    if (!isdigit((unsigned char)**text)) return -1;
    char *rest;
    long long value = strtoll(*text, &rest, 10);
    *text = rest;
    return value <= LARGEST_NUMBER ? value : -1;
}

static int parse_registers(const char *text) {
    const char *rest = text;
    long long registers = read_number(&rest);
    if (registers < 0 || registers > MOST_REGISTERS || *rest)
        cli_die(EX_USAGE, "--regs takes registers per thread, from 0 to %d, not `%s`", MOST_REGISTERS, text);
    return (int)registers;
}

static size_t parse_shared(const char *text) {
    const char *unit = text;
    long long bytes = read_number(&unit);
    bool in_kib = strcasecmp(unit, "K") == 0 || strcasecmp(unit, "KB") == 0 || strcasecmp(unit, "KiB") == 0;
    if (in_kib) bytes *= 1024;
    if (bytes < 0 || bytes > LARGEST_NUMBER || (*unit && !in_kib))
        cli_die(EX_USAGE, "--shared takes bytes up to 2^30, such as 4096 or 48K, not `%s`", text);
    return (size_t)bytes;
}

static void parse_block(question *asked, const char *text) {
    const char *rest = text;
    long long threads = 1;
    asked->axes[1] = asked->axes[2] = 1;
    for (int axis = 0; axis < 3; axis++, rest++) {
        long long extent = read_number(&rest);
        threads *= extent;
        if (threads < 1 || threads > LARGEST_NUMBER) break;
        asked->axes[axis] = (int)extent;
        asked->threads = (int)threads;
        if (!*rest) return;
        if (*rest != 'x' && *rest != ',') break;
    }
    cli_die(EX_USAGE, "--block takes from 1 to 2^30 threads, such as 256 or 16x16, not `%s`", text);
}

static cuchk__occupancy occupancy_with(const question *asked, int threads) {
    return cuchk__occupancy_of(&asked->device, asked->registers, threads, asked->shared_bytes);
}

static bool block_is_too_deep(const question *asked) {
    return asked->axes[2] > asked->device.max_block[2];
}

static cuchk__occupancy occupancy_of_block(const question *asked) {
    return block_is_too_deep(asked) ? (cuchk__occupancy){0, CUCHK_LIMIT_THREADS, 0}
                                    : occupancy_with(asked, asked->threads);
}

static bool shared_fits(const question *asked) {
    return asked->shared_bytes <= asked->device.shared_per_block_opt_in;
}

static int largest_block(const question *asked) {
    return shared_fits(asked) ? cuchk__largest_block_for(&asked->device, asked->registers) : 0;
}

static double best_share(const question *asked) {
    double best = 0;
    for (int threads = largest_block(asked); threads > 0; threads -= asked->device.warp_size) {
        double share = occupancy_with(asked, threads).share;
        if (share > best) best = share;
    }
    return best;
}

static void print_misfit(const question *asked, cuchk_limit limit) {
    const cuchk_device_info *device = &asked->device;
    printf("A block of %d threads does not fit: it is limited by %s.\n", asked->threads, limit_names[limit]);
    if (limit == CUCHK_LIMIT_THREADS)
        printf("  A block has at most %d threads, and at most %d along z.\n", device->max_threads_per_block,
               device->max_block[2]);
    if (limit != CUCHK_LIMIT_REGISTERS) return;
    int plain = asked->registers * asked->threads;
    int charged = cuchk__registers_charged(device, asked->registers, asked->threads);
    printf("  %d registers x %d threads = %d", asked->registers, asked->threads, plain);
    if (charged != plain) printf(", rounded up to %d", charged);
    printf("; a block has %d.\n", device->registers_per_block);
    printf("  Use at most %d threads, or declare the kernel __launch_bounds__(%d), which caps it at %d "
           "registers.\n",
           cuchk__largest_block_for(device, asked->registers), asked->threads,
           cuchk__most_registers_for(device, asked->threads));
}

static void print_block(const question *asked) {
    cuchk__occupancy occupancy = occupancy_of_block(asked);
    if (occupancy.blocks_per_sm == 0) {
        print_misfit(asked, occupancy.limited_by);
        return;
    }
    printf("A block of %d threads fits: %.0f%% occupancy with %d on each multiprocessor, limited by %s.\n",
           asked->threads, 100 * occupancy.share, occupancy.blocks_per_sm, limit_names[occupancy.limited_by]);
    int idle = (asked->device.warp_size - asked->threads % asked->device.warp_size) % asked->device.warp_size;
    if (idle) printf("  Its last warp leaves %d of %d lanes idle.\n", idle, asked->device.warp_size);
}

static char chart_mark(double share, int row) {
    if (row == 1) return share > 0 ? '#' : 'x';
    return share >= (double)row / CHART_ROWS ? '#' : ' ';
}

/* One column for each whole number of warps. */
static void print_chart(const question *asked) {
    int step = asked->device.warp_size, most = asked->device.max_threads_per_block;
    printf("\nOccupancy by threads in a block%s:\n", largest_block(asked) < most ? " (x does not fit)" : "");
    for (int row = CHART_ROWS; row > 0; row--) {
        if (row * 100 % CHART_ROWS == 0)
            printf("%4d%% |", row * 100 / CHART_ROWS);
        else
            printf("      |");
        int blanks = 0;
        for (int threads = step; threads <= most; threads += step) {
            char mark = chart_mark(occupancy_with(asked, threads).share, row);
            blanks += 2;
            if (mark == ' ') continue;
            printf("%*c", blanks, mark);
            blanks = 0;
        }
        putchar('\n');
    }
    printf("      +");
    for (int threads = step; threads <= most; threads += step)
        printf(threads % THREADS_PER_LABEL ? "--" : "-+");
    printf("\n        ");
    for (int threads = THREADS_PER_LABEL; threads <= most; threads += THREADS_PER_LABEL)
        printf("%*d", 2 * THREADS_PER_LABEL / step, threads);
    putchar('\n');
}

static void print_best(const question *asked) {
    double best = best_share(asked);
    printf("\nThe best is %.0f%%, with blocks of", 100 * best);
    for (int threads = asked->device.warp_size; threads <= largest_block(asked);
         threads += asked->device.warp_size)
        if (occupancy_with(asked, threads).share == best) printf(" %d", threads);
    printf(" threads.\nThe largest block that fits has %d.\n", largest_block(asked));
}

static void print_text(const question *asked) {
    const cuchk_device_info *device = &asked->device;
    printf("sm_%d, %d registers per thread, %zu bytes of shared memory per block\n", device->sm,
           asked->registers, asked->shared_bytes);
    if (asked->threads) print_block(asked);
    if (!shared_fits(asked)) {
        printf("No block fits: one may have at most %zu bytes of shared memory.\n",
               device->shared_per_block_opt_in);
        return;
    }
    if (asked->shared_bytes > device->shared_per_block)
        printf("Shared memory above %zu bytes must be dynamic and opted in to; CUCHK_LAUNCH does that.\n",
               device->shared_per_block);
    print_chart(asked);
    print_best(asked);
}

static void json_block(const char *key, int threads, cuchk__occupancy occupancy) {
    cli_json_open(key, '{');
    cli_json_integer("threads", threads);
    cli_json_bool("fits", occupancy.blocks_per_sm > 0);
    cli_json_integer("blocks_per_sm", occupancy.blocks_per_sm);
    cli_json_fraction("occupancy", occupancy.share);
    cli_json_string("limited_by", limit_names[occupancy.limited_by]);
    cli_json_close('}');
}

static void print_json(const question *asked) {
    int step = asked->device.warp_size;
    cli_json_open(NULL, '{');
    cli_json_integer("sm", asked->device.sm);
    cli_json_integer("registers", asked->registers);
    cli_json_integer("shared_bytes", (long long)asked->shared_bytes);
    if (asked->threads) json_block("block", asked->threads, occupancy_of_block(asked));
    cli_json_integer("largest_block", largest_block(asked));
    cli_json_fraction("best_occupancy", best_share(asked));
    cli_json_open("by_block_size", '[');
    for (int threads = step; threads <= asked->device.max_threads_per_block; threads += step)
        json_block(NULL, threads, occupancy_with(asked, threads));
    cli_json_close(']');
    cli_json_close('}');
}

int cli_occupancy(int argc, char **argv) {
    static const struct option options[] = {{"sm", required_argument, NULL, 'a'},
                                            {"regs", required_argument, NULL, 'r'},
                                            {"shared", required_argument, NULL, 's'},
                                            {"block", required_argument, NULL, 'b'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    question asked = {.registers = -1};
    bool json = false;
    for (int option; (option = cli_next_option(argc, argv, options, 0, help)) != -1;) {
        if (option == 'a') cuchk__architecture_limits(cli_parse_sm(optarg), &asked.device);
        if (option == 'r') asked.registers = parse_registers(optarg);
        if (option == 's') asked.shared_bytes = parse_shared(optarg);
        if (option == 'b') parse_block(&asked, optarg);
        if (option == 'j') json = true;
    }
    if (asked.registers < 0)
        cli_die(EX_USAGE, "--regs is missing, as in `cuchk occupancy --sm 86 --regs 80`\n"
                          "  help: `nvcc --resource-usage` prints the registers of each kernel");
    if (!asked.device.sm && CUCHK_TRY(cuchk_device_query(0, &asked.device)) != cudaSuccess)
        cli_die(EX_USAGE, "there is no GPU to ask here; name an architecture, as in `--sm 86`");
    if (json)
        print_json(&asked);
    else
        print_text(&asked);
    return EX_OK;
}
