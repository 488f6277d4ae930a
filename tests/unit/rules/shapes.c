/* The launch rules on each architecture, and the properties of every chosen shape. */
#include "harness.h"

#include "rules/chooser.h"
#include "rules/row_teams.h"
#include "rules/sizes.h"
#include "rules/tuning.h"

static const struct {
    int sm, threads_per_sm, blocks_per_sm;
    size_t shared_kib;
} cards[] = {{52, 2048, 32, 48}, {61, 2048, 32, 48},  {75, 1024, 16, 64}, {86, 1536, 16, 99},
             {89, 1536, 24, 99}, {90, 2048, 32, 227}, {120, 1536, 24, 99}};

static cuchk__target target_on(const cuchk_device_info *device, int registers) {
    cuchk__kernel_facts kernel = {.registers = registers,
                                  .max_threads = cuchk__largest_block_for(device, registers),
                                  .max_dynamic_shared = 48 << 10,
                                  .cluster = {1, 1, 1}};
    return (cuchk__target){device, kernel, "step", false};
}

static cuchk__finding finding;

static cuchk__id verdict(const cuchk__target *target, size_t blocks_in_y, size_t threads, size_t shared) {
    cuchk__geometry geometry = {{1, blocks_in_y, 1}, {threads, 1, 1}, shared};
    return cuchk__check_geometry(target, &geometry, &finding) ? finding.id : CUCHK__NO_FINDING;
}

TEST_EACH(each_limit_is_exact, COUNT(cards)) {
    cuchk_device_info device = device_facts(cards[_i].sm);
    cuchk__target light = target_on(&device, 16), heavy = target_on(&device, 80);
    size_t shared = cards[_i].shared_kib << 10;
    EXPECT(verdict(&light, 65535, 1024, shared) == CUCHK__NO_FINDING);
    EXPECT(verdict(&light, 65536, 1024, shared) == CUCHK__GRID_TOO_LARGE);
    EXPECT(verdict(&light, 65535, 1025, shared) == CUCHK__BLOCK_TOO_LARGE);
    EXPECT(verdict(&light, 65535, 1024, shared + 1) == CUCHK__SHARED_TOO_LARGE);
    EXPECT(verdict(&heavy, 1, 768, 0) == CUCHK__NO_FINDING);
    EXPECT(verdict(&heavy, 1, 769, 0) == CUCHK__TOO_MANY_REGISTERS);
    EXPECT(cuchk__occupancy_with(&light, 256, 0).blocks_per_sm == cards[_i].threads_per_sm / 256);
    EXPECT(cuchk__occupancy_with(&light, 32, 0).blocks_per_sm == cards[_i].blocks_per_sm);
    EXPECT(cuchk__occupancy_with(&heavy, 256, 0).blocks_per_sm == 3);
    light.is_plain_cuda = true;
    EXPECT(verdict(&light, 1, 32, (48 << 10) + 1) == CUCHK__SHARED_TOO_LARGE);
    EXPECT_TEXT(finding.helps, shared > 48 << 10 ? "cudaFuncSetAttribute(step," : "at most 49152");
}

static size_t random_count(unsigned bits) {
    return cuchk__max(1, random_size(bits));
}

/* Only shapes that some legal launch satisfies. */
static cuchk_shape random_shape(const cuchk__target *target) {
    size_t x = random_count(28), y = random_count(15), z = random_count(15), n = random_count(34);
    cuchk_shape shapes[] = {cuchk_cover(x),
                            cuchk_cover_2d(x, y),
                            cuchk_cover_3d(x, y, z),
                            cuchk_strided(random_count(62)),
                            cuchk_strided_2d(n, x),
                            cuchk_strided_3d(y, n, x),
                            cuchk_map(n),
                            cuchk_cooperative(n),
                            cuchk_one_block()};
    cuchk_shape shape = shapes[random_below(COUNT(shapes))];
    if (random_below(3) == 0) shape = cuchk_shared_bytes(shape, random_below(16 << 10));
    size_t room = cuchk__dynamic_shared_limit(target) - shape.cuchk_detail_shared_bytes,
           per_thread = random_below(3) ? 0 : random_count(9);
    size_t most = cuchk__min((size_t)target->kernel.max_threads, room / cuchk__max(per_thread, 1));
    shape = cuchk_shared_per_thread(shape, per_thread);
    return random_below(4) ? shape : cuchk_block_size(shape, 1 + random_below(most));
}

static void expect_fit(const cuchk__target *target, const cuchk_shape *shape, const cuchk__geometry *geometry,
                       int round) {
    const cuchk_device_info *device = target->device;
    size_t threads = cuchk__volume(geometry->block);
    cuchk__phrase text =
        cuchk__say("round %d: kind %d over %s as %s", round, shape->cuchk_detail_kind,
                   cuchk__axes(shape->cuchk_detail_count.axis).text, cuchk__geometry_text(geometry).text);
    for (int axis = 0; axis < 3; axis++) {
        size_t blocks = geometry->grid[axis], side = geometry->block[axis],
               count = shape->cuchk_detail_count.axis[axis];
        EXPECT_THAT(blocks - 1 < (size_t)device->max_grid[axis] && side - 1 < (size_t)device->max_block[axis],
                    "%s", text.text);
        EXPECT_THAT(shape->cuchk_detail_kind != CUCHK_DETAIL_COVER || blocks * side >= count, "%s",
                    text.text);
        EXPECT_THAT((blocks - 1) * side < count, "%s", text.text);
    }
    EXPECT_THAT(threads <= (size_t)target->kernel.max_threads, "%s", text.text);
    EXPECT_THAT(!cuchk__block_is_fixed(shape) || threads == shape->cuchk_detail_block.axis[0], "%s",
                text.text);
    EXPECT(geometry->dynamic_shared ==
           shape->cuchk_detail_shared_bytes + threads * shape->cuchk_detail_shared_per_thread);
    EXPECT_THAT(geometry->dynamic_shared + target->kernel.fixed_shared <= device->shared_per_block_opt_in,
                "%s", text.text);
    size_t resident = (size_t)cuchk__occupancy_with(target, threads, geometry->dynamic_shared).blocks_per_sm *
                      (size_t)device->sm_count;
    EXPECT_THAT(shape->cuchk_detail_kind != CUCHK_DETAIL_COOPERATIVE || geometry->grid[0] <= resident, "%s",
                text.text);
}

TEST_EACH(every_chosen_shape_is_legal_and_covers_its_count, COUNT(cards)) {
    cuchk_device_info device = device_facts(cards[_i].sm);
    for (int round = 0; round < 1500; round++) {
        device.sm_count = 1 + (int)random_below(170);
        cuchk__target target = target_on(&device, 8 + (int)random_below(248));
        if (random_below(4) == 0)
            target.kernel.max_threads = 32 + (int)random_below((size_t)target.kernel.max_threads - 31);
        target.kernel.fixed_shared = random_below(2) * random_below(16 << 10);
        target.kernel.element_bytes = target.kernel.widest_element = random_size(5);
        cuchk_shape shape = random_shape(&target);
        cuchk__choice candidates[CUCHK__MOST_CANDIDATES] = {cuchk__choose(&target, &shape)};
        size_t count = round % 4 ? 1 : cuchk__list_candidates(&target, &shape, candidates);
        for (size_t i = 0; i < count; i++) {
            cuchk__geometry geometry = cuchk__lay_out(&target, &shape, candidates[i]);
            expect_fit(&target, &shape, &geometry, round);
            if (!cuchk__shape_strides(&shape)) continue;
            cuchk__force_striding(&target, &shape, &geometry);
            expect_fit(&target, &shape, &geometry, round);
            size_t width = shape.cuchk_detail_count.axis[0];
            size_t elements = cuchk__volume(shape.cuchk_detail_count.axis);
            bool is_large_and_strides =
                elements >> 20 &&
                cuchk__times(cuchk__volume(geometry.grid), cuchk__volume(geometry.block)) < elements;
            EXPECT(width == 1 || is_large_and_strides || cuchk__block_is_fixed(&shape) ||
                   geometry.grid[0] * geometry.block[0] < width);
        }
    }
}

TEST_EACH(rows_get_legal_teams_that_hold_them, COUNT(cards)) {
    cuchk_device_info device = device_facts(cards[_i].sm);
    for (int round = 0; round < 500; round++) {
        cuchk__target target = target_on(&device, 8 + (int)random_below(248));
        target.kernel.fixed_shared = random_below(2) * CUCHK_DETAIL_SCRATCH_BYTES;
        size_t rows = random_count(40), length = random_size(18);
        bool is_fixed = random_below(4) == 0;
        cuchk_shape shape = cuchk_rows(rows, length);
        if (is_fixed) shape = cuchk_block_size(shape, 1 + random_below((size_t)target.kernel.max_threads));
        EXPECT(!cuchk__shape_is_empty(&shape));
        cuchk__choice candidates[CUCHK__MOST_CANDIDATES];
        for (size_t i = cuchk__list_candidates(&target, &shape, candidates); i-- > 0;) {
            cuchk__geometry geometry = cuchk__lay_out(&target, &shape, candidates[i]);
            size_t threads = cuchk__volume(geometry.block), teams = cuchk__teams_in(geometry.block);
            EXPECT(!cuchk__check_geometry(&target, &geometry, &finding));
            EXPECT((cuchk__volume(geometry.grid) - 1) * teams < rows);
            EXPECT(!is_fixed || threads == shape.cuchk_detail_block.axis[0]);
            EXPECT(i > 0 || is_fixed || 32 * threads / teams >= length ||
                   2 * threads > (size_t)target.kernel.max_threads);
        }
    }
    cuchk_shape none = cuchk_rows(0, 5);
    EXPECT(cuchk__shape_is_empty(&none));
}

TEST(a_striding_grid_fits_the_scratch_of_a_grid_reduction) {
    cuchk_device_info device = device_facts(90);
    cuchk__target target = target_on(&device, 32);
    for (int round = 0; round < 500; round++) {
        target.kernel.fixed_shared = CUCHK_DETAIL_SCRATCH_BYTES + random_below(2) * 1024;
        cuchk_shape shape = random_shape(&target);
        cuchk__choice candidates[CUCHK__MOST_CANDIDATES];
        for (size_t i = cuchk__list_candidates(&target, &shape, candidates);
             i-- > 0 && cuchk__shape_strides(&shape);) {
            cuchk__geometry geometry = cuchk__lay_out(&target, &shape, candidates[i]);
            EXPECT(cuchk__volume(geometry.grid) - 1 < CUCHK_DETAIL_SCRATCH_BLOCKS);
        }
    }
}

TEST(a_long_axis_gets_the_threads_that_it_needs) {
    cuchk_device_info device = device_facts(90);
    cuchk__target target = target_on(&device, 32);
    cuchk_shape shapes[] = {cuchk_cover_2d(1000, 4000000), cuchk_cover_3d(100, 100, 1000000)};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        cuchk__geometry geometry = cuchk__lay_out(&target, &shapes[i], cuchk__choose(&target, &shapes[i]));
        expect_fit(&target, &shapes[i], &geometry, (int)i);
    }
}

TEST(grids_are_whole_clusters) {
    cuchk_device_info device = device_facts(90);
    cuchk__target target = target_on(&device, 32);
    target.kernel.cluster[0] = 8;
    for (int round = 0; round < 200; round++) {
        size_t n = random_count(30);
        cuchk_shape shape = round % 2 ? cuchk_cover(n) : cuchk_strided(n);
        cuchk__geometry geometry = cuchk__lay_out(&target, &shape, cuchk__choose(&target, &shape));
        EXPECT(geometry.grid[0] && geometry.grid[0] % 8 == 0 &&
               (round % 2 == 0 || geometry.grid[0] * geometry.block[0] >= n));
    }
}

TEST(the_race_finds_a_clear_winner_despite_a_slow_first_lap) {
    for (size_t winner = 0; winner < CUCHK__MOST_CANDIDATES; winner++) {
        cuchk__timings timings = {.count = CUCHK__MOST_CANDIDATES};
        for (int lap = 0; lap < CUCHK__TIMED_LAUNCHES; lap++) {
            size_t next = cuchk__next_to_time(&timings);
            timings.started[next]++;
            cuchk__add_timing(&timings, next,
                              (lap == 0 ? 1000 : 0) + (next == winner ? 50 : 100) + (double)random_below(20));
        }
        EXPECT(cuchk__fastest_candidate(&timings) == winner);
    }
}

TEST(a_finalist_is_timed_in_launches_that_follow_each_other) {
    cuchk__timings timings = {.count = 3};
    const size_t wanted[] = {0, 1, 2, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2};
    for (size_t lap = 0; lap < COUNT(wanted); lap++) {
        size_t next = cuchk__next_to_time(&timings);
        EXPECT_THAT(next == wanted[lap], "lap %zu went to %zu", lap, next);
        timings.started[next]++;
        cuchk__add_timing(&timings, next, 100);
    }
}

TEST(a_thread_gets_a_second_element_only_when_the_gpu_is_full) {
    cuchk_device_info device = device_facts(90);
    cuchk__target target = target_on(&device, 32);
    size_t resident = (size_t)device.sm_count * (size_t)device.max_threads_per_sm;
    for (size_t n = resident / 8; n <= 4 * resident; n += resident / 8) {
        cuchk_shape shape = cuchk_strided(n);
        cuchk__geometry geometry = cuchk__lay_out(&target, &shape, cuchk__choose(&target, &shape));
        size_t threads = geometry.grid[0] * geometry.block[0];
        EXPECT_THAT(n <= resident ? threads >= n : threads <= resident, "%zu threads for %zu", threads, n);
    }
}
