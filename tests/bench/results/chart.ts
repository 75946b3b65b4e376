/** Each program's size as a share of the smaller peer's, as an SVG bar chart. */
export interface Series {
  readonly name: string;
  /** By program. */
  readonly ratios: readonly number[];
}

const [LEFT, FULL_WIDTH, TOP, ROW_HEIGHT, BAR_HEIGHT] = [180, 500, 52, 32, 12];
const COLOURS = ["#2166ac", "#e08214"];

const asText = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x: number, y: number, text: string, attributes = "") =>
  `<text x="${x}" y="${y}"${attributes}>${asText(text)}</text>`;
const bar = (x: number, y: number, width: number, colour: string) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${BAR_HEIGHT}" fill="${colour}"/>`;

export function chart(names: readonly string[], series: readonly Series[]): string {
  const [right, bottom] = [LEFT + FULL_WIDTH, TOP + names.length * ROW_HEIGHT];
  const legend = series.flatMap(({ name }, at) => [
    bar(LEFT + 110 * at, 28, BAR_HEIGHT, COLOURS[at]),
    label(LEFT + 110 * at + 18, 38, name),
  ]);
  const rows = names.flatMap((name, row) => [
    label(LEFT - 8, TOP + row * ROW_HEIGHT + 17, name, ' text-anchor="end"'),
    ...series.flatMap(({ ratios }, at) => {
      const [y, width] = [TOP + row * ROW_HEIGHT + at * (BAR_HEIGHT + 1), Math.round(ratios[row] * FULL_WIDTH)];
      return [bar(LEFT, y, width, COLOURS[at]), label(LEFT + width + 4, y + 10, `${Math.round(100 * ratios[row])}%`)];
    }),
  ]);
  const title = "Flash bytes, as a share of the best of LLVM and GCC";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${right + 30}" height="${bottom + 8}" font-family="sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="white"/>',
    label(LEFT, 18, title, ' font-size="14" font-weight="bold"'),
    ...legend,
    `<path d="M${right} ${TOP - 8}V${bottom}" stroke="#555" stroke-dasharray="4"/>`,
    label(right + 16, 38, "best peer: 100%", ' text-anchor="end"'),
    ...rows,
    "</svg>\n",
  ].join("\n");
}
