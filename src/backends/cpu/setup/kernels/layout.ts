// The sizes that the host and these kernels agree on. It is both TypeScript and AssemblyScript.

/** The most neighbours that a node has in the graph of graph.ts. A hub's others are dropped, which bounds any search. */
export const MOST_BOUND = 64
/** Each part's scratch space in `joinAggregates`, for the labels and strengths of one node's neighbours. */
export const VOTES_BYTES = 512
/** The integers in the record that describes a row buffer. */
export const RECORD_INTEGERS = 16
/** The pairs of integers that a row buffer's list of terms has room for. */
export const TERMS = 512
