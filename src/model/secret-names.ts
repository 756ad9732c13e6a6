/** `apiKey`, `API_KEY` and `api-key` as the same words. */
export const nameWords = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);

const SECRET =
  /(^|_)(\w*(secret|password|passwd|token|apikey)|pass|pwd|passphrase|credentials?|auth|authorization|pat|dsn|mnemonic|(api|access|private|secret|signing|encryption|master|license|service|role|app|client|account|admin|auth|deploy|session|hmac|jwt)_key|webhook(_url)?)(_|$)/;
const ABOUT_ONE =
  /(^|_)(public|publishable|anon|max|min|num|next|page|continuation|csrf|xsrf|is|has|use|enable)(_|$)|_(id|name|file|path|dir|type|count|limit|length|ttl|expiry|expires|at|in|uri|endpoint|host|sock|header|mode|method|provider|enabled|user|username|domain|arn|ref|hash|address|store|helper)$|(?<!webhook)_url$|^(old)?pwd$/;

/** Whether a variable or a field is named as one that holds a secret. */
export function isSecretName(name: string): boolean {
  if (!/secret|pass|pwd|token|key|cred|auth|pat|dsn|mnem|webh/i.test(name)) return false;
  const words = nameWords(name).join('_');
  // In capitals, `STRIPE_KEY` is a secret. In code, `sortKey` is not.
  const isKey =
    /^[A-Z\d_]+_KEY$/.test(name) &&
    !/(cache|sort|primary|partition|storage|ssh|gpg|project|idempotency)_key$/.test(words);
  return (SECRET.test(words) || isKey) && !ABOUT_ONE.test(words);
}

export const hasPassword = (value: string): boolean => /:\/\/[^\s/:@]*:[^\s/@]+@/.test(value);

/** What stands in a result in place of a secret. */
export const maskFor = (label: string): string => `[masked by Interlock: ${label}]`;

export const MASK = /\[masked by Interlock: [^\]\n]{1,80}\]/;

export const PLACEHOLDER = /\{\{secret:([\w.-]+)\}\}/g;
