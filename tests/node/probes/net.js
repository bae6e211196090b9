// What needs no network.

const dns = require("node:dns");
const net = require("node:net");
const { promisify } = require("node:util");
const { called } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

// prettier-ignore
const ADDRESSES = [
  "", "1.2.3.4", "1.2.3", "01.2.3.4", "256.1.1.1", "1.2.3.4 ", "::", "::1", ":::", "1::", "1::2::3", "::1.2.3.4",
  "::ffff:1.2.3.4", "::FFFF:a00:1", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7::", "1:2:3:4:5:6:7:8:9",
  "1:2:3:4:5:6:1.2.3.4", "1:0:0:2:0:0:0:3", "1:0:2:3:4:5:6:7", "10:0:0:1:0:0:1:0", "12345::", "::g", "1.2.3.4::",
  "::1.2.3", "[::1]", "example.com",
];

module.exports = {
  isIP: () =>
    [...ADDRESSES, "fe80::1%eth0", undefined, 5].map((text) => [net.isIP(text), net.isIPv4(text), net.isIPv6(text)]),

  SocketAddress: () =>
    settled(
      ...ADDRESSES.filter(net.isIP).map(
        (address) => () => new net.SocketAddress({ address, family: `ipv${net.isIP(address)}` }).toJSON(),
      ),
      ...["1.2.3.4:81", "[::1]:81", "name"].map((text) => () => net.SocketAddress.parse(text)?.toJSON()),
      () => new net.SocketAddress({ address: "x" }),
      () => new net.SocketAddress({ port: 70000 }),
    ),

  BlockList: () => {
    const list = new net.BlockList();
    list.addSubnet("10.0.0.0", 8);
    list.addRange("1.2.3.1", "1.2.3.4");
    list.addAddress("::1", "ipv6");
    list.addSubnet("1::", 16, "ipv6");
    return [list.rules, ADDRESSES.map((address) => [list.check(address), list.check(address, "ipv6")])];
  },

  "a socket and a server that are never used": () => {
    const [socket, server] = [new net.Socket(), net.createServer()];
    return settled(
      () => [socket.connecting, socket.pending, socket.address(), socket.setNoDelay().unref() === socket],
      () => called((callback) => socket.on("error", callback).write("x")),
      () => [server.listening, server.address()],
      () => called((callback) => server.close(callback)),
      () => net.connect({ port: -1 }),
      () => net.connect({}),
    );
  },

  "looking up addresses and localhost": () =>
    settled(
      () => called((callback) => dns.lookup("127.0.0.1", callback)),
      () => called((callback) => dns.lookup("localhost", 4, callback)),
      () => dns.promises.lookup("::1", { all: true }),
      () => promisify(dns.lookup)("127.0.0.1"),
      () => dns.lookup("localhost", 5, () => {}),
      () => dns.lookup(5, () => {}),
      () => [dns.getDefaultResultOrder(), dns.NOTFOUND, Object.keys(dns).sort(), Object.keys(dns.promises).sort()],
    ),
};
