import { Renderer } from '../../../src/template/index.ts';

export const now = Date.UTC(2031, 2, 4, 5, 6, 7);

export const newRenderer = () =>
  new Renderer({
    now: () => now,
    keep: (_, make) => make(),
    keyedDigest: () => crypto.randomUUID(),
  });

export const dataOf = (values: Record<string, string | Uint8Array>) =>
  new Map(Object.entries(values).map(([key, value]) => [key, Buffer.from(value)]));

export async function renderBytes(template: string | Uint8Array, values = {}) {
  return Buffer.from(await newRenderer().render(Buffer.from(template), dataOf(values)));
}

export async function render(template: string, values = {}) {
  return (await renderBytes(template, values)).toString();
}
