/* Many threads that allocate, launch, fail and recover at once. */
#include "kernels.h"

enum { ROUNDS = 20, LENGTH = 32 };
static _Thread_local int handled;

static void count_report(const cuchk_report *report, void *unused) {
    (void)unused;
    EXPECT_THAT(strcmp(report->id, "block-too-large") == 0, "%s", report->text);
    handled++;
}

static void run_round(float value, cudaStream_t stream) {
    float *in = NEW_FLOATS(LENGTH), *out, *too_much, host[LENGTH + 1];
    OK(CUCHK_ALLOC_ASYNC(&out, LENGTH, stream));
    OK(CUCHK_FILL_ASYNC(in, value, LENGTH, stream));
    EXPECT(CUCHK_TRY(CUCHK_ALLOC(&too_much, (size_t)1 << 40)) == cudaErrorMemoryAllocation);
    EXPECT(strcmp(cuchk_last_report()->id, "out-of-memory") == 0);
    EXPECT(LAUNCH_IDLE(cuchk_exact(1, 2000)) == cudaErrorInvalidValue);
    OK(LAUNCH(twice, cuchk_tuned(cuchk_stream(cuchk_strided(1 << 20), stream)), out, in, LENGTH));
    EXPECT(CUCHK_TRY(CUCHK_COPY(host, in, LENGTH + 1)) == cudaErrorInvalidValue);
    OK(CUCHK_COPY_ASYNC(host, out, LENGTH, stream));
    OK(CUCHK_SYNC_STREAM(stream));
    EXPECT(host[0] == 2 * value && host[LENGTH - 1] == 2 * value);
    OK(CUCHK_FREE_ASYNC(out, stream));
    OK(CUCHK_FREE(in));
}

static void work(int number) {
    OK(CUCHK(cudaSetDevice(number % 2)));
    cudaStream_t stream = number % 3 ? new_stream(cudaStreamNonBlocking) : cudaStreamPerThread;
    for (int round = 0; round < ROUNDS; round++) run_round((float)(number * ROUNDS + round), stream);
    EXPECT(handled == ROUNDS);
}

TEST_EACH(threads_keep_their_failures_to_themselves, 3) {
    static const char *const modes[] = {"", "guard", "guard=canary,sync"};
    standin.device_count = 2;
    setenv("CUCHK_OPTIONS", modes[_i], 1);
    cuchk_set_handler(count_report, NULL);
    run_threads(work);
    EXPECT(standin_seen.launches == (size_t)THREADS * ROUNDS && (_i > 0 || standin_seen.device_bytes == 0));
}

static void meet_a_fault(int number) {
    LAUNCH(trap, cuchk_cover(1 + number), NULL, NULL, cudaErrorLaunchFailure);
    CUCHK_SYNC();
}

static void fault_in_every_thread(void) {
    run_threads(meet_a_fault);
}

TEST(a_fault_that_all_threads_meet_is_said_once) {
    EXPECT(occurrences(EXPECT_PROGRAM(fault_in_every_thread, "on_error=continue", 0, "[cuchk:kernel-fault]"),
                       "[cuchk:") == 1);
}
