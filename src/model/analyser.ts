import type { ModelAnalysis } from './layout.js';

export interface AnalysisRequest {
  /** The document's path below its input folder, for messages and traces. */
  name: string;
  type: 'contract' | 'invoice';
  /** The extracted file as the tree holds it: masked, with page markers. */
  text: string;
  /** The matching file of `templates/`, the user's own version if there is one. */
  template: string;
}

/** Handed to a sync, which stores each result and asks again only when the text, template or `id` changes. */
export interface DocumentAnalyser {
  /** Names the model and the prompt's version. */
  id: string;
  /** Throwing leaves the rule-based analysis in place. */
  analyse(request: AnalysisRequest, signal: AbortSignal): Promise<ModelAnalysis>;
}
