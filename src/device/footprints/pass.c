#include "device/footprints/pass.h"

#include <stdlib.h>

#include "device/footprints/flags.h"
#include "ptx/writer.h"

/* The bytes around an access's base register that it, and later ones, are sure to reach. */
typedef struct measured_span {
    size_t use; /* from 1; 0 if there is nothing to measure */
    int64_t from, to;
} measured_span;

typedef struct cuchk__footprint_pass {
    const cuchk__access *accesses;
    measured_span *spans; /* by statement */
    struct {
        const char *buffer, *start, *end, *marks;
    } registers[CUCHK__MOST_MEASURED_USES];
    const char *finish;
} footprint_pass;

/* From 1; 0 if the access is to no buffer that the host can know. */
static size_t use_of_access(cuchk__emitter *emitter, const cuchk__access *access) {
    const cuchk__object *object = cuchk__provenance_of(emitter, access->base).object;
    if (!object || access->space == CUCHK__SHARED_SPACE || access->space == CUCHK__LOCAL_SPACE) return 0;
    cuchk__footprint_needs *needs = &emitter->module->result.footprints;
    const cuchk__linked *linked =
        cuchk__map_get(emitter->module->kernel->by_symbol, (uintptr_t)object->symbol);
    cuchk__measured_use use = {.action = access->action,
                               .is_variable = object->symbol->space != CUCHK__PARAM_SPACE};
    if (use.is_variable && !(linked && linked->kind == CUCHK__BORROWED_VARIABLE)) return 0;
    if (use.is_variable) use.index = linked->position;
    while (!use.is_variable && emitter->function->parameters.items[use.index] != object->symbol) use.index++;
    use.offset = use.is_variable ? 0 : object->offset;
    for (size_t i = 0; i < needs->use_count; i++)
        if (needs->uses[i].action == use.action && needs->uses[i].is_variable == use.is_variable &&
            needs->uses[i].index == use.index && needs->uses[i].offset == use.offset)
            return i + 1;
    if (needs->use_count == CUCHK__MOST_MEASURED_USES) return 0;
    needs->uses[needs->use_count++] = use;
    return needs->use_count;
}

static measured_span span_of_access(cuchk__emitter *emitter, size_t position) {
    const cuchk__access *access = &emitter->footprints->accesses[position];
    bool is_load = cuchk__opcode_is(cuchk__statement_at(emitter, position), "ld ldu");
    uint32_t used = is_load ? cuchk__bytes_used_by(&emitter->flow, access, position) : UINT32_MAX;
    measured_span span = {used ? use_of_access(emitter, access) : 0, access->offset,
                          access->offset + access->bytes};
    while (used && !(used >> (span.from - access->offset) & 1)) span.from++;
    while (used && !(used >> (span.to - 1 - access->offset) & 1)) span.to--;
    return span;
}

static bool is_marked(const cuchk__emitter *emitter, cuchk__action action) {
    return action == CUCHK__WRITES || emitter->module->request.marks_reads;
}

/* Accesses through one register need only their ends measured; if they are marked, each has to go on from the
 * last. */
static bool widen_earlier_span(cuchk__emitter *emitter, size_t position, measured_span span) {
    enum { FARTHEST = 64 };
    const footprint_pass *pass = emitter->footprints;
    const cuchk__access *access = &pass->accesses[position];
    for (size_t i = position; i-- > position - cuchk__min(position, FARTHEST);) {
        if (emitter->flow.block[i] != emitter->flow.block[position]) return false;
        measured_span *earlier = &pass->spans[i];
        if (cuchk__writes(cuchk__statement_at(emitter, i), access->base)) return false;
        if (earlier->use != span.use || pass->accesses[i].base != access->base ||
            cuchk__statement_at(emitter, i)->guard ||
            (is_marked(emitter, access->action) && earlier->to != span.from))
            continue;
        if (span.from < earlier->from) earlier->from = span.from;
        if (span.to > earlier->to) earlier->to = span.to;
        return true;
    }
    return false;
}

void cuchk__begin_footprints(cuchk__emitter *emitter) {
    cuchk__footprint_needs *needs = &emitter->module->result.footprints;
    if (emitter->linked->is_for_failure) return;
    cuchk__find_flags(&emitter->flow, emitter->linked->symbol->is_kernel, needs);
    if (!emitter->linked->symbol->is_kernel || needs->signals || cuchk__waits_for_flag(needs)) return;
    footprint_pass *pass = emitter->footprints = CUCHK__NEW(emitter->arena, footprint_pass, 1);
    pass->accesses = cuchk__find_accesses(emitter->arena, emitter->function, &emitter->flow);
    pass->spans = CUCHK__NEW(emitter->arena, measured_span, emitter->flow.count);
    pass->finish = cuchk__new_label(emitter);
    for (size_t i = 0; i < emitter->flow.count; i++) {
        measured_span span = pass->accesses[i].action ? span_of_access(emitter, i) : (measured_span){0};
        if (span.use && (cuchk__statement_at(emitter, i)->guard || !widen_earlier_span(emitter, i, span)))
            pass->spans[i] = span;
    }
    for (size_t i = 0; i < needs->use_count; i++) {
        pass->registers[i].buffer =
            cuchk__compute(emitter, 4, "ld.param.b32", "[cuchk_footprints+%zu]",
                           offsetof(cuchk__footprint_parameter, starts) + i * sizeof(uint32_t));
        pass->registers[i].start = cuchk__keep(emitter, 4, "-1");
        pass->registers[i].end = cuchk__keep(emitter, 4, "0");
        if (is_marked(emitter, needs->uses[i].action))
            pass->registers[i].marks = cuchk__keep(emitter, 4, "0");
    }
}

static const char *mark_of_offset(cuchk__emitter *emitter, const char *offset) {
    const char *mixed = cuchk__compute(emitter, 4, "mul.lo.u32", "%s, %u", offset, CUCHK__MARK_MULTIPLIER);
    mixed = cuchk__compute(emitter, 4, "xor.b32", "%s, %s", mixed,
                           cuchk__compute(emitter, 4, "shr.u32", "%s, %d", mixed, CUCHK__MARK_SHIFT));
    return cuchk__compute(emitter, 4, "mul.hi.u32", "%s, %s", mixed, mixed);
}

void cuchk__measure_statement(cuchk__emitter *emitter, size_t position) {
    const footprint_pass *pass = emitter->footprints;
    const cuchk__statement *statement = cuchk__statement_at(emitter, position);
    if (pass && cuchk__opcode_is(statement, "ret exit"))
        cuchk__emit(emitter, "%sbra %s", cuchk__guard_text(emitter->arena, statement), pass->finish);
    if (!pass || !pass->spans[position].use) return;
    measured_span span = pass->spans[position];
    const char *guard = cuchk__guard_text(emitter->arena, statement),
               *lowest = pass->registers[span.use - 1].start, *highest = pass->registers[span.use - 1].end,
               *marks = pass->registers[span.use - 1].marks;
    const char *address =
        cuchk__compute(emitter, 4, "cvt.u32.u64", "%s", pass->accesses[position].base->output);
    const char *offset =
        cuchk__compute(emitter, 4, "sub.u32", "%s, %s", address, pass->registers[span.use - 1].buffer);
    const char *start = cuchk__compute(emitter, 4, "add.u32", "%s, %u", offset, (uint32_t)span.from);
    const char *end = cuchk__compute(emitter, 4, "add.u32", "%s, %u", offset, (uint32_t)span.to);
    cuchk__emit(emitter, "%smin.u32 %s, %s, %s", guard, lowest, lowest, start);
    cuchk__emit(emitter, "%smax.u32 %s, %s, %s", guard, highest, highest, end);
    if (!marks) return;
    cuchk__emit(emitter, "%sadd.u32 %s, %s, %s", guard, marks, marks, mark_of_offset(emitter, end));
    cuchk__emit(emitter, "%ssub.u32 %s, %s, %s", guard, marks, marks, mark_of_offset(emitter, start));
}

static const char *footprint_word(cuchk__emitter *emitter, size_t offset) {
    return cuchk__compute(emitter, 4, "ld.param.b32", "[cuchk_footprints+%zu]", offset);
}

/* Ends the threads of a warp that takes no part. */
static const char *measures_of_own_group(cuchk__emitter *emitter, const char *thread) {
    const char *threads = cuchk__keep(emitter, 4, "%ntid.x");
    cuchk__emit(emitter, "mul.lo.u32 %s, %s, %s", threads, threads, cuchk__keep(emitter, 4, "%ntid.y"));
    cuchk__emit(emitter, "mad.lo.u32 %s, %s, %s, 31", threads, threads, cuchk__keep(emitter, 4, "%ntid.z"));
    const char *warps = cuchk__compute(emitter, 4, "shr.u32", "%s, 5", threads),
               *block = cuchk__linear_index(emitter, "ctaid", "nctaid");
    const char *warp = cuchk__compute(emitter, 4, "mad.lo.u32", "%s, %s, %s", block, warps,
                                      cuchk__compute(emitter, 4, "shr.u32", "%s, 5", thread));
    const char *is_early =
        cuchk__compute(emitter, 0, "setp.lt.u32", "%s, %s", warp,
                       footprint_word(emitter, offsetof(cuchk__footprint_parameter, first_of_last)));
    const char *skipped =
        cuchk__compute(emitter, 4, "and.b32", "%s, %s", warp,
                       footprint_word(emitter, offsetof(cuchk__footprint_parameter, skipped)));
    cuchk__emit(emitter, "@%s ret",
                cuchk__compute(emitter, 0, "setp.ne.and.u32", "%s, 0, %s", skipped, is_early));
    const char *measures = cuchk__compute(emitter, 8, "ld.param.b64", "[cuchk_footprints]");
    cuchk__emit(emitter, "@%s ret", cuchk__compute(emitter, 0, "setp.eq.b64", "%s, 0", measures));
    const char *run =
        cuchk__compute(emitter, 4, "shr.u32", "%s, %s", warp,
                       footprint_word(emitter, offsetof(cuchk__footprint_parameter, group_shift)));
    const char *group = cuchk__compute(emitter, 4, "selp.b32", "%s, -1, %s", run, is_early);
    cuchk__emit(emitter, "and.b32 %s, %s, %s", group, group,
                footprint_word(emitter, offsetof(cuchk__footprint_parameter, last_group)));
    return cuchk__compute(emitter, 8, "mad.wide.u32", "%s, %zu, %s", group,
                          cuchk__group_bytes(emitter->module->result.footprints.use_count), measures);
}

/* The lanes that reach the end together. Before sm_80, only a whole warp can join its values. */
typedef struct ending_lanes {
    const char *mask, *is_leader;
    const char *is_whole; /* NULL from sm_80 on */
} ending_lanes;

static void publish_measure(cuchk__emitter *emitter, ending_lanes lanes, const char *operation,
                            const char *value, const char *measures, size_t offset) {
    if (!lanes.is_whole)
        cuchk__emit(emitter, "redux.sync.%s.u32 %s, %s, %s", operation, value, value, lanes.mask);
    for (int gap = 16; lanes.is_whole && gap > 0; gap /= 2)
        cuchk__emit(
            emitter, "@%s %s.u32 %s, %s, %s", lanes.is_whole, operation, value, value,
            cuchk__compute(emitter, 4, "shfl.sync.bfly.b32", "%s, %d, 31, %s", value, gap, lanes.mask));
    cuchk__emit(emitter, "@%s red.global.%s.u32 [%s+%zu], %s", lanes.is_leader, operation, measures, offset,
                value);
}

void cuchk__end_footprints(cuchk__emitter *emitter) {
    const footprint_pass *pass = emitter->footprints;
    size_t uses = emitter->module->result.footprints.use_count;
    if (pass) cuchk__place_label(emitter, pass->finish);
    if (!pass || !uses) return;
    const char *thread = cuchk__linear_index(emitter, "tid", "ntid"),
               *measures = measures_of_own_group(emitter, thread);
    ending_lanes lanes = {.mask = cuchk__temporary(emitter, 4)};
    cuchk__emit(emitter, "activemask.b32 %s", lanes.mask);
    const char *last = cuchk__compute(emitter, 4, "bfind.u32", "%s", lanes.mask);
    lanes.is_leader = cuchk__compute(emitter, 0, "setp.eq.u32", "%s, %s", last,
                                     cuchk__compute(emitter, 4, "and.b32", "%s, 31", thread));
    if (strtol(emitter->linked->symbol->unit->target + strlen("sm_"), NULL, 10) < 80) {
        lanes.is_whole = cuchk__compute(emitter, 0, "setp.eq.u32", "%s, -1", lanes.mask);
        cuchk__emit(emitter, "setp.ne.or.u32 %s, %s, -1, %s", lanes.is_leader, lanes.mask, lanes.is_leader);
    }
    for (size_t i = 0, at = 0; i < uses; i++, at += sizeof(cuchk__measure)) {
        publish_measure(emitter, lanes, "max",
                        cuchk__compute(emitter, 4, "not.b32", "%s", pass->registers[i].start), measures, at);
        publish_measure(emitter, lanes, "max", pass->registers[i].end, measures,
                        at + offsetof(cuchk__measure, end));
        if (pass->registers[i].marks)
            publish_measure(emitter, lanes, "add", pass->registers[i].marks, measures,
                            at + offsetof(cuchk__measure, marks));
    }
}
