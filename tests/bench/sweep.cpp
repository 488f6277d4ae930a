#include "sweep.hpp"
#include "gpu_timing.hpp"

#include <numeric>
#include <set>

namespace {

// Above this, one launch is long enough to time, and tiny blocks and grids are hopeless.
constexpr long long large = 1LL << 22;

std::vector<dim3> blocks_for(const Job &job) {
    if (job.kernel.rank == 2)
        return {{8, 8}, {16, 16}, {32, 4}, {32, 8}, {32, 32}, {64, 4}, {64, 8}, {128, 1}, {256, 1}, {256, 4}};
    if (job.n > large) return {64, 128, 256, 512, 1024};
    return {32, 64, 128, 256, 512, 1024};
}

// Grids by the elements that a thread gets, and by the waves of resident blocks.
std::vector<Shape> shapes_for(const Job &job) {
    cuchk_device_info device;
    cuchk_device_query(CUCHK_CURRENT_DEVICE, &device);
    const int most_threads = job.attributes().maxThreadsPerBlock;
    std::vector<Shape> shapes;
    for (dim3 block : blocks_for(job)) {
        const long long threads = 1LL * block.x * block.y;
        if (threads > most_threads) continue;
        const long long wave = 1LL * job.blocks_per_sm(block) * device.sm_count;
        std::vector<long long> counts{wave / 2, wave, 2 * wave, 4 * wave, 8 * wave, 16 * wave};
        for (int each : {1, 2, 4, 8, 16, 32}) counts.push_back(job.n / (threads * each));
        counts.push_back(job.n > large ? 64 * wave : device.sm_count);

        std::set<unsigned> seen;
        for (long long count : counts) {
            const Shape shape = job.shape_of(block, count);
            if (seen.insert(shape.grid.x * shape.grid.y).second) shapes.push_back(shape);
        }
    }
    return shapes;
}

} // namespace

void write_point(std::FILE *file, const char *source, const Job &job, Shape shape, double microseconds) {
    if (file == nullptr) return;
    if (std::ftell(file) == 0)
        std::fputs(
            "source,kernel,n,width,height,registers,static_shared,element_sizes,block_x,block_y,grid_x,"
            "grid_y,blocks_per_sm,microseconds\n",
            file);
    std::string sizes;
    for (const cuchk_param &param : job.kernel.params)
        if (param.kind == CUCHK_PARAM_POINTER)
            sizes += (sizes.empty() ? "" : " ") + std::to_string(param.element_size);
    const cudaFuncAttributes facts = job.attributes();
    std::fprintf(file, "%s,%s,%lld,%lld,%lld,%d,%zu,%s,%u,%u,%u,%u,%d,%.3f\n", source, job.kernel.name, job.n,
                 job.width, job.height, facts.numRegs, facts.sharedSizeBytes, sizes.c_str(), shape.block.x,
                 shape.block.y, shape.grid.x, shape.grid.y, job.blocks_per_sm(shape.block), microseconds);
}

std::vector<Shape> sweep(const Job &job, std::FILE *file) {
    const std::vector<Shape> shapes = shapes_for(job);
    std::vector<Work> launches(shapes.size());
    for (size_t i = 0; i < shapes.size(); i++) launches[i] = job.raw_launch(shapes[i]);
    const std::vector<double> times = race_on_gpu(launches, job.n, job.n > 4 * large ? 1 : 3);
    for (size_t i = 0; i < shapes.size(); i++) write_point(file, "sweep", job, shapes[i], times[i]);

    std::vector<size_t> order(shapes.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return times[a] < times[b]; });
    std::vector<Shape> ranked(shapes.size());
    for (size_t i = 0; i < shapes.size(); i++) ranked[i] = shapes[order[i]];
    return ranked;
}
