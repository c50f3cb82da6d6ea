import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, GreppableError, messageOf, UsageError } from '../model/errors.js';
import { metricsOf } from './metrics.js';
import type { Scheduler } from './scheduler.js';

export interface Monitor {
  url: string;
  close(): void;
}

/** The host has no default, since the answers are open to whoever can reach it. */
function parseAddress(address: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(address.trim()) ?? [];
  const host = bracketed ?? plain;
  if (host && Number(port) <= 65_535) return { host, port: Number(port) };
  throw new UsageError(`--listen takes HOST:PORT, such as 127.0.0.1:9464, not "${address}".`);
}

/** Serves `/healthz` and `/metrics`. */
export async function startMonitor(scheduler: Scheduler, address: string): Promise<Monitor> {
  const { host, port } = parseAddress(address);
  const metrics = metricsOf(scheduler);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, type: string, body: string): void =>
      void response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store' }).end(body);
    const path = request.url?.split('?')[0];
    if (path === '/metrics') return send(200, metrics.contentType, await metrics.metrics());
    if (path !== '/healthz') return send(404, 'text/plain', 'There is only /healthz and /metrics.\n');
    const reasons = scheduler.troubles;
    const healthy = reasons.length === 0;
    send(healthy ? 200 : 503, 'application/json', `${JSON.stringify({ healthy, reasons })}\n`);
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new GreppableError(`Cannot listen on ${address}: ${cause}. Give --listen another address.`);
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
