/**
 * Zeroed typed arrays, cut from shared buffers. A buffer of its own costs an array thirty times as much to make, and
 * compiling one function makes dozens.
 */
const SLAB_BYTES = 1 << 16;
/** V8 keeps arrays up to this size on its own heap, where they are cheap. */
const ON_HEAP_BYTES = 64;

let slab = new ArrayBuffer(0);
let usedBytes = SLAB_BYTES;

function isCut(bytes: number): boolean {
  return bytes > ON_HEAP_BYTES && bytes <= SLAB_BYTES / 4;
}

/** The offset of that many bytes in `slab`, which it may replace. */
function reserve(bytes: number): number {
  if (usedBytes + bytes > SLAB_BYTES) {
    slab = new ArrayBuffer(SLAB_BYTES);
    usedBytes = 0;
  }
  const offset = usedBytes;
  usedBytes += (bytes + 3) & ~3;
  return offset;
}

export function int32s(count: number): Int32Array {
  if (!isCut(4 * count)) return new Int32Array(count);
  const offset = reserve(4 * count);
  return new Int32Array(slab, offset, count);
}

export function uint8s(count: number): Uint8Array {
  if (!isCut(count)) return new Uint8Array(count);
  const offset = reserve(count);
  return new Uint8Array(slab, offset, count);
}
