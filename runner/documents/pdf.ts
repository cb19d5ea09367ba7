import { extractText, getDocumentProxy } from "unpdf";

async function extractPages(bytes: Uint8Array): Promise<string[]> {
  // A copy, since the parser takes the buffer over. It would print its warnings on stdout.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    return (await extractText(pdf)).text;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function pdfPages(bytes: Uint8Array): Promise<string[]> {
  const pages = await extractPages(bytes).catch(({ name, message }: Error) => {
    throw new Error(
      name === "PasswordException"
        ? "It is encrypted. Save a copy without the password."
        : `It is damaged, or is not a PDF: ${message}`,
    );
  });
  if (pages.every((page) => page.trim() === ""))
    throw new Error("It has no text. If it is a scan, put it through OCR first.");
  return pages;
}
