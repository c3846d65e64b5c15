/** In a request's `_meta`, says that it is for a copy of a skill or a trial and not for a model, so it is not counted. */
export const COPY_MARK = 'skillway/copy';
