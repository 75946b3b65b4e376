/**
 * Lets constants share bytes: one may be the tail of another, lie inside it, or begin where it ends alike.
 *
 *     "thimble\0", "ble\0"  =>  "thimble\0"            {1, 2, 0, 0, 0}, {0, 0, 0, 7}  =>  {1, 2, 0, 0, 0, 7}
 */
import { addTo } from "../support/lists.js";

/** A constant, and those that have moved into it. */
export class Blob {
  host: Blob | null = null;
  /** In the host. */
  offsetBytes = 0;

  constructor(
    public bytes: Buffer,
    public alignBytes: number,
    /** Holds a constant that no other such constant may overlap. */
    public isSignificant: boolean,
  ) {}

  /** The blob that it has ended up in, and where. */
  whereabouts(): [Blob, number] {
    let root: Blob = this;
    let offsetBytes = 0;
    for (; root.host; root = root.host) offsetBytes += root.offsetBytes;
    return [root, offsetBytes];
  }

  /** Takes in the guest, growing if need be. Returns false if the two do not agree. */
  admit(guest: Blob, offsetBytes: number): boolean {
    if (guest === this || offsetBytes % guest.alignBytes !== 0 || (guest.isSignificant && this.isSignificant))
      return false;
    const sharedBytes = Math.min(guest.bytes.length, this.bytes.length - offsetBytes);
    if (guest.bytes.compare(this.bytes, offsetBytes, offsetBytes + sharedBytes, 0, sharedBytes) !== 0) return false;
    if (sharedBytes < guest.bytes.length) this.bytes = Buffer.concat([this.bytes, guest.bytes.subarray(sharedBytes)]);
    this.alignBytes = Math.max(this.alignBytes, guest.alignBytes);
    this.isSignificant ||= guest.isSignificant;
    guest.host = this;
    guest.offsetBytes = offsetBytes;
    return true;
  }
}

/** A smaller overlap is not worth a constant's place in a pool or among the linker's strings. */
const LEAST_OVERLAP_BYTES = 8;
/** These two bound the work on large, repetitive tables. */
const MAX_SCANNED_BYTES = 1 << 14;
const MAX_GUESTS_PER_START = 8;

/** Sorted backwards, each constant comes right after those that end with it. */
function shareTails(blobs: readonly Blob[]): void {
  const sorted = blobs
    .map((blob) => ({ blob, backwards: Buffer.from(blob.bytes).reverse() }))
    .sort((left, right) => right.backwards.compare(left.backwards));
  let host = blobs[0];
  sorted.forEach(({ blob }, rank) => {
    const offsetBytes = host.bytes.length - blob.bytes.length;
    if (rank === 0 || offsetBytes < 0 || !host.admit(blob, offsetBytes)) host = blob;
  });
}

interface Overlap {
  readonly host: Blob;
  readonly guest: Blob;
  readonly offsetBytes: number;
  readonly sharedBytes: number;
}

/** For each pair, the largest. */
function findOverlaps(blobs: readonly Blob[]): Overlap[] {
  const byStart = new Map<number, Blob[]>();
  for (const blob of blobs) addTo(byStart, blob.bytes.readInt32LE(0), blob);
  const overlaps: Overlap[] = [];
  for (const host of blobs) {
    const { bytes } = host;
    const found = new Set([host]);
    for (let offsetBytes = 0; offsetBytes + LEAST_OVERLAP_BYTES <= bytes.length; offsetBytes++) {
      for (const guest of byStart.get(bytes.readInt32LE(offsetBytes))?.slice(0, MAX_GUESTS_PER_START) ?? []) {
        if (found.has(guest) || offsetBytes % guest.alignBytes !== 0) continue;
        const sharedBytes = Math.min(guest.bytes.length, bytes.length - offsetBytes);
        if (guest.bytes.compare(bytes, offsetBytes, offsetBytes + sharedBytes, 0, sharedBytes) !== 0) continue;
        found.add(guest);
        overlaps.push({ host, guest, offsetBytes, sharedBytes });
      }
    }
  }
  return overlaps;
}

/** Afterwards each blob's `whereabouts` say where it is. `tables` are those of them that may share more than a tail. */
export function overlap(blobs: readonly Blob[], tables: readonly Blob[]): void {
  shareTails(blobs);
  const scanned = tables.filter(
    ({ host, bytes }) => !host && bytes.length >= LEAST_OVERLAP_BYTES && bytes.length <= MAX_SCANNED_BYTES,
  );
  const largestFirst = findOverlaps(scanned).sort((left, right) => right.sharedBytes - left.sharedBytes);
  for (const { host, guest, offsetBytes } of largestFirst) {
    const [root, hostOffsetBytes] = host.whereabouts();
    if (!guest.host) root.admit(guest, hostOffsetBytes + offsetBytes);
  }
}
