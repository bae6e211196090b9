import { AnnaAppRuntime } from "/static/anna-apps/_sdk/latest/index.js";

// The published id comes from anna-tool-ids.js; `anna-app dev` uses the one in executa.json.
const TOOL_ID = window.__ANNA_TOOL_IDS__?.["quote"] ?? "tool-dev-quote";

const ORDER = {
  customer: "Tea & Co <b>Ltd</b>",
  quantity: 25,
  unit_price: 2.5,
  express: false,
  extras: ["gift wrap", "card"],
  address: { city: "Zürich", postcode: "8001" },
};

const button = /** @type {HTMLButtonElement} */ (document.getElementById("quote"));
const statusLine = /** @type {HTMLElement} */ (document.getElementById("status"));
const table = /** @type {HTMLTableElement} */ (document.getElementById("result"));
const runtime = AnnaAppRuntime.connect();

/** @param {unknown} value */
function typeName(value) {
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

/** @param {Record<string, unknown>} quote */
function show(quote) {
  const body = table.tBodies[0];
  body.replaceChildren();
  for (const [field, value] of Object.entries(quote)) {
    const row = body.insertRow();
    const shown = typeof value === "string" ? value : JSON.stringify(value);
    for (const text of [field, typeName(value), shown]) {
      // Never innerHTML: a tool's values may hold what a user or a model wrote.
      row.insertCell().textContent = text;
    }
  }
  table.hidden = false;
}

button.addEventListener("click", async () => {
  button.disabled = true;
  statusLine.textContent = "Asking the tool…";
  try {
    const anna = await runtime;
    show(await anna.tools.invoke({ tool_id: TOOL_ID, method: "quote", args: ORDER }));
    statusLine.textContent = "";
  } catch (error) {
    table.hidden = true;
    statusLine.textContent = `No quote: ${/** @type {Error} */ (error).message}`;
  } finally {
    button.disabled = false;
  }
});
