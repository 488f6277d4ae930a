/* What a kernel calls when its quick checks for races are not enough. This is linked beside
 * device/routines.cu; races/thread.c declares the routines. `clock` is a thread's interval above its step,
 * and `block` is the address of its cuchk__block_record in shared memory. */
#include "device/races/fences.cuh"
#include "device/races/pages.cuh"

namespace {

/* All that one call knows of its access. */
struct Check {
    uint64_t address, what, clock;
    Numbering numbering;
    uint32_t block, launch;
    const unsigned char *value; /* what it stores; null until that is asked for */

    __device__ uint32_t site() const { return what % CUCHK__SITE_LIMIT; }
    __device__ uint32_t bytes() const { return 32 - __clz(static_cast<int>(what >> 32)); }
    __device__ bool has(uint32_t flag) const { return (what & flag) != 0; }
    __device__ bool reaches(uint32_t offset) const { return (what >> 32 >> offset & 1) != 0; }
    __device__ uint32_t width_shift() const { return what >> CUCHK__WIDTH_SHIFT & 7; }

    /* What it makes of an untouched word. */
    __device__ cuchk__word_state own_state(uint32_t block_id) const {
        cuchk__word_state own = {};
        own.kind = what >> CUCHK__KIND_SHIFT & CUCHK__KIND_MASK;
        own.site = site();
        own.block = block_id;
        own.thread = own_thread();
        own.interval = static_cast<uint32_t>(clock >> 32);
        own.step = static_cast<uint32_t>(clock);
        return own;
    }
};

/* One word of an access. */
struct Word {
    uint64_t *cell;
    uint64_t untouched;     /* what the cell stands for until the launch first changes it */
    uint32_t offset, bytes; /* within the access */
    uint32_t array;         /* as in cuchk__logged_race */
    uint64_t logged_address;
};

enum class Comparison { SAME, DIFFERENT, NOT_WORTH_WAITING };

/* A store's check comes before it, so the rival's value may not have arrived yet. No store waits for one
 * that is being compared, so this ends early unless there is a race. */
__device__ __noinline__ Comparison compare_with_rival(uint64_t address, const unsigned char *value,
                                                      uint32_t bytes, uint32_t site) {
    /* Some milliseconds. A clock would run on while another process has the GPU. */
    constexpr uint32_t MOST_LOOKS = 1 << 17;
    const bool was_reported =
        read_now(&cuchk_image.tallies[cuchk__tally_index(site, CUCHK__RACED)].launch) != 0;
    for (uint32_t look = 0; look < MOST_LOOKS; look++) {
        uint32_t same = 0;
        while (same < bytes &&
               read_now(reinterpret_cast<const unsigned char *>(address) + same) == value[same])
            same++;
        if (same == bytes) return Comparison::SAME;
        if (was_reported) return Comparison::NOT_WORTH_WAITING;
    }
    return Comparison::DIFFERENT;
}

/* The farther apart the threads are, the more a report of them has to mend, so that is the one to keep. */
__device__ void log_race(const Check &check, const Word &word, const cuchk__word_state &state,
                         const cuchk__word_access &access, const cuchk__word_step &step) {
    /* Counting takes an atomic on one word, which would hold up a kernel that races everywhere. */
    constexpr uint64_t MOST_COUNTED = 1 << 20;
    if (read_now(&cuchk_image.tallies[cuchk__tally_index(check.site(), CUCHK__RACED)].count) > MOST_COUNTED)
        return;
    const bool is_earlier_write = step.rival == CUCHK__EARLIER_WRITER;
    const uint32_t site = is_earlier_write ? state.write_site : state.site;
    const bool is_known = site != (is_earlier_write ? CUCHK__UNKNOWN_WRITE_SITE : CUCHK__UNKNOWN_SITE);
    const cuchk__logged_race race = {word.logged_address,
                                     state.block,
                                     state.thread,
                                     word.array,
                                     is_known ? site : 0,
                                     static_cast<uint8_t>(access.own.kind),
                                     static_cast<uint8_t>(is_earlier_write ? CUCHK__PLAIN_WRITE : state.kind),
                                     static_cast<uint8_t>(step.rival),
                                     static_cast<uint8_t>(step.distance),
                                     static_cast<uint8_t>(check.bytes()),
                                     access.has_waited,
                                     access.kernel_has_fences,
                                     0};
    uint64_t values[4];
    static_assert(sizeof race == sizeof values, "a race fills an entry");
    memcpy(values, &race, sizeof race);
    const uint64_t rank = uint64_t{CUCHK__OTHER_BLOCK - step.distance} << 60 | uint64_t{step.rival} << 56;
    cuchk_log_fault(check.site(), check.launch, CUCHK__RACED, rank | word.logged_address, values[0],
                    values[1], values[2], values[3]);
}

/* False if it needs the stored value first. */
template <bool IS_SHARED>
__device__ __forceinline__ bool check_word(const Check &check, const Word &word) {
    const CellFormat format = IS_SHARED ? shared_format() : global_format(check.numbering);
    cuchk__word_access access = {};
    access.own = check.own_state(IS_SHARED ? 0 : own_block(check.numbering));
    access.may_follow_own_store = check.has(CUCHK__MAY_FOLLOW_OWN_STORE);
    access.has_observed = check.has(CUCHK__HAS_OBSERVED) || inherits(check.block, 0, check.clock);
    access.has_waited = check.has(CUCHK__HAS_WAITED) || inherits(check.block, 1, check.clock);
    access.kernel_has_fences = check.has(CUCHK__KERNEL_HAS_FENCES);

    /* Thousands of threads may be trying. One that gives up leaves a state which is true all the same. */
    constexpr int MOST_TRIES = 8;
    uint64_t found = read_now(word.cell);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const cuchk__word_state state =
            unpack(IS_SHARED || is_of_launch(found, check.numbering) ? found : word.untouched, format);
        const uint32_t distance = cuchk__distance_between(&state, &access.own);
        const bool may_be_published =
            access.kernel_has_fences && access.has_observed && state.kind != CUCHK__NO_ACCESS;
        access.is_published = may_be_published && is_published(state, distance, check.numbering,
                                                               in_shared<cuchk__block_record>(check.block));
        const cuchk__word_step step = cuchk__step_word(&state, &access);
        if (step.rival != CUCHK__NO_RIVAL && cuchk__is_store(state.kind) &&
            cuchk__is_store(access.own.kind) && !check.has(CUCHK__IS_UPDATE)) {
            if (check.value == nullptr) return false;
            access.stores_same_value =
                compare_with_rival(check.address + word.offset, check.value + word.offset, word.bytes,
                                   check.site()) != Comparison::DIFFERENT;
            if (access.stores_same_value) continue;
        }
        if (step.rival != CUCHK__NO_RIVAL) log_race(check, word, state, access, step);
        const uint64_t next = pack(step.next, format);
        const uint64_t before = next == found ? found : atomicCAS(as_word(word.cell), found, next);
        if (before == found || step.rival != CUCHK__NO_RIVAL) break;
        found = before;
    }
    return true;
}

__device__ bool check_shared(const Check &check) {
    const auto *record = in_shared<const cuchk__block_record>(check.block);
    const auto address =
        static_cast<uint32_t>(__cvta_generic_to_shared(reinterpret_cast<void *>(check.address)));
    for (uint32_t index = 1; check.block != 0 && index <= record->array_count; index++) {
        const cuchk__shadowed_array array =
            *(reinterpret_cast<const cuchk__shadowed_array *>(record) - index);
        const uint32_t offset = address - array.start, width = 1U << array.width_shift;
        if (offset >= array.size) continue;
        /* An access that is narrower than a word would seem to reach its neighbours' bytes. */
        for (uint32_t at = 0; at + width <= check.bytes() && offset + at < array.size; at += width) {
            uint64_t *cell = in_shared<uint64_t>(array.cells) + ((offset + at) >> array.width_shift);
            if (check.reaches(at) && !check_word<true>(check, {cell, 0, at, width, index, offset + at}))
                return false;
        }
        break;
    }
    return true;
}

__device__ bool check_global(const Check &check, uint64_t replaced_line) {
    const uint32_t width_shift = check.width_shift(), width = 1U << width_shift;
    for (uint32_t at = 0; at + width <= check.bytes(); at += width) {
        if (!check.reaches(at)) continue;
        const uint64_t word = (check.address + at) >> width_shift;
        uint64_t *line = cell_in_pages(word >> CUCHK__LINE_SHIFT, width_shift, true, check.numbering);
        uint64_t *cell = cell_in_pages(word, width_shift, false, check.numbering);
        if (line == nullptr || cell == nullptr) break;
        const uint64_t held = split_line(line, check.numbering);
        const uint64_t untouched = word_of_line(replaced_line != 0 ? replaced_line : held, word);
        if (!check_word<false>(check, {cell, untouched, at, width, 0, check.address + at})) return false;
    }
    return true;
}

/* Whether cuchk__step_word would just put `own` in the place of `last`: nothing was there, or this very
 * access, or another of this thread's that a write stands for. */
__device__ bool is_simply_replaced(uint64_t last, uint64_t own) {
    return (last & CUCHK__KIND_MASK) == CUCHK__NO_ACCESS || last == own ||
           ((own & CUCHK__KIND_MASK) == CUCHK__PLAIN_WRITE && last >> 32 == own >> 32 &&
            (last & CUCHK__SPREAD_MASK) == 0);
}

/* Does check_global's work for words that no other thread has reached. False at the first that one has. */
__device__ __forceinline__ bool claim_own_words(const Check &check) {
    const uint32_t width_shift = check.width_shift(), words = check.bytes() >> width_shift;
    const uint64_t first = check.address >> width_shift;
    if (first % CUCHK__LINE_WORDS + words > CUCHK__LINE_WORDS) return false;
    uint64_t *line = cell_in_pages(first >> CUCHK__LINE_SHIFT, width_shift, true, check.numbering);
    uint64_t *cells = cell_in_pages(first, width_shift, false, check.numbering);
    if (line == nullptr || cells == nullptr) return true;
    const uint64_t own = pack(check.own_state(own_block(check.numbering)), global_format(check.numbering));
    const uint64_t held = split_line(line, check.numbering);
#pragma unroll 1
    for (uint32_t i = 0; i < words; i++) {
        if (!check.reaches(i << width_shift)) continue;
        const uint64_t found = read_now(cells + i);
        if (!is_simply_replaced(is_of_launch(found, check.numbering) ? found : word_of_line(held, first + i),
                                own) ||
            (found != own && atomicCAS(as_word(cells + i), found, own) != found))
            return false;
    }
    return true;
}

/* A function of its own, since saving the registers that it needs takes longer than all of a simple check. */
__device__ __noinline__ bool check_fully(uint64_t address, uint64_t what, uint64_t clock, uint64_t numbering,
                                         uint32_t block, uint32_t launch, uint64_t replaced_line,
                                         const unsigned char *value) {
    const Check check = {address, what, clock, {numbering}, block, launch, value};
    return is_shared(address) ? check_shared(check) : check_global(check, replaced_line);
}

} // namespace

/* Returns 1 if it has to be called again with `value`, the bytes that the access stores. `replaced_line` is
 * what the line's cell held before the quick check put this access there, or 0. */
ROUTINE uint32_t cuchk_check_access(uint64_t address, uint64_t what, uint64_t clock, uint64_t numbering,
                                    uint32_t block, uint32_t launch, uint64_t replaced_line,
                                    const unsigned char *value) {
    const Check check = {address, what, clock, {numbering}, block, launch, value};
    const bool is_global = __isGlobal(reinterpret_cast<void *>(address)) != 0;
    if (check.site() == 0 || !(is_global || is_shared(address))) return 0;
    if (is_global && replaced_line == 0 && claim_own_words(check)) return 0;
    return check_fully(address, what, clock, numbering, block, launch, replaced_line, value) ? 0 : 1;
}

/* One thread of each block calls this. A node's next run cannot start before this one has ended. */
ROUTINE uint32_t cuchk_number_replay(uint32_t index) {
    cuchk__race_tables *tables = race_tables();
    cuchk__replay_counter *counter = &tables->replays[index];
    const uint32_t blocks = gridDim.x * gridDim.y * gridDim.z;
    const uint64_t arrivals = atomicAdd(as_word(&counter->arrivals), 1), run = (arrivals >> 32) + 1;
    if (static_cast<uint32_t>(arrivals) == 0)
        atomicExch(as_word(&counter->number), run << 32 | (atomicAdd(&tables->replays_numbered, 1) + 1));
    if (static_cast<uint32_t>(arrivals) + 1 >= blocks) atomicExch(as_word(&counter->arrivals), run << 32);
    uint64_t number = read_now(&counter->number);
    while (static_cast<int32_t>((number >> 32) - run) < 0) number = read_now(&counter->number);
    return static_cast<uint32_t>(number);
}
