import { serve, tool } from "executa";

const greet = tool({
  name: "greet",
  description: "Greets someone.",
  parameters: [{ name: "name", type: "string", description: "Who to greet." }],
  run: ({ name }) => ({ message: `Hello, ${name}!` }),
});

await serve({
  name: "{{name}}",
  version: "0.1.0",
  description: "Greets people.",
  tools: [greet],
});
