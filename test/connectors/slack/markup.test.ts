import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { escaped, markupToText, parseMarkup } from '../../../connectors/slack/markup.js';
import { TextSpan } from '../../../src/model/records.js';

const PIECES = ['<', '>', '|', '@U1', '#C1', '!', 'date^', 'subteam^', '&', 'amp;', 'lt;', '`', '```', ':', '\n', ' '];
const markupLike = fc
  .array(
    fc.oneof(fc.constantFrom(...PIECES, 'tada', 'https://a.example', '99999999999'), fc.string({ unit: 'binary' })),
    {
      maxLength: 40,
    },
  )
  .map((pieces) => pieces.join(''));

describe('Slack markup', () => {
  it('leaves mentions as ids', () => {
    expect(parseMarkup('<@U1> asked <@W2|dana> in <#C1|help> and <#C2|>')).toEqual([
      { mention: 'person', id: 'U1' },
      ' asked ',
      { mention: 'person', id: 'W2', fallback: 'dana' },
      ' in ',
      { mention: 'channel', id: 'C1', fallback: 'help' },
      ' and ',
      { mention: 'channel', id: 'C2' },
    ]);
  });

  it.each([
    ['<!here> <!channel> <!everyone|@everyone>', '@here @channel @everyone'],
    ['<!subteam^S1|@oncall> <!subteam^S2>', '@oncall @S2'],
    ['<!date^1392734382^{date_short}|Feb 18, 2014>', 'Feb 18, 2014'],
    ['<!date^1392734382^{date_short}>', '2014-02-18T14:39:42Z'],
    ['<https://a.example/?x=1&amp;y=2>', 'https://a.example/?x=1&y=2'],
    ['<https://a.example/doc|the `a|b` doc>', 'the `a|b` doc (https://a.example/doc)'],
    ['<http://a.example|a.example>', 'http://a.example'],
    ['<mailto:d@a.example|Dana> <tel:5550100|555-0100> <mailto:e@a.example>', 'Dana 555-0100 e@a.example'],
    ['&lt;@U1&gt; &amp;lt; a &amp;&amp; b', '<@U1> &lt; a && b'],
    ['```curl <https://a.example> &gt; out```', '```curl https://a.example > out```'],
    ['a <b> c, 1 < 2', 'a <b> c, 1 < 2'],
    [':thumbsup::skin-tone-3: done:tada: :thinking_face: :flag-us:', '👍🏼 done🎉 🤔 🇺🇸'],
    [':partyparrot::tada: :constructor:', ':partyparrot:🎉 :constructor:'],
    [
      'std::thread::id 1:100: arn:key:x `:tada:` ```\n:tada:``` :100:',
      'std::thread::id 1:100: arn:key:x `:tada:` ```\n:tada:``` 💯',
    ],
    ['<https://a.example/:tada:/>', 'https://a.example/:tada:/'],
    ['<https://files.example/a.png?t=xoxe-1-2-abc|shot>', 'shot (https://files.example/a.png)'],
    ['https://files.example/a?t=xoxe-1-2&amp;w=3', 'https://files.example/a?w=3'],
    ['https://files.example/a?w=3&amp;t=xoxe-1-2 ok', 'https://files.example/a?w=3 ok'],
  ])('reads %j', (markup, text) => expect(markupToText(markup)).toBe(text));

  it('gives valid spans for anything', () => {
    const valid = (markup) => parseMarkup(markup).every((span) => span !== '' && TextSpan.safeParse(span).success);
    fc.assert(fc.property(markupLike, valid), { seed: 7, numRuns: 2000 });
  });

  it('gives back escaped text unchanged', () => {
    const plain = markupLike.map((text) => text.replaceAll(':', ''));
    fc.assert(
      fc.property(plain, (text) => markupToText(escaped(text)) === text),
      { seed: 7, numRuns: 1000 },
    );
  });

  // At this length a parser that is quadratic on any of them would never finish.
  it.each(['<', '<a|', '`a\n', '``', ':q', ':zz:', '&', '?t=', '<!date^'])('keeps a long run of %j', (piece) => {
    const text = piece.repeat(300_000 / piece.length);
    expect(markupToText(text) === text).toBe(true);
  });
});
