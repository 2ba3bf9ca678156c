// Runs one of the stand-ins that come from npm, as a process of its own.
import dynalite from 'dynalite';
import { buildApp } from 'fauxqs';

const [service, host, port] = process.argv.slice(2);
if (service === 'sqs') await buildApp({ logger: false }).listen({ host, port: Number(port) });
else dynalite({ createTableMs: 0 }).listen(Number(port), host);
console.log(`Serving ${String(service)} on port ${String(port)}`);
