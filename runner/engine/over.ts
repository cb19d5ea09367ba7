/** The reason for stopping work that may be left. Made once: the default takes a stack trace at the end of every run. */
export const OVER = new DOMException("This operation was aborted", "AbortError");
