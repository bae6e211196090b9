// Offsets from UTC, by the rules that tools/interpreter/zones.js writes.

#include "zone.h"

enum { DAY_SECONDS = 86400, DAYS_IN_400_YEARS = 146097, DAYS_BEFORE_1970 = 719468, THURSDAY = 4 };

// A state is twice the offset in seconds, plus one during daylight saving time.
typedef struct {
  double month, week, weekday, second, state;
} YearlyChange;

typedef struct {
  double time, state;
} Change;

// Only doubles, so that a `Float64Array` holds it. Times are in seconds.
typedef struct {
  double first_state;
  // What happens after the last change. The months are 0 if nothing does.
  YearlyChange yearly[2];
  Change changes[];
} Rules;

typedef struct {
  const Rules *rules;
  size_t changes;
} Zone;

static JSContext *context;
// The function that gives the local zone's rules, and its last answer.
static JSValue find_local = JS_UNDEFINED, local_bytes = JS_UNDEFINED;
static Zone local;

static int64_t floor_divide(int64_t number, int64_t by) { return number / by - (number % by < 0); }

int64_t days_from_date(int64_t year, int month, int day) {
  // Years start in March here, which puts the leap day last.
  year -= month <= 2;
  int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
  return year * 365 + leap_days + (153 * ((month + 9) % 12) + 2) / 5 + day - 1 - DAYS_BEFORE_1970;
}

static double yearly_time(const YearlyChange *change, const YearlyChange *previous, int64_t year) {
  int month = (int)change->month;
  int64_t first = days_from_date(year, month, 1), next = days_from_date(year + month / 12, month % 12 + 1, 1);
  int64_t ahead = (int64_t)change->weekday - THURSDAY - first;
  int64_t day = first + ahead - 7 * floor_divide(ahead, 7) + 7 * ((int64_t)change->week - 1);
  // The fifth week means the last.
  if (day >= next) day -= 7;
  return (double)(day * DAY_SECONDS) + change->second - __builtin_floor(previous->state / 2);
}

static double yearly_state(const YearlyChange yearly[2], Change latest, double time) {
  int64_t near = 1970 + floor_divide((int64_t)time / DAY_SECONDS * 400, DAYS_IN_400_YEARS);
  for (int64_t year = near - 1; year <= near + 1; year++) {
    for (int which = 0; which < 2; which++) {
      double start = yearly_time(&yearly[which], &yearly[1 - which], year);
      if (start <= time && start > latest.time) latest = (Change){start, yearly[which].state};
    }
  }
  return latest.state;
}

static double state_at(Zone zone, double milliseconds) {
  double time = __builtin_floor(milliseconds / SECOND_MS);
  size_t passed = 0;
  for (size_t end = zone.changes; passed < end;) {
    size_t middle = (passed + end) / 2;
    if (zone.rules->changes[middle].time <= time) passed = middle + 1;
    else end = middle;
  }
  if (passed == 0) return zone.rules->first_state;
  Change latest = zone.rules->changes[passed - 1];
  bool is_yearly = passed == zone.changes && zone.rules->yearly[0].month != 0;
  return is_yearly ? yearly_state(zone.rules->yearly, latest, time) : latest.state;
}

static Zone zone_of(JSContext *ctx, JSValue bytes) {
  size_t length;
  const Rules *rules = (const Rules *)JS_GetUint8Array(ctx, &length, bytes);
  return (Zone){rules, rules ? (length - sizeof(Rules)) / sizeof(Change) : 0};
}

double local_offset(double time) {
  if (!has_started) return 0;
  if (!local.rules) {
    JS_FreeValue(context, local_bytes);
    local_bytes = JS_Call(context, find_local, JS_UNDEFINED, 0, NULL);
    local = zone_of(context, local_bytes);
    // Only a full stack leads here. The next question tries again.
    if (!local.rules) return JS_FreeValue(context, JS_GetException(context)), 0;
  }
  return __builtin_floor(state_at(local, time) / 2) * SECOND_MS;
}

double time_from_wall(double wall) {
  if (!(__builtin_fabs(wall) <= MAX_TIME_MS + DAY_MS)) return NOT_A_TIME;
  double before = local_offset(wall - DAY_MS), after = local_offset(wall + DAY_MS);
  bool has_changed = before != after && local_offset(wall - before) != before && local_offset(wall - after) == after;
  return wall - (has_changed ? after : before);
}

// For the engine's own `Date`, which other contexts have.
EXPORT("host_get_timezone_offset") int32_t host_get_timezone_offset(int32_t high, uint32_t low) {
  return (int32_t)(local_offset((high * 0x1p32 + low) * SECOND_MS) / SECOND_MS);
}

FUNCTION(js_find_local_with) {
  context = ctx;
  find_local = JS_DupValue(ctx, argv[0]);
  return JS_UNDEFINED;
}

FUNCTION(js_forget_local) {
  local.rules = NULL;
  return JS_UNDEFINED;
}

FUNCTION(js_state_at) { return JS_NewNumber(ctx, state_at(zone_of(ctx, argv[0]), double_of(ctx, argv[1]))); }

BINDING(zone, {"findLocalWith", js_find_local_with}, {"forgetLocal", js_forget_local}, {"stateAt", js_state_at})
