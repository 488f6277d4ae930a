// Trying every sensible launch shape.
#ifndef CUCHK_BENCH_SWEEP_HPP
#define CUCHK_BENCH_SWEEP_HPP

#include "job.hpp"

#include <cstdio>

// The shapes, fastest first by a quick timing. Also writes each to `file`, unless that is null.
std::vector<Shape> sweep(const Job &job, std::FILE *file);

// Writes one line of the sweep's file. `source` tells who picked the shape.
void write_point(std::FILE *file, const char *source, const Job &job, Shape shape, double microseconds);

#endif
