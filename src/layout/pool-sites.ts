/**
 * Places literal pools for a whole section, in one sweep. Each load that has no entry ahead of it yet joins the last
 * pool, or opens a new one beyond it. A site costs its padding, a jump if control falls into it, and the branches
 * that it would push out of reach. It gains by lying beyond later loads of the same value, which then share the entry.
 */
import { slackBytes } from "./branches.js";
import { Entry, type Load, literalBase, type Piece, Pool, type Row } from "./pieces.js";
import { tableSlacks } from "./tables.js";

export const LOAD_REACH_BYTES = 1020;
/** What a load can count on, given that sites are scarce and pools lie in between. */
const USUAL_REACH_BYTES = 900;
/** In bytes saved: other values share more entries, and fewer pools are needed, when a pool comes late. */
const LATENESS_WORTH = 2;
/** In bytes: the time that a jump over an island takes. */
const ISLAND_PENALTY = 1;
const HOT_ISLAND_PENALTY = 1000;
const CROWDING_LEVELS = 6;

/** Level N is for pools of up to 8 << N bytes. */
function crowdingLevel(sizeBytes: number): number {
  return 32 - Math.clz32((sizeBytes - 1) >> 3);
}

/** By piece and level: how many branches and table entries a pool after that piece would push out of reach. */
function measureCrowding(row: Row): Int32Array {
  const counts = new Int32Array((row.pieces.length + 1) * CROWDING_LEVELS);
  const span = (from: Piece, to: Piece, spareBytes: number): void => {
    const first = Math.min(from.index, to.index) * CROWDING_LEVELS;
    const end = Math.max(from.index, to.index) * CROWDING_LEVELS;
    for (let level = crowdingLevel(Math.max(0, spareBytes) + 1); level < CROWDING_LEVELS; level++) {
      counts[first + level]++;
      counts[end + level]--;
    }
  };
  for (const branch of row.branches) {
    const to = branch.via?.piece ?? branch.goal.destination;
    if (to && branch.leapBytes === 2) span(branch.piece, to, slackBytes(branch, to.offsetBytes));
  }
  for (const table of row.tables) for (const [to, spareBytes] of tableSlacks(table)) span(table.piece, to, spareBytes);
  for (let index = CROWDING_LEVELS; index < counts.length; index++) counts[index] += counts[index - CROWDING_LEVELS];
  return counts;
}

/** Links each value's leaders, and counts from the back how many entries they need. */
function linkLeaders(row: Row): void {
  for (const constant of row.constants) {
    constant.entries = [];
    constant.stamp = -1;
    const leaders = constant.loads.filter((load) => load.isLeader);
    let beyond = leaders.length;
    for (let rank = leaders.length - 1; rank >= 0; rank--) {
      const load = leaders[rank];
      while (leaders[beyond - 1].piece.offsetBytes > load.piece.offsetBytes + USUAL_REACH_BYTES) beyond--;
      load.nextLeader = rank + 1 < leaders.length ? leaders[rank + 1] : null;
      load.entryCount = 1 + (beyond < leaders.length ? leaders[beyond].entryCount : 0);
    }
  }
}

function firstLeaderAfter(load: Load | null, site: Piece): Load | null {
  let later = load;
  while (later !== null && later.piece.index <= site.index) later = later.nextLeader;
  return later;
}

function entryAhead({ constant, piece }: Load): Entry | null {
  const last = constant.entries.at(-1);
  return last !== undefined && last.pool.piece.index >= piece.index ? last : null;
}

function wouldBeTail({ constant }: Load): boolean {
  return constant.waitingObjectBytes > 0 && constant.nextEntryBytes - constant.waitingObjectBytes >= 2;
}

function append(pool: Pool, load: Load, limitBytes: number): Entry {
  const { constant } = load;
  const entry = new Entry(pool, constant, constant.waitingObjectBytes > 0, constant.nextEntryBytes, limitBytes);
  const tail = wouldBeTail(load) ? entry : pool.tail;
  pool.sizeBytes += entry.sizeBytes;
  pool.tail = tail && pool.offsetBytes + pool.sizeBytes - tail.sizeBytes <= tail.limitBytes ? tail : null;
  pool.entries.push(entry);
  constant.entries.push(entry);
  return entry;
}

function arrangeEntries(pool: Pool): void {
  const { tail } = pool;
  if (tail) pool.entries = [...pool.entries.filter((entry) => entry !== tail), tail];
  let offsetBytes = 0;
  for (const entry of pool.entries) {
    entry.innerOffsetBytes = offsetBytes;
    offsetBytes += entry.sizeBytes;
  }
}

class Sweep {
  readonly pools: Pool[] = [];

  constructor(
    private readonly row: Row,
    private readonly crowding: Int32Array,
    private readonly formerSites: ReadonlySet<Piece>,
    private readonly reachBytes: number,
  ) {}

  serve(load: Load, offsetBytes: number): void {
    load.entry = entryAhead(load);
    if (load.entry) return;
    // The last pool has room, since it was opened with every load before it in mind.
    const last = this.pools.at(-1);
    const pool =
      last && last.piece.index >= load.piece.index
        ? (this.openBeyond(last, load, offsetBytes) ?? last)
        : (this.open(load, offsetBytes, Number.POSITIVE_INFINITY) ?? this.lastResort(load, offsetBytes));
    load.entry = append(pool, load, literalBase(offsetBytes) + this.reachBytes);
  }

  /** Opens a later pool if that is better for the load than joining `planned`. */
  private openBeyond(planned: Pool, load: Load, offsetBytes: number): Pool | null {
    const stranded = firstLeaderAfter(load, planned.piece);
    const paddingBytes = planned.tail && wouldBeTail(load) ? 2 : 0;
    const couldShareMore = stranded && stranded.piece.offsetBytes - load.piece.offsetBytes <= this.reachBytes;
    if (paddingBytes === 0 && !couldShareMore) return null;
    return this.open(load, offsetBytes, load.constant.sizeBytes * (stranded?.entryCount ?? 0) + paddingBytes);
  }

  /** Opens a pool at the cheapest site past all others that leaves room for every load on the way there. */
  private open(load: Load, startBytes: number, costToBeat: number): Pool | null {
    const { pieces } = this.row;
    const firstIndex = (this.pools.at(-1)?.piece.index ?? -1) + 1;
    // Each such object wants a pool to end, so it leaves the later sites to the others.
    const latenessWorth = wouldBeTail(load) ? -LATENESS_WORTH / 2 : LATENESS_WORTH;
    let best: Pool | null = null;
    let bestScore = Number.POSITIVE_INFINITY;
    let limitBytes = 0x3fffffff;
    let waitingBytes = 0;
    let stranded: Load | null = load;
    let offsetBytes = startBytes;
    for (let index = load.piece.index; index < pieces.length && offsetBytes < limitBytes; index++) {
      const piece = pieces[index];
      const other = piece.load;
      if (other?.isLeader && other.constant.stamp !== load.piece.index && !entryAhead(other)) {
        other.constant.stamp = load.piece.index;
        limitBytes = Math.min(limitBytes, literalBase(offsetBytes) + this.reachBytes - waitingBytes);
        waitingBytes += other.constant.nextEntryBytes;
      }
      offsetBytes = piece.pool ? piece.pool.endBytes : offsetBytes + piece.sizeAt(offsetBytes);
      const poolBytes = piece.poolOffsetAfter(offsetBytes);
      if (index < firstIndex || !piece.allowsPool || poolBytes > limitBytes) continue;
      stranded = firstLeaderAfter(stranded, piece);
      const cost =
        this.siteCost(piece, poolBytes - offsetBytes, waitingBytes) +
        load.constant.sizeBytes * (stranded?.entryCount ?? 0);
      const score = cost - (latenessWorth * (poolBytes - startBytes)) / LOAD_REACH_BYTES;
      if (cost >= costToBeat || score > bestScore) continue;
      best = new Pool(piece, poolBytes);
      bestScore = score;
    }
    return best && this.add(best);
  }

  private siteCost(piece: Piece, overheadBytes: number, sizeBytes: number): number {
    const level = Math.min(CROWDING_LEVELS - 1, crowdingLevel(sizeBytes));
    const crowdedCount = this.crowding[piece.index * CROWDING_LEVELS + level];
    // Keeping to the former sites, even at the price of padding, confines the effect of a small change.
    const paddingBytes = this.formerSites.has(piece) ? 0 : overheadBytes;
    return paddingBytes + 2 * crowdedCount + (piece.isBarrier ? 0 : piece.isHot ? HOT_ISLAND_PENALTY : ISLAND_PENALTY);
  }

  /** Out of reach, which the check after relaxation will find. */
  private lastResort(load: Load, offsetBytes: number): Pool {
    let site = load.piece;
    while (!site.allowsPool) site = this.row.pieces[site.index + 1];
    return this.add(new Pool(site, site.poolOffsetAfter(offsetBytes + site.endBytes - load.piece.offsetBytes)));
  }

  private add(pool: Pool): Pool {
    pool.piece.pool = pool;
    this.pools.push(pool);
    return pool;
  }
}

/** Replaces the row's pools. Every leader reaches its entry with `marginBytes` to spare, as long as no piece grows. */
export function placePools(row: Row, marginBytes: number, keepsSites: boolean): void {
  const formerSites = new Set(keepsSites ? row.pools.map((pool) => pool.piece) : []);
  for (const pool of row.pools) pool.piece.pool = null;
  row.measure();
  linkLeaders(row);
  const sweep = new Sweep(row, measureCrowding(row), formerSites, LOAD_REACH_BYTES - marginBytes);
  let offsetBytes = 0;
  for (const piece of row.pieces) {
    if (piece.load?.isLeader) sweep.serve(piece.load, offsetBytes);
    offsetBytes = piece.pool ? piece.pool.endBytes : offsetBytes + piece.sizeAt(offsetBytes);
  }
  row.pools = sweep.pools;
  for (const pool of row.pools) arrangeEntries(pool);
  row.measure();
}
