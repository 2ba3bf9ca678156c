// Runs one of the stand-ins that come from npm, as a process of its own.
import { registerHooks } from 'node:module';
import { pathToFileURL } from 'node:url';

const [service, host, port, installedIn] = process.argv.slice(2);
const parentURL = pathToFileURL(`${String(installedIn)}/`).href;
registerHooks({
  resolve: (name, context, next) =>
    next(name, context.parentURL === import.meta.url ? { ...context, parentURL } : context),
});
if (service === 'sqs') {
  const { buildApp } = await import('fauxqs');
  await buildApp({ logger: false }).listen({ host, port: Number(port) });
} else {
  const { default: dynalite } = await import('dynalite');
  dynalite({ createTableMs: 0 }).listen(Number(port), host);
}
console.log(`Serving ${String(service)} on port ${String(port)}`);
