const host = globalThis as { knobs?: Record<string, number> };
export const T = (name: string, usual: number): number => host.knobs?.[name] ?? usual;
