/** What one call knows, and what it can ask of Anna. A refusal rejects with an `AnnaError`. */
export interface Context {
  readonly invokeId: string | undefined;
  /** The declared credentials that the user has set, by name. */
  readonly credentials: Readonly<Record<string, string | undefined>>;
  /** When Anna stops waiting, on the scale of `Date.now()`, if it said so. */
  readonly deadline: number | undefined;
  /** Makes any reverse call. */
  call: (method: string, params?: Record<string, unknown>) => Promise<unknown>;
  /** Reports on a long job, as in `progress({ step: 2, total: 5 })`. */
  progress: (data: Record<string, unknown>) => void;
  /**
   * Adds a Markdown block that the chat shows word for word. Anna shows none
   * unless there are at most 8, of 4,000 characters each and 16,000 in all.
   */
  display: (markdown: string) => void;
  /** `fetch`, which can use this call's secrets even while others are running. */
  fetch: typeof fetch;
  /** Asks the user's model. Needs `llm.sample`. */
  sample: (prompt: Prompt, options?: SamplingOptions) => Promise<Completion>;
  /** Asks for a value that fits a JSON Schema, and parses it. Needs `llm.sample`. */
  sampleJson: (prompt: Prompt, schema: object, options?: SamplingOptions) => Promise<unknown>;
  /** One vector for each text, in order. Needs `llm.embed`. */
  embed: (texts: readonly string[], options?: { model?: string }) => Promise<number[][]>;
  /** Hands the user up to 20 MiB, as a link that lasts about 30 minutes. Needs `host.upload`. */
  upload: (
    filename: string,
    content: Content,
    mimeType: string,
    options?: Sending & { purpose?: "user_artifact" | "image_input" | "image_reference" },
  ) => Promise<Upload>;
  readonly storage: Storage;
  readonly files: Files;
  readonly images: Images;
  readonly web: Web;
  readonly agent: Agent;
}

export type Prompt = string | readonly { role: "user" | "assistant" | "system"; text: string }[];

export interface SamplingOptions {
  system?: string;
  /** 1024 by default. */
  maxTokens?: number;
  temperature?: number;
  stop?: readonly string[];
  modelPreferences?: {
    hints?: readonly { name: string }[];
    costPriority?: number;
    speedPriority?: number;
    intelligencePriority?: number;
  };
  /** Lets the model reason first, which can count against `maxTokens`. */
  thinking?: boolean | Thinking;
  /**
   * What `sampleJson` does with a model that takes no schema; `"error"` by default.
   * `"json_object"` needs the word JSON in the prompt.
   */
  onUnsupported?: "error" | "json_object" | "text";
}

export interface Thinking {
  enabled?: boolean;
  effort?: "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  /** It wins over `effort`. */
  budgetTokens?: number;
  /** Asks for the completion's `reasoning`. */
  includeReasoning?: boolean;
}

export interface Completion {
  text: string;
  model?: string;
  stopReason?: string;
  usage: {
    inputTokens: number;
    outputTokens: number;
    totalTokens: number;
    reasoningTokens?: number;
  };
  /** What it thought, if `includeReasoning` asked and the model tells. */
  reasoning?: string;
}

export interface Upload {
  url: string;
  r2Key?: string;
  expiresAt?: string;
}

export interface Scoped {
  /** Whose data: this Executa's (the default), this App's or the user's. */
  scope?: "tool" | "app" | "user";
}

export interface Quota {
  usedBytes: number;
  /** -1 on a plan with no limit. */
  quotaBytes: number;
  entriesCount: number;
  /** From 0 to 1. */
  percent: number;
  planName: string;
  planLabel: string;
}

/** JSON values of up to about 64 KB, by key. Needs `aps.kv`. */
export interface Storage {
  /** The entry, or `undefined` if the key is missing. */
  get(key: string, options?: Scoped): Promise<{ value: unknown; etag?: string } | undefined>;
  /** Stores `value` and returns its etag. A stale `ifMatch` is error -32023. */
  set(
    key: string,
    value: unknown,
    options?: Scoped & { ifMatch?: string; ttlSeconds?: number },
  ): Promise<string | undefined>;
  /** Deletes the key if it exists. */
  delete(key: string, options?: Scoped & { ifMatch?: string }): Promise<void>;
  /** How full the user's storage is, over all scopes and files. `aps.files` also allows it. */
  quota(): Promise<Quota>;
  /** Every key that starts with `prefix`. Pages are fetched as they are needed. */
  list(
    prefix?: string,
    options?: Scoped,
  ): AsyncIterable<{ key: string; sizeBytes?: number; updatedAt?: string }>;
}

/** A stream may be Node's, the web's or any async iterable, and needs `size`. */
export type Content = string | Uint8Array | AsyncIterable<Uint8Array> | ReadableStream<Uint8Array>;

export interface Abortable {
  /** Ends the transfer. `AbortSignal.timeout` gives it a time limit. */
  signal?: AbortSignal;
}

export interface Sending extends Abortable {
  /** A stream's length in bytes. */
  size?: number;
}

export interface StoredFile {
  path: string;
  sizeBytes?: number;
  etag?: string;
  updatedAt?: string;
}

/** Lasting files, by path. Needs `aps.files`. */
export interface Files {
  /** Creates or replaces a file of up to 256 MiB. Anna drops the old one as the upload begins. */
  write(
    path: string,
    content: Content,
    options?: Scoped & Sending & { contentType?: string },
  ): Promise<StoredFile>;
  /** A file's content, or `undefined` if it is missing. */
  read(path: string, options?: Scoped & Abortable): Promise<Uint8Array | undefined>;
  /** A file's content as a stream, or `undefined` if it is missing. */
  open(path: string, options?: Scoped & Abortable): Promise<ReadableStream<Uint8Array> | undefined>;
  /** A link to download a file, or `undefined` if it is missing. */
  url(path: string, options?: Scoped & { ttlSeconds?: number }): Promise<string | undefined>;
  /** Deletes a file if it exists. */
  delete(path: string, options?: Scoped): Promise<void>;
  /** Every file whose path starts with `prefix`. Pages are fetched as they are needed. */
  list(prefix?: string, options?: Scoped): AsyncIterable<StoredFile>;
}

export interface ImageOptions {
  n?: number;
  size?: string;
  quality?: string;
}

export interface Image {
  url: string;
  mimeType?: string;
  width?: number;
  height?: number;
}

export interface Images {
  /** Needs `llm.image`. */
  generate(
    prompt: string,
    options?: ImageOptions & { referenceImageUrls?: readonly string[] },
  ): Promise<Image[]>;
  /** Needs `llm.image.edit`. */
  edit(
    imageUrl: string,
    prompt: string,
    options?: ImageOptions & { maskUrl?: string },
  ): Promise<Image[]>;
}

export interface SearchResult {
  url: string;
  title: string;
  snippet: string;
  site?: string;
  publishedAt?: string;
  score?: number;
}

/** A fetched page. Each fails on its own, with `ok` false and an `error`. */
export interface Page {
  url: string;
  ok: boolean;
  content: string;
  title?: string;
  finalUrl?: string;
  truncated?: boolean;
  error?: string;
}

export interface ImageResult {
  imageUrl: string;
  sourceUrl?: string;
  thumbnailUrl?: string;
  title?: string;
  width?: number;
  height?: number;
  licenseHint?: string;
}

export interface Web {
  /** Needs `web.search`. */
  search(
    query: string,
    options?: {
      maxResults?: number;
      topic?: "general" | "news";
      timeRange?: "day" | "week" | "month" | "year";
      includeDomains?: readonly string[];
      excludeDomains?: readonly string[];
    },
  ): Promise<SearchResult[]>;
  /** Reads up to 10 pages. Needs `web.fetch`. */
  fetch(
    urls: readonly string[],
    options?: { format?: "markdown" | "text"; maxChars?: number },
  ): Promise<Page[]>;
  /** Needs `web.image_search`. */
  searchImages(
    query: string,
    options?: { maxResults?: number; aspect?: "any" | "wide" | "tall" | "square" },
  ): Promise<ImageResult[]>;
  /** Has Anna store an image at `path`, to be downloaded from `url`. Needs `web.image_fetch`. */
  fetchImage(
    url: string,
    options?: { maxBytes?: number },
  ): Promise<{ path: string; url: string; mimeType?: string; sizeBytes?: number }>;
}

export interface SessionInfo {
  id: string;
  kind?: string;
  label?: string;
  expiresAt?: string;
  expiresIn?: number;
}

/** A conversation with the agent. Keep `id` to resume it with `agent.session`. */
export interface Session {
  readonly id: string;
  /** Takes one turn. Choose `runId` to be able to cancel it while it runs. */
  run(
    content: string,
    options?: { system?: string; runId?: string },
  ): Promise<{ id: string; text: string; frames: Record<string, unknown>[] }>;
  cancel(runId: string): Promise<void>;
  /** A page of messages. Pass `nextCursor` as `cursor` for the next one. */
  history(options?: {
    limit?: number;
    cursor?: string;
  }): Promise<{ messages: Record<string, unknown>[]; nextCursor?: string }>;
  /** Extends the session. One that an earlier process created needs this first. */
  refresh(options?: { ttlSeconds?: number }): Promise<SessionInfo>;
  delete(): Promise<void>;
}

/** Needs `llm.sample` and `llm.agent.auto`. */
export interface Agent {
  /** One turn, of which nothing is remembered. */
  complete(prompt: Prompt, options?: SamplingOptions): Promise<Completion>;
  /** Starts a session, in which Anna picks the agent unless `fixedClientId` names one. */
  createSession(options?: {
    label?: string;
    system?: string;
    ttlSeconds?: number;
    fixedClientId?: string;
  }): Promise<Session>;
  /** A session that already exists. */
  session(id: string): Session;
  listSessions(options?: { includeExpired?: boolean; limit?: number }): Promise<SessionInfo[]>;
}
