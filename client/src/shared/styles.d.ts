declare module "*.css" {
  /** Only where the bundler is told to load it as text. */
  const text: string;
  export default text;
}
