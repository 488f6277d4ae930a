// Kernels from physics and finance.
#include "applied.hpp"
#include "loop_styles.cuh"

namespace {

// The prices of a call and a put. __fmul_rn keeps a product from being fused.
template <class Loop>
__global__ void black_scholes(long long n, float2 *prices, const float *spots, const float *strikes,
                              const float *terms) {
    constexpr float rate = 0.02F, volatility = 0.3F, drift = rate + volatility * volatility / 2;
    Loop::each(n, [&](auto i, auto) {
        const float spot = fmaf(spots[i], 40, 80), strike = fmaf(strikes[i], 40, 80),
                    years = fmaf(terms[i], 2, 0.25F);
        const float spread = __fmul_rn(volatility, sqrtf(years));
        const float d = fmaf(drift, years, logf(spot / strike)) / spread;
        const float discounted = __fmul_rn(strike, expf(-rate * years));
        const float call = fmaf(spot, normcdff(d), -discounted * normcdff(d - spread));
        prices[i] = make_float2(call, call - spot + discounted);
    });
}

// Solves Kepler's equation by Newton's method, in double precision.
template <class Loop>
__global__ void kepler(long long n, double *anomalies, const float *phases, const float *eccentricities) {
    Loop::each(n, [&](auto i, auto) {
        const double mean = fma(static_cast<double>(phases[i]), 6.0, -3.0),
                     eccentricity = 0.3F * eccentricities[i];
        double anomaly = mean;
        for (int step = 0; step < 8; step++) {
            const double error = fma(-eccentricity, sin(anomaly), anomaly - mean);
            if (fabs(error) < 1e-10) break;
            anomaly -= error / fma(-eccentricity, cos(anomaly), 1.0);
        }
        anomalies[i] = anomaly;
    });
}

// Softened gravity between the bodies of each cell, which are stored together.
template <class Loop>
__global__ void cell_forces(long long n, float2 *__restrict__ forces, const float *__restrict__ positions,
                            const float *__restrict__ masses) {
    constexpr int bodies = 16;
    Loop::each(n, [&](auto i, auto) {
        const float x = positions[2 * i], y = positions[2 * i + 1];
        float2 force = make_float2(0, 0);
        for (int k = 0; k < bodies; k++) {
            const auto other = i / bodies * bodies + k;
            const float dx = positions[2 * other] - x, dy = positions[2 * other + 1] - y;
            const float inverse = rsqrtf(fmaf(dx, dx, fmaf(dy, dy, 1e-4F)));
            const float pull = masses[other] * inverse * inverse * inverse;
            force = make_float2(fmaf(pull, dx, force.x), fmaf(pull, dy, force.y));
        }
        forces[i] = force;
    });
}

// Particle in cell: nearly sorted particles share their charge, in fixed point, between two mesh points.
template <class Loop>
__global__ void deposit(long long n, unsigned *mesh, const float *drifts) {
    constexpr int per_cell = 4;
    constexpr unsigned charge = 256, reach = 32;
    Loop::each(n, [&](auto i, auto) {
        const auto offset = static_cast<unsigned>(drifts[i] * (reach * charge));
        const auto cell = i / per_cell + offset / charge;
        atomicAdd(&mesh[cell], charge - offset % charge);
        atomicAdd(&mesh[cell + 1], offset % charge);
    });
}

} // namespace

void add_applied_simulation(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(),
                     {WORKLOAD(black_scholes), WORKLOAD(kepler), WORKLOAD(cell_forces), WORKLOAD(deposit)});
}
