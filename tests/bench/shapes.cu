// cuchk's launch shapes, and the usual ones, against the best of a sweep.
#include "applied.hpp"
#include "gpu_timing.hpp"
#include "held_out.hpp"
#include "results.hpp"
#include "sections.hpp"
#include "sweep.hpp"

namespace {

const char *const choosers[] = {"cuchk_strided", "cuchk_tuned after 50 launches",
                                "cudaOccupancyMaxPotentialBlockSize", "256 threads, one element each"};

dim3 block_of(const Job &job, unsigned threads) {
    return job.kernel.rank == 1 ? dim3(threads) : dim3(32, threads / 32);
}

Shape nvidia_shape(const Job &job) {
    int blocks = 0, threads = 0;
    CUCHK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, job.kernel.function));
    return job.shape_of(block_of(job, threads), blocks);
}

// Waits now and then, as programs do. Under capture the tuner then keeps to the best shape it knows.
void train(const Work &tuned_launch) {
    for (int launch = 1; launch <= 50; launch++) {
        tuned_launch();
        if (launch % 5 == 0) CUCHK_SYNC();
    }
}

void compare(const Job &job, const Job &reference, const Arrays &arrays, const char *against,
             std::FILE *file) {
    const std::vector<Shape> ranked = sweep(job, file);
    const Shape habit = job.shape_of(block_of(job, 256), job.n), nvidia = nvidia_shape(job);
    const Work strided = job.checked_launch(job.strided()),
               tuned = job.checked_launch(cuchk_tuned(job.strided()));
    train(tuned);

    // The sweep's leaders run again, so that a lucky timing does not set the bar.
    const std::vector<double> times =
        race_on_gpu({strided, tuned, job.raw_launch(nvidia), job.raw_launch(habit), job.raw_launch(ranked[2]),
                     job.raw_launch(ranked[1]), job.raw_launch(ranked[0])},
                    job.n, job.n > 1 << 24 ? 3 : 7);
    const double best = std::min({times[4], times[5], times[6]});
    arrays.expect_same_output(job.kernel.name, job.output_bytes(),
                              {reference.raw_launch(habit), strided, tuned, job.raw_launch(ranked[0])});

    for (size_t who = 0; who < std::size(choosers); who++)
        record({choosers[who], against}, job.kernel.name, job.n, times[who], best);
    write_point(file, "cuchk_strided", job, job.resolve(job.strided()), times[0]);
    write_point(file, "nvidia", job, nvidia, times[2]);
}

void compare_all(const std::vector<Workload> &workloads, const char *against, const Settings &settings) {
    const Arrays arrays(settings.largest());
    for (const Workload &workload : workloads)
        for (long long n : settings.sizes(2))
            compare(Job(workload.with_cuchk, n, arrays), Job(workload.by_hand[0], n, arrays), arrays, against,
                    settings.sweep_file);
}

} // namespace

void measure_shapes(const Settings &settings) {
    compare_all(held_out_workloads(), "best of a sweep, held out", settings);
}

void measure_fitted_shapes(const Settings &settings) {
    for (const std::vector<Workload> &workloads : {common_workloads(), applied_workloads()})
        compare_all(workloads, "best of a sweep, fitted", settings);
}
