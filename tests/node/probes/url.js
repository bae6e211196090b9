const querystring = require("querystring");
const url = require("url");
const { numbers, outcomes } = require("../support/outcomes.js");

const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];
const partsOf = (parsed) => parsed && PARTS.map((part) => parsed[part]);

module.exports = {
  "URLs are parsed": () =>
    [
      ...[
        "https://a.example",
        "http://a.example:80/b/?c=d#e",
        "HTTP://User:p@ss@A.Example:8080/a/../b c?q=é '#`",
        "https://bücher.example/日本",
      ],
      ...[
        "http://127.0.0.1:3000",
        "http://0x7f.1",
        "http://[::ffff:1.2.3.4]:1/",
        "http://a.1",
        "http://a:65536",
        "http://",
        "a b",
        " \thttp://a\n.example ",
      ],
      ...[
        "file:///a/b%20c",
        "file://localhost/a",
        "file:///C|/a",
        "mailto:a@b?c",
        "data:text/plain,a b",
        "blob:https://a.example/1",
        "git+ssh://git@a/b",
        "a:/.//b",
      ],
    ].map((text) => partsOf(URL.parse(text))),
  "the short way agrees with the standard": () => {
    const next = numbers(3);
    const pick = (items) => items[next(items.length)];
    const starts = ["https://", "http://a.example", "ws://1.2.3.4", "file://", "file:///", "", "/", "./", "http://a-"];
    const bits = [
      ..."/////..?#:@%&=+'[]|{}~_-^`\\ ",
      "a",
      "b",
      "1",
      "80",
      "443",
      "%2e",
      "0x",
      "c:",
      "com",
      "é",
      "\t",
      "<",
      '"',
      "\x7f",
      "\x01",
    ];
    const bases = [undefined, "https://b.example/x/y?q#f", "file:///x/y.js", "http://u:p@b.example:81/", "wss://h/x"];
    return Array.from({ length: 800 }, () => {
      const [text, base] = [pick(starts) + Array.from({ length: next(6) }, () => pick(bits)).join(""), pick(bases)];
      return `${text} ${base} ${URL.parse(text, base)}`;
    });
  },
  "parts are set": () =>
    PARTS.filter((part) => part !== "origin").flatMap((part) =>
      ["", "wss", "8080", "é x", "1b.example:99", "?a#b", "/../c"].map((value) => {
        const changed = new URL("https://u:p@a.example:81/p?q=1#f");
        return outcomes(() => ((changed[part] = value), changed.href));
      }),
    ),
  "searchParams and the URL follow each other": () => {
    const address = new URL("https://a.example/?b=1&a=%zz+%C3%A9&b=2&=&c");
    const [params, seen] = [address.searchParams, []];
    const steps = [
      () => {},
      () => params.append("d", "~!* é\ud800"),
      () => params.set("b", 3),
      () => params.sort(),
      () => params.delete("b", "4"),
      () => (address.search = "z=%ff"),
      () => params.delete("z"),
    ];
    for (const step of steps)
      seen.push(
        [
          step(),
          address.href,
          [...params],
          params.size,
          params.get("b"),
          params.getAll("b"),
          params.has("c", ""),
        ].slice(1),
      );
    return [seen, JSON.stringify({ address })];
  },
  "URLSearchParams takes many forms": () =>
    outcomes(
      ...[
        "?a=1",
        { a: [1, 2], b: undefined },
        [["a", 1]],
        new Map([["a", "b"]]),
        new URLSearchParams("x=y"),
        null,
        [["a"]],
        ["ab"],
      ].map((init) => () => `${new URLSearchParams(init)}`),
      () => new URLSearchParams().append("a"),
      () => Object.fromEntries(new URLSearchParams("a=1&b=2")),
      () => new URL("/a", "b"),
      () => new URL(),
      () => [URL.canParse("a:"), URL.canParse("/a"), Object.prototype.toString.call(new URLSearchParams())],
    ),
  "file URLs": () =>
    outcomes(
      ...["/a b/é#?%.js", "/a/../b/", "/a\\b\n", "/~[x]^|{y}`'!$&()*+,;=:@"].map((path) => () => [
        url.pathToFileURL(path).href,
        url.fileURLToPath(url.pathToFileURL(path)),
      ]),
      ...["file://host/a", "file:///a%2Fb", "https://a.example", 1].map((given) => () => url.fileURLToPath(given)),
      () => [
        url.fileURLToPath("file:///C:/a%20b", { windows: true }),
        url.pathToFileURL("C:\\a b", { windows: true }).href,
      ],
    ),
  "the older functions": () =>
    outcomes(
      ...[
        "https://u:p@A.example:81/a b?c=1&c=2#d",
        "/only/path?x",
        "//a/b",
        "mailto:a@b.example",
        "http://[::1]/",
        "http://bücher.example",
        1,
      ].map((text) => () => url.parse(text, true)),
      () => [
        url.resolve("https://a.example/b/c", "../d?e"),
        url.resolve("/a/b", "c"),
        url.format({ protocol: "https", hostname: "a", query: { b: [1, 2] }, pathname: "c" }),
      ],
      () => url.format(new URL("https://u:p@bücher.example/?a#b"), { auth: false, fragment: false, unicode: true }),
      () => [
        url.domainToASCII("Bücher.example"),
        url.domainToUnicode("xn--bcher-kva.example"),
        url.domainToASCII("a b"),
      ],
      () => url.urlToHttpOptions(new URL("https://u:p%40@[::1]:81/a?b#c")),
      () => Object.keys(url).sort(),
    ),
  "querystring and punycode": () => [
    [querystring.parse("a=1&a=2&b=%C3%A9+x&c&d=%zz"), querystring.parse("a:1;b:2", ";", ":", { maxKeys: 1 })],
    [
      querystring.stringify({ a: [1, "é"], b: null, c: true, "d e": 1n }),
      querystring.escape("a b&'"),
      querystring.unescape("%E9%41"),
    ],
    [
      require("punycode").toASCII("mañana.example"),
      require("punycode").decode("maana-pta"),
      require("punycode").ucs2.decode("😀"),
    ],
  ],
};
