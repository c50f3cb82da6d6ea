import { cards } from './cards.js';
import { compilePattern, type MaskConfig } from './config.js';
import { emails, isPhoneField, PHONE, phones } from './contacts.js';
import { type Detector, findAll, replaceFindings } from './finding.js';
import { isSecretField, SECRET, SECRET_DETECTORS } from './secrets.js';

/** `label` names the field that holds the text, where it is a field's whole value. */
export type MaskText = (text: string, label?: string) => string;

const ALWAYS = /^/;
/** No built-in detector finds anything in less. */
const SHORTEST_FINDING = 6;

function ownPattern(source: string): Detector {
  const pattern = compilePattern(source);
  return { hint: ALWAYS, find: (text) => findAll(text, pattern, '[masked]') };
}

export function textMasker(config: MaskConfig): MaskText {
  const detectors = [
    ...(config.secrets ? [...SECRET_DETECTORS, cards] : []),
    ...(config.emails ? [emails] : []),
    ...(config.phones ? [phones] : []),
    ...config.patterns.map(ownPattern),
  ];
  const shortest = config.patterns.length > 0 ? 1 : SHORTEST_FINDING;
  // Nearly all text is clean, and this one search is all that it costs.
  const suspect = new RegExp(detectors.map(({ hint }) => hint.source).join('|'), 'i');

  return (text, label = '') => {
    if (label && config.secrets && isSecretField(label, text)) return SECRET;
    if (label && config.phones && isPhoneField(label, text)) return PHONE;
    if (text.length < shortest || !suspect.test(text)) return text;
    const findings = detectors.filter(({ hint }) => hint.test(text)).flatMap(({ find }) => find(text, label));
    return findings.length > 0 ? replaceFindings(text, findings) : text;
  };
}
