// A small hash whose state is passed by pointer, as in many password crackers.
typedef struct { uint length; uint state[4]; } Digest;

__attribute__((noinline)) void absorb(Digest *digest, uint word) {
  for (int at = 0; at < 4; at++) digest->state[at] = (digest->state[at] ^ word) * (2 * at + 33);
  digest->length += 4;
}

kernel void hash(global const uint *words, int count, global uint *out) {
  Digest digest = {0, {1, 2, 3, 4}};
  for (int at = 0; at < count; at++) absorb(&digest, words[at]);
  out[0] = digest.state[0] + digest.state[3] + digest.length;
}
