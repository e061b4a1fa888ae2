import { randomBytes } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import JSZip from 'jszip';

/** Only its first bytes are a picture's. */
export function png(size = 100): Buffer {
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), randomBytes(size - 8)]);
}

export const drawn = (text: string, x = 72, y = 720, size = 12): string =>
  `BT /F1 ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** Each page is its drawing commands, as text or already deflated. */
export function pdf(pages: (string | Buffer)[], { trailer = '', extra = 'null', annotations = '' } = {}): Buffer {
  const kids = pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] /MediaBox [0 0 612 792] >>`,
    '<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> /XObject << /Im 4 0 R >> >>',
    extra,
    ...pages.flatMap((page, index) => {
      const stream = (typeof page === 'string' ? deflateSync(page) : page).toString('latin1');
      return [
        `<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Annots [${annotations}] /Contents ${6 + 2 * index} 0 R >>`,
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

/** An `extra` object for a PDF, which `/Im Do` draws. */
export const PICTURE =
  '<< /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8 /Length 1 >>\nstream\nx\nendstream';

export const words = (text: string, look = ''): string =>
  `<w:r>${look && `<w:rPr>${look}</w:rPr>`}<w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text: string, look = ''): string =>
  `<w:p>${look && `<w:pPr>${look}</w:pPr>`}${words(text)}</w:p>`;

const OFFICE = 'http://schemas.openxmlformats.org';
const NAMESPACES = Object.entries({
  w: `${OFFICE}/wordprocessingml/2006/main`,
  r: `${OFFICE}/officeDocument/2006/relationships`,
  m: `${OFFICE}/officeDocument/2006/math`,
  a: `${OFFICE}/drawingml/2006/main`,
  p: `${OFFICE}/presentationml/2006/main`,
  w14: 'http://schemas.microsoft.com/office/word/2010/wordml',
})
  .map(([prefix, address]) => `xmlns:${prefix}="${address}"`)
  .join(' ');

const part = (root: string, content: string, attributes = ''): string =>
  `<${root} ${NAMESPACES} ${attributes}>${content}</${root}>`;

/** Each is a kind and a target, which is also its id. */
function links(...all: [string, string][]): string {
  const lines = all.map(
    ([kind, target]) =>
      `<Relationship Id="${target}" Type="${OFFICE}/officeDocument/2006/relationships/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships">${lines.join('')}</Relationships>`;
}

function archive(files: Record<string, string>): Promise<Buffer> {
  const zip = new JSZip();
  for (const [path, content] of Object.entries(files)) zip.file(path, content);
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}

/** `parts` are by their kind, such as `header` or `numbering`. */
export function docx(body: string, parts: Record<string, string> = {}): Promise<Buffer> {
  const roots = { header: 'hdr', footer: 'ftr' };
  const kinds = Object.keys(parts);
  return archive({
    'word/document.xml': part('w:document', `<w:body>${body}</w:body>`),
    'word/_rels/document.xml.rels': links(...kinds.map((kind): [string, string] => [kind, `${kind}1.xml`])),
    ...Object.fromEntries(kinds.map((kind) => [`word/${kind}1.xml`, part(`w:${roots[kind] ?? kind}`, parts[kind]!)])),
  });
}

/** Each sheet is its content, by the attributes of its entry. Cell style n + 1 has the nth of `formats`, or a struck font. */
export function xlsx(
  sheets: Record<string, string>,
  { formats = [] as (string | number)[], strings = '', properties = '' } = {},
): Promise<Buffer> {
  const entries = Object.keys(sheets).map((entry, index) => `<sheet ${entry} r:id="sheet${index}.xml"/>`);
  const own = formats.map((code, index) => `<numFmt numFmtId="${200 + index}" formatCode='${code}'/>`);
  const styles = formats.map((code, index) =>
    code === 'struck' ? '<xf fontId="1"/>' : `<xf numFmtId="${typeof code === 'number' ? code : 200 + index}"/>`,
  );
  return archive({
    'xl/workbook.xml': part('workbook', `<workbookPr ${properties}/><sheets>${entries.join('')}</sheets>`),
    'xl/_rels/workbook.xml.rels': links(
      ...entries.map((_, index): [string, string] => ['worksheet', `sheet${index}.xml`]),
    ),
    'xl/sharedStrings.xml': part('sst', strings),
    'xl/styles.xml': part(
      'styleSheet',
      `<numFmts>${own.join('')}</numFmts><fonts><font/><font><strike/></font></fonts><cellXfs><xf/>${styles.join('')}</cellXfs>`,
    ),
    ...Object.fromEntries(
      Object.values(sheets).map((sheet, index) => [`xl/sheet${index}.xml`, part('worksheet', sheet)]),
    ),
  });
}

export const shape = (runs: string, role = ''): string =>
  `<p:sp><p:nvSpPr><p:nvPr>${role && `<p:ph type="${role}"/>`}</p:nvPr></p:nvSpPr><p:txBody>${runs}</p:txBody></p:sp>`;

/** The files are numbered backwards, as they may be once slides have been moved. */
export function pptx(
  slides: { shapes: string; notes?: string; isHidden?: boolean; hasChart?: boolean }[],
): Promise<Buffer> {
  const names = slides.map((_, index) => `slide${slides.length - index}.xml`);
  const tree = (shapes: string): string => `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`;
  const files = slides.flatMap(({ shapes, notes = '', isHidden, hasChart }, index) => [
    [`ppt/${names[index]}`, part('p:sld', tree(shapes), isHidden ? 'show="0"' : '')],
    [`ppt/notes${index}.xml`, part('p:notes', tree(notes))],
    [
      `ppt/_rels/${names[index]}.rels`,
      links(['notesSlide', `notes${index}.xml`], [hasChart ? 'chart' : 'theme', 'other.xml']),
    ],
  ]);
  const entries = names.map((name, index) => `<p:sldId id="${256 + index}" r:id="${name}"/>`);
  return archive({
    'ppt/presentation.xml': part('p:presentation', `<p:sldIdLst>${entries.join('')}</p:sldIdLst>`),
    'ppt/_rels/presentation.xml.rels': links(...names.map((name): [string, string] => ['slide', name])),
    ...Object.fromEntries(files),
  });
}
