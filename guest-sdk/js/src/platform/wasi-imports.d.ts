// The interfaces that `executa-wasm build` links a module with.

declare module "wasi:cli/stdin@0.2.0" {
  export function getStdin(): {
    read(length: bigint): Uint8Array;
    blockingRead(length: bigint): Uint8Array;
  };
}

declare module "wasi:cli/stdout@0.2.0" {
  export function getStdout(): { blockingWriteAndFlush(bytes: Uint8Array): void };
}

declare module "wasi:cli/environment@0.2.0" {
  export function getEnvironment(): [string, string][];
  export function getArguments(): string[];
}
