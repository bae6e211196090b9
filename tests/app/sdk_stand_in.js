// Stands in for Anna's browser SDK, which only Anna serves. The test's server hands each call to
// Anna's real dispatcher.

async function invoke(args) {
  const response = await fetch("/tools.invoke", { method: "POST", body: JSON.stringify(args) });
  const { ok, result, error } = await response.json();
  if (!ok) throw Object.assign(new Error(error.message), error);
  return result;
}

export const AnnaAppRuntime = { connect: async () => ({ tools: { invoke } }) };
