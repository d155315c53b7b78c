/** What a page may ask of the extension, by name. Arguments and results are plain JSON. */
export type PageApi<Api> = { readonly [Name in keyof Api]: (argument: never) => unknown };

export interface PageCall {
  readonly id: number;
  readonly name: string;
  readonly argument: unknown;
}

/** `failure` is the message of an error that the page did not catch. */
export type MessageFromPage = PageCall | { readonly failure: string };

export type MessageToPage =
  | { readonly kind: "result"; readonly id: number; readonly result: unknown }
  | { readonly kind: "error"; readonly id: number; readonly message: string }
  | { readonly kind: "changed" };
