// Local time, and the arithmetic of days that it needs.
#pragma once

#include "runtime.h"

#define SECOND_MS 1000.0
#define DAY_MS 86400000.0
// The farthest that a `Date` reaches from 1970.
#define MAX_TIME_MS 8.64e15
#define NOT_A_TIME __builtin_nan("")

// Days since 1970. The month counts from 1, and the day may be out of its range.
int64_t days_from_date(int64_t year, int month, int day);

// In milliseconds east of UTC, at a time that is not NaN.
double local_offset(double time);
// The time at which the local clock shows `wall`. Where it skips or repeats, the offset before the change holds.
double time_from_wall(double wall);

// What `Date.parse` gives.
double parse_date(const uint16_t *text, size_t length);
