/** How surely a file that runs needs what it loads. */
export const Need = {
  /** Its failure is caught. */
  optional: 0,
  /** Within a branch. */
  conditional: 1,
  /** Within a function. */
  lazy: 2,
  certain: 3,
};
