/** One HTML file that holds its data, script and style. Users' text is only ever in the data, as JSON. */
import { createHash } from "node:crypto";
import { readText } from "../../support/files.js";
import { packagePath } from "../../support/package-files.js";
import { obstacleText } from "../inspect/listing.js";
import { diffReports } from "../size/diff.js";
import { diffLines, type ListedLine, type Listings, linesByStableName, listingsOf } from "../size/listings.js";
import type { Measurement } from "../size/measure.js";
import type { Bytes } from "../size/report.js";
import { stackDepths } from "../stack/depths.js";
import type { PageBuild, PageData, PageLine } from "./page-data.js";

export interface Build {
  readonly measurement: Measurement;
  readonly passes: PageBuild["passes"];
}

function pageLine({ address, labels, contents }: ListedLine): PageLine {
  const { kind, bytes, encoding, text, note, whyWide } = contents;
  return [address, labels.join(", "), bytes, encoding || kind, text, note, whyWide.map(obstacleText).join(", ")];
}

function pageBuild({ measurement, passes }: Build, listings: Listings): PageBuild {
  return {
    ...measurement.report,
    symbols: measurement.report.symbols.map((row) => ({ ...row, lines: listings.get(row)?.map(pageLine) ?? [] })),
    stack: stackDepths(measurement),
    // Without their times, so that the same input gives the same page.
    passes: passes.map(({ name, fired, savedBytes }) => ({ name, fired, savedBytes })),
  };
}

function pageDiff([before, after]: readonly Build[], listings: readonly Listings[]): PageData["diff"] {
  const diff = diffReports(before.measurement.report, after.measurement.report);
  const [old, now] = listings.map(linesByStableName);
  const changes = diff.changes.map((change) => ({
    ...change,
    lines: diffLines(old.get(change.key) ?? [], now.get(change.key) ?? []),
  }));
  return { ...diff, changes };
}

export function sizePageOf(builds: readonly Build[], capacity: Partial<Bytes>): string {
  const listings = builds.map(({ measurement }) => listingsOf(measurement));
  const data: PageData = {
    builds: builds.map((build, index) => pageBuild(build, listings[index])),
    capacity,
    diff: builds.length === 2 ? pageDiff(builds, listings) : null,
  };
  const [script, style] = ["js", "css"].map((kind) => readText(packagePath(`dist/src/report/html/page.${kind}`)));
  const scriptHash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>thimble size</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
`;
}
