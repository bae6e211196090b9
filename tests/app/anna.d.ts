// As much of Anna's browser SDK as the example uses, for the type checker.

interface Invocation {
  tool_id: string;
  method: string;
  args: object;
}

export const AnnaAppRuntime: {
  connect(): Promise<{ tools: { invoke(call: Invocation): Promise<Record<string, unknown>> } }>;
};

declare global {
  interface Window {
    __ANNA_TOOL_IDS__?: Record<string, string>;
  }
}
