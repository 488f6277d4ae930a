#include "ptx/link.h"

#include "base/arithmetic.h"
#include "ptx/instruction.h"

typedef struct kernel_linker {
    cuchk__arena *arena;
    const cuchk__units *units;
    cuchk__linked_kernel kernel;
    size_t serial;
} kernel_linker;

enum { DEEPEST_CALL = 200 };

static bool has_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Several units may define an inline function or a template's variable, and all must get the same one. */
static const cuchk__symbol *definition_of(const kernel_linker *linker, const cuchk__symbol *symbol) {
    for (size_t i = 0; (symbol->is_visible || symbol->is_extern) && i < linker->units->count; i++) {
        const cuchk__symbol *other = cuchk__find_symbol(linker->units->items[i], symbol->name);
        if (other && other->is_visible && !other->is_extern) return other;
    }
    return symbol;
}

static bool is_system_function(const char *name) {
    static const char *const names[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (size_t i = 0; i < CUCHK__COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

/* The driver cannot find these by name. An initializer with an address in it would need that symbol too. */
static bool is_compilers_constant(const cuchk__symbol *symbol) {
    const char *name = symbol->name, *at = memchr(symbol->start, '=', (size_t)(symbol->end - symbol->start));
    if (!has_prefix(name, "$") && !has_prefix(name, "__unnamed") && !has_prefix(name, "__const") &&
        !has_prefix(name, "__cudart_") && !has_prefix(name, "_$_") && !has_prefix(name, "switch_$_") &&
        !has_prefix(name, "__func__") && !has_prefix(name, "__PRETTY_FUNCTION__") &&
        !has_prefix(name, "__FUNCTION__"))
        return false;
    for (cuchk__token token; at && (token = cuchk__next_token(&at)).length && at < symbol->end;)
        if (cuchk__is_identifier(&token)) return false;
    return true;
}

static void classify_symbol(kernel_linker *linker, cuchk__linked *linked) {
    const cuchk__symbol *symbol = linked->symbol;
    size_t serial = linker->serial++;
    /* Private symbols of two units may have the same name. */
    linked->output =
        symbol->is_kernel ? symbol->name : cuchk__format(linker->arena, "cuchk_symbol_%zu", serial);
    if (symbol->is_function && symbol->is_extern) {
        if (!is_system_function(symbol->name))
            cuchk__give_up(linker->arena, "it calls `%.200s`, for which there is no PTX", symbol->name);
        linked->kind = CUCHK__SYSTEM_FUNCTION;
        linked->output = symbol->name;
    } else if (symbol->is_function) {
        linked->kind = CUCHK__DEFINED_FUNCTION;
    } else if (symbol->space == CUCHK__SHARED_SPACE) {
        linked->kind = CUCHK__SHARED_VARIABLE;
    } else if (!symbol->size && !symbol->is_extern) {
        cuchk__give_up(linker->arena, "it uses `%.200s`, a texture or surface reference", symbol->name);
    } else if (is_compilers_constant(symbol)) {
        linked->kind = CUCHK__COPIED_VARIABLE;
    } else {
        linked->kind = CUCHK__BORROWED_VARIABLE;
        linked->output = cuchk__format(linker->arena, "%%cuchk_variable_%zu", serial);
    }
}

static const char *with_replacement(cuchk__arena *arena, const char *text, const char *at, size_t length,
                                    const char *replacement) {
    return cuchk__format(arena, "%.*s%s%s", (int)(at - text), text, replacement, at + length);
}

/* Another module's constant memory can be read only as global memory. And ptxas fuses no products in code
 * built with -G, but would in the new module, which is optimised. */
static void adapt_opcode(cuchk__arena *arena, cuchk__statement *statement, bool is_debug) {
    const char *opcode = statement->opcode;
    if (cuchk__opcode_is(statement, "setmaxnreg"))
        cuchk__give_up(arena, "it sets its own number of registers");
    if (cuchk__opcode_has(statement, "const")) {
        if (!cuchk__opcode_is(statement, "ld cvta"))
            cuchk__give_up(arena, "it has the instruction %.60s", opcode);
        statement->opcode = with_replacement(arena, opcode, strstr(opcode, ".const"), strlen(".const"),
                                             cuchk__opcode_is(statement, "ld") ? ".global.nc" : ".global");
    } else if (is_debug && cuchk__may_be_fused(statement)) {
        statement->opcode = with_replacement(arena, opcode, strchr(opcode, '.'), 0, ".rn");
    }
}

static void require_direct_calls(cuchk__arena *arena, const cuchk__function *function) {
    size_t calls = 0, mentions = 0;
    for (size_t i = 0; i < function->statements.count; i++) {
        const cuchk__statement *statement = &function->statements.items[i];
        if (!cuchk__opcode_is(statement, "call")) continue;
        const cuchk__name *callee = cuchk__name_at(statement, cuchk__callee_position(statement));
        if (!callee || !callee->symbol || !callee->symbol->is_function)
            cuchk__give_up(arena, "it calls a function through a pointer, or a virtual one");
        calls++;
    }
    for (size_t i = 0; i < function->names.count; i++) {
        const cuchk__name *name = function->names.items[i];
        if (name->symbol && name->symbol->is_function) mentions += name->reads;
    }
    if (mentions > calls) cuchk__give_up(arena, "it takes the address of a function, or launches a kernel");
}

static bool is_module_symbol(const cuchk__symbol *symbol) {
    return symbol && symbol->space != CUCHK__LOCAL_SPACE && symbol->space != CUCHK__PARAM_SPACE;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_CALL bounds it. */
static cuchk__linked *link_symbol(kernel_linker *linker, const cuchk__symbol *symbol, int depth) {
    cuchk__linked *linked = cuchk__map_get(linker->kernel.by_symbol, (uintptr_t)symbol);
    if (depth > DEEPEST_CALL)
        cuchk__give_up(linker->arena, "its calls nest deeper than the limit of %d", DEEPEST_CALL);
    if (linked && linked->kind == CUCHK__DEFINED_FUNCTION && !linked->function)
        cuchk__give_up(linker->arena, "it calls a recursive function");
    if (linked) return linked;
    linked = CUCHK__NEW(linker->arena, cuchk__linked, 1);
    linked->symbol = symbol;
    cuchk__enter(linker->arena, linker->kernel.by_symbol, (uintptr_t)symbol, linked);
    classify_symbol(linker, linked);
    if (linked->kind == CUCHK__DEFINED_FUNCTION) {
        cuchk__function *function = cuchk__read_function(linker->arena, symbol);
        require_direct_calls(linker->arena, function);
        for (size_t i = 0; i < function->statements.count; i++)
            adapt_opcode(linker->arena, &function->statements.items[i], symbol->unit->is_debug);
        for (size_t i = 0; i < function->names.count; i++) {
            cuchk__name *name = function->names.items[i];
            if (name->symbol == symbol) name->output = linked->output;
            if (!is_module_symbol(name->symbol) || !name->reads) continue;
            name->symbol = definition_of(linker, name->symbol);
            name->output = link_symbol(linker, name->symbol, depth + 1)->output;
        }
        linked->function = function;
        linker->kernel.version =
            (int)cuchk__max((size_t)linker->kernel.version, (size_t)symbol->unit->version);
    }
    linked->position = CUCHK__PUSH(linker->arena, linker->kernel.symbols, linked);
    return linked;
}

static bool reports_failure(const cuchk__symbol *symbol) {
    return strstr(symbol->name, "5cuchk6detail11fail_helper") ||
           strstr(symbol->name, "5cuchk6detail14fail_assertion");
}

/* Callers come after their callees, so a walk from the end sees all of a function's callers first. */
static void find_failure_functions(const cuchk__linked_kernel *kernel) {
    for (size_t i = 0; i + 1 < kernel->symbols.count; i++) kernel->symbols.items[i]->is_for_failure = true;
    for (size_t i = kernel->symbols.count; i-- > 0;) {
        const cuchk__linked *caller = kernel->symbols.items[i];
        for (size_t j = 0; caller->function && !caller->is_for_failure && j < caller->function->names.count;
             j++) {
            const cuchk__name *name = caller->function->names.items[j];
            const cuchk__linked *used = name->reads ? cuchk__linked_as(kernel, name) : NULL;
            if (used && !reports_failure(used->symbol))
                kernel->symbols.items[used->position]->is_for_failure = false;
        }
    }
}

cuchk__linked_kernel cuchk__link_kernel(cuchk__arena *arena, const cuchk__units *units, const char *name) {
    kernel_linker linker = {.arena = arena, .units = units, .kernel.by_symbol = cuchk__new_map(arena)};
    for (size_t i = 0; i < units->count; i++) {
        const cuchk__symbol *symbol = cuchk__find_symbol(units->items[i], name);
        if (!symbol || !symbol->is_kernel || symbol->is_extern) continue;
        link_symbol(&linker, symbol, 0);
        break;
    }
    find_failure_functions(&linker.kernel);
    return linker.kernel;
}

const cuchk__linked *cuchk__linked_as(const cuchk__linked_kernel *kernel, const cuchk__name *name) {
    return name && name->symbol ? cuchk__map_get(kernel->by_symbol, (uintptr_t)name->symbol) : NULL;
}
