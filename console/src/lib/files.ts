export function download(name: string, parts: BlobPart | BlobPart[]): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(Array.isArray(parts) ? parts : [parts]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A byte-order mark beats `encoding`. Bytes that do not fit are an error, never guessed at. */
export async function readText(file: File, encoding = "utf-8"): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marks: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };
  const marked = bytes.slice(0, 3).join() === "239,187,191" ? "utf-8" : undefined;
  try {
    const actual = marked ?? marks[bytes.slice(0, 2).join()] ?? encoding;
    return new TextDecoder(actual, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not in the encoding ${encoding.toUpperCase()}`);
  }
}
