import { describe, expect, it } from '@jest/globals';
import { docx, paragraph, png } from '../../../../test/support/sample-files.js';
import { markdownOf, reading, table } from '../../test/reading.js';

const bytes = (latin1: string) => Buffer.from(latin1, 'latin1');
const SHIFT_JIS = bytes('\x96\xbc\x91\x4f,1');

describe('a text file', () => {
  it.each([
    ['a.txt', Buffer.from('\ufeffŁódź', 'utf16le').swap16(), 'windows-1252', 'Łódź'],
    ['a.txt', bytes('\x80 5'), 'windows-1252', '€ 5'],
    ['a.txt', SHIFT_JIS, 'Shift_JIS', '名前,1'],
    ['a.html', bytes('<meta charset="windows-1250">\xa3\xf3d\x9f'), undefined, 'Łódź'],
    ['a.html', bytes('<meta http-equiv=Content-Type content="text/html; charset=koi8-r">\xc4\xc1'), undefined, 'да'],
    ['a.html', '<!-- <meta charset=koi8-r> -->é', undefined, 'é'],
    [
      'a.xml',
      bytes('<?xml version="1.0" encoding="latin1"?>\xe9'),
      undefined,
      '```\n<?xml version="1.0" encoding="latin1"?>é\n```',
    ],
    ['a.html', '<meta name=description content="charset=koi8-r">é', undefined, 'é'],
    ['order.json', '{"id": 7}\r\n', undefined, '```\n{"id": 7}\n```'],
    ['deploy.sh', '# remove it', undefined, '```\n# remove it\n```'],
    ['a.txt', '# Fees\n<!-- shown -->', undefined, '# Fees\n\\<!-- shown -->'],
  ])('%s is read as it is declared: %#', async (name, content, charset, markdown) => {
    expect(await markdownOf(name, content, charset)).toBe(markdown);
  });

  it.each([
    ['a.csv', SHIFT_JIS],
    ['a.csv', '\x1b$BL>A0\x1b(B,1'],
    ['a.log', bytes('K\xf6ln')],
    ['a.html', bytes('<p>K\xf6ln')],
    ['a.txt', Buffer.from('No mark', 'utf16le')],
    ['a.eml', bytes('Subject: Hi\r\n\r\nK\xf6ln')],
  ])('%s in an encoding that it does not declare is refused', async (name, content) => {
    await expect(reading(name, content)).rejects.toMatchObject({
      cause: 'encoding',
      message: expect.stringContaining('UTF-8'),
    });
  });
});

describe('a CSV file', () => {
  const clean = table('Item|Note|Price', 'Pan||1,5', 'Pot|a b|2,25');

  it.each([
    ['Item,Note,Price\nPan,,"1,5"\nPot,"a\nb","2,25"', clean],
    ['\ufeffItem;Note;Price\r\nPan;;1,5\r\n;;\r\n\r\nPot;a b;2,25\r\n', clean],
    ['Item\tNote\tPrice\t\nPan\t\t1,5\t\nPot\ta b\t2,25\t', clean],
    ['Item,Out\nRent,5\n\nFee,waived\nPay,9', table('Item|Out', 'Rent|5', 'Fee|waived', 'Pay|9')],
    ['sep=;\nItem;Note;Price\nPan;;1,5\nPot;a b;2,25', clean],
    ['Prices, March\n\nItem;Note;Price\nPan;;1,5\nPot;a b;2,25', `Prices, March\n\n${clean}`],
    ['Item,Fee\nPan,1\n\nZone,Days\nNorth,2', `${table('Item|Fee', 'Pan|1')}\n\n${table('Zone|Days', 'North|2')}`],
  ])('%j is a table', async (csv, markdown) => expect(await markdownOf('a.csv', csv)).toBe(markdown));

  it.each(['Item,Price\nPan,1\nPot, large,2', 'Price\n1,5\n2,25', 'Item,Price\n"Pan,1\nPot,2'])(
    '%j, whose columns are in doubt, stays as it was typed',
    async (csv) => expect(await markdownOf('a.csv', csv)).toBe(csv),
  );
});

describe('a saved email', () => {
  const attachment = (name, content: Buffer) =>
    `--b\r\nContent-Type: application/octet-stream; name="${name}"\r\nContent-Transfer-Encoding: base64\r\n\r\n${content.toString('base64')}\r\n`;

  it('gives its headers, its body and its documents, and names its other attachments', async () => {
    const email = [
      'From: =?utf-8?Q?Zo=C3=AB?= <zoe@example.com>\r\nSubject: Your bill\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n',
      '--b\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nK=F6ln: <s>80</s> =8060\r\n',
      attachment('a.txt', SHIFT_JIS).replace(
        'application/octet-stream',
        'text/plain; charset=shift_jis\r\nContent-Disposition: attachment; filename=a.txt',
      ),
      attachment('bill.docx', await docx(paragraph('INV-7'))),
      attachment('logo.png', png()),
      attachment('cut.pdf', Buffer.from('%PDF-1.4')),
    ];
    expect(await reading('a.eml', `${email.join('')}--b--`)).toEqual({
      markdown:
        '# Your bill\n\nFrom: Zoë <zoe@example.com>\n\nKöln: ~~80~~ €60\n\n# Attachment: a.txt\n\n名前,1\n\n# Attachment: bill.docx\n\nINV-7',
      leftOut: ['the attachment "logo.png", which is a picture', `the attachment "cut.pdf", which can't be read`],
    });
  });

  it.each([
    ['Only some words.', 'damaged'],
    ['Subject: Hi\r\nContent-Type: application/pkcs7-mime\r\n\r\nMIAG', 'encrypted'],
  ])('%j is refused as %s', (email, cause) => expect(reading('a.eml', email)).rejects.toMatchObject({ cause }));
});
