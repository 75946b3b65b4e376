const knobs: Record<string, number> = JSON.parse(process.env.KNOBS ?? "{}");
export const T = (name: string, usual: number): number => knobs[name] ?? usual;
