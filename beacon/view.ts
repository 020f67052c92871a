// A view is one showing of one page. Its id lives in memory only.

export interface View {
  id: string;
  /** The number of its next request. */
  seq: number;
  key: string;
  page: Raah.Page;
  /** Nothing is sent before this time, unless the page hides: the view's route may still be named. */
  heldUntil: number;
}

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (number) => number.toString(36)).join("");
