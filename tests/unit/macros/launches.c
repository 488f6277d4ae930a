/* Launches, their arguments, capture and the tuner. */
#include "kernels.h"

static const standin_launch *const last = &standin_seen.last_launch;

TEST(a_launch_runs_later_and_covers_its_count) {
    float *in = NEW_FLOATS(1000), *out = NEW_FLOATS(1000), host[1000];
    OK(CUCHK_FILL(in, 21, 1000));
    size_t waits = standin_seen.waits;
    OK(LAUNCH(twice, cuchk_cover(1000), out, in, 1000));
    EXPECT(standin_seen.waits == waits && volume(last->grid) * volume(last->block) >= 1000);
    OK(CUCHK_COPY(host, out, 1000));
    EXPECT(host[0] == 42 && host[999] == 42);
    OK(LAUNCH_IDLE(cuchk_cover_2d(5, 0)));
    EXPECT(standin_seen.launches == 1);
}

TEST(stream_zero_means_what_the_file_means) {
    static const cuchk_build per_thread = {NULL, 1, NULL};
    OK(LAUNCH_IDLE(cuchk_cover(1)));
    EXPECT(last->stream == cudaStreamLegacy);
    OK(cuchk_launch(KERNEL(idle), (cuchk_shape[]){cuchk_cover(1)}, ARGS(NULL, NULL, 0),
                    (cuchk_site){.build = &per_thread}));
    EXPECT(last->stream == cudaStreamPerThread);
}

TEST(bad_shapes_give_the_value_beside_the_limit) {
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(256, 4096)), "block-too-large", "4096 threads", "limit is 1024",
                 "swapped");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(1, ((dim3){64, 32, 1}))), "block-too-large", "64 x 32 = 2048");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(1, ((dim3){1, 1, 65}))), "block-too-large",
                 "z axis: the limit is 64");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(((dim3){1, 65536, 1}), 1)), "grid-too-large",
                 "y axis: the limit is 65535");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(4294967295u, 1)), "grid-too-large", "as an int that is -1");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(0, 256)), "empty-launch", "0 blocks of 256", "cuchk_ceil_div");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(1, ((dim3){8, 8, 0}))), "empty-launch", "8 x 8 x 0");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_block_size(cuchk_strided(9), 0)), "empty-launch", "0 threads");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(-4, 256)), "size-overflow", "-4 blocks");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_cover(-7)), "size-overflow", "negative: -7");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_shared_bytes(cuchk_cover(1), 300000)), "shared-too-large", "300000",
                 "232448");
    EXPECT_ERROR(cuchk_launch(KERNEL(idle), NULL, NULL, CUCHK_HERE), "null-pointer", "shape");
    EXPECT(standin_seen.launches == 0);
}

TEST(the_kernels_own_limits_are_explained_and_the_fix_works) {
    idle.registers = 80;
    trap.launch_bounds = 128;
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(1, 1024)), "too-many-registers",
                 "80 registers x 1024 threads = 81920", "at most 768", "caps it at 64");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_exact(1, 800)), "too-many-registers", "rounds up to 71680");
    EXPECT_ERROR(LAUNCH(trap, cuchk_exact(1, 256), NULL, NULL, 0), "block-too-large",
                 "__launch_bounds__ allow 128");
    OK(LAUNCH_IDLE(cuchk_one_block()));
    EXPECT(last->block.x == 768 && volume(last->grid) == 1);
}

TEST(large_shared_memory_is_opted_into_again_if_need_be) {
    for (int i = 0; i < 2; i++) {
        OK(LAUNCH_IDLE(cuchk_shared_bytes(cuchk_cover(64), 100000)));
        OK(cudaFuncSetAttribute(&idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1000));
    }
    EXPECT(standin_seen.launches == 2 && last->shared == 100000);
}

TEST(a_cooperative_grid_is_resident) {
    idle.registers = 100;
    OK(LAUNCH_IDLE(cuchk_cooperative(1 << 30)));
    EXPECT(last->is_cooperative && last->grid.x >= 100);
}

TEST(resolving_launches_nothing) {
    cuchk_config config;
    cuchk_shape shape = cuchk_shared_per_thread(cuchk_block_size(cuchk_cover(1000), 256), 400);
    OK(cuchk_resolve(&config, KERNEL(idle), &shape, CUCHK_HERE));
    EXPECT(config.grid.x == 4 && config.block.x == 256 && config.shared_bytes == 102400 &&
           idle.opted_in >= 102400);
    EXPECT(config.blocks_per_sm == 2 && config.limited_by == CUCHK_LIMIT_SHARED && config.occupancy == 0.25);
    shape = cuchk_cover(0);
    OK(cuchk_resolve(&config, KERNEL(idle), &shape, CUCHK_HERE));
    EXPECT(config.grid.x == 0 && standin_seen.launches == 0);
}

TEST(bad_pointer_arguments_warn_once_for_a_line) {
    float host[4], *freed = NEW_FLOATS(4);
    for (int i = 0; i < 3; i++) OK(LAUNCH(idle, cuchk_cover(4), NULL, host, 0));
    TAKE_REPORT("host-pointer", "argument 2 of `idle`");
    OK(LAUNCH(idle, cuchk_cover(4), freed, NULL, 0));
    OK(cuchk_free(freed, CUCHK_HERE));
    EXPECT_WARNING(LAUNCH(idle, cuchk_cover(4), freed, NULL, 0), "freed-pointer", "argument 1", "freed at");
    cuchk_set_options("strict");
    EXPECT_ERROR(LAUNCH(idle, cuchk_cover(4), host, NULL, 0), "host-pointer", "error");
    EXPECT(standin_seen.launches == 5);
}

TEST(legal_pointer_arguments_do_not_warn) {
    standin.devices[0].reads_host_memory = 1;
    float host[4], *floats = NEW_FLOATS(128), *neighbour = NEW_FLOATS(128), *pinned, *managed;
    OK(CUCHK_ALLOC_PINNED(&pinned, 4));
    OK(CUCHK_ALLOC_MANAGED(&managed, 4));
    EXPECT(neighbour == floats + 128);
    OK(CUCHK_FREE(neighbour));
    OK(LAUNCH(idle, cuchk_cover(4), floats + 5, floats + 128, 0));
    OK(LAUNCH(idle, cuchk_cover(4), floats - 1, host, 0));
    OK(LAUNCH(idle, cuchk_cover(4), pinned + 4, managed, 0));
}

TEST(fixed_shared_memory_wants_a_named_block) {
    idle.fixed_shared = 1024;
    EXPECT_WARNING(LAUNCH_IDLE(cuchk_cover(999)), "block-unspecified", "1024 bytes");
    OK(LAUNCH_IDLE(cuchk_block_size(cuchk_cover(999), CUCHK_ANY_BLOCK)));
    OK(LAUNCH_IDLE(cuchk_block_size(cuchk_cover(999), 256)));
}

TEST(advice_speaks_only_when_asked) {
    OK(LAUNCH_IDLE(cuchk_exact(5, 205)));
    cuchk_set_options("advice");
    EXPECT_WARNING(LAUNCH_IDLE(cuchk_exact(5, 205)), "slow-launch", "wastes 19 of its 224",
                   "same 1025 threads");
    EXPECT_WARNING(LAUNCH_IDLE(cuchk_exact(12, 1)), "slow-launch", "most of the GPU");
    EXPECT_WARNING(LAUNCH_IDLE(cuchk_exact(900, ((dim3){10, 10, 1}))), "slow-launch", "32 x 8");
    OK(LAUNCH_IDLE(cuchk_exact(400, 256)));
    OK(LAUNCH_IDLE(cuchk_one_block()));
    OK(LAUNCH_IDLE(cuchk_strided(1 << 20)));
    EXPECT(TAKE_REPORT("shape-chosen", "largest block")->severity == CUCHK_SEVERITY_NOTE);
    TAKE_REPORT("shape-chosen", "occupancy");
}

static const char *const modes[] = {"", "guard", "sync", "guard,sync"};

TEST_EACH(checks_leave_a_capture_intact, COUNT(modes)) {
    cuchk_set_options(modes[_i]);
    double *numbers, host[3];
    OK(CUCHK_ALLOC(&numbers, 3));
    cudaStream_t stream = new_stream(0);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    OK(CUCHK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)));
    OK(CUCHK_FILL_ASYNC(numbers, 0.1, 3, stream));
    OK(LAUNCH(idle, cuchk_tuned(cuchk_stream(cuchk_strided(1 << 20), stream)), (float *)numbers, NULL, 0));
    OK(CUCHK(cudaStreamEndCapture(stream, &graph)));
    OK(CUCHK(cudaGraphInstantiate(&runnable, graph, 0)));
    OK(CUCHK(cudaGraphLaunch(runnable, stream)));
    OK(CUCHK_COPY(host, numbers, 3));
    EXPECT(host[0] == 0.1 && host[2] == 0.1 && standin_seen.events == 0);
}

TEST(illegal_calls_in_a_capture_are_named) {
    cudaStream_t stream = new_stream(0);
    float *floats;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_ERROR(CUCHK_ALLOC(&floats, 1), "capture-violation", "not allowed", "nothing was allocated");
    EXPECT_ERROR(CUCHK_SYNC_STREAM(stream), "capture-violation", "not allowed");
    EXPECT_ERROR(LAUNCH_IDLE(cuchk_cover(1)), "capture-violation", "default stream");
}

static unsigned fastest_block;

static double favour_one_block_size(const standin_launch *launch) {
    return launch->block.x == fastest_block ? 1 : 2;
}

/* The program waits after each launch, or after every eighth. */
TEST_EACH(the_tuner_settles_on_the_fastest_block, 8) {
    fastest_block = 128u << _i % 4;
    idle.milliseconds = favour_one_block_size;
    /* With rarer waits, four launches pass untimed until the first times are in. */
    size_t waits = 0, settled = _i < 4 ? 50 : 53;
    for (size_t i = 1; i <= 70; i++) {
        OK(LAUNCH_IDLE(cuchk_tuned(cuchk_strided((1 << 24) + i))));
        EXPECT_THAT(i < settled || last->block.x == fastest_block, "launch %zu has %u", i, last->block.x);
        if (_i < 4 || i % 8 == 0) waits += CUCHK_SYNC() == cudaSuccess;
    }
    EXPECT(standin_seen.launches == 70 && standin_seen.waits == waits && standin_seen.events == 0);
}

TEST_EACH(the_tuner_settles_when_a_long_queue_delays_its_first_times, 4) {
    fastest_block = 128u << _i;
    idle.milliseconds = favour_one_block_size;
    for (size_t i = 1; i <= 201; i++) {
        OK(LAUNCH_IDLE(cuchk_tuned(cuchk_strided(1 << 24))));
        if (i % 100 == 0) OK(CUCHK_SYNC());
    }
    EXPECT(last->block.x == fastest_block && standin_seen.events == 0);
}

TEST(the_tuner_is_bounded_when_nothing_finishes) {
    for (int i = 0; i < 120; i++) OK(LAUNCH_IDLE(cuchk_tuned(cuchk_cover(1 << 20))));
    EXPECT(standin_seen.events <= 100 && standin_seen.waits == 0);
}

TEST_EACH(the_edges_of_a_live_buffer_are_not_its_freed_neighbours, 2) {
    cuchk_set_options(_i ? "guard=canary" : "");
    float *before = NEW_FLOATS(128), *data = NEW_FLOATS(128), *after = NEW_FLOATS(128);
    EXPECT(_i || (data == before + 128 && after == data + 128));
    OK(LAUNCH(idle, cuchk_cover(1), before, after, 0));
    OK(cuchk_free(before, CUCHK_HERE));
    OK(cuchk_free(after, CUCHK_HERE));
    OK(LAUNCH(idle, cuchk_cover(1), data + 128, data - 1, 0));
    EXPECT_WARNING(LAUNCH(idle, cuchk_cover(1), data, after + 1, 0), "freed-pointer", "argument 2");
}
