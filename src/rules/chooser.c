#include "rules/chooser.h"

#include <string.h>

#include "rules/row_teams.h"
#include "rules/sizes.h"

enum { WARP_THREADS = 32, USUAL_BLOCK = 256, MAP_BLOCK = 128, VECTOR_BYTES = 16 };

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
    /* An empty row still has a sum. */
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_ROWS) return shape->cuchk_detail_count.axis[1] == 0;
    return shape->cuchk_detail_kind != CUCHK_DETAIL_EXACT &&
           cuchk__volume(shape->cuchk_detail_count.axis) == 0;
}

static size_t dynamic_shared_for(const cuchk_shape *shape, size_t threads) {
    return cuchk__plus(shape->cuchk_detail_shared_bytes,
                       cuchk__times(shape->cuchk_detail_shared_per_thread, threads));
}

static size_t power_of_two_above(size_t count, size_t limit) {
    size_t power = 1;
    while (power < count && power < limit) power *= 2;
    return power;
}

size_t cuchk__most_threads(const cuchk__target *target, const cuchk_shape *shape) {
    size_t most =
        cuchk__min((size_t)target->kernel.max_threads, (size_t)target->device->max_threads_per_block);
    size_t limit = cuchk__dynamic_shared_limit(target), per_thread = shape->cuchk_detail_shared_per_thread;
    if (per_thread)
        most = cuchk__min(most, (limit - cuchk__min(limit, shape->cuchk_detail_shared_bytes)) / per_thread);
    return cuchk__max(most, 1);
}

size_t cuchk__wave_of(const cuchk__target *target, const cuchk_shape *shape, size_t threads) {
    size_t legal = cuchk__max(1, cuchk__min(threads, (size_t)target->device->max_threads_per_block));
    int per_sm = cuchk__occupancy_with(target, legal, dynamic_shared_for(shape, legal)).blocks_per_sm;
    return cuchk__max((size_t)per_sm, 1) * (size_t)target->device->sm_count;
}

/* CUCHK_MAP gives a thread 16 bytes of its widest type at a time. */
static size_t elements_per_item(const cuchk__target *target, const cuchk_shape *shape) {
    size_t widest = target->kernel.widest_element;
    if (shape->cuchk_detail_kind != CUCHK_DETAIL_MAP) return 1;
    return cuchk__max(1, VECTOR_BYTES / (widest ? widest : sizeof(float)));
}

static size_t items_along_x(const cuchk__target *target, const cuchk_shape *shape) {
    return cuchk_ceil_div(shape->cuchk_detail_count.axis[0], elements_per_item(target, shape));
}

size_t cuchk__blocks_to_cover(const cuchk__target *target, const cuchk_shape *shape, size_t threads) {
    const size_t *count = shape->cuchk_detail_count.axis;
    return cuchk_ceil_div(cuchk__volume((size_t[]){items_along_x(target, shape), count[1], count[2]}),
                          cuchk__max(threads, 1));
}

/* Shared memory that does not grow with the block is a table, which each block loads or merges. */
static bool has_block_table(const cuchk__target *target, const cuchk_shape *shape) {
    size_t fixed = target->kernel.fixed_shared;
    return (fixed && fixed != CUCHK_DETAIL_SCRATCH_BYTES) || shape->cuchk_detail_shared_bytes;
}

static bool ends_in_block_sum(const cuchk__target *target, const cuchk_shape *shape) {
    return target->kernel.fixed_shared == CUCHK_DETAIL_SCRATCH_BYTES || shape->cuchk_detail_shared_per_thread;
}

static size_t choose_threads(const cuchk__target *target, const cuchk_shape *shape) {
    size_t most = cuchk__power_of_two_below(cuchk__most_threads(target, shape));
    bool wants_large = cuchk__shape_strides(shape) && has_block_table(target, shape);
    /* A few of the largest blocks would leave most multiprocessors idle. */
    if (wants_large && cuchk__blocks_to_cover(target, shape, most) <= (size_t)target->device->sm_count / 4)
        most = cuchk__min(most, 2 * (size_t)USUAL_BLOCK);
    size_t best = cuchk__min(most, wants_large                                    ? most
                                   : shape->cuchk_detail_kind == CUCHK_DETAIL_MAP ? MAP_BLOCK
                                                                                  : USUAL_BLOCK);
    size_t best_resident = best * cuchk__wave_of(target, shape, best);
    size_t all_resident = (size_t)target->device->max_threads_per_sm * (size_t)target->device->sm_count;
    /* Another size is taken only if it keeps an eighth more threads resident. */
    for (size_t threads = most; threads >= 2 * (size_t)WARP_THREADS && best_resident * 9 <= all_resident * 8;
         threads /= 2) {
        size_t resident = threads * cuchk__wave_of(target, shape, threads);
        if (resident * 8 < best_resident * 9) continue;
        best = threads;
        best_resident = resident;
    }
    return best;
}

/* A table's cost is paid once for each block, so blocks are added only as the work grows. */
static size_t blocks_with_tables(size_t cover, size_t wave, size_t sm_count) {
    return cover <= 12 * sm_count ? cuchk__min(cover, sm_count) : cuchk__min(cuchk_ceil_div(cover, 4), wave);
}

/* A thread's items run one after another, so it gets more only when the GPU is full: that spares a light
 * kernel less than it would cost a heavy one. A block sum is worth sharing out sooner. */
static size_t items_per_thread(size_t cover, size_t wave, bool sums) {
    if (sums) return cover <= wave ? 4 : 8;
    return cuchk_ceil_div(cover, wave);
}

static size_t blocks_for_map(const cuchk__target *target, size_t cover, size_t wave, size_t item_bytes) {
    size_t items = cover <= wave / 4                        ? 1
                   : item_bytes < 2 * (size_t)VECTOR_BYTES  ? 4
                   : item_bytes == 2 * (size_t)VECTOR_BYTES ? 2
                                                            : 1;
    bool is_cached = cuchk__times(cover, MAP_BLOCK * item_bytes) <= target->device->l2_cache;
    return cuchk_ceil_div(
        cover, is_cached && cover > wave / 2 ? cuchk__max(2, cover > wave ? 2 * items : items) : items);
}

static size_t choose_most_blocks(const cuchk__target *target, const cuchk_shape *shape, size_t threads) {
    if (!cuchk__shape_strides(shape)) return SIZE_MAX;
    size_t sm_count = (size_t)target->device->sm_count, wave = cuchk__wave_of(target, shape, threads),
           cover = cuchk__blocks_to_cover(target, shape, threads);
    size_t item_bytes = (target->kernel.element_bytes ? target->kernel.element_bytes : 2 * sizeof(float)) *
                        elements_per_item(target, shape);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_MAP) return blocks_for_map(target, cover, wave, item_bytes);
    if (has_block_table(target, shape)) return blocks_with_tables(cover, wave, sm_count);
    /* A kernel short of registers keeps much state in each thread, which is costly to set up again. */
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE ||
        cuchk__times(wave, threads) * 2 < sm_count * (size_t)target->device->max_threads_per_sm)
        return cover <= wave ? cover : cuchk__min(wave, cuchk__max(wave / 2, cover / 4));

    bool sums = ends_in_block_sum(target, shape);
    /* Neighbouring tiles tend to be alike, so over two or three axes many small blocks even out the load. */
    if (shape->cuchk_detail_rank > 1 && cover > wave)
        return cuchk__min(cuchk_ceil_div(cover, sums ? 4 : 2),
                          cuchk__max(2 * wave, cuchk_ceil_div(cover, 16)));
    if (cover <= 4 * wave) return cuchk_ceil_div(cover, items_per_thread(cover, wave, sums));
    if (cuchk__times(cuchk__times(cover, threads), item_bytes) <= target->device->l2_cache)
        return sums ? cuchk__max(wave / 2, cuchk__min(wave, cover / 32)) : wave;
    /* Many waves keep accesses close together in memory. Four items each would be a little faster still,
     * but several times slower for a kernel that ends in an atomic for each warp. */
    return cuchk__max(wave, cuchk_ceil_div(cover, sums || item_bytes < 4 ? 32 : 16));
}

cuchk__choice cuchk__choice_of_team(const cuchk__target *target, const cuchk_shape *shape, size_t team) {
    size_t threads =
        cuchk__block_is_fixed(shape)
            ? cuchk__volume(shape->cuchk_detail_block.axis)
            : cuchk__block_for_teams(team, cuchk__power_of_two_below(cuchk__most_threads(target, shape)));
    const size_t *count = shape->cuchk_detail_count.axis;
    size_t wave = cuchk__wave_of(target, shape, threads);
    return (cuchk__choice){threads, cuchk__most_blocks_for_rows(target, count[1], count[0], wave), team};
}

/* Each block's result costs a turn in the last block, so there are few blocks. For a few thousand items one
 * block is quicker than any meeting of several. */
static cuchk__choice choose_for_sum_of_values(const cuchk__target *target, const cuchk_shape *shape) {
    size_t items = items_along_x(target, shape), sm_count = (size_t)target->device->sm_count;
    size_t wanted = items <= 4096      ? cuchk__max(128, power_of_two_above(items / 4, 512))
                    : items <= 1 << 16 ? 128
                    : items < 1 << 22  ? 256
                                       : 512;
    size_t threads = cuchk__block_is_fixed(shape)
                         ? cuchk__volume(shape->cuchk_detail_block.axis)
                         : cuchk__min(wanted, cuchk__power_of_two_below(cuchk__most_threads(target, shape)));
    size_t cover = cuchk__blocks_to_cover(target, shape, threads);
    if (items <= 4096 && cover <= 8) return (cuchk__choice){threads, 1, 0};
    /* The blocks follow from the trips, so that none is left with an extra trip at the end. */
    size_t trips =
        cuchk__max(cover < 4 * sm_count ? 2 : 4, cuchk__min(64, cuchk_ceil_div(cover, 2 * sm_count)));
    return (cuchk__choice){threads, cuchk_ceil_div(cover, trips), 0};
}

cuchk__choice cuchk__choose(const cuchk__target *target, const cuchk_shape *shape) {
    const size_t *count = shape->cuchk_detail_count.axis;
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_ROWS)
        return cuchk__choice_of_team(
            target, shape,
            cuchk__choose_team(target, count[1], count[0], cuchk__most_threads(target, shape)));
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_MAP &&
        target->kernel.fixed_shared == CUCHK_DETAIL_SCRATCH_BYTES && !has_block_table(target, shape))
        return choose_for_sum_of_values(target, shape);
    size_t threads;
    if (cuchk__block_is_fixed(shape)) {
        threads = cuchk__volume(shape->cuchk_detail_block.axis);
    } else if (shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK) {
        threads = cuchk__most_threads(target, shape);
        if (threads > WARP_THREADS) threads -= threads % WARP_THREADS;
    } else {
        threads = choose_threads(target, shape);
    }
    /* Near-square tiles suit kernels that read along either axis. */
    return (cuchk__choice){threads, choose_most_blocks(target, shape, threads),
                           threads > USUAL_BLOCK ? 32 : 16};
}

/* A short axis passes its threads on to the others. */
static void lay_out_block(const cuchk__target *target, const cuchk_shape *shape, cuchk__choice choice,
                          size_t block[3]) {
    size_t threads = choice.threads;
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

    if (shape->cuchk_detail_kind == CUCHK_DETAIL_ROWS) {
        if (choice.row <= WARP_THREADS && threads % choice.row == 0)
            block[0] = choice.row, block[1] = threads / choice.row;
        return;
    }

    size_t spare = threads & (0 - threads); /* only factors of two can move to another axis */
    size_t row = power_of_two_above(count[0], cuchk__min(spare, choice.row));
    spare = cuchk__max(1, spare / row);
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
    lay_out_block(target, shape, choice, geometry.block);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT || shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK)
        return geometry;

    geometry.grid[0] = items_along_x(target, shape);
    size_t blocks_left = choice.most_blocks;
    /* The kernel may hold a grid reduction. */
    if (target->kernel.fixed_shared >= CUCHK_DETAIL_SCRATCH_BYTES)
        blocks_left = cuchk__min(blocks_left, CUCHK_DETAIL_SCRATCH_BLOCKS);
    for (int axis = 0; axis < 3; axis++) {
        size_t blocks = cuchk_ceil_div(geometry.grid[axis], cuchk__max(geometry.block[axis], 1));
        if (shape->cuchk_detail_kind == CUCHK_DETAIL_ROWS)
            blocks = axis == 0 ? cuchk_ceil_div(count[1], cuchk__teams_in(geometry.block)) : 1;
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
    /* A large launch that strides along any axis stays as it is, since striding along all would slow it. */
    size_t elements = cuchk__volume(shape->cuchk_detail_count.axis);
    if (elements >> 20 &&
        cuchk__times(cuchk__volume(geometry->grid), cuchk__volume(geometry->block)) < elements)
        return;
    for (int axis = 0; axis < 3; axis++) {
        size_t count = shape->cuchk_detail_count.axis[axis], *block = &geometry->block[axis];
        if (count == 1 || *block == 0) continue;
        if (*block >= count && !cuchk__block_is_fixed(shape)) *block = cuchk__power_of_two_below(count - 1);
        geometry->grid[axis] = cuchk__max(1, cuchk__min(geometry->grid[axis], (count - 1) / *block));
    }
    round_to_clusters(target, shape, geometry->grid);
    geometry->dynamic_shared = dynamic_shared_for(shape, cuchk__volume(geometry->block));
}
