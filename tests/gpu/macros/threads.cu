/* Many threads allocate, launch, fail and recover at once. Check's assertions stay on the main thread. */
#include "fixtures.cuh"

#include <cstring>
#include <cuchk.h>
#include <string>
#include <thread>

namespace {

constexpr int THREADS = 32, ROUNDS = 6;

/* Whether the thread got its own report rather than another's: only that has `number` in it. */
bool failed_with(cudaError_t status, const char *id, size_t number) {
    const cuchk_report *report = cuchk_last_report();
    return status != cudaSuccess && report && std::strcmp(report->id, id) == 0 &&
           std::strstr(report->text, std::to_string(number).c_str());
}

/* Returns what went wrong, or nothing. */
std::string work_once(size_t n, cudaStream_t stream) {
    const cuchk_shape shape = cuchk_stream(cuchk_strided(n), stream);
    const cuchk_shape too_wide = cuchk_stream(cuchk_exact(1, n), stream);
    const char start = static_cast<char>(n % 100);
    std::vector<char> host(n);
    char *p = nullptr;
    std::string problems;

    CUCHK_ALLOC(&p, n);
    CUCHK_FILL_ASYNC(p, start, n, stream);
    if (!failed_with(CUCHK_TRY(CUCHK_LAUNCH(increment<char>, too_wide, p, n)), "block-too-large", n))
        problems += "no block-too-large of its own; ";
    CUCHK_LAUNCH(increment<char>, shape, p, n);
    if (!failed_with(CUCHK_TRY(CUCHK_FILL_ASYNC(p, 0, n + 1, stream)), "copy-overflow", n))
        problems += "no copy-overflow of its own; ";
    CUCHK_LAUNCH(increment<char>, cuchk_tuned(shape), p, n);
    CUCHK_COPY_ASYNC(host.data(), p, n, stream);
    CUCHK_SYNC_STREAM(stream);
    CUCHK_FREE(p);
    if (host != std::vector<char>(n, static_cast<char>(start + 2))) problems += "a wrong result; ";
    return problems;
}

void work(int worker, std::string *problems) {
    cudaStream_t stream = nullptr;
    if (cuchk_last_report()) *problems += "began with another thread's report; ";
    CUCHK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int i = 0; i < ROUNDS; i++) *problems += work_once(30000 + 101 * worker + i, stream);
    CUCHK(cudaStreamDestroy(stream));
}

} // namespace

GPU_TEST(threads_fail_and_recover_independently) {
    std::string problems[THREADS];
    std::thread workers[THREADS];
    for (int i = 0; i < THREADS; i++) workers[i] = std::thread(work, i, &problems[i]);
    for (std::thread &worker : workers) worker.join();
    EXPECT_SILENCE();
    for (const std::string &problem : problems) ck_assert_str_eq(problem.c_str(), "");
}

/* A thread has no current context until its first runtime call makes one current. */
GPU_TEST(each_call_may_be_the_first_of_its_thread) {
    int *p = nullptr;
    std::thread([&] { CUCHK_ALLOC(&p, 100); }).join();
    std::thread([&] { CUCHK_FILL(p, 70000, 100); }).join();
    std::thread([&] { CUCHK_LAUNCH(increment<int>, cuchk_cover(100), p, 100); }).join();
    std::thread([&] { CUCHK_SYNC(); }).join();
    EXPECT_SILENCE();
    EXPECT_ALL(p, 100, 70001);
    std::thread([&] { CUCHK_FILL(p, 0, 101); }).join();
    EXPECT_REPORT_ABOVE("copy-overflow", "400; 404");
    std::thread([&] { CUCHK_FREE(p); }).join();
    ck_assert_ptr_null(p);
}
