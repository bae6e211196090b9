import { build } from "two-builds";
import { AnnaError, serve, tool } from "executa";

import { letters } from "./letters";
import { greeting } from "./words.json";

const short = (name, run) =>
  tool({
    name,
    description: "A test.",
    parameters: [{ name: "text", type: "string", description: "Any text." }],
    run,
  });

const tools = [
  short("greet", ({ text }) => {
    console.log(`greeting ${text}`);
    Promise.reject(new Error("nobody handles this"));
    return { message: `${greeting}, ${text}!`, letters: letters(text), build };
  }),
  short("ask", async ({ text }, { sample }) => {
    await new Promise((resolve) => setTimeout(resolve, 1));
    return { answer: (await sample(text)).text };
  }),
  short("post", async ({ text }) => {
    try {
      return { body: await (await fetch(text, { method: "POST", body: "é" })).text() };
    } catch (error) {
      return { refused: error.cause instanceof AnnaError && error.cause.errorCode };
    }
  }),
];

serve({
  name: "released",
  version: "0.1.0",
  description: "Tests.",
  capabilities: ["llm.sample"],
  tools,
});
