// `assets.rs` writes this module from the engine's pieces.

/** Counted from the left and from the floor. */
export type Cell = [x: number, y: number];

/** The pieces' letters, by their index. */
export const PIECES: string;
/** Each way that a piece can lie, by its index. */
export const SHAPES: { piece: string; cells: Cell[] }[];
/** How a piece lies in the hold and the queue, by its letter. */
export const PREVIEWS: Record<string, Cell[]>;
