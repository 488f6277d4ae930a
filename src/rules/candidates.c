#include "rules/candidates.h"

#include <string.h>

#include "base/arithmetic.h"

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

/* The rule's own block, with half and twice its grid. Returns the new count of candidates. */
static size_t add_neighbours(const cuchk__target *target, const cuchk_shape *shape,
                             cuchk__choice *candidates) {
    cuchk__choice fewer = candidates[0], more = candidates[0];
    cuchk__geometry usual = cuchk__lay_out(target, shape, candidates[0]);
    size_t blocks = cuchk__volume(usual.grid);
    fewer.most_blocks = cuchk_ceil_div(blocks, 2);
    more.most_blocks = 2 * blocks;
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE)
        more.most_blocks = cuchk__min(more.most_blocks, cuchk__wave_of(target, shape, more.threads));
    return add_candidate(target, shape, more, candidates, add_candidate(target, shape, fewer, candidates, 1));
}

/* Each trial gives a block, the width of its rows, and a grid as items for each thread or as quarter waves.
 * At small counts many give the same launch, which leaves room for those at the end. */
static const struct trial {
    unsigned short threads, row, items, quarter_waves;
} flat_trials[] =
    {
        {256, 0, 1, 0}, {256, 0, 2, 0}, {256, 0, 4, 0},  {256, 0, 8, 0},  {256, 0, 16, 0}, {256, 0, 32, 0},
        {256, 0, 0, 2}, {256, 0, 0, 4}, {1024, 0, 1, 0}, {1024, 0, 0, 2}, {1024, 0, 0, 4}, {512, 0, 4, 0},
        {128, 0, 4, 0}, {64, 0, 4, 0},  {64, 0, 16, 0},  {64, 0, 0, 4},   {128, 0, 1, 0},  {64, 0, 1, 0},
        {32, 0, 1, 0},  {512, 0, 1, 0}, {128, 0, 2, 0},  {512, 0, 2, 0},  {1024, 0, 4, 0},
},
  tiled_trials[] = {
      {256, 16, 1, 0}, {256, 16, 4, 0},  {256, 16, 16, 0}, {256, 16, 0, 4},   {256, 64, 1, 0},
      {256, 64, 0, 2}, {256, 256, 8, 0}, {256, 256, 0, 4}, {1024, 256, 0, 4}, {1024, 32, 0, 2},
      {512, 64, 4, 0}, {128, 32, 2, 0},  {128, 32, 4, 0},  {128, 128, 16, 0}, {64, 8, 2, 0},
      {64, 8, 8, 0},   {64, 8, 0, 4},    {64, 8, 1, 0},    {256, 16, 2, 0},   {128, 32, 1, 0},
      {256, 32, 1, 0}, {1024, 32, 4, 0}, {128, 128, 1, 0},
};

size_t cuchk__list_candidates(const cuchk__target *target, const cuchk_shape *shape,
                              cuchk__choice candidates[CUCHK__MOST_CANDIDATES]) {
    size_t count = 1;
    candidates[0] = cuchk__choose(target, shape);
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_EXACT || shape->cuchk_detail_kind == CUCHK_DETAIL_ONE_BLOCK)
        return count;
    if (shape->cuchk_detail_kind == CUCHK_DETAIL_ROWS) {
        for (size_t team = cuchk__max(1, candidates[0].row / 4);
             team <= cuchk__min(8 * candidates[0].row, cuchk__most_threads(target, shape)); team *= 2)
            count =
                add_candidate(target, shape, cuchk__choice_of_team(target, shape, team), candidates, count);
        return count;
    }
    if (cuchk__shape_strides(shape)) count = add_neighbours(target, shape, candidates);
    bool is_fixed = cuchk__block_is_fixed(shape);
    for (size_t i = 0; i < CUCHK__COUNT(flat_trials); i++) {
        const struct trial *trial = shape->cuchk_detail_rank == 1 ? &flat_trials[i] : &tiled_trials[i];
        size_t threads = is_fixed ? candidates[0].threads
                                  : cuchk__min(trial->threads,
                                               cuchk__power_of_two_below(cuchk__most_threads(target, shape)));
        size_t wave = cuchk__wave_of(target, shape, threads);
        size_t blocks = trial->items
                            ? cuchk_ceil_div(cuchk__blocks_to_cover(target, shape, threads), trial->items)
                            : cuchk_ceil_div(wave * trial->quarter_waves, 4);
        if (trial->items > cuchk__blocks_to_cover(target, shape, threads)) continue;
        if (shape->cuchk_detail_kind == CUCHK_DETAIL_COOPERATIVE) blocks = cuchk__min(blocks, wave);
        count = add_candidate(target, shape,
                              (cuchk__choice){threads, blocks, is_fixed ? candidates[0].row : trial->row},
                              candidates, count);
    }
    return count;
}
