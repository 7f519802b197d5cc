// A bank's own systems, calling the HTTP gate until standard input closes: `node bank.mjs ADDRESS`.
// It closes each case whose id it reads there, and prints as JSON all that the gate acknowledged.
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

const POLICY = "Refunds take 5-10 business days.";
let running = true;

async function ask(path, body, headers = {}) {
  const reply = await fetch(`${process.argv[2]}/v1/${path}`, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: { authorization: `Bearer ${process.env.JUDGEBOARD_API_TOKEN}`, ...headers },
  });
  if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
  return reply.json();
}

const tell = (line) => console.log(JSON.stringify(line));

async function assistant() {
  for (let n = 0; running; n++) {
    const call = {
      question: n % 10 === 9 ? "Is the judge down?" : `When is refund ${n} due?`,
      context: [{ text: POLICY, title: "Refunds", version: "1" }],
      draft: n % 3 === 2 ? POLICY : "Hello.",
      reference: `ticket-${n}`,
    };
    const send = () => ask("gate", call, { "idempotency-key": call.reference });
    const [result, repeat] = await Promise.all([send(), send()]);
    if (repeat.record_id !== result.record_id) throw new Error(`${call.reference} was stored twice`);
    tell({ called: result.record_id, outcome: result.outcome });
    if (n % 30 === 21) await close(result.record_id);
    await pause(n < 20 ? 0 : 1000);
  }
}

async function close(id) {
  const answer = `The bank's desk answers ${id}.`;
  await ask(`inbox/${id}/close`, { person: "Bank", answer });
  await ask(`records/${id}/feedback`, { person: "Bank", right: true });
  tell({ closed: id, answer });
}

async function desk() {
  for await (const id of createInterface({ input: process.stdin })) await close(id);
  running = false;
}

await Promise.all([assistant(), desk()]);
