import fc from 'fast-check';
import { degrees, StandardFonts } from 'pdf-lib';
import { describe, expect, it } from 'vitest';
import { extractText } from '../../../connectors/documents/pdf/extract.js';
import { pageText } from '../../../connectors/documents/text/page.js';
import { inAnyScript, linesAt, pdfOf, wrap } from '../../support/pdf.js';

const linesOf = async (page) => extractText(await pdfOf(page), 10).pages[0].split('\n');
const courier = { font: StandardFonts.Courier };
const backwards = (text) => [...text].reverse().join('');

const TERM =
  'This Agreement begins on the Effective Date and continues for thirty (30) months unless either party gives the other written notice under Section 4.2 of its intention to end it sooner, in which case the Customer pays all fees that are then due.';
const LAW =
  'The laws of the State of New York govern this Agreement, and each party submits to the courts that sit in that state for every dispute which arises from it or from any order that is placed under it.';

describe('invoices', () => {
  it('puts a label before its value, whatever order they were drawn in', async () => {
    const page = [
      ['1,280.00', 400, 112],
      ['A-1001', 400, 100.8],
      ['Total due', 50, 112],
      ['Invoice number', 50, 100],
    ];
    expect(await linesOf(page)).toEqual(['Invoice number\tA-1001', 'Total due\t1,280.00']);
  });

  it('keeps the rows of a table whose cells are wordy', async () => {
    const rows = [
      ['Annual subscription for the analytics service', 'billed yearly in advance to head office', '900.00'],
      ['onboarding workshop with two of our trainers', 'billed once when the work is finished', '300.00'],
      ['premium support during normal office hours', 'billed monthly at the end of each month', '80.00'],
      ['extra storage for reports and attachments', 'billed monthly by the gigabyte in use', '12.00'],
    ];
    const page = rows.flatMap((row, line) => row.map((text, cell) => [text, [50, 290, 520][cell], 100 + line * 12]));
    expect(await linesOf(page)).toEqual(rows.map((row) => row.join('\t')));
  });

  it('keeps the lines of an address and of a list of labels apart', async () => {
    const lines = [
      'Northwind Traders International Ltd.',
      '12 Harbour Road',
      'billing@northwind.example',
      'Date: 3 May 2024',
      'Terms: net 30',
    ];
    expect(await linesOf(lines.join('\n'))).toEqual(lines);
  });

  it('brings values up beside the labels that stand over them', async () => {
    const page = [
      ...linesAt(['Invoice date:', '3 May 2024'], 50, 100),
      ...linesAt(['Reference:'], 200, 100),
      ...linesAt(['Due date:', '2 June 2024'], 350, 100),
    ];
    expect(await linesOf(page)).toEqual(['Invoice date:\t3 May 2024\tReference:\tDue date:\t2 June 2024']);
  });

  it('keeps a currency sign with its amount, and a footnote number out of it', async () => {
    const page = [
      ['Total', 50, 100, courier],
      ['$', 300, 100, courier],
      ['1,250', 360, 100, courier],
      ['2', 390, 96.5, { ...courier, size: 6 }],
    ];
    expect(await linesOf(page)).toEqual(['Total\t$ 1,250 2']);
  });

  it.each([
    ['a phrase at a time', (items) => [...items, ...items.map(([text, x, y, style]) => [text, x + 0.3, y, style])]],
    [
      'a letter at a time',
      (items) =>
        items.flatMap(([text, x, y, style]) =>
          [...text].flatMap((letter, index) => [0, 0.3].map((shift) => [letter, x + index * 6 + shift, y, style])),
        ),
    ],
  ])('does not double bold that is overprinted %s', async (_, overprint) => {
    const lines = ['Total 60', 'one', 'two', 'three', 'four', 'five', 'Fill 1100'];
    expect(await linesOf(overprint(linesAt(lines, 50, 100, courier)))).toEqual(lines);
  });
});

describe('prose', () => {
  it('makes each paragraph one line, at any width and spacing', async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 40, max: 85 }), fc.constantFrom(12, 15, 22), async (width, pitch) => {
        const first = wrap(TERM, width);
        const page = [
          ['Term', 50, 60, { size: 14 }],
          ...linesAt(first, 50, 90, { pitch, ...courier }),
          ...linesAt(wrap(LAW, width), 50, 90 + (first.length + 0.8) * pitch, { pitch, ...courier }),
        ];
        expect(await linesOf(page)).toEqual(['Term', TERM, LAW]);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it('reads two columns one after the other, even when they are drawn across', async () => {
    const lines = wrap(`${TERM} ${LAW}`, 40);
    const half = Math.ceil(lines.length / 2);
    const columns = [
      ...linesAt(lines.slice(0, half), 50, 100, courier),
      ...linesAt(lines.slice(half), 310, 100, courier),
    ];
    const page = [['Acme', 50, 40], ['Page 3', 500, 40], ...columns.sort((a, b) => a[2] - b[2])];
    expect(await linesOf(page)).toEqual(['Acme\tPage 3', `${TERM} ${LAW}`]);
  });

  it('keeps a hanging clause number with its first line', async () => {
    const page = [
      ...linesAt(wrap(TERM, 90), 90, 100),
      ...linesAt(wrap(LAW, 90), 90, 136),
      ['7.1', 50, 101],
      ['7.2', 50, 137],
    ];
    expect(await linesOf(page)).toEqual([`7.1 ${TERM}`, `7.2 ${LAW}`]);
  });

  it('joins a broken word and keeps the hyphen of a compound', async () => {
    const page = [
      'The Supplier grants to the Customer a worldwide and non-',
      'exclusive licence, which lasts until the day of the termi-',
      'nation of this Agreement, and which is fully paid and royalty-',
      'free. A royalty-free licence ends on termination.',
    ];
    expect(await linesOf(page.join('\n'))).toEqual([
      'The Supplier grants to the Customer a worldwide and non-exclusive licence, which lasts until the day of the termination of this Agreement, and which is fully paid and royalty-free. A royalty-free licence ends on termination.',
    ]);
  });

  it('keeps a watermark out of the sentences that it crosses', async () => {
    const page = [['DRAFT', 150, 130, { size: 40, turn: 45 }], ...linesAt(wrap(TERM, 90), 50, 100)];
    expect(await linesOf(page)).toEqual([TERM, 'DRAFT']);
  });

  it('reads a page that is turned on its side', async () => {
    const lines = await linesOf((page) => {
      page.setRotation(degrees(90));
      page.drawText('Total', { x: 100, y: 50, size: 10, rotate: degrees(90) });
      page.drawText('60.00', { x: 100, y: 300, size: 10, rotate: degrees(90) });
      page.drawText('Thank you', { x: 130, y: 50, size: 10, rotate: degrees(90) });
    });
    expect(lines).toEqual(['Total\t60.00', 'Thank you']);
  });
});

describe('scripts', () => {
  it('gives Arabic and Hebrew in reading order, with numbers and Latin names the right way round', async () => {
    const page = inAnyScript([
      backwards('هذه الفاتورة مستحقة الدفع'),
      `Acme Corp ${backwards('ريال لشركة')} 1,250.00 ${backwards('المبلغ')}`,
      `.(${backwards('כולל מס')}) ${backwards('לתשלום')}`,
      `The supplier is ${backwards('شركة النور')} of Dubai.`,
    ]);
    expect(await linesOf(page)).toEqual([
      'هذه الفاتورة مستحقة الدفع',
      'المبلغ 1,250.00 ريال لشركة Acme Corp',
      'לתשלום (כולל מס).',
      'The supplier is شركة النور of Dubai.',
    ]);
  });

  it('spells out ligatures and keeps Chinese as it is', async () => {
    expect(await linesOf(inAnyScript(['Con\ufb01dential o\ufb03ce', '合计金额：1280.00']))).toEqual([
      'Confidential office',
      '合计金额：1280.00',
    ]);
  });
});

it('shows what was filled into a form beside its label, but no password', async () => {
  const lines = await linesOf((page, document) => {
    const form = document.getForm();
    const box = (label, y) => {
      page.drawText(label, { x: 50, y: y + 5, size: 10 });
      return { x: 150, y, width: 150, height: 18 };
    };
    const name = form.createTextField('name');
    name.setText('Zoë Adler');
    name.addToPage(page, box('Name', 700));
    const plan = form.createDropdown('plan');
    plan.addOptions(['Starter', 'Enterprise']);
    plan.select('Enterprise');
    plan.addToPage(page, box('Plan', 670));
    const renew = form.createCheckBox('renew');
    renew.addToPage(page, box('Renews', 640));
    renew.check();
    form.createCheckBox('trial').addToPage(page, box('Trial', 580));
    const pin = form.createTextField('pin');
    pin.setText('4711');
    pin.enablePassword();
    pin.addToPage(page, box('PIN', 610));
  });
  expect(lines).toEqual(['Name\tZoë Adler', 'Plan\tEnterprise', 'Renews\t[x]', 'PIN', 'Trial\t[ ]']);
});

it('neither loses nor invents a letter, wherever words stand', () => {
  const word = fc.record({
    text: fc.constantFrom('and', 'Total:', '12.50', '(a)', 'termi-', 'The', '$', 'end.', '合计', 'مبلغ'),
    column: fc.nat(14),
    line: fc.nat(20),
    size: fc.constantFrom(8, 10, 10, 14),
    field: fc.boolean(),
  });
  const letters = (text) => [...text.replace(/[\s\u00ad]/g, '')].sort().join('');
  const scattered = fc.uniqueArray(word, {
    selector: ({ column, line }) => `${column} ${line}`,
    maxLength: 200,
    size: 'max',
  });
  fc.assert(
    fc.property(scattered, (items) => {
      const words = items.map(({ column, line, ...rest }) => {
        const left = column * 36;
        return {
          ...rest,
          left,
          runLeft: left,
          right: left + rest.text.length * 5.5,
          baseline: line * 12,
          spaced: true,
        };
      });
      expect(letters(pageText(words))).toBe(letters(items.map((item) => item.text).join('')));
    }),
    { seed: 2, numRuns: 300 },
  );
});

describe('the foot of a page', () => {
  it('keeps small print apart from the line above it', async () => {
    const note = 'Overleaf you will find the details of this invoice from Alder';
    const legal =
      'Alder Ltd is registered in England and Wales, and its office is at the Old Mill in Leeds, West Yorkshire';
    const page = [
      [note, 200, 760, { size: 8 }],
      [legal, 140, 768, { size: 6 }],
    ];
    expect(await linesOf(page)).toEqual([note, legal]);
  });

  it('keeps the page number out of an unfinished sentence', async () => {
    const lines = wrap(TERM, 75).slice(0, 2);
    const unfinished = [...lines, 'and the goods that the Customer has ordered by that day are then to be'];
    expect(await linesOf([...linesAt(unfinished, 50, 700), ['7', 210, 738]])).toEqual([unfinished.join(' '), '7']);
  });
});
