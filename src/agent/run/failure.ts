import { GreppableError } from '../../model/errors.js';
import type { ErrorType } from '../trace/line.js';

/** A task that ended without an answer. */
export class AgentFailure extends GreppableError {
  constructor(
    readonly type: Extract<ErrorType, 'model_error' | 'rejected_answer' | 'step_budget' | 'token_budget'>,
    message: string,
    /** The service is down or refuses the key, so the next task would fail as well. */
    readonly affectsEveryTask = false,
  ) {
    super(message);
  }
}
