/** `host:port/path`, the same for every spelling of one address. The fallbacks stand for parts that the URL leaves out. */
export function serverAndPath({ hostname, port, pathname }: URL, fallbackPort: string, fallbackPath = ""): string {
  const path = pathname.split("/").filter(Boolean).join("/");
  return `${hostname.toLowerCase()}:${port || fallbackPort}/${path || fallbackPath}`;
}
