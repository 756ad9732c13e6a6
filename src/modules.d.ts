// Files that the build puts into the bundle as text.

declare module '*.yaml' {
  const text: string;
  export default text;
}

declare module '*.sh' {
  const text: string;
  export default text;
}

/** The built-in policy, compiled. */
declare module 'built:policy' {
  const json: string;
  export default json;
}

/** The result of `programNames`. Null in code that has not been through the build. */
declare module 'built:programs' {
  const names: string[] | null;
  export default names;
}

/** The files of an installed copy, by name. */
declare module 'built:parts' {
  const parts: Readonly<Record<string, string>>;
  export default parts;
}

/** The console's page and what it loads, by path. Null in code that has not been through the build. */
declare module 'built:console' {
  const files: Readonly<Record<string, { readonly type: string; readonly text: string }>> | null;
  export default files;
}

declare module 'shell-quote/quote' {
  export default function quote(words: readonly string[]): string;
}

/** The package's version. */
declare const VERSION: string;

/** Differs between any two builds that differ. */
declare const BUILD: string;
