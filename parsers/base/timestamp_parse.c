#include "parsers/base/ascii.h"
#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"

#include <string.h>

/* Spreadsheets count days from 1900 or 1904; these are 1970 and 2100 in the first system. */
enum { FIRST_SERIAL_DAY = 25569, LAST_SERIAL_DAY = 73051, MAX_DIGITS = 18 };

struct scan {
    const char *at, *end;
};

struct civil {
    int64_t year, month, day, hour, minute, second;
    nanos fraction, offset;
    bool ambiguous;
};

static bool at_digit(const struct scan *in) {
    return in->at < in->end && is_digit(*in->at);
}

static bool at_letter(const struct scan *in) {
    return in->at < in->end && is_letter(*in->at);
}

/* Takes the next byte if it is one of `set`, and returns it or 0. */
static char take(struct scan *in, const char *set) {
    for (; in->at < in->end && *set; set++)
        if (*set == *in->at)
            return *in->at++;
    return 0;
}

static void skip(struct scan *in, const char *set) {
    while (take(in, set))
        continue;
}

static bool take_word(struct scan *in, const char *lower) {
    const char *at = in->at;
    for (; *lower; lower++, at++)
        if (at == in->end || ascii_lower(*at) != *lower)
            return false;
    in->at = at;
    return true;
}

/* Returns how many digits it took. */
static int take_digits(struct scan *in, int most, int64_t *out) {
    int count = 0;
    for (*out = 0; count < most && at_digit(in); count++)
        *out = *out * 10 + (*in->at++ - '0');
    return count;
}

/* Takes a word that starts with one of the three-letter `names`; returns its number from 1. */
static int take_name(struct scan *in, const char (*names)[4], int count) {
    for (int i = 0; i < count && at_letter(in); i++) {
        if (!take_word(in, names[i]))
            continue;
        while (at_letter(in))
            in->at++;
        skip(in, " ,.-/");
        return i + 1;
    }
    return 0;
}

static int take_month(struct scan *in) {
    static const char months[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
    return take_name(in, months, COUNT(months));
}

static bool take_clock(struct scan *in, struct civil *out) {
    int digits = take_digits(in, 2, &out->hour);
    if (!(take(in, ":") || digits == 2) || take_digits(in, 2, &out->minute) != 2)
        return false;
    if ((take(in, ":") || at_digit(in)) && take_digits(in, 2, &out->second) != 2)
        return false;
    if (take(in, ".,"))
        for (nanos unit = SECOND / 10; at_digit(in); unit /= 10)
            out->fraction += unit * (*in->at++ - '0');
    skip(in, " ");
    bool afternoon = take_word(in, "pm");
    if (afternoon || take_word(in, "am")) {
        if (out->hour > 12)
            return false;
        out->hour = out->hour % 12 + (afternoon ? 12 : 0);
    }
    return true;
}

/* Without those that stand for several zones in wide use, such as BST, CST and IST. */
static bool take_zone_name(struct scan *in, struct civil *out) {
    static const struct {
        char name[5];
        int minutes;
    } zones[] = {{"wet", 0},    {"west", 60},  {"cet", 60},    {"cest", 120},  {"eet", 120},
                 {"eest", 180}, {"msk", 180},  {"sast", 120},  {"hkt", 480},   {"sgt", 480},
                 {"jst", 540},  {"kst", 540},  {"awst", 480},  {"acst", 570},  {"acdt", 630},
                 {"aest", 600}, {"aedt", 660}, {"nzst", 720},  {"nzdt", 780},  {"brt", -180},
                 {"est", -300}, {"edt", -240}, {"cdt", -300},  {"mst", -420},  {"mdt", -360},
                 {"pst", -480}, {"pdt", -420}, {"akst", -540}, {"akdt", -480}, {"hst", -600}};
    for (size_t i = 0; i < COUNT(zones) && at_letter(in); i++) {
        if (take_word(in, zones[i].name)) {
            out->offset = zones[i].minutes * MINUTE;
            return true;
        }
    }
    return false;
}

static bool take_zone(struct scan *in, struct civil *out) {
    skip(in, " ");
    if (take(in, "Zz") || take_zone_name(in, out))
        return true;
    if (!take_word(in, "utc"))
        take_word(in, "gmt");
    char sign = take(in, "+-");
    if (!sign)
        return true;
    int64_t hours;
    int64_t minutes = 0;
    if (!take_digits(in, 2, &hours) || hours > 18)
        return false;
    if ((take(in, ":") || at_digit(in)) && (take_digits(in, 2, &minutes) != 2 || minutes > 59))
        return false;
    out->offset = (hours * HOUR + minutes * MINUTE) * (sign == '-' ? -1 : 1);
    if (take(in, "[")) /* RFC 9557 repeats the offset as a name, and so does Go */
        in->at = in->end[-1] == ']' ? in->end : in->at - 1;
    else if (take(in, " "))
        while (at_letter(in))
            in->at++;
    return true;
}

/* "5, 2026", or "5 09:00:12 2026" as ctime() and date(1) write it. */
static bool take_day_and_year(struct scan *in, struct civil *out) {
    take_digits(in, 2, &out->day);
    skip(in, " ,");
    struct scan year = *in;
    if (take_digits(in, 4, &out->year) == 4)
        return true;
    *in = year;
    if (!take_clock(in, out) || !take_zone(in, out))
        return false;
    skip(in, " ");
    return take_digits(in, 4, &out->year) == 4;
}

/* The rest of a date that ends in its year. Only dots say that the day comes first. */
static bool take_year_last(struct scan *in, int64_t first, char separator, struct civil *out) {
    int64_t second;
    if (!take_digits(in, 2, &second) || !take(in, "-/."))
        return false;
    int year_digits = take_digits(in, 4, &out->year);
    bool day_first = separator == '.' || first > 12;
    out->day = day_first ? first : second;
    out->month = day_first ? second : first;
    out->ambiguous = year_digits == 2 || (!day_first && second <= 12 && first != second);
    return year_digits == 4 || year_digits == 2;
}

static bool take_date(struct scan *in, struct civil *out) {
    static const char days[][4] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    take_name(in, days, COUNT(days));
    out->month = take_month(in);
    if (out->month)
        return take_day_and_year(in, out);
    int64_t first;
    int digits = take_digits(in, 4, &first);
    char separator = take(in, "-/. ");
    if (digits == 4) {
        out->year = first;
        return take_digits(in, 2, &out->month) && (!separator || take(in, "-/.")) &&
               take_digits(in, 2, &out->day);
    }
    if (!digits || !separator)
        return false;
    skip(in, " ");
    out->day = first;
    out->month = take_month(in);
    if (out->month)
        return take_digits(in, 4, &out->year) == 4;
    return take_year_last(in, first, separator, out);
}

static bool is_valid(const struct civil *time) {
    static const int64_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (time->month < 1 || time->month > 12)
        return false;
    bool leap = time->year % 4 == 0 && (time->year % 100 != 0 || time->year % 400 == 0);
    return time->day >= 1 && time->day <= lengths[time->month - 1] + (leap && time->month == 2) &&
           time->hour <= 23 && time->minute <= 59 && time->second <= 60;
}

/* Years start in March here, so that a leap day comes last. */
static int64_t days_since_epoch(const struct civil *time) {
    int64_t year = time->year - (time->month <= 2);
    int64_t day_of_year = (153 * ((time->month + 9) % 12) + 2) / 5 + time->day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

static enum time_status accept(nanos time, nanos *out) {
    if (time <= 0 || time > TIME_MAX)
        return TIME_OUT_OF_RANGE;
    *out = time;
    return TIME_OK;
}

static enum time_status parse_civil(struct scan in, nanos *out) {
    struct civil time = {0};
    if (!take_date(&in, &time))
        return TIME_NOT_A_TIME;
    skip(&in, "Tt ,_@:");
    if ((at_digit(&in) && !take_clock(&in, &time)) || !take_zone(&in, &time) || in.at != in.end ||
        !is_valid(&time))
        return TIME_NOT_A_TIME;
    if (time.ambiguous)
        return TIME_AMBIGUOUS;
    if (time.year < 1969 || time.year > 2100)
        return TIME_OUT_OF_RANGE;
    return accept(days_since_epoch(&time) * DAY + time.hour * HOUR + time.minute * MINUTE +
                      time.second * SECOND + time.fraction - time.offset,
                  out);
}

/* A decimal number as 0.DIGITS times ten to the `magnitude`, without a double's rounding. */
struct decimal {
    uint8_t digits[MAX_DIGITS + 1];
    int64_t magnitude;
    bool negative;
};

static bool take_decimal(struct scan in, struct decimal *out) {
    out->negative = take(&in, "-");
    if (!at_digit(&in))
        return false;
    size_t count = 0;
    for (bool whole = true; at_digit(&in); whole = whole && !take(&in, ".,")) {
        uint8_t digit = (uint8_t)(*in.at++ - '0');
        if (!count && !digit) {
            out->magnitude -= !whole;
            continue;
        }
        out->magnitude += whole;
        if (count < COUNT(out->digits))
            out->digits[count++] = digit;
    }
    if (take(&in, "eE")) {
        bool down = take(&in, "+-") == '-';
        int64_t exponent;
        if (!take_digits(&in, 4, &exponent))
            return false;
        out->magnitude += down ? -exponent : exponent;
    }
    return in.at == in.end;
}

static enum time_status parse_epoch(const struct decimal *number, nanos *out) {
    /* Up to 11 digits are seconds, and each three more are the next smaller unit. */
    int64_t length = number->magnitude + 9;
    for (int unit = 0; unit < 3 && length > 20; unit++)
        length -= 3;
    if (number->negative || length > (int64_t)COUNT(number->digits))
        return TIME_OUT_OF_RANGE;
    uint64_t time = 0;
    for (int64_t i = 0; i < length; i++)
        time = time * 10 + number->digits[i];
    if (time >= FIRST_SERIAL_DAY * SECOND && time <= LAST_SERIAL_DAY * SECOND)
        return TIME_AMBIGUOUS;
    return accept((nanos)MIN(time, TIME_NEVER), out);
}

/* The quick way for the commonest form: seconds or milliseconds since 2001, in digits alone. */
static bool parse_whole_epoch(struct scan in, nanos *out) {
    int64_t number;
    int digits = take_digits(&in, 13, &number);
    nanos unit = digits == 13 ? MILLISECOND : SECOND;
    if (in.at != in.end || (digits != 10 && digits != 13) || number > TIME_MAX / unit ||
        number < 1000000000 * (SECOND / unit))
        return false;
    *out = number * unit;
    return true;
}

enum time_status time_parse(const char *text, size_t length, nanos *out) {
    if (!length)
        return TIME_NOT_A_TIME;
    struct scan in = {text, text + length};
    skip(&in, " \t");
    while (in.end > in.at && (in.end[-1] == ' ' || in.end[-1] == '\t'))
        in.end--;
    if (parse_whole_epoch(in, out))
        return TIME_OK;
    struct decimal number = {0};
    if (!take_decimal(in, &number))
        return parse_civil(in, out);
    /* As epochs, 20261005 and 20261005090012 would fall in 1970 and 2612. */
    bool compact =
        in.end - in.at == number.magnitude && (number.magnitude == 8 || number.magnitude == 14);
    return compact && parse_civil(in, out) == TIME_OK ? TIME_OK : parse_epoch(&number, out);
}

bool time_is_bare_date(const char *text, nanos time) {
    /* An epoch, or a compact date with a time of day, has more digits than any date. */
    size_t digits = 0;
    for (const char *at = text; *at; at++)
        digits += is_digit(*at);
    return time % DAY == 0 && digits <= strlen("20261005") && !strchr(text, ':');
}
