const MEGABYTE = 1024 * 1024;

/** Every limit of size, nesting and time. `docs/limits.md` says what happens past each. */
export const LIMITS = {
  payloadBytes: 64 * MEGABYTE,
  payloadDepth: 200,
  commandCharacters: 16 * MEGABYTE,
  shellDepth: 64,
  shellSteps: 50_000,
  scriptSteps: 5_000,
  expandedWords: 20_000,
  walkedFiles: 100_000,
  readFileBytes: 2 * MEGABYTE,
  policyBytes: 2 * MEGABYTE,
  backupBytes: 200 * MEGABYTE,
  backupFiles: 10_000,
  backupStoreBytes: 1024 * MEGABYTE,
  backupDays: 14,
  sessionDays: 30,
  sessionPaths: 2_000,
  uploadBytes: 8 * MEGABYTE,
  inflatedBytes: 4 * MEGABYTE,
  decodedBytes: 32 * MEGABYTE,
  secrets: 5_000,
  secretDays: 7,
  passages: 50_000,
  passageCharacters: 20_000,
  credentialCharacters: 65_536,
  handleMs: 600_000,
  receiptFileBytes: 64 * MEGABYTE,
  reviewMs: 24 * 3_600_000,
  approvalMs: 3_600_000,
  stdinMs: 5_000,
  lookMs: 3_000,
  deadlineMs: 10_000,
} as const;

export const megabytes = (bytes: number): string => `${Math.round(bytes / MEGABYTE)} MB`;
