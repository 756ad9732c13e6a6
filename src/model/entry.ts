/** The file that every host's entry calls. Its name is how Interlock knows its own entries. */
export const LAUNCHER = 'interlock-hook';

export const isOwnEntry = (command: unknown): command is string =>
  typeof command === 'string' && command.includes(`/bin/${LAUNCHER}`);
