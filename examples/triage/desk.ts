// A help desk with 200 tickets. It adds a label for each request with a new key.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

const TEXTS = ['I was charged twice.', 'My parcel has not come.', 'The kettle leaks.'];

export interface Desk {
  tickets: { id: string; text: string; labels: string[] }[];
  server: Server;
}

export async function startDesk(port: number): Promise<Desk> {
  const tickets = Array.from({ length: 200 }, (_, index) => ({
    id: `T-${1000 + index}`,
    text: TEXTS[index % TEXTS.length]!,
    labels: [] as string[],
  }));
  const keys = new Set<unknown>();
  const server = createServer(({ method, url = '', headers }, response) => {
    const { id, label, limit } = Object.fromEntries(new URL(url, 'http://desk').searchParams);
    if (method === 'GET')
      return response.end(JSON.stringify(tickets.filter(({ labels }) => !labels.length).slice(0, Number(limit))));
    if (!keys.has(headers['idempotency-key'])) tickets.find((ticket) => ticket.id === id)?.labels.push(String(label));
    keys.add(headers['idempotency-key']);
    return response.end('{}');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { tickets, server };
}
