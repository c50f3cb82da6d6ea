/** A model's or a source's words, unable to start a line of their own or to steer a terminal. */
export function singleLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
}

/** One Markdown line that loads no image and opens no tag when it is previewed, whatever a model was talked into. */
export function markdownLine(text: string): string {
  return singleLine(text).replace(/^[#>`~-]|\\(?=[\\<])|(?<=!)\[|<(?=[a-z/!])/gi, '\\$&');
}

/** A section of a saved analysis. An empty one says so, since "none found" is a finding. */
export function section(title: string, items: string[]): string {
  return `## ${title}\n\n${items.map((item) => `- ${markdownLine(item)}`).join('\n') || 'None found.'}\n`;
}
