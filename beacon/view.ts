// A view is one showing of one page. Its id lives in memory only.

export interface View {
  id: string;
  /** The number of its next request. */
  seq: number;
  key: string;
  page: Raah.Page;
  /** Nothing is sent before this time, unless the page hides: the view's route may still be named. */
  heldUntil: number;
  /** The browser's id of the soft navigation that showed it, or 0 if it came with the document. */
  softId?: number;
  /** The latest value of each vital. */
  vitals: Record<string, number>;
}
