import { randomBytes } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import JSZip from 'jszip';

/** Only its first bytes are a picture's. */
export function png(size = 100): Buffer {
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), randomBytes(size - 8)]);
}

export const drawn = (text: string, x = 72, y = 720): string => `BT /F1 12 Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** Each page is its drawing commands, as text or already deflated. */
export function pdf(pages: (string | Buffer)[], { trailer = '', extra = 'null' } = {}): Buffer {
  const kids = pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] /MediaBox [0 0 612 792] >>`,
    '<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>',
    extra,
    ...pages.flatMap((page, index) => {
      const stream = (typeof page === 'string' ? deflateSync(page) : page).toString('latin1');
      return [
        `<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents ${6 + 2 * index} 0 R >>`,
        `<< /Length ${stream.length} /Filter /FlateDecode >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + end, 'latin1');
}

export const words = (text: string): string => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text: string): string => `<w:p>${words(text)}</w:p>`;

export function docx(body: string): Promise<Buffer> {
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  return new JSZip()
    .file('word/document.xml', `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`)
    .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}
