/* Finds the cells of global memory, and takes pages for them from the pool. Only routines.cu includes this.
 */
#ifndef CUCHK_DEVICE_RACES_PAGES_CUH
#define CUCHK_DEVICE_RACES_PAGES_CUH

#include "device/races/cells.cuh"

constexpr uint32_t PAGE_IS_BEING_CLEARED = 0, POOL_IS_FULL = 1;

__device__ inline uint32_t take_page(uint64_t pool, uint32_t slots) {
    auto *header = reinterpret_cast<cuchk__pool_header *>(pool);
    const uint32_t page = atomicAdd(&header->pages_taken, 1);
    if (page == header->page_count / 8 * 7) cuchk_image.log->shadow_is_crowded = 1;
    if (page >= header->page_count) return POOL_IS_FULL;
    return 1 + slots / (CUCHK__POOL_UNIT / sizeof(cuchk__page_slot)) +
           page * (CUCHK__PAGE_CELLS * sizeof(uint64_t) / CUCHK__POOL_UNIT);
}

/* Some stamps are left for earlier launches that are still running. */
__device__ inline void open_page(uint64_t pool, cuchk__page_slot *slot, uint32_t place, uint32_t number) {
    auto *cells = reinterpret_cast<ulonglong2 *>(pool + uint64_t{place} * CUCHK__POOL_UNIT);
#pragma unroll 4
    for (uint32_t i = 0; place != POOL_IS_FULL && i < CUCHK__PAGE_CELLS / 2; i++) cells[i] = {0, 0};
    __threadfence();
    atomicExch(as_word(&slot->page), uint64_t{number - CUCHK__STAMPS / 4} << 32 | place);
}

/* Null if the table is full. */
__device__ inline cuchk__page_slot *slot_for(uint64_t pool, uint32_t hash_shift, uint64_t key,
                                             uint32_t number) {
    constexpr uint32_t MOST_PROBES = 64;
    const uint32_t last = UINT32_MAX >> hash_shift, first = cuchk__hash_of_key(key) >> hash_shift;
    const auto *header = reinterpret_cast<const cuchk__pool_header *>(pool);
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        cuchk__page_slot *slot =
            reinterpret_cast<cuchk__page_slot *>(pool + CUCHK__POOL_UNIT) + ((first + probe) & last);
        uint64_t found = read_now(&slot->key);
        if (found == 0 && read_now(&header->pages_taken) >= header->page_count) break;
        if (found == 0) found = atomicCAS(as_word(&slot->key), 0, key);
        if (found == 0) open_page(pool, slot, take_page(pool, last + 1), number);
        if (found == 0 || found == key) return slot;
    }
    return nullptr;
}

/* The address of a page's cells; 0 if the launch cannot have it. */
ROUTINE uint64_t cuchk_find_page(uint64_t key, uint32_t number) {
    cuchk__device_state *state = cuchk_image.state;
    const uint64_t tagged = state->shadow_pool, pool = tagged & ~uint64_t{CUCHK__POOL_UNIT - 1};
    cuchk__page_slot *slot = slot_for(pool, tagged % CUCHK__POOL_UNIT, key, number);
    while (slot != nullptr) {
        const uint64_t page = read_now(&slot->page);
        const auto place = static_cast<uint32_t>(page);
        const auto age = static_cast<int32_t>(number - static_cast<uint32_t>(page >> 32));
        if (place == POOL_IS_FULL) break;
        if (place == PAGE_IS_BEING_CLEARED) continue;
        if (age < CUCHK__STAMPS) return age < 0 ? 0 : pool + uint64_t{place} * CUCHK__POOL_UNIT;
        if (atomicCAS(as_word(&slot->page), page, PAGE_IS_BEING_CLEARED) == page)
            open_page(pool, slot, place, number);
    }
    /* Stores to the host are slow, so each launch makes few. */
    if (read_now(&state->last_without_shadow) != number) {
        atomicExch(&state->last_without_shadow, number);
        cuchk_image.log->image_without_shadow = static_cast<uint32_t>(cuchk_image.number);
    }
    return 0;
}

/* Mostly a page is ready in the first slot that it could have, and a call would cost more than the look. */
__device__ inline uint64_t page_for(uint64_t key, uint32_t number) {
    const uint64_t tagged = cuchk_image.state->shadow_pool, pool = tagged & ~uint64_t{CUCHK__POOL_UNIT - 1};
    const cuchk__page_slot *slot = reinterpret_cast<const cuchk__page_slot *>(pool + CUCHK__POOL_UNIT) +
                                   (cuchk__hash_of_key(key) >> tagged % CUCHK__POOL_UNIT);
    const uint64_t found_key = read_now(&slot->key), page = read_now(&slot->page);
    const auto place = static_cast<uint32_t>(page);
    const bool is_ready = found_key == key && place >= CUCHK__FIRST_PAGE_UNIT &&
                          number - static_cast<uint32_t>(page >> 32) < CUCHK__STAMPS;
    return is_ready ? pool + uint64_t{place} * CUCHK__POOL_UNIT : cuchk_find_page(key, number);
}

__device__ inline uint64_t *cell_in_pages(uint64_t index, uint32_t width_shift, bool is_line,
                                          Numbering numbering) {
    const uint64_t key = index >> CUCHK__PAGE_CELL_SHIFT | uint64_t{width_shift} << CUCHK__KEY_WIDTH_SHIFT |
                         uint64_t{is_line} << CUCHK__KEY_LINES_SHIFT |
                         uint64_t{numbering.stream()} << CUCHK__KEY_STREAM_SHIFT;
    const uint64_t page = page_for(key, numbering.number());
    return page == 0 ? nullptr : reinterpret_cast<uint64_t *>(page) + index % CUCHK__PAGE_CELLS;
}

/* Returns what the line held. */
__device__ inline uint64_t split_line(uint64_t *line, Numbering numbering) {
    for (uint64_t found = read_now(line);;) {
        const uint64_t kept = is_of_launch(found, numbering) ? found : global_format(numbering).stamp;
        if (found == (kept | CUCHK__LINE_IS_SPLIT)) return kept;
        const uint64_t before = atomicCAS(as_word(line), found, kept | CUCHK__LINE_IS_SPLIT);
        if (before == found) return kept;
        found = before;
    }
}

__device__ inline uint64_t word_of_line(uint64_t line, uint64_t word) {
    const uint64_t lane = word % CUCHK__LINE_WORDS >> ((line & CUCHK__SPREAD_MASK) >> CUCHK__SPREAD_SHIFT);
    return (line & ~uint64_t{CUCHK__SPREAD_MASK | CUCHK__LINE_IS_SPLIT}) + (lane << 32);
}

#endif
