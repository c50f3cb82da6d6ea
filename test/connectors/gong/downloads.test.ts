import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { downloadRecords } from '../../../connectors/gong/export/downloads.js';
import { gong } from '../../../connectors/gong/index.js';
import { SourceRecord } from '../../../src/model/records.js';
import { gongCall } from '../../fakes/gong-data.js';
import { readExport } from '../../support/export.js';
import { tempDir, writeFiles } from '../../support/files.js';

const PAGE = `Pricing with a twist

Dana Reyes with Northwind Traders
Recorded on Aug 21, 2025 via Microsoft Teams, 1h 5m

Participants

Ourco
Dana Reyes, Account Executive
Alex Kim

Northwind Traders
Sam Okafor, Director, Operations
Alex Novak

Transcript

0:02 | Dana
Thanks for joining.

0:11 | Sam
Glad to be here.
The second line.

1:02:03 | Alex
Which of us is this?
`;

const read = (files) => readExport(gong, writeFiles(tempDir(), files));

/** `[milliseconds, speaker, text]`, with the speaker as a layout would find it. */
function speech(text, name = 'call.txt') {
  const { call, transcript } = downloadRecords(name, text);
  return transcript.turns.flatMap(({ speakerId, speakerName, sentences }) => {
    const speaker = call.parties?.find((party) => party.speakerId === speakerId)?.name ?? speakerName;
    return sentences.map((sentence) => [sentence.startMs, speaker, sentence.text]);
  });
}

describe('a call page download', () => {
  it('gives the call and its participants', async () => {
    const { records } = await read({ 'call.txt': PAGE });
    expect(records[0]).toMatchObject({
      title: 'Pricing with a twist',
      company: 'Northwind Traders',
      day: '2025-08-21',
      system: 'Microsoft Teams',
      durationSeconds: 3900,
      parties: [
        { name: 'Dana Reyes', title: 'Account Executive', company: 'Ourco', affiliation: 'Internal' },
        { name: 'Alex Kim', affiliation: 'Internal' },
        { name: 'Sam Okafor', title: 'Director, Operations', company: 'Northwind Traders', affiliation: 'External' },
        { name: 'Alex Novak', affiliation: 'External' },
      ],
    });
    expect(records[0]).not.toHaveProperty('startedAt');
    expect(records[1]).toMatchObject({ kind: 'transcript', id: records[0].id });
  });

  it('resolves a first name only when one participant has it', () => {
    expect(speech(PAGE)).toEqual([
      [2000, 'Dana Reyes', 'Thanks for joining.'],
      [11_000, 'Sam Okafor', 'Glad to be here. The second line.'],
      [3_723_000, 'Alex', 'Which of us is this?'],
    ]);
  });

  it.each([
    ['Windows line ends', PAGE.replaceAll('\n', '\r\n')],
    ['old Mac line ends', PAGE.replaceAll('\n', '\r')],
    ['double spacing', PAGE.replaceAll('\n', '\n\n')],
    ['no blank lines', PAGE.replaceAll('\n\n', '\n')],
    ['stray and non-breaking spaces', PAGE.replaceAll(' ', '\u00a0').replaceAll('\n', ' \n\t')],
    ['a line above the title', `Exported for the deal review\n\n${PAGE}`],
    ['headings in capitals', PAGE.replace('Participants', 'PARTICIPANTS:').replace('Transcript', 'TRANSCRIPT')],
    ['other words before the date', PAGE.replace('Recorded on', 'Held on')],
    ['minutes past sixty', PAGE.replace('1:02:03', '62:03')],
    ...['21 August 2025', 'Thu, August 21st, 2025', '2025-08-21', '8/21/2025', '21.08.2025'].map((day) => [
      day,
      PAGE.replace('Aug 21, 2025', day),
    ]),
  ])('is the same call, id included, with %s', (_, text) => {
    expect(downloadRecords('elsewhere/copy (1).txt', text)).toEqual(downloadRecords('call.txt', PAGE));
  });

  it('tells apart two calls with one title and date', () => {
    const other = downloadRecords('call.txt', PAGE.replace('Glad', 'Happy'));
    expect(other.call.id).not.toBe(downloadRecords('call.txt', PAGE).call.id);
  });

  it('does not guess a date that can be read in two ways', async () => {
    const { records, warnings } = await read({ 'call.txt': PAGE.replace('Aug 21, 2025', '01/02/2025') });
    expect(records[0]).not.toHaveProperty('day');
    expect(warnings).toEqual([expect.stringContaining('01/02/2025')]);
  });

  it('takes neither a title nor speech for the start of a turn', () => {
    const text = PAGE.replace('Pricing with a twist', '9:30 | Standup').replace('Thanks for joining.', '0:05 | Sam');
    expect(downloadRecords('call.txt', text).call.title).toBe('9:30 | Standup');
    expect(speech(text)[0]).toEqual([2000, 'Dana Reyes', '0:05 | Sam']);
  });

  it('names a text file that is no transcript', async () => {
    const { skipped } = await read({ 'call.txt': PAGE, 'notes.txt': 'Buy milk' });
    expect(skipped).toMatchObject([{ item: expect.stringContaining('notes.txt'), reason: /no speech/ }]);
  });
});

describe('subtitles', () => {
  const VTT = `WEBVTT - a call

NOTE made by a recorder

intro/1
00:02.500 --> 00:04.000 align:start
<v.loud Dana Reyes>Thanks for <i>joining</i>,
R&amp;D team.</v>

NOTE not speech

00:00:11.000 --> 00:00:12.000
<v Sam Okafor>One thing: we need 3 &lt; 4.

01:02:03.000 --> 01:02:04.000
<v Sam Okafor>42
`;
  const SRT = `1
00:00:02,500 --> 00:00:04,000
Dana Reyes: Thanks for <i>joining</i>,
R&D team.

2
00:00:11,000 --> 00:00:12,000
Sam Okafor: One thing: we need 3 < 4.

3
01:02:03,000 --> 01:02:04,000
42
`;

  it.each([
    ['VTT', VTT],
    ['SRT', SRT],
    ['SRT with Windows line ends', SRT.replaceAll('\n', '\r\n')],
    ['SRT without blank lines', SRT.replaceAll('\n\n', '\n')],
    ['double-spaced SRT', SRT.replaceAll('\n', '\n\n')],
  ])('reads %s', (_, text) => {
    expect(speech(text, 'call.vtt')).toEqual([
      [2500, 'Dana Reyes', 'Thanks for joining, R&D team.'],
      [11_000, 'Sam Okafor', 'One thing: we need 3 < 4.'],
      [3_723_000, 'Sam Okafor', '42'],
    ]);
  });

  it("keeps a cue that looks like a call page's turn", () => {
    expect(speech('00:01.000 --> 00:02.000\n9:30 | maybe\nor later', 'call.vtt')).toEqual([
      [1000, null, '9:30 | maybe or later'],
    ]);
  });

  it('invents no speaker from a colon in speech', () => {
    const text = '00:01.000 --> 00:02.000\nHello all.\n\n00:03.000 --> 00:04.000\nAgenda: pricing.\n';
    expect(speech(text)).toEqual([
      [1000, null, 'Hello all.'],
      [3000, null, 'Agenda: pricing.'],
    ]);
  });

  it("takes the title and date from the file's name", () => {
    const { call } = downloadRecords('q3/2025-08-21 Renewal.srt', SRT);
    expect(call).toMatchObject({ title: '2025-08-21 Renewal', day: '2025-08-21' });
  });

  it('joins a file named by a call id to that call, and leaves it out when the call is private', async () => {
    const [open, secret] = ['4570250816631531513', '4570250816631531514'];
    const { records } = await read({
      [`${open}.vtt`]: VTT,
      [`${secret}.vtt`]: VTT,
      'calls.json': [gongCall(secret, '2025-03-01T10:00:00Z', { isPrivate: true })],
    });
    expect(records).toMatchObject([{ kind: 'transcript', id: open }]);
  });
});

describe('any text', () => {
  const pieces = [
    ...PAGE.split('\n'),
    '\n',
    '\n\n',
    '\r',
    '00:01.000 --> 00:02.000\n',
    '<v A>',
    '</v>',
    'A: ',
    '<',
    '&#x',
  ];

  it('gives valid records or none', () => {
    const piece = fc.oneof(fc.constantFrom(...pieces, '&#999999;', 'NOTE', '7'), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), fc.constantFrom('', '\n'), (parts, between) => {
        const { call, transcript } = downloadRecords('call.txt', parts.join(between)) ?? {};
        for (const record of [call, transcript]) if (record) expect(SourceRecord.parse(record)).toEqual(record);
      }),
      { seed: 11, numRuns: 1000 },
    );
  });

  it('that is said in a turn comes out whole, under its speaker', () => {
    const turn = fc.tuple(fc.constantFrom('Dana', 'Sam'), fc.stringMatching(/^[a-z]{2}[ -%'-;=?-~]{0,40}[.?]$/));
    fc.assert(
      fc.property(fc.array(turn, { minLength: 1 }), (turns) => {
        const expected = turns.map(([name, text]) => [1000, name, text.replace(/ +/g, ' ')]);
        const write = (form) => turns.map(([name, text]) => form(name, text)).join('\n\n');
        expect(speech(write((name, text) => `0:01 | ${name}\n${text}`))).toEqual(expected);
        expect(speech(write((name, text) => `00:01.000 --> 00:02.000\n${name}: ${text}`))).toEqual(expected);
        expect(speech(write((name, text) => `00:01.000 --> 00:02.000\n<v ${name}>${text}`))).toEqual(expected);
      }),
      { seed: 12 },
    );
  });

  // Shapes that make a careless pattern backtrack.
  it.each(['<v ', '<', ' ', '&#1', 'A: ', '0:', 'x\n', '0:01 | A\n', '00:01.000 --> 00:02.000\nA: b\n'])(
    'of %j repeated is read through',
    (unit) => {
      const flood = unit.repeat(200_000 / unit.length);
      for (const text of [
        `${flood}\nParticipants\n${flood}\n0:01 | A\nEnd.`,
        `00:01.000 --> 00:02.000\n${flood}\nEnd.`,
      ]) {
        expect(speech(text).at(-1)[2]).toMatch(/End\.$/);
      }
    },
  );
});
