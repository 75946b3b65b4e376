/** 32-bit hashes that are the same in every process. */

export function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1) + 0x7f4a7c15;
  return mixed ^ (mixed >>> 15);
}

export function hashText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}
