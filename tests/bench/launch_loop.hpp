// Batches of tiny launches, whose time is all the host's.
#ifndef CUCHK_BENCH_LAUNCH_LOOP_HPP
#define CUCHK_BENCH_LAUNCH_LOOP_HPP

// Few enough that the launch queue never fills.
constexpr int calls_per_batch = 100;
constexpr int batches = 101;
constexpr int launch_threads = 256;

// A batch of <<<>>> launches of `out[i] = a[i] + b[i]`. launch_loop.cu is built once under each name.
void launch_batch(float *out, const float *a, const float *b);
void launch_batch_unwrapped(float *out, const float *a, const float *b);

#endif
