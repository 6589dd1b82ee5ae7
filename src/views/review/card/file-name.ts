/** The file of the media folder that an address names, if it names one. */
export function fileNameOf(address: string): string | undefined {
  const name = decoded(address.replace(/^\.?\//, '').replace(/\?.*/s, ''));
  return /^[^:/\\]+$/.test(name) ? name : undefined;
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    // A bare `%` is part of the name.
    return address;
  }
}
