/* Each test is a process of its own, with one sm_90 device and a handler that collects reports. A report that
 * the test does not take fails it, so every test also looks for false alarms. */
#ifndef UNIT_HARNESS_H
#define UNIT_HARNESS_H

#include "standin/standin.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A test that runs `count` times, with `_i` from 0. */
#define TEST_EACH(name, count)                                                                               \
    static const TTest *name;                                                                                \
    __attribute__((constructor)) static void add_##name(void) {                                              \
        add_test(name, (int)(count));                                                                        \
    }                                                                                                        \
    START_TEST(name)
#define TEST(name) TEST_EACH(name, 1)
void add_test(const TTest *test, int count);

/* Unlike ck_assert it costs nothing when it holds, and works in any thread or child process. */
#define EXPECT(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition, "%s", ""))
#define EXPECT_THAT(condition, ...)                                                                          \
    ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition, __VA_ARGS__))
#define OK(call) ((call) == cudaSuccess ? (void)0 : give_up(__FILE__, __LINE__, #call, "to succeed"))
__attribute__((noreturn, format(printf, 4, 5))) void give_up(const char *file, int line,
                                                             const char *condition, const char *format, ...);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A piece that starts with ! must be absent. */
#define EXPECT_TEXT(text, ...) expect_text(__FILE__, __LINE__, text, WORDS(__VA_ARGS__))
void expect_text(const char *file, int line, const char *text, const char *const *pieces);

/* Takes the oldest report, which must have the id and then the pieces of text. */
#define TAKE_REPORT(...) take_report(__FILE__, __LINE__, WORDS(__VA_ARGS__))
const cuchk_report *take_report(const char *file, int line, const char *const *id_and_pieces);
size_t reports_waiting(void);

/* The call, which starts on the macro's first or second line, gives that one report and yields its status. */
#define EXPECT_ERROR(call, ...)                                                                              \
    expect_outcome(__FILE__, __LINE__, call, CUCHK_SEVERITY_ERROR, WORDS(__VA_ARGS__))
#define EXPECT_WARNING(call, ...)                                                                            \
    expect_outcome(__FILE__, __LINE__, call, CUCHK_SEVERITY_WARNING, WORDS(__VA_ARGS__))
const cuchk_report *expect_outcome(const char *file, int line, cudaError_t status, cuchk_severity severity,
                                   const char *const *id_and_pieces);

/* "FILE:LINE" after some words, valid until the eighth call from now. */
#define AT_LINE(words, line) at_line(words, __FILE__, line)
const char *at_line(const char *words, const char *file, int line);

/* Runs a function as a whole program with no handler, and waits for it. */
typedef struct program_result {
    int exit_code;      /* or minus the signal */
    char output[32768]; /* the start of its stderr */
} program_result;
const program_result *run_program(void (*program)(void), const char *options);
#define EXPECT_PROGRAM(program, options, code, ...)                                                          \
    expect_program(__FILE__, __LINE__, run_program(program, options), code, WORDS(__VA_ARGS__))
const char *expect_program(const char *file, int line, const program_result *result, int exit_code,
                           const char *const *pieces);
size_t occurrences(const char *text, const char *piece);

/* Starts the threads together, each with its number, and waits for them. */
enum { THREADS = 32 };
void run_threads(void (*work)(int number));

/* The documented limits of an architecture, on a card with 100 multiprocessors and 8 GiB. */
cuchk_device_info device_facts(int sm);

/* The same numbers in every run. */
uint64_t random_below(uint64_t limit);
/* Of any magnitude up to `bits` bits, and often next to a power of two. */
uint64_t random_size(unsigned bits);

#endif
