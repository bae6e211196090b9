// Compares strings by the Unicode Collation Algorithm, with the tables that tools/locales/collation.js writes.

#include "text.h"

// As in src/intl/collator.ts.
enum { UPPER_FIRST = 1, ACCENTS_BACKWARDS = 2, IGNORES_PUNCTUATION = 4, NUMERIC = 8 };
enum { BY_ACCENT = 16, BY_CASE = 32, BY_FORM = 64, LOWER_FIRST = 128 };
// The lower half of a weight's `minor`. The upper half is the secondary weight.
enum { UPPER = 1 << 15, DIGIT = 1 << 14, TERTIARY = DIGIT - 1 };
enum { PLAIN_MINOR = 64 << 16 | 2, FIRST_UNLISTED = 1 << 20, INLINE_WEIGHTS = 64 };
#define HAS_ENTRIES 0x80000000u

typedef struct {
  uint32_t primary, minor;
} Weight;

// Characters whose primary weights count up. With HAS_ENTRIES, `primary` is instead where the one character's entries
// start.
typedef struct {
  uint32_t start, length;
  Weight first;
} Run;

// What a locale adds to the root's primary weights from `start` on.
typedef struct {
  uint32_t start, by;
} Shift;

// Entries follow the shifts. Each has the counts of the characters that must follow and of its weights, and then those.
// A character's last entry needs none to follow.
typedef struct {
  uint32_t flags, last_punctuation, zero, run_count, shift_count;
  Run runs[];
} Table;

typedef struct {
  const Table *root, *locale;
  int flags;
} Collator;

// A string, and the weights of as much of it as has been read.
typedef struct {
  const uint16_t *units, *at, *end;
  Weight *weights;
  size_t count, room;
  // Where the length of the number that is being read goes, or 0.
  size_t number;
  bool follows_punctuation;
  Weight inline_weights[INLINE_WEIGHTS];
} Key;

static const Shift *shifts_of(const Table *table) { return (const Shift *)(table->runs + table->run_count); }

static const Run *find_run(const Table *table, uint32_t point) {
  for (uint32_t low = 0, high = table->run_count; low < high;) {
    const Run *run = &table->runs[(low + high) / 2];
    if (point < run->start) high = (low + high) / 2;
    else if (point - run->start >= run->length) low = (low + high) / 2 + 1;
    else return run;
  }
  return NULL;
}

static uint32_t shifted(const Table *table, uint32_t primary) {
  const Shift *shifts = shifts_of(table);
  uint32_t low = 0;
  for (uint32_t high = table->shift_count; high - low > 1;) {
    if (shifts[(low + high) / 2].start <= primary) low = (low + high) / 2;
    else high = (low + high) / 2;
  }
  return primary + shifts[low].by;
}

static uint32_t read_point(const uint16_t **at, const uint16_t *end) {
  uint32_t unit = *(*at)++;
  bool is_pair = unit >> 10 == 0x36 && *at < end && **at >> 10 == 0x37;
  return is_pair ? 0x10000 + ((unit & 0x3ff) << 10 | (*(*at)++ & 0x3ff)) : unit;
}

static void push(Key *key, Weight weight) {
  if (key->count == key->room) {
    Weight *more = memcpy(allocate(2 * key->room * sizeof(Weight)), key->weights, key->room * sizeof(Weight));
    if (key->weights != key->inline_weights) release(key->weights);
    key->weights = more;
    key->room *= 2;
  }
  key->weights[key->count++] = weight;
}

// A number is a mark, then how many digits it has without leading zeros, then those.
static void push_digit(const Collator *collator, Key *key, uint32_t primary) {
  if (!key->number) {
    push(key, (Weight){collator->locale->zero, PLAIN_MINOR});
    key->number = key->count;
    push(key, (Weight){1, PLAIN_MINOR});
  }
  if (primary == collator->locale->zero && key->weights[key->number].primary == 1) return;
  key->weights[key->number].primary++;
  push(key, (Weight){primary, PLAIN_MINOR});
}

static void add(const Collator *collator, Key *key, Weight weight, bool is_root) {
  if (is_root && weight.primary < FIRST_UNLISTED) weight.primary = shifted(collator->locale, weight.primary);
  if (weight.primary) key->follows_punctuation = weight.primary <= collator->locale->last_punctuation;
  if (collator->flags & NUMERIC && weight.minor & DIGIT) return push_digit(collator, key, weight.primary);
  key->number = 0;
  if (!(collator->flags & IGNORES_PUNCTUATION && key->follows_punctuation)) push(key, weight);
}

static bool take_if_next(Key *key, const uint32_t *points, uint32_t count) {
  const uint16_t *at = key->at;
  for (uint32_t i = 0; i < count; i++) {
    if (at == key->end || read_point(&at, key->end) != points[i]) return false;
  }
  key->at = at;
  return true;
}

static void read_letter(const Collator *collator, Key *key) {
  uint32_t point = read_point(&key->at, key->end);
  const Table *table = collator->locale;
  const Run *run = find_run(table, point);
  if (!run) run = find_run(table = collator->root, point);
  bool is_root = table == collator->root;
  if (!run) return add(collator, key, (Weight){FIRST_UNLISTED + point, PLAIN_MINOR}, false);
  if (!(run->first.primary & HAS_ENTRIES)) {
    return add(collator, key, (Weight){run->first.primary + point - run->start, run->first.minor}, is_root);
  }
  const uint32_t *entries = (const uint32_t *)(shifts_of(table) + table->shift_count);
  const uint32_t *entry = entries + (run->first.primary - HAS_ENTRIES);
  while (!take_if_next(key, entry + 2, entry[0])) entry += 2 + entry[0] + 2 * entry[1];
  if (entry[1] == 0) key->number = 0;
  for (uint32_t i = 0; i < entry[1]; i++) add(collator, key, ((const Weight *)(entry + 2 + entry[0]))[i], is_root);
}

typedef enum { PRIMARIES, ACCENTS, CASES, FORMS } Level;

static uint32_t at_level(Weight weight, Level level, int flags) {
  uint32_t by_case = !(weight.minor & UPPER) == !(flags & UPPER_FIRST) ? UPPER : 2 * UPPER;
  if (level == PRIMARIES) return weight.primary;
  if (level == ACCENTS) return weight.minor >> 16;
  if (level == CASES) return weight.primary ? by_case : 0;
  return (flags & (UPPER_FIRST | LOWER_FIRST) && weight.primary ? by_case : 0) + (weight.minor & TERTIARY);
}

// The next weight that is not zero, or zero at the end. It reads no further than it must, as most strings differ early.
static uint32_t next_weight(const Collator *collator, Key *key, size_t *index, Level level) {
  for (uint32_t weight;;) {
    while (key->at < key->end && (*index == key->count || key->number)) read_letter(collator, key);
    if (*index == key->count) return 0;
    size_t position = (*index)++;
    if (level == ACCENTS && collator->flags & ACCENTS_BACKWARDS) position = key->count - 1 - position;
    if ((weight = at_level(key->weights[position], level, collator->flags))) return weight;
  }
}

static int compare_keys(const Collator *collator, Key *a, Key *b) {
  for (Level level = PRIMARIES; level <= FORMS; level++) {
    if (level != PRIMARIES && !(collator->flags & BY_ACCENT << (level - ACCENTS))) continue;
    for (size_t i = 0, j = 0;;) {
      uint32_t left = next_weight(collator, a, &i, level), right = next_weight(collator, b, &j, level);
      if (left != right) return left < right ? -1 : 1;
      if (!left) break;
    }
  }
  return 0;
}

static bool may_decompose(const uint16_t *units, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (units[i] >= 0xc0 && (units[i] < 0x3100 || units[i] >= 0xac00)) return true;
  }
  return false;
}

static bool open_key(JSContext *ctx, Key *key, JSValue text, JSValue decompose) {
  size_t length;
  const uint16_t *units = JS_ToCStringLenUTF16(ctx, &length, text);
  if (units && may_decompose(units, length)) {
    JS_FreeCStringUTF16(ctx, units);
    JSValue decomposed = JS_Call(ctx, decompose, JS_UNDEFINED, 1, &text);
    units = JS_IsException(decomposed) ? NULL : JS_ToCStringLenUTF16(ctx, &length, decomposed);
    JS_FreeValue(ctx, decomposed);
  }
  if (!units) return false;
  key->units = key->at = units;
  key->end = units + length;
  key->weights = key->inline_weights;
  key->room = INLINE_WEIGHTS;
  key->count = key->number = key->follows_punctuation = 0;
  return true;
}

static void close_key(JSContext *ctx, Key *key) {
  JS_FreeCStringUTF16(ctx, key->units);
  if (key->weights != key->inline_weights) release(key->weights);
}

static const Table *table_of(JSContext *ctx, JSValue bytes) {
  size_t length;
  return (const Table *)JS_GetUint8Array(ctx, &length, bytes);
}

static JSValue compare(JSContext *ctx, JSValue, int, JSValue *argv, int, JSValue *bound) {
  Collator collator = {table_of(ctx, bound[0]), table_of(ctx, bound[1]), int_of(ctx, bound[2])};
  Key a, b;
  if (!open_key(ctx, &a, argv[0], bound[3])) return JS_EXCEPTION;
  JSValue order = JS_EXCEPTION;
  if (open_key(ctx, &b, argv[1], bound[3])) {
    order = JS_NewInt32(ctx, compare_keys(&collator, &a, &b));
    close_key(ctx, &b);
  }
  close_key(ctx, &a);
  return order;
}

FUNCTION(js_comparer) { return JS_NewCFunctionData(ctx, compare, 2, 0, 4, argv); }

BINDING(collate, {"comparer", js_comparer})
