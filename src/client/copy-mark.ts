/** In a read's `_meta`, says that the file is for a copy of the skill and not for a model, so it counts as no load. */
export const COPY_MARK = 'skillway/copy';
