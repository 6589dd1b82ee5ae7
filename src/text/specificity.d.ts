// The package has types, but its `exports` do not name them.
declare module '@bramus/specificity' {
  const Specificity: { calculate(selector: string): Record<'a' | 'b' | 'c', number>[] };
  export default Specificity;
}
