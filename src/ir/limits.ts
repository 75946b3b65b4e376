/** The limits on input. They are far beyond real programs, and keep every stage's time and recursion bounded. */

export const MAX_INTEGER_BITS = 4096;
export const MAX_VECTOR_LANES = 4096;
/** Arrays and structs within one another. */
export const MAX_TYPE_NESTING = 200;
/** The size of a type, and the length of an array: what the address space can hold. */
export const MAX_OBJECT_BYTES = 2 ** 32 - 1;
/** Members, at any depth, of a value that an instruction makes or uses. Objects in memory may have any number. */
export const MAX_VALUE_PARTS = 65536;
export const MAX_ALIGN_BYTES = 2 ** 29;
/** The bytes that one object file stores: sixteen times a large external flash, and as much as can be read again. */
export const MAX_STORED_BYTES = 2 ** 28;
