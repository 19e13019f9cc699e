"""Small Triton kernels whose tiles pass through LDS. tools/triton_kernels.py compiles them."""
import triton
import triton.language as tl


@triton.jit
def product(left, right, out, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    inner = tl.arange(0, 32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for step in range(0, n, 32):
        a = tl.load(left + rows[:, None] * n + (step + inner)[None, :])
        b = tl.load(right + (step + inner)[:, None] * n + columns[None, :])
        total += tl.dot(a, b)
    tl.store(out + rows[:, None] * n + columns[None, :], total.to(tl.float16))


@triton.jit
def transpose(source, out, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    tile = tl.load(source + rows[:, None] * n + columns[None, :])
    tl.store(out + columns[:, None] * n + rows[None, :], tl.trans(tile))


@triton.jit
def normalise(source, out, n, TILE: tl.constexpr):
    at = tl.program_id(0) * n + tl.arange(0, 32 * TILE)
    row = tl.load(source + at).to(tl.float32)
    tl.store(out + at, (row / tl.sum(row * row, axis=0)).to(tl.float16))


@triton.jit
def two_products(queries, keys, values, out, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    depth = tl.arange(0, 64)
    chunk = tl.arange(0, 32)
    q = tl.load(queries + rows[:, None] * 64 + depth[None, :])
    total = tl.zeros((TILE, 64), tl.float32)
    for start in range(0, n, 32):
        at = (start + chunk)[:, None] * 64 + depth[None, :]
        scores = tl.dot(q, tl.trans(tl.load(keys + at)))
        scores -= tl.max(scores, axis=1)[:, None]
        total += tl.dot(scores.to(tl.float16), tl.load(values + at))
    tl.store(out + rows[:, None] * 64 + depth[None, :], total.to(tl.float16))


KERNELS = (product, transpose, normalise, two_products)
