import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { Registry } from 'prom-client';

/** Says why a service is not ready, or nothing if it is. */
export type ReadinessCheck = () => string | undefined;

/** Serves /healthz (the process answers), /readyz (it can work) and /metrics. */
export async function serveHealth(
  host: string,
  port: number,
  registries: Registry[],
  check: ReadinessCheck,
): Promise<Server> {
  const server = createServer(async (request, response) => {
    const answer = (code: number, body: string, type = 'text/plain') =>
      response.writeHead(code, { 'content-type': type }).end(body);
    switch (request.url?.split('?')[0]) {
      case '/healthz':
        return answer(200, 'ok\n');
      case '/readyz': {
        const problem = check();
        return answer(problem ? 503 : 200, `${problem ?? 'ok'}\n`);
      }
      case '/metrics':
        return Promise.all(registries.map((registry) => registry.metrics())).then(
          (texts) => answer(200, texts.filter((text) => text.trim()).join('\n'), Registry.PROMETHEUS_CONTENT_TYPE),
          (error) => answer(500, `${error}\n`),
        );
      default:
        return answer(404, 'not found\n');
    }
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
