#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

namespace scene {
__device__ inline float blend(const float *at) { return at[0] + at[1] * at[2]; }

__device__ __attribute__((noinline)) float shade(const float *weights, int which) {
  float table[64];
  for (int i = 0; i < 64; i++) table[i] = weights[i];
  float sum = 0;
#pragma unroll
  for (int step = 1; step <= 2; step++) sum += blend(table + which * step);
  return sum;
}
} // namespace scene

__global__ void render(float *out, const float *weights, int which) { *out = scene::shade(weights, which); }
