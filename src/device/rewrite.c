#include "device/rewrite.h"

#include "base/arithmetic.h"
#include "device/bounds.h"
#include "device/footprints/pass.h"
#include "device/predication.h"
#include "device/products.h"
#include "device/protocol.h"
#include "device/races/warp_masks.h"
#include "device/results.h"
#include "device/segments.h"
#include "device/shared_fill.h"
#include "device/statements.h"
#include "device/unset.h"
#include "device/watched.h"
#include "ptx/writer.h"

/* Made from routines.cu and races/routines.cu by the build. */
extern const unsigned char cuchk__routines_ptx[], cuchk__race_routines_ptx[];

/* That of CUDA 12.0, which every supported driver reads. */
enum { OLDEST_VERSION = 80 };

static bool any_statement(const cuchk__linked_kernel *kernel,
                          bool (*test)(const cuchk__linked *linked, const cuchk__statement *statement)) {
    for (size_t i = 0; i < kernel->symbols.count; i++) {
        const cuchk__linked *linked = kernel->symbols.items[i];
        if (linked->is_for_failure) continue;
        for (size_t j = 0; linked->function && j < linked->function->statements.count; j++)
            if (test(linked, &linked->function->statements.items[j])) return true;
    }
    return false;
}

/* A device function's loop may be in its caller. */
static bool polls_memory(const cuchk__linked *linked, const cuchk__statement *statement) {
    const cuchk__name *result = cuchk__name_at(statement, 0);
    bool is_fresh_load = cuchk__opcode_is(statement, "ld")
                             ? cuchk__opcode_has(statement, "volatile relaxed acquire cv cg")
                             : cuchk__opcode_is(statement, "atom") && result && result->reads;
    return is_fresh_load && cuchk__opcode_space(statement) != CUCHK__SHARED_SPACE &&
           (statement->is_in_loop || !linked->symbol->is_kernel);
}

bool cuchk__may_wait(const cuchk__linked_kernel *kernel) {
    return any_statement(kernel, polls_memory);
}

/* Tensor cores would multiply the fill unseen, and other blocks and the copy engine would race with it. */
static bool rules_out_shared_fill(const cuchk__linked *linked, const cuchk__statement *statement) {
    (void)linked;
    return cuchk__opcode_is(statement, "ldmatrix wmma wgmma tcgen05 mapa") ||
           cuchk__opcode_has(statement, "bulk");
}

static bool is_shared_atomic(const cuchk__linked *linked, const cuchk__statement *statement) {
    (void)linked;
    return cuchk__opcode_is(statement, "atom red") && cuchk__opcode_space(statement) == CUCHK__SHARED_SPACE;
}

static void write_added_parameters(const cuchk__emitter *emitter, cuchk__output *output) {
    size_t inputs = emitter->facts->inputs.count;
    if (emitter->linked->symbol->is_kernel) {
        cuchk__write(output, ".param .align 8 .b8 cuchk_launch[%zu]",
                     offsetof(cuchk__launch_parameter, arguments) + inputs * sizeof(cuchk__bounds));
        return;
    }
    cuchk__write(output, ".param .b64 cuchk_launch, .param .b64 cuchk_caller");
    for (size_t i = 0; i < inputs; i++)
        cuchk__write(output, ", .param .b64 cuchk_start_%zu, .param .b64 cuchk_size_%zu", i, i);
    if (emitter->facts->returns_bounds) cuchk__write(output, ", .param .b64 cuchk_return_to");
}

/* The limit on registers takes the place of the launch bounds, which the original kernel still enforces. */
static void write_attributes(const cuchk__emitter *emitter, cuchk__output *output) {
    const cuchk__operand *attributes = &emitter->function->attributes;
    int most_registers = emitter->linked->symbol->is_kernel ? emitter->module->request.most_registers : 0;
    bool is_dropped = false;
    for (size_t i = 0; i < attributes->token_count; i++) {
        const cuchk__token *token = &attributes->tokens[i];
        if (token->text[0] == '.')
            is_dropped = most_registers &&
                         (cuchk__token_is(token, ".maxntid") || cuchk__token_is(token, ".minnctapersm") ||
                          cuchk__token_is(token, ".maxnreg"));
        if (!is_dropped) cuchk__write(output, "%.*s ", (int)token->length, token->text);
    }
    if (most_registers) cuchk__write(output, ".maxnreg %d", most_registers);
}

static void begin_function(cuchk__emitter *emitter) {
    for (size_t i = 0; i < emitter->function->names.count; i++) {
        const cuchk__linked *linked =
            cuchk__linked_as(emitter->module->kernel, emitter->function->names.items[i]);
        if (!linked || linked->kind != CUCHK__BORROWED_VARIABLE) continue;
        cuchk__emit(emitter, ".reg .b64 %s", linked->output);
        cuchk__emit(emitter, "ld.const.b64 %s, [cuchk_variables+%zu]", linked->output, 8 * linked->position);
    }
    if (!cuchk__has_checks(emitter->module->request)) return;
    cuchk__emit(emitter, ".reg .b64 %s, %s", CUCHK__LAUNCH_REGISTER, CUCHK__CALLER_REGISTER);
    cuchk__emit(emitter, "ld.param.b64 %s, [cuchk_launch]", CUCHK__LAUNCH_REGISTER);
    cuchk__emit(emitter,
                emitter->linked->symbol->is_kernel ? "mov.b64 %s, 0" : "ld.param.b64 %s, [cuchk_caller]",
                CUCHK__CALLER_REGISTER);
}

static void emit_with_checks(cuchk__emitter *emitter) {
    cuchk__arena *arena = emitter->arena;
    emitter->accesses = emitter->module->request.checks_memory && !emitter->linked->is_for_failure
                            ? cuchk__find_accesses(arena, emitter->function, &emitter->flow)
                            : CUCHK__NEW(arena, cuchk__access, emitter->flow.count);
    emitter->provenances = cuchk__trace_provenances(arena, emitter->function, &emitter->flow);
    emitter->site_numbers = CUCHK__NEW(arena, size_t, emitter->flow.count);
    emitter->ranges = cuchk__find_ranges(arena, emitter->function, &emitter->flow, &emitter->provenances);
    if (emitter->module->race_plan) {
        cuchk__begin_races(emitter);
        cuchk__begin_warp_masks(emitter);
    }
    cuchk__begin_bounds(emitter);
    cuchk__choose_watched_values(emitter);
    cuchk__predicate_short_branches(emitter);
    if (emitter->module->request.measures_footprints) cuchk__begin_footprints(emitter);
    cuchk__begin_unset(emitter);
    cuchk__begin_products(emitter);
    cuchk__begin_results(emitter);
    if (emitter->linked->symbol->is_kernel) cuchk__fill_shared_memory(emitter);
    emitter->output = &emitter->hot;
    cuchk__emit_body(emitter);
    cuchk__end_footprints(emitter);
    if (!emitter->cold.length) return;
    const char *end = cuchk__new_label(emitter);
    cuchk__emit(emitter, "bra %s", end);
    cuchk__write_text(&emitter->hot, emitter->cold.data, emitter->cold.length);
    cuchk__place_label(emitter, end);
}

static void write_function(cuchk__module_emitter *module, const cuchk__linked *linked,
                           cuchk__output *output) {
    cuchk__arena *arena = output->arena;
    const cuchk__function *function = linked->function;
    cuchk__emitter emitter = {.arena = arena,
                              .module = module,
                              .linked = linked,
                              .function = function,
                              .facts = &module->facts[linked->position],
                              .flow = cuchk__trace_flow(arena, function),
                              .prologue.arena = arena,
                              .hot.arena = arena,
                              .cold.arena = arena};
    emitter.output = &emitter.prologue;
    begin_function(&emitter);
    if (cuchk__has_checks(module->request)) emit_with_checks(&emitter);
    for (size_t i = 0; !cuchk__has_checks(module->request) && i < emitter.flow.count; i++)
        if (!cuchk__is_moved_up(cuchk__statement_at(&emitter, i)))
            cuchk__write_statement(&emitter.hot, cuchk__statement_at(&emitter, i));

    cuchk__write_operand(output, &function->heading);
    cuchk__write(output, "%s",
                 !function->parameters.count          ? "("
                 : cuchk__has_checks(module->request) ? ", "
                                                      : "");
    if (cuchk__has_checks(module->request)) write_added_parameters(&emitter, output);
    if (module->race_plan) cuchk__write_race_parameter(&emitter, output);
    if (module->request.measures_footprints && linked->symbol->is_kernel)
        cuchk__write(output, ", .param .align 8 .b8 cuchk_footprints[%zu]",
                     sizeof(cuchk__footprint_parameter));
    cuchk__write(output, ")\n");
    write_attributes(&emitter, output);
    cuchk__write(output, "\n{\n");
    for (size_t i = 0; i < emitter.flow.count; i++) {
        const cuchk__statement *statement = cuchk__statement_at(&emitter, i);
        if (cuchk__is_moved_up(statement) &&
            (!statement->declared || statement->declared->space == CUCHK__LOCAL_SPACE))
            cuchk__write_statement(output, statement);
    }
    cuchk__declare_temporaries(&emitter, output);
    cuchk__write_text(output, emitter.prologue.data, emitter.prologue.length);
    cuchk__write_text(output, emitter.hot.data, emitter.hot.length);
    cuchk__write(output, "}\n");
}

/* Programs cast a float array to float4 without asking for that alignment, and get it by the array's place in
 * the original kernel. The linker gives it another place. Whole words let the fill reach a lone bool. */
static void write_shared_variable(const cuchk__linked *linked, bool is_padded, cuchk__output *output) {
    size_t size = is_padded ? cuchk__round_up(linked->symbol->size, 4) : linked->symbol->size;
    size_t widest_access = !is_padded ? 1 : size == 0 || size >= 16 ? 16 : size >= 8 ? 8 : 4;
    cuchk__write(output, "%s.shared .align %zu .b8 %s[%.0zu];\n", size ? "" : ".extern ",
                 cuchk__max(widest_access, linked->symbol->alignment), linked->output, size);
}

static void write_as_declared(const cuchk__linked *linked, cuchk__output *output) {
    const cuchk__symbol *symbol = linked->symbol;
    const char *at = symbol->start;
    for (cuchk__token token; (token = cuchk__next_token(&at)).length && token.text < symbol->end;) {
        if (cuchk__token_is(&token, symbol->name))
            cuchk__write(output, " %s", linked->output);
        else if (cuchk__token_is(&token, ".const"))
            cuchk__write(output, " .global");
        else
            cuchk__write(output, "%s%.*s", token.follows_space ? " " : "", (int)token.length, token.text);
    }
    cuchk__write(output, "\n");
}

static const char routine_declarations[] =
    ".extern .const .align 8 .b8 cuchk_image[32];\n"
    ".extern .func (.param .align 8 .b8 bounds[16]) cuchk_find_bounds(.param .b64 pointer, .param .b64 "
    "launch);\n"
    ".extern .func (.param .b32 is_allowed) cuchk_judge_access(.param .b64 address, .param .b64 start, "
    ".param .b64 size, .param .b64 site, .param .b64 launch);\n"
    ".extern .func (.param .b32 is_data) cuchk_inspect_load(.param .b64 address, .param .b64 start, "
    ".param .b64 site, .param .b64 launch);\n"
    ".extern .func cuchk_record_store(.param .b64 address, .param .b64 site, .param .b64 launch);\n"
    ".extern .func cuchk_inspect_result(.param .b64 result, .param .b64 first, .param .b64 second, "
    ".param .b64 third, .param .b64 fourth, .param .b64 site, .param .b64 launch);\n";

static void write_version(cuchk__output *output, size_t version) {
    cuchk__write(output, ".version %zu.%zu\n", version / 10, version % 10);
}

const char *cuchk__routines(cuchk__arena *arena, bool are_for_races) {
    cuchk__output output = {.arena = arena};
    write_version(&output, OLDEST_VERSION);
    cuchk__write(
        &output, "%s",
        strstr((const char *)(are_for_races ? cuchk__race_routines_ptx : cuchk__routines_ptx), ".target"));
    return output.data;
}

cuchk__rewritten_kernel cuchk__rewrite_kernel(cuchk__arena *arena, const cuchk__linked_kernel *kernel,
                                              cuchk__rewrite_request request) {
    const cuchk__linked *entry = kernel->symbols.items[kernel->symbols.count - 1];
    cuchk__module_emitter module = {.kernel = kernel,
                                    .request = request,
                                    .facts = CUCHK__NEW(arena, cuchk__function_facts, kernel->symbols.count),
                                    .may_fill_shared = !any_statement(kernel, rules_out_shared_fill),
                                    .has_shared_atomics = any_statement(kernel, is_shared_atomic)};
    CUCHK__PUSH(arena, module.result.sites, (cuchk__check_site){0});
    if (request.checks_races) module.race_plan = cuchk__plan_races(arena, kernel, request, &module.result);
    cuchk__output output = {.arena = arena};
    for (size_t i = 0; i < kernel->symbols.count; i++) {
        const cuchk__linked *linked = kernel->symbols.items[i];
        if (linked->kind == CUCHK__DEFINED_FUNCTION)
            write_function(&module, linked, &output);
        else if (linked->kind == CUCHK__SHARED_VARIABLE)
            write_shared_variable(linked, cuchk__has_checks(request), &output);
        else if (linked->kind != CUCHK__BORROWED_VARIABLE)
            write_as_declared(linked, &output);
        module.result.calls_malloc |= strcmp(linked->output, "malloc") == 0;
    }
    cuchk__output whole = {.arena = arena};
    write_version(&whole, cuchk__min(cuchk__max((size_t)kernel->version, OLDEST_VERSION),
                                     (size_t)request.newest_version));
    cuchk__write(&whole, ".target %s\n.address_size 64\n%s", entry->symbol->unit->target,
                 routine_declarations);
    if (module.race_plan) cuchk__declare_for_races(&module, &whole);
    cuchk__write(&whole, ".visible .const .align 8 .b8 cuchk_variables[%zu];\n", 8 * kernel->symbols.count);
    cuchk__write(&whole, ".visible .global .align 8 .b8 cuchk_tallies[%zu];\n",
                 2 * module.result.sites.count * sizeof(cuchk__tally));
    cuchk__write_text(&whole, output.data, output.length);
    module.result.ptx = whole.data;
    module.result.inputs = module.facts[entry->position].inputs;
    return module.result;
}
