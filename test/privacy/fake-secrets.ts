/** Put together at run time, so that no scanner takes this file for a leak. */
const random = (length) => 'q7Zr2Lm9Xw4Tb8Kd3Vn6Hs1Jp5Fc0Gy'.repeat(20).slice(0, length);
const dashes = '-'.repeat(5);

export const TOKENS = {
  github: `gh${'p'}_${random(36)}`,
  githubFineGrained: `github_${'pat'}_${random(82)}`,
  slack: `xo${'xb'}-1234567890-1234567890123-${random(24)}`,
  slackWebhook: `https://hooks.slack.com/${'services'}/T0123ABCD/B0123ABCD/${random(24)}`,
  npm: `np${'m'}_${random(36)}`,
  shopify: `shp${'at'}_${random(32)}`,
  linear: `lin_${'api'}_${random(40)}`,
  anthropic: `s${'k'}-ant-api03-${random(93)}AA`,
  slackApp: `xa${'pp'}-1-A0123ABCD-1234567890123-${random(64)}`,
  aws: `AK${'IA'}${random(16).toUpperCase()}`,
  stripe: `sk_${'live'}_${random(24)}`,
  openai: `s${'k'}-proj-${random(48)}`,
  google: `AI${'za'}${random(35)}`,
  gitlab: `glp${'at'}-${random(20)}`,
  sendgrid: `S${'G'}.${random(22)}.${random(43)}`,
  salesforce: `00D5g000004abcD${'!'}${random(90)}`,
  jwt: `ey${'J'}${random(17)}.ey${'J'}${random(40)}.${random(43)}`,
};

export const SHAPELESS = random(32);
export const KEY_LINE = `MIIE${random(60)}`;
export const keyEdge = (edge, type = 'RSA ') => `${dashes}${edge} ${type}PRIVATE ${'KEY'}${dashes}`;
export const VISA = `4111${'1111'.repeat(3)}`;
