// What HTTP allows in its names and values.

/** A string here holds one byte in each character. */
export type Field = [name: string, value: string];

export const TOKEN = /^[!#$%&'*+\-.^_`|~0-9A-Za-z]+$/;
export const NOT_IN_FIELD_VALUE = /[^\t\x20-\x7e\x80-\xff]/;
