// For errors that Node takes from OpenSSL, whose further properties are OpenSSL's own.

const { settled } = require("./outcomes.js");

/** What each function gives, or the name, code and message of its error. */
exports.attempt = async (functions) => {
  const results = await settled(...functions);
  return results.map((result) =>
    result instanceof Error ? `${result.name} ${result.code}: ${result.message}` : result,
  );
};
