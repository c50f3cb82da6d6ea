import { GreppableError } from '../model/errors.js';

/** A request to a bucket failed. It is `passing` when a later attempt may do better. */
export class BucketFault extends GreppableError {
  constructor(
    message: string,
    readonly passing: boolean,
    options: ErrorOptions,
  ) {
    super(message, options);
  }
}
