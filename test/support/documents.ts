import JSZip from "jszip";

/** A PDF with one line of text on each page. With `encrypted`, it asks for a password. */
export function pdfOf(pages, { encrypted = false } = {}) {
  const font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${3 + at * 2} 0 R`).join(" ")}] >>`,
    ...pages.flatMap((text, at) => {
      const content = `BT /F 10 Tf 20 700 Td (${text}) Tj ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${font} /Contents ${4 + at * 2} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let pdf = "%PDF-1.4\n";
  let table = "0000000000 65535 f \n";
  for (const [at, object] of objects.entries()) {
    table += `${String(pdf.length).padStart(10, "0")} 00000 n \n`;
    pdf += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${"ab".repeat(32)}>`;
  const lock = encrypted
    ? `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`
    : "";
  const size = objects.length + 1;
  return Buffer.from(
    `${pdf}xref\n0 ${size}\n${table}trailer\n<< /Size ${size} /Root 1 0 R ${lock} >>\nstartxref\n${pdf.length}\n%%EOF\n`,
  );
}

export function docxOf(paragraphs) {
  const body = paragraphs.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("");
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  return new JSZip()
    .file("word/document.xml", `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`)
    .generateAsync({ type: "nodebuffer", compression: "DEFLATE", compressionOptions: { level: 1 } });
}
