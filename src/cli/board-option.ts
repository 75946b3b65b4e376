import { type Board, builtInBoard, parseBoard } from "../image/board.js";
import { readText } from "../support/files.js";
import type { CompileFlags } from "./compile-options.js";

export function boardOf({ board }: CompileFlags): Board | undefined {
  if (board === undefined) return undefined;
  return /\.json$|[\\/]/i.test(board) ? parseBoard(board, readText(board)) : builtInBoard(board);
}
