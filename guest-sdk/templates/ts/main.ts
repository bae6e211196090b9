import { serve, tool } from "executa";

interface Greeting {
  message: string;
}

const greet = tool({
  name: "greet",
  description: "Greets someone.",
  // The types of `run`'s arguments follow from these.
  parameters: [{ name: "name", type: "string", description: "Who to greet." }],
  run: ({ name }): Greeting => ({ message: `Hello, ${name}!` }),
});

await serve({
  name: "{{name}}",
  version: "0.1.0",
  description: "Greets people.",
  tools: [greet],
});
