// What a command says to a person. Logs are something else, and go through `log`.

/** The command's answer. */
export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

/** Progress and errors, which stay out of a pipe. */
export function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function showPassphrase(passphrase: string): void {
  print(`Passphrase: ${passphrase}`, 'Keep it now. It is not shown again.');
}
