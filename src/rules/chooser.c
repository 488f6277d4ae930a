#include "rules/chooser.h"

#include <string.h>

#include "rules/sizes.h"

enum { WARP_THREADS = 32, USUAL_BLOCK = 256, VECTOR_BYTES = 16 };

bool cuchk__block_is_fixed(const cuchk_shape *shape) {
    if (!(shape->cuchk_detail_flags & CUCHK_DETAIL_BLOCK_GIVEN)) return false;
    return shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT ||
           shape->cuchk_detail_block.axis[0] != CUCHK_ANY_BLOCK;
}

bool cuchk__check_shape(const cuchk_shape *shape, cuchk__finding *finding) {
    for (int axis = 0; axis < 3 && shape->cuchk_detail_kind != CUCHK_DETAIL_EXACT; axis++)
        if (cuchk__check_size("count", shape->cuchk_detail_count.axis[axis], 1, finding)) return true;
    return cuchk__check_size("size of shared memory", shape->cuchk_detail_shared_bytes, 1, finding) ||
           cuchk__check_size("size of shared memory per thread", shape->cuchk_detail_shared_per_thread, 1024,
                             finding);
}

bool cuchk__shape_is_empty(const cuchk_shape *shape) {
    return shape->cuchk_detail_kind != CUCHK_DETAIL_EXACT &&
           cuchk__volume(shape->cuchk_detail_count.axis) == 0;
}

static size_t dynamic_shared_for(const cuchk_shape *shape, size_t threads) {
    return cuchk__plus(shape->cuchk_detail_shared_bytes,
                       cuchk__times(shape->cuchk_detail_shared_per_thread, threads));
}

static size_t power_of_two_below(size_t limit) {
    size_t power = 1;
    while (power <= limit / 2) power *= 2;
    return power;
}

static size_t power_of_two_above(size_t count, size_t limit) {
    size_t power = 1;
    while (power < count && power < limit) power *= 2;
    return power;
}

/* By registers, __launch_bounds__ and shared memory. At least 1, so that a check can say what is wrong. */
static size_t most_threads(const cuchk__target *target, const cuchk_shape *shape) {
    size_t most =
        cuchk__min((size_t)target->kernel.max_threads, (size_t)target->device->max_threads_per_block);
    size_t limit = cuchk__dynamic_shared_limit(target), per_thread = shape->cuchk_detail_shared_per_thread;
    if (per_thread)
        most = cuchk__min(most, (limit - cuchk__min(limit, shape->cuchk_detail_shared_bytes)) / per_thread);
    return cuchk__max(most, 1);
}

/* The blocks that the whole GPU holds at once: one wave. */
static size_t wave_of(const cuchk__target *target, const cuchk_shape *shape, size_t threads) {
    size_t legal = cuchk__max(1, cuchk__min(threads, (size_t)target->device->max_threads_per_block));
    int per_sm = cuchk__occupancy_with(target, legal, dynamic_shared_for(shape, legal)).blocks_per_sm;
    return cuchk__max((size_t)per_sm, 1) * (size_t)target->device->sm_count;
}

/* The threads that have something to do. CUCHK_MAP gives each a vector of the narrowest type. */
static size_t work_along_x(const cuchk__target *target, const cuchk_shape *shape) {
    size_t count = shape->cuchk_detail_count.axis[0], narrowest = target->kernel.narrowest_element;
    if (shape->cuchk_detail_kind != CUCHK_DETAIL_MAP) return count;
    return cuchk_ceil_div(count, cuchk__max(1, VECTOR_BYTES / (narrowest ? narrowest : sizeof(float))));
}

static size_t work_of(const cuchk__target *target, const cuchk_shape *shape) {
    const size_t *count = shape->cuchk_detail_count.axis;
    return cuchk__volume((size_t[]){work_along_x(target, shape), count[1], count[2]});
}

/* Shared memory that does not grow with the block is state that each block sets up and merges. */
static bool has_block_overhead(const cuchk__target *target, const cuchk_shape *shape) {
    return target->kernel.fixed_shared || shape->cuchk_detail_shared_bytes ||
           shape->cuchk_detail_shared_per_thread;
}

static size_t choose_threads(const cuchk__target *target, const cuchk_shape *shape) {
    size_t most = power_of_two_below(most_threads(target, shape));
    size_t wanted = cuchk__shape_strides(shape) && has_block_overhead(target, shape) ? most : USUAL_BLOCK;
    size_t best = cuchk__min(wanted, most), best_resident = best * wave_of(target, shape, best);
    /* Another size must earn its place with an eighth more resident threads. */
    for (size_t threads = most; threads >= 2 * (size_t)WARP_THREADS; threads /= 2) {
        size_t resident = threads * wave_of(target, shape, threads);
        if (resident * 8 < best_resident * 9) continue;
        best = threads;
        best_resident = resident;
    }
    /* A small count is spread over all multiprocessors. */
    size_t work = work_of(target, shape),
           smallest = has_block_overhead(target, shape) ? USUAL_BLOCK : 4 * WARP_THREADS;
    while (best > smallest && work / best < (size_t)target->device->sm_count) best /= 2;
    return best;
}

static size_t choose_most_blocks(const cuchk__target *target, const cuchk_shape *shape, size_t threads) {
    if (!cuchk__shape_strides(shape) || shape->cuchk_detail_kind == CUCHK_DETAIL_MAP) return SIZE_MAX;
    size_t wave = wave_of(target, shape, threads);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE || has_block_overhead(target, shape))
        return wave;
    size_t waves = work_of(target, shape) / cuchk__max(threads, 1) / wave / 8;
    return wave * cuchk__max(1, cuchk__min(waves, 32));
}

cuchk__choice cuchk__choose(const cuchk__target *target, const cuchk_shape *shape) {
    size_t threads;
    if (cuchk__block_is_fixed(shape)) {
        threads = cuchk__volume(shape->cuchk_detail_block.axis);
    } else if (shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK) {
        threads = most_threads(target, shape);
        if (threads > WARP_THREADS) threads -= threads % WARP_THREADS;
    } else {
        threads = choose_threads(target, shape);
    }
    return (cuchk__choice){threads, choose_most_blocks(target, shape, threads)};
}

/* Rows of a warp or more keep accesses coalesced; short axes pass their threads on to the others. */
static void lay_out_block(const cuchk__target *target, const cuchk_shape *shape, size_t threads,
                          size_t block[3]) {
    const size_t *count = shape->cuchk_detail_count.axis, *given = shape->cuchk_detail_block.axis;
    block[0] = threads, block[1] = block[2] = 1;
    if (cuchk__block_is_fixed(shape) &&
        (given[1] != 1 || given[2] != 1 || shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT)) {
        memcpy(block, given, 3 * sizeof *block);
        return;
    }
    if (shape->cuchk_detail_rank == 1 || threads == 0 ||
        threads > (size_t)target->device->max_threads_per_block)
        return;

    size_t spare = threads & (0 - threads); /* only factors of two can move to another axis */
    size_t row = power_of_two_above(count[0], cuchk__min(spare, WARP_THREADS));
    spare /= row;
    /* An axis too long for the grid takes the threads that it needs first, from the row if it must. */
    for (int axis = 1; axis < 3 && !cuchk__shape_strides(shape); axis++) {
        size_t needed = cuchk_ceil_div(count[axis], (size_t)target->device->max_grid[axis]);
        block[axis] =
            power_of_two_above(needed, cuchk__min(spare * row, (size_t)target->device->max_block[axis]));
        if (block[axis] > spare) row /= block[axis] / spare;
        spare = cuchk__max(1, spare / block[axis]);
    }
    for (int axis = 1; axis < 3; axis++)
        for (; spare > 1 && block[axis] < cuchk__min(count[axis], (size_t)target->device->max_block[axis]);
             spare /= 2)
            block[axis] *= 2;
    block[0] = threads / block[1] / block[2];
}

static void round_to_clusters(const cuchk__target *target, const cuchk_shape *shape, size_t grid[3]) {
    for (int axis = 0; axis < 3; axis++) {
        size_t cluster = target->kernel.cluster[axis];
        if (cluster == 1) continue;
        grid[axis] = cuchk__shape_strides(shape) ? cuchk__max(cluster, grid[axis] / cluster * cluster)
                                                 : cuchk__round_up(grid[axis], cluster);
    }
}

cuchk__geometry cuchk__lay_out(const cuchk__target *target, const cuchk_shape *shape, cuchk__choice choice) {
    const size_t *count = shape->cuchk_detail_count.axis;
    cuchk__geometry geometry = {
        {count[0], count[1], count[2]}, {0}, dynamic_shared_for(shape, choice.threads)};
    lay_out_block(target, shape, choice.threads, geometry.block);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT || shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK)
        return geometry;

    geometry.grid[0] = work_along_x(target, shape);
    size_t blocks_left = choice.most_blocks;
    for (int axis = 0; axis < 3; axis++) {
        size_t blocks = cuchk_ceil_div(geometry.grid[axis], cuchk__max(geometry.block[axis], 1));
        if (cuchk__shape_strides(shape)) {
            blocks = cuchk__min(cuchk__min(blocks, blocks_left), (size_t)target->device->max_grid[axis]);
            blocks_left /= blocks;
        }
        geometry.grid[axis] = blocks;
    }
    round_to_clusters(target, shape, geometry.grid);
    return geometry;
}

void cuchk__force_striding(const cuchk__target *target, const cuchk_shape *shape, cuchk__geometry *geometry) {
    for (int axis = 0; axis < 3; axis++) {
        size_t count = shape->cuchk_detail_count.axis[axis], *block = &geometry->block[axis];
        if (count == 1 || *block == 0) continue;
        if (*block >= count && !cuchk__block_is_fixed(shape)) *block = power_of_two_below(count - 1);
        geometry->grid[axis] = cuchk__max(1, cuchk__min(geometry->grid[axis], (count - 1) / *block));
    }
    round_to_clusters(target, shape, geometry->grid);
    geometry->dynamic_shared = dynamic_shared_for(shape, cuchk__volume(geometry->block));
}

static size_t add_candidate(const cuchk__target *target, const cuchk_shape *shape, cuchk__choice choice,
                            cuchk__choice *candidates, size_t count) {
    cuchk__geometry geometry = cuchk__lay_out(target, shape, choice);
    for (int axis = 0; axis < 3; axis++)
        if (geometry.grid[axis] > (size_t)target->device->max_grid[axis]) return count;
    for (size_t i = 0; i < count; i++) {
        cuchk__geometry other = cuchk__lay_out(target, shape, candidates[i]);
        if (memcmp(&geometry, &other, sizeof other) == 0) return count;
    }
    if (count < CUCHK__MOST_CANDIDATES) candidates[count++] = choice;
    return count;
}

size_t cuchk__list_candidates(const cuchk__target *target, const cuchk_shape *shape,
                              cuchk__choice candidates[CUCHK__MOST_CANDIDATES]) {
    /* In quarters of a wave; 0 covers the count. */
    static const size_t grids[] = {4, 0, 16, 64, 2, 1};
    size_t count = 1;
    candidates[0] = cuchk__choose(target, shape);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT || shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK)
        return count;
    bool is_fixed = cuchk__block_is_fixed(shape);
    size_t largest = is_fixed ? candidates[0].threads : power_of_two_below(most_threads(target, shape));
    size_t smallest = is_fixed ? largest : cuchk__min(largest, cuchk__max(largest / 8, WARP_THREADS));
    for (size_t i = 0; i < CUCHK__COUNT(grids); i++) {
        if (shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE && (grids[i] == 0 || grids[i] > 4)) continue;
        for (size_t threads = largest; threads >= smallest && threads > 0; threads /= 2) {
            size_t blocks =
                grids[i] ? cuchk_ceil_div(wave_of(target, shape, threads) * grids[i], 4) : SIZE_MAX;
            count = add_candidate(target, shape, (cuchk__choice){threads, blocks}, candidates, count);
        }
    }
    return count;
}
