/**
 * A key in a request's `_meta`. It says that the read is for a copy or a trial and not for a model, so it is not
 * counted as usage.
 */
export const COPY_MARK = 'skillway/copy';
