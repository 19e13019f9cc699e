#define __global__ __attribute__((global))

// Each thread smooths one sample of a row with its two neighbours on either side.
extern "C" __global__ void blur(const float *__restrict__ row, float *__restrict__ smooth) {
  unsigned at = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  smooth[at] = (row[at] + 4 * row[at + 1] + 6 * row[at + 2] + 4 * row[at + 3] + row[at + 4]) / 16;
}
