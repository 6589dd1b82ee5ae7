// A command's output for the user. Logs go through `log` instead.

/** The command's answer. */
export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

/** Progress and errors, on stderr. */
export function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function showPassphrase(passphrase: string): void {
  print(`Passphrase: ${passphrase}`, 'Keep it now. It is not shown again.');
}
