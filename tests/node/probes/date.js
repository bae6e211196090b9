// Local time, and the strings that `Date` writes and reads.

const ZONES =
  `UTC Asia/Shanghai Asia/Kolkata America/New_York America/Sao_Paulo Europe/London Europe/Dublin Australia/Lord_Howe
  Pacific/Apia Asia/Kathmandu Etc/GMT+5 JST-9 :Asia/Tokyo nowhere`.split(/\s+/);

const STRINGS =
  `2024|2024-03|2024-03-10|2024-03-10T02:30|2024-03-10T02:30:15.1234567Z|2024-03-10t02:30:15z|2024-03-10T24:00:00Z
2024-03-10T24:00:01Z|2024-03-10T10:00+0530|2024-03-10T10:00-05:30|2024-03-10T10:00+05|2024-03-10T10|2024-02-31|2024-02-32|2024-13-01
+002024-03-10|-000001-01-01T00:00Z|-000000-01-01T00:00Z|+275760-09-13T00:00:00Z|+275760-09-13T00:00:00.001Z|0001-01-01|0099-1-1
2024-03-10 02:30|2024-03-10 02:30:15.5 +08:00|2024-03-10 02:30Z|2024-3-1|2024/03/10|2024.03.10|3/10/2024|3/10/24|3/10/70|13/10/2024
3/10/2024, 2:30:15 PM|3/10/2024, 12:00:00\u202fAM|3/10/2024 13:00 PM|March 10, 2024|10 March 2024|Mar 10|10-Mar-2024|Sept 2024|2024 Mar 10
Sun, 10 Mar 2024 02:30:15 GMT|Sunday, 10-Mar-24 02:30:15 GMT|Sun Mar 10 02:30:15 2024|Sun Mar 10 02:30:15 +0000 2024|Mar 10 2024 10:00 EST
Sun Mar 10 2024 02:30:15 GMT+0800 (China Standard Time)|Mar 10 2024 UTC+1|Mar 10 2024 10:00 CET|March 10th, 2024|Mar 10 2024 (a (b) c) 10:00
1|12|13|32|0|99|100|20240310|1710000000000|item 1|item1|hello||  2024-03-10  |10:30|2024年3月10日|2024-03-10Z|1 1 1 1|-1|Mar 10 2024 10::`.split(
    /[|\n]/,
  );

function inZones(describe) {
  const before = process.env.TZ;
  try {
    return Object.fromEntries(ZONES.map((zone) => [(process.env.TZ = zone), describe()]));
  } finally {
    if (before === undefined) delete process.env.TZ;
    else process.env.TZ = before;
  }
}

const fields = (date) =>
  ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"].map((name) => date[`get${name}`]());

module.exports = {
  "toString names the zone": () =>
    inZones(() =>
      [Date.UTC(2024, 0, 15), Date.UTC(2024, 6, 15), Date.UTC(2100, 6, 15), -1e14].map((t) => String(new Date(t))),
    ),

  "fields and offsets, from mean solar time to the far future": () =>
    inZones(() =>
      [1850, 1899, 1969, 1988, 2011, 2038, 2400, 99999].map((year) => {
        const date = new Date(Date.UTC(year, 6, 1, 0, 0, 0));
        return [...fields(date), date.getTimezoneOffset()].join();
      }),
    ),

  "times that the clocks skip or repeat": () =>
    inZones(() =>
      [
        [2024, 2, 10, 2, 30],
        [2024, 10, 3, 1, 30],
        [2024, 2, 31, 1, 30],
        [2024, 9, 27, 1, 30],
        [2024, 3, 7, 1, 45],
        [2018, 10, 4],
        [2011, 11, 30, 12],
        [99, 0],
      ].map((parts) => new Date(...parts).toISOString()),
    ),

  "setters work on the local clock": () =>
    inZones(() => {
      const date = new Date(2024, 2, 9, 12);
      const invalid = new Date(NaN);
      const results = [date.setDate(10), date.setHours(2, 30, 1, 2), date.setMonth(13, 31), date.setMinutes(-1)];
      return [...results, invalid.setHours(1), invalid.setFullYear(2020), date.setSeconds(), date.getDay()].map(String);
    }),

  "the strings that parse": () => {
    const all = inZones(() => Object.fromEntries(STRINGS.map((text) => [text, String(Date.parse(text))])));
    return all["America/New_York"];
  },

  "the constructor": () => {
    class Moment extends Date {}
    const given = [new Date(5), new String("2024-01-01"), { valueOf: () => 7 }, ["2024-01-01"], null, undefined, true];
    return {
      times: given.map((value) => String(new Date(value).getTime())),
      subclass: [new Moment(2024, 0) instanceof Moment, new Moment("2024") instanceof Date],
      shape: [Date.name, Date.length, Date.prototype.constructor === Date, Date.prototype.setHours.length],
      called: typeof Date(0),
      invalid: [String(new Date(NaN)), new Date(NaN).toDateString(), String(new Date(1e20, 0).getTime())],
      years: inZones(() => [new Date(2024, 0).getYear(), new Date(2024, 0).setYear(99)])["Asia/Shanghai"],
    };
  },
};
