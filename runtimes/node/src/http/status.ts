import { STATUS_CODES as known } from "unenv/node/internal/http/constants";

export const STATUS_CODES: Record<number, string | undefined> = { ...known, 300: "Multiple Choices" };

/** The host does not pass on the server's own phrase. */
export const reasonPhrase = (status: number): string => STATUS_CODES[status] ?? "";
