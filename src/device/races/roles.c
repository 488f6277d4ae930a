#include "device/races/roles.h"

#include "base/arithmetic.h"
#include "device/races/state.h"
#include "ptx/source_files.h"
#include "ptx/uses.h"

/* How far apart two statements about one word are looked for. */
enum { NEARBY_STATEMENTS = 96 };

/* A barrier of some threads acts as a fence and a flag do. That may hide a race, but never invents one. */
static unsigned effects_of_barrier(const cuchk__statement *statement) {
    const unsigned arrives = CUCHK__SIGNALS, waits = CUCHK__OBSERVES | CUCHK__WAITS;
    if (cuchk__opcode_has(statement, "warp")) return CUCHK__WARP_BARRIER;
    if (cuchk__opcode_has(statement, "cluster"))
        return cuchk__opcode_has(statement, "arrive") ? CUCHK__DEVICE_FENCE | arrives : waits;
    if (cuchk__opcode_has(statement, "arrive")) return CUCHK__BLOCK_FENCE | arrives;
    const cuchk__operand *name = cuchk__operand_at(statement, statement->has_result);
    if (statement->operand_count > (statement->has_result ? 3U : 1U))
        return CUCHK__BLOCK_FENCE | arrives | waits;
    bool is_aligned = (cuchk__opcode_is(statement, "bar") || cuchk__opcode_has(statement, "aligned")) &&
                      name->kind == CUCHK__NUMBER_OPERAND && name->number == 0;
    return CUCHK__BLOCK_BARRIER | (is_aligned ? CUCHK__ALIGNED_BARRIER : 0);
}

static unsigned fence_in(const cuchk__statement *statement) {
    return cuchk__opcode_has(statement, "cta") ? CUCHK__BLOCK_FENCE : CUCHK__DEVICE_FENCE;
}

static bool calls_system(const cuchk__statement *statement, const char *name) {
    const cuchk__name *callee = cuchk__opcode_is(statement, "call")
                                    ? cuchk__name_at(statement, cuchk__callee_position(statement))
                                    : NULL;
    return callee && strcmp(callee->output, name) == 0;
}

static unsigned effects_of_other(const cuchk__statement *statement) {
    if (cuchk__opcode_is(statement, "bar barrier")) return effects_of_barrier(statement);
    if (cuchk__opcode_is(statement, "membar fence"))
        return cuchk__opcode_has(statement, "proxy acquire mbarrier_init") ? 0 : fence_in(statement);
    if (cuchk__opcode_is(statement, "mbarrier") || cuchk__opcode_has(statement, "mbarrier")) {
        if (cuchk__opcode_has(statement, "test_wait try_wait")) return CUCHK__OBSERVES | CUCHK__WAITS;
        if (!cuchk__opcode_has(statement, "arrive arrive_drop")) return 0;
        return CUCHK__SIGNALS |
               (cuchk__opcode_has(statement, "cluster") ? CUCHK__DEVICE_FENCE : CUCHK__BLOCK_FENCE);
    }
    /* The heap hands one thread's memory to another. */
    if (calls_system(statement, "free")) return CUCHK__DEVICE_FENCE | CUCHK__SIGNALS;
    return calls_system(statement, "malloc") ? CUCHK__OBSERVES | CUCHK__WAITS : 0;
}

unsigned cuchk__uses_of_result(const cuchk__planned_function *function, const cuchk__statement *statement) {
    unsigned uses = 0;
    for (size_t i = 0; statement->has_result && i < cuchk__element_count(&statement->operands[0]); i++)
        uses |= cuchk__uses_of(&function->flow, cuchk__element(&statement->operands[0], i)->name);
    return uses & CUCHK__RETURNED
               ? (uses & ~(unsigned)(CUCHK__RETURNED | CUCHK__IS_READ)) | function->uses_of_result
               : uses;
}

static cuchk__race_role role_of_atomic(const cuchk__statement *statement, unsigned uses) {
    bool is_load = cuchk__opcode_is(statement, "ld"), is_decided_by = uses & CUCHK__COMPARED;
    bool is_flag = is_load || is_decided_by || cuchk__opcode_has(statement, "cas");
    bool is_narrow =
        cuchk__opcode_has(statement, "cta") && cuchk__opcode_space(statement) != CUCHK__SHARED_SPACE;
    return (cuchk__race_role){.effects =
                                  (is_load ? 0 : CUCHK__SIGNALS) | (uses ? CUCHK__OBSERVES : 0) |
                                  (is_decided_by || (uses & CUCHK__SHARED_WITH_OTHERS) ? CUCHK__WAITS : 0) |
                                  (cuchk__opcode_has(statement, "release acq_rel") ? fence_in(statement) : 0),
                              .kind = is_flag ? (is_narrow ? CUCHK__BLOCK_FLAG : CUCHK__FLAG)
                                              : (is_narrow ? CUCHK__BLOCK_ATOMIC : CUCHK__ATOMIC)};
}

/* Old code makes its data volatile as well as its flags. What is only computed on is taken for data. */
static cuchk__race_role role_of_load(const cuchk__planned_function *function,
                                     const cuchk__statement *statement, unsigned uses) {
    bool is_volatile = cuchk__opcode_has(statement, "volatile cv"),
         may_repeat = statement->is_in_loop || !function->linked->function->symbol->is_kernel;
    bool is_decided_by = uses & CUCHK__COMPARED;
    bool is_flag = cuchk__opcode_space(statement) == CUCHK__SHARED_SPACE || cuchk__opcode_has(statement, "cg")
                       ? is_decided_by && may_repeat
                       : is_decided_by || (uses & CUCHK__MAKES_ADDRESS);
    if (is_flag && (is_volatile || cuchk__opcode_has(statement, "cg")))
        return (cuchk__race_role){.effects = CUCHK__OBSERVES | CUCHK__WAITS, .kind = CUCHK__FLAG};
    return (cuchk__race_role){.kind = is_volatile ? CUCHK__VOLATILE_READ : CUCHK__PLAIN_READ};
}

static cuchk__race_role role_of_memory(const cuchk__planned_function *function,
                                       const cuchk__statement *statement) {
    if (cuchk__opcode_is(statement, "atom red") || cuchk__opcode_has(statement, "relaxed acquire release"))
        return role_of_atomic(statement, cuchk__uses_of_result(function, statement));
    if (cuchk__opcode_is(statement, "st"))
        return cuchk__opcode_has(statement, "volatile")
                   ? (cuchk__race_role){.effects = CUCHK__SIGNALS, .kind = CUCHK__VOLATILE_WRITE}
                   : (cuchk__race_role){.kind = CUCHK__PLAIN_WRITE};
    return role_of_load(
        function, statement,
        cuchk__opcode_has(statement, "volatile cv cg") ? cuchk__uses_of_result(function, statement) : 0);
}

/* A library that is called from none of the user's lines has races of its own design. */
static bool is_librarys_own(const cuchk__planned_function *function, const cuchk__statement *statement) {
    const cuchk__symbol *symbol = function->linked->function->symbol;
    return statement->source.is_known ? !statement->source.file && symbol->is_kernel
                                      : cuchk__is_library_symbol(symbol->name);
}

static cuchk__race_role role_of(const cuchk__planned_function *function, size_t position) {
    const cuchk__statement *statement = &function->flow.statements[position];
    const cuchk__access *access = &function->accesses[position];
    cuchk__space space = cuchk__opcode_space(statement);
    if (!cuchk__opcode_is(statement, "ld ldu st atom red"))
        return (cuchk__race_role){.effects = effects_of_other(statement)};
    if (space == CUCHK__LOCAL_SPACE || space == CUCHK__PARAM_SPACE) return (cuchk__race_role){0};
    cuchk__race_role role = role_of_memory(function, statement);
    role.used_bytes = access->action ? cuchk__bytes_used_by(&function->flow, access, position) : 0;
    if (!role.used_bytes || is_librarys_own(function, statement)) role.kind = CUCHK__NO_ACCESS;
    return role;
}

static bool are_at_same_place(const cuchk__planned_function *function, size_t first, size_t second) {
    const cuchk__access *a = &function->accesses[first], *b = &function->accesses[second];
    if (!b->action || a->bytes != b->bytes) return false;
    cuchk__provenance from_a = function->provenances.of_name[a->base->index],
                      from_b = function->provenances.of_name[b->base->index];
    return (a->base == b->base && a->offset == b->offset) ||
           (from_a.has_offset && from_b.has_offset && from_a.object == from_b.object &&
            from_a.offset + a->offset == from_b.offset + b->offset);
}

/* A sort also reads an element and then stores to it, and no atomic would mend that. */
static bool looks_like_update(const cuchk__planned_function *function, size_t read, size_t store) {
    return function->provenances.of_name[function->accesses[read].base->index].has_offset ||
           function->flow.statements[read].source.line == function->flow.statements[store].source.line;
}

/* Whatever races with the read of a `+=` races with its write too. */
static void relate_read(const cuchk__planned_function *function, size_t read) {
    const cuchk__flow *flow = &function->flow;
    cuchk__race_role *role = &function->roles[read];
    bool is_plainly_before = !flow->statements[read].guard;
    for (size_t i = read; i < cuchk__min(flow->count, read + NEARBY_STATEMENTS); i++) {
        cuchk__race_role *later = &function->roles[i];
        if (i > read && later->kind && are_at_same_place(function, read, i)) {
            if (later->kind >= CUCHK__ATOMIC && cuchk__opcode_is(&flow->statements[i], "atom red")) {
                role->kind = CUCHK__VOLATILE_READ;
                return;
            }
            if (cuchk__is_store(later->kind) && is_plainly_before && flow->block[i] == flow->block[read] &&
                !flow->statements[i].guard) {
                role->kind = CUCHK__NO_ACCESS;
                later->is_update = true;
                return;
            }
            if (cuchk__is_store(later->kind) && looks_like_update(function, read, i))
                role->is_part_of_update = later->is_part_of_update = true;
        }
        if ((later->effects & CUCHK__BLOCK_BARRIER) ||
            cuchk__writes(&flow->statements[i], function->accesses[read].base))
            return;
        is_plainly_before &= !(later->effects & (CUCHK__WARP_BARRIER | CUCHK__ANY_FENCE | CUCHK__OBSERVES)) &&
                             !cuchk__opcode_is(&flow->statements[i], "call");
    }
}

void cuchk__take_store_as_flag(const cuchk__planned_function *function, size_t fence) {
    for (size_t i = fence + 1; i < cuchk__min(function->flow.count, fence + NEARBY_STATEMENTS); i++) {
        cuchk__race_role *role = &function->roles[i];
        if (role->kind == CUCHK__PLAIN_WRITE)
            role->kind = CUCHK__VOLATILE_WRITE, role->effects = CUCHK__SIGNALS;
        if (role->effects & CUCHK__SIGNALS) return;
    }
}

/* Up to the first label that an earlier branch jumps to, each thread has made the store. */
static void mark_reads_after_stores(cuchk__arena *arena, const cuchk__planned_function *function) {
    const cuchk__flow *flow = &function->flow;
    size_t *first_branch_to = CUCHK__NEW(arena, size_t, function->linked->function->names.count); /* from 1 */
    cuchk__positions stores = {0};
    for (size_t i = 0; i < flow->count; i++) {
        const cuchk__statement *statement = &flow->statements[i];
        const cuchk__name *target = cuchk__opcode_is(statement, "bra") ? cuchk__name_at(statement, 0) : NULL;
        if (target && !first_branch_to[target->index]) first_branch_to[target->index] = i + 1;
        size_t branch = statement->kind == CUCHK__LABEL ? first_branch_to[statement->tokens->name->index] : 0;
        while (branch && stores.count && stores.items[stores.count - 1] >= branch) stores.count--;
        if (cuchk__is_store(function->roles[i].kind) && !statement->guard) CUCHK__PUSH(arena, stores, i);
        for (size_t j = stores.count - cuchk__min(stores.count, NEARBY_STATEMENTS);
             function->roles[i].kind && j < stores.count; j++)
            function->roles[i].may_follow_own_store |=
                function->provenances.of_name[function->accesses[stores.items[j]].base->index].object ==
                    function->provenances.of_name[function->accesses[i].base->index].object &&
                function->accesses[i].action == CUCHK__READS;
    }
}

void cuchk__find_roles(cuchk__arena *arena, cuchk__planned_function *function) {
    const cuchk__flow *flow = &function->flow;
    cuchk__race_role *roles = function->roles = CUCHK__NEW(arena, cuchk__race_role, flow->count);
    if (function->linked->is_for_failure) return;
    for (size_t i = 0; i < flow->count; i++) roles[i] = role_of(function, i);
    for (size_t i = 0; i < flow->count; i++)
        if (roles[i].kind == CUCHK__PLAIN_READ || roles[i].kind == CUCHK__VOLATILE_READ)
            relate_read(function, i);
    for (size_t i = 0; i < flow->count; i++)
        if (cuchk__opcode_is(&flow->statements[i], "membar fence") && roles[i].effects)
            cuchk__take_store_as_flag(function, i);
    mark_reads_after_stores(arena, function);
}
