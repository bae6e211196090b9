// Reads the date strings that V8 does: ISO 8601 as far as the text follows it, and from there on whatever numbers,
// months and zones it finds. Programs rely on the second part, which no standard describes.

#include "zone.h"

enum { UNSET = INT32_MAX, MAX_DIGITS = 9 };

// Any other kind is the punctuation mark itself.
enum { END, NUMBER, SPACE, MONTH, MERIDIEM, ZONE, ZULU, TIME_MARK, WORD, OTHER };

typedef struct {
  int kind, value, length;
} Token;

typedef struct {
  const uint16_t *at, *end;
  Token next;
  int date[3], dates, month_by_name;
  int clock[4], clocks, meridiem;
  int zone_sign, zone_hours, zone_minutes;
  bool is_iso, has_number;
} Parser;

static const char MONTHS[] = "janfebmaraprmayjunjulaugsepoctnovdec";
static const struct {
  char text[4];
  int kind, value;
} WORDS[] = {
    {"am", MERIDIEM, 0}, {"pm", MERIDIEM, 12}, {"t", TIME_MARK, 0}, {"z", ZULU, 0},    {"ut", ZONE, 0},
    {"utc", ZONE, 0},    {"gmt", ZONE, 0},     {"edt", ZONE, -4},   {"est", ZONE, -5}, {"cdt", ZONE, -5},
    {"cst", ZONE, -6},   {"mdt", ZONE, -6},    {"mst", ZONE, -7},   {"pdt", ZONE, -7}, {"pst", ZONE, -8},
};

static bool within(int value, int least, int most) { return least <= value && value <= most; }
static int current(const Parser *p) { return p->at < p->end ? *p->at : 0; }

static bool is_blank(int c) {
  return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == 0xa0 || c == 0x1680 || within(c, 0x2000, 0x200a) ||
         c == 0x202f || c == 0x205f || c == 0x3000 || c == 0xfeff;
}

static Token read_number(Parser *p) {
  Token token = {NUMBER, 0, 0};
  for (int digits = 0; within(current(p), '0', '9'); p->at++, token.length++) {
    if ((token.value || *p->at != '0') && digits++ < MAX_DIGITS) token.value = token.value * 10 + *p->at - '0';
  }
  return token;
}

static Token read_word(Parser *p) {
  char start[4] = {};
  int length = 0;
  for (; current(p) >= 'A' && !is_blank(*p->at); p->at++, length++) {
    if (length < 3) start[length] = *p->at < 0x80 ? (char)(*p->at | 0x20) : '?';
  }
  for (int month = 0; month < 12; month++) {
    if (!memcmp(start, MONTHS + 3 * month, 3)) return (Token){MONTH, month + 1, length};
  }
  for (size_t i = 0; length <= 3 && i < sizeof WORDS / sizeof *WORDS; i++) {
    if (!memcmp(start, WORDS[i].text, 3)) return (Token){WORDS[i].kind, WORDS[i].value, length};
  }
  return (Token){WORD, 0, length};
}

static Token read_token(Parser *p) {
  int c = current(p);
  if (c == 0) return (Token){END, 0, 0};
  if (within(c, '0', '9')) return read_number(p);
  if (c >= 'A' && !is_blank(c)) return read_word(p);
  p->at++;
  if (c == ':' || c == '-' || c == '+' || c == '.' || c == ')') return (Token){c, 0, 1};
  for (int depth = c == '('; depth > 0 && current(p); p->at++) depth += (*p->at == '(') - (*p->at == ')');
  return (Token){is_blank(c) || c == '\n' || c == '\r' ? SPACE : OTHER, 0, 1};
}

static Token take(Parser *p) {
  Token token = p->next;
  p->next = read_token(p);
  return token;
}

static bool skip(Parser *p, int kind) { return p->next.kind == kind && (take(p), true); }
static bool is_sign(Token token) { return token.kind == '+' || token.kind == '-'; }
static int sign_of(Token token) { return token.kind == '-' ? -1 : 1; }

static bool take_digits(Parser *p, int length, int least, int most, int *value) {
  if (p->next.kind != NUMBER || p->next.length != length || !within(p->next.value, least, most)) return false;
  *value = take(p).value;
  return true;
}

static bool add_date(Parser *p, int value) { return p->dates < 3 && (p->date[p->dates++] = value, true); }
static bool add_clock(Parser *p, int value) { return p->clocks < 4 && (p->clock[p->clocks++] = value, true); }
static bool clock_wants(const Parser *p, int value) {
  return within(p->clocks, 1, 3) && value < (p->clocks == 3 ? 1000 : 60);
}

static void set_zone(Parser *p, int hours) {
  p->zone_sign = hours < 0 ? -1 : 1;
  p->zone_hours = hours * p->zone_sign;
  p->zone_minutes = 0;
}

static bool take_milliseconds(Parser *p) {
  if (p->next.kind != NUMBER) return false;
  Token token = take(p);
  for (int length = token.length; length < 3; length++) token.value *= 10;
  for (int length = token.length < MAX_DIGITS ? token.length : MAX_DIGITS; length > 3; length--) token.value /= 10;
  add_clock(p, token.value);
  p->clocks = 4;
  return true;
}

static bool read_iso_zone(Parser *p) {
  if (skip(p, ZULU)) return set_zone(p, 0), true;
  if (!is_sign(p->next)) return true;
  p->zone_sign = sign_of(take(p));
  int both;
  if (take_digits(p, 4, 0, 2359, &both)) return p->zone_hours = both / 100, (p->zone_minutes = both % 100) < 60;
  return take_digits(p, 2, 0, 23, &p->zone_hours) && skip(p, ':') && take_digits(p, 2, 0, 59, &p->zone_minutes);
}

static bool read_iso_time(Parser *p) {
  if (!take_digits(p, 2, 0, 24, &p->clock[0]) || !skip(p, ':') || !take_digits(p, 2, 0, 59, &p->clock[1])) return false;
  p->clocks = 3;
  if (skip(p, ':')) {
    if (!take_digits(p, 2, 0, 59, &p->clock[2]) || (skip(p, '.') && !take_milliseconds(p))) return false;
  }
  return read_iso_zone(p) && p->next.kind == END;
}

// Stops at the first token that does not fit, and tells whether a whole date came before it.
static bool read_iso_date(Parser *p) {
  int sign = is_sign(p->next) ? sign_of(take(p)) : 0, value;
  if (!take_digits(p, sign ? 6 : 4, 0, UNSET, &value)) return false;
  if (sign < 0 && value == 0) return false;
  add_date(p, sign < 0 ? -value : value);
  while (p->dates < 3 && skip(p, '-')) {
    if (!take_digits(p, 2, 1, p->dates == 1 ? 12 : 31, &value)) return false;
    add_date(p, value);
  }
  return true;
}

static bool place_number(Parser *p, int value) {
  p->has_number = true;
  if (skip(p, ':')) {
    if (skip(p, ':')) return p->clocks == 0 && add_clock(p, value) && add_clock(p, 0);
    skip(p, '.');
    return add_clock(p, value);
  }
  if (skip(p, '.') && clock_wants(p, value)) return add_clock(p, value) && take_milliseconds(p);
  if (p->zone_hours != UNSET && p->zone_minutes == UNSET && value < 60) return p->zone_minutes = value, true;
  if (!clock_wants(p, value)) return skip(p, '-'), add_date(p, value);
  add_clock(p, value);
  p->clocks = 4;
  return p->next.kind == END || p->next.kind == SPACE || p->next.kind == ZULU || is_sign(p->next);
}

static bool place_word(Parser *p, Token word) {
  if (word.kind == MERIDIEM && p->clocks > 0) p->meridiem = word.value;
  else if (word.kind == MONTH) p->month_by_name = word.value, skip(p, '-');
  else if ((word.kind == ZONE || word.kind == ZULU) && p->has_number) set_zone(p, word.value);
  // Other words, such as a weekday, may only come first.
  else return !p->has_number && p->next.kind != NUMBER;
  return true;
}

static bool read_offset(Parser *p, Token sign) {
  Token number = p->next.kind == NUMBER ? take(p) : (Token){};
  p->has_number = true;
  p->zone_sign = sign_of(sign);
  if (p->next.kind == ':') return p->zone_hours = number.value, p->zone_minutes = UNSET, true;
  p->zone_hours = number.length > 2 ? number.value / 100 : number.value;
  p->zone_minutes = number.length > 2 ? number.value % 100 : 0;
  return within(number.length, 1, 4);
}

static bool read_freely(Parser *p) {
  p->has_number = p->dates > 0;
  for (bool fits = true; fits;) {
    Token token = take(p);
    bool is_utc = p->zone_hours == 0 && p->zone_minutes == 0;
    if (token.kind == END) return true;
    if (token.kind == NUMBER) fits = place_number(p, token.value);
    else if (within(token.kind, MONTH, WORD)) fits = place_word(p, token);
    else if (is_sign(token) && (is_utc || p->clocks > 0)) fits = read_offset(p, token);
    else fits = !(p->has_number && (is_sign(token) || token.kind == ')'));
  }
  return false;
}

static double days_of(const Parser *p) {
  const int *n = p->date;
  bool is_year_first = p->is_iso || !within(n[0], 1, 31);
  int year = is_year_first ? n[0] : p->month_by_name ? n[1] : n[2];
  int month = p->month_by_name ? p->month_by_name : n[is_year_first];
  int day = n[is_year_first + !p->month_by_name];
  if (!p->is_iso && within(year, 0, 99)) year += year < 50 ? 2000 : 1900;
  bool is_valid = p->dates > 0 && within(month, 1, 12) && within(day, 1, 31);
  return is_valid ? (double)days_from_date(year, month, day) : NOT_A_TIME;
}

static double milliseconds_of(const Parser *p) {
  const int *n = p->clock;
  if (p->meridiem != UNSET && n[0] > 12) return NOT_A_TIME;
  double hour = p->meridiem == UNSET ? n[0] : n[0] % 12 + p->meridiem;
  double total = ((hour * 60 + n[1]) * 60 + n[2]) * SECOND_MS + n[3];
  return total <= DAY_MS && n[1] < 60 && n[2] < 60 && n[3] < 1000 ? total : NOT_A_TIME;
}

double parse_date(const uint16_t *text, size_t length) {
  Parser p = {text, text + length, .date = {1, 1, 1}, .meridiem = UNSET, .zone_hours = UNSET, .zone_minutes = UNSET};
  take(&p);
  p.is_iso = read_iso_date(&p) && (p.next.kind == END || p.next.kind == TIME_MARK);
  if (p.is_iso && p.next.kind == END) set_zone(&p, 0);
  else if (!(p.is_iso ? skip(&p, TIME_MARK) && read_iso_time(&p) : read_freely(&p))) return NOT_A_TIME;

  double wall = days_of(&p) * DAY_MS + milliseconds_of(&p);
  double minutes = p.zone_hours * 60.0 + (p.zone_minutes == UNSET ? 0 : p.zone_minutes);
  double time = p.zone_sign ? wall - p.zone_sign * minutes * 60 * SECOND_MS : time_from_wall(wall);
  return __builtin_fabs(time) <= MAX_TIME_MS ? time : NOT_A_TIME;
}
