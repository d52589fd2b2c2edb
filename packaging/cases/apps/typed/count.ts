export type Count = number;

let counted: Count = 0;

export const count = (): Count => ++counted;
