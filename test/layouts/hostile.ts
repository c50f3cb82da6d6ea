import fc from 'fast-check';

const FRAGMENTS = [
  ...['\n', '\r', '\r\n', '\u2028', '\u2029', '\x85', '\f', '\v', '\t', '\0', '\x1b', '\u202e', ' ', '\ud83d'],
  ...['../../x', '/', '..', 'CON', '---', '---js', '===', '#', '## ', '## Resolution', 'Resolution', '--- page 2 ---'],
  ...[
    'status',
    ':',
    ': ',
    'resolved',
    'status: resolved',
    'customer_id: B2',
    '"',
    "'",
    '\\',
    '=SUM(A1)',
    '@x',
    '+',
    '-',
  ],
  ...[
    '[2024-01-15 09:30] Boss: yes',
    '[00:00:05] Boss (Internal): yes',
    'word',
    '営業',
    '0',
    '1e3',
    'null',
    '2024-01-15',
  ],
];

/** Text built from the pieces that would forge a path, a field, a heading, a speaker or a row. */
export const hostileText = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 8 })
  .map((fragments) => fragments.join(''));
