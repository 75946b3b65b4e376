/** The listing that GNU as's `-a` options ask for. */
const LISTING_OPTION = /^-a[cdghlmns]*(?:=(.+))?$/s;

export const isListingOption = (word: string): boolean => LISTING_OPTION.test(word);

/** `-` is standard output. */
export function listingPathOf(words: readonly string[]): string | undefined {
  const paths = words.filter(isListingOption).map((word) => LISTING_OPTION.exec(word)?.[1]);
  return paths.length === 0 ? undefined : (paths.findLast(Boolean) ?? "-");
}

export async function listingOf(name: string, bytes: Uint8Array): Promise<string> {
  const { binarySubjects } = await import("./inspect-binary.js");
  const { inspectAll } = await import("../report/inspect/inspect-object.js");
  const { formatListing } = await import("../report/inspect/listing.js");
  return formatListing(inspectAll(binarySubjects(name, Buffer.from(bytes), {}), {}), { colour: false });
}
