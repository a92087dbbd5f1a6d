const PATIENCE_MS = 30_000;

/**
 * Sends a browser to a secret address. Other users can read a browser's arguments for as long as it runs, so it is
 * started on a link that redirects once. Resolves when the link has been used or given up.
 */
export async function handOver(
  address: string,
  open: (link: string) => boolean,
  giveUp?: Promise<void>,
): Promise<void> {
  const path = `/${crypto.randomUUID()}`;
  const over = Promise.withResolvers<void>();
  let isUsed = false;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    development: false,
    fetch(request): Response {
      if (isUsed || new URL(request.url).pathname !== path) return new Response(null, { status: 404 });
      isUsed = true;
      over.resolve();
      return new Response(null, { status: 303, headers: { location: address, connection: "close" } });
    },
  });
  const timer = setTimeout(over.resolve, PATIENCE_MS);
  void giveUp?.then(over.resolve);
  if (open(server.url.origin + path)) await over.promise;
  clearTimeout(timer);
  await server.stop();
}
