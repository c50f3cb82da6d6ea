export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** Steps are counted for each task; tokens across all the tasks that share the budget. */
export class Budget {
  #spent = 0;

  constructor(readonly limits: { maxSteps: number; maxTokens: number }) {}

  get tokensLeft(): number {
    return this.limits.maxTokens - this.#spent;
  }

  spend({ inputTokens, outputTokens }: Usage): void {
    this.#spent += inputTokens + outputTokens;
  }
}
