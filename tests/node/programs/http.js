const http = require("node:http");

const { SERVER } = process.env;

/** Keeps a response from being collected. */
const kept = [];

module.exports = {
  async "a fetched body that is never read lets the program end"(record) {
    for (const path of ["/bytes?size=10", "/bytes?size=20000000", "/encoded?as=gzip&size=20000000"]) {
      kept.push(await fetch(SERVER + path));
      record(kept.at(-1).status);
    }
  },

  "a response that is never read lets the program end"(record) {
    http.get(`${SERVER}/bytes?size=20000000`, { agent: false }, (response) => record(response.statusCode));
  },

  "a body that is being read keeps the program alive"(record) {
    http.get(`${SERVER}/bytes?size=5000000`, (response) => response.resume().on("end", () => record("end")));
  },

  "a socket that is not referenced lets the program end"(record) {
    const request = http.get(`${SERVER}/silent`);
    request.on("finish", () => record(request.socket.unref() === request.socket));
  },

  "an error in a response's listener is uncaught"(record) {
    process.on("uncaughtException", (error) => record(error.message));
    http.get(`${SERVER}/echo`, (response) => {
      response.resume().on("end", () => {
        throw new Error("mine");
      });
    });
  },
};
