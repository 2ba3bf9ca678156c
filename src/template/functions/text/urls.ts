// Go's `net/url`. The WHATWG parser that Node has respells hosts, ports and paths.
import { refuse } from '../../errors.ts';
import { Dict } from '../../values.ts';
import { percentEscape } from '../builtins.ts';
import { define, dict, text, type Functions } from '../define.ts';

const url = /^(?:([a-z][a-z\d+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;
const validHost = /^(?:\[[\w:.%-]*\]|[\w.~!$&'()*+,;=:<>"%\x80-\xff\]-]*?)(:\d*)?$/;
const stepsPerByte = 2;

export const functions: Functions = {
  urlParse: define([text], ([written], { budget }) => {
    budget.spend(40 + written.length * stepsPerByte);
    const [, scheme = '', rest = '', query = '', fragment = ''] = url.exec(written) ?? [];
    if (/[^ -~\x80-\xff]/.test(rest + query) || (!scheme && /^[^/]*:/.test(rest))) invalid();
    const parts = { scheme: scheme.toLowerCase(), query, fragment: unescaped(fragment) };
    return new Dict(Object.entries({ ...parts, ...hierarchyOf(scheme, rest) }));
  }),
  urlJoin: define([dict], ([parts], { budget }) => {
    const part = (key: string): string => {
      const value =
        text.accept(parts.get(key) ?? '', budget) ?? refuse('the parts must be strings');
      budget.spend(5 + value.length * stepsPerByte);
      return value;
    };
    const prefixed = (mark: string, value: string): string => value && mark + value;
    return (
      (part('scheme') && `${part('scheme')}:`) +
      (part('opaque') || joinedHierarchy(part)) +
      prefixed('?', part('query')) +
      prefixed('#', part('fragment').replace(/[^\w.~$&+,/:;=?@!()*-]/g, percentEscape))
    );
  }),
};

function hierarchyOf(scheme: string, rest: string): Record<string, string> {
  const none = { host: '', hostname: '', userinfo: '', path: '', opaque: '' };
  if (scheme && !rest.startsWith('/')) return { ...none, opaque: rest };
  const [, authority, path = ''] = /^\/\/([^/]*)([^]*)$/.exec(rest) ?? [];
  if (authority === undefined || (!scheme && rest.startsWith('///'))) {
    return { ...none, path: unescaped(rest) };
  }
  const at = authority.lastIndexOf('@');
  const userinfo = at < 0 ? '' : normalUserinfo(authority.slice(0, at));
  return { ...none, ...hostOf(authority.slice(at + 1)), userinfo, path: unescaped(path) };
}

function hostOf(written: string): Record<string, string> {
  const [, port = ''] = validHost.exec(written) ?? invalid();
  if (!port && /^[^[]/.test(written) && written.includes(':')) invalid();
  const host = unescaped(written);
  return { host, hostname: host.slice(0, host.length - port.length).replace(/^\[(.*)\]$/, '$1') };
}

function normalUserinfo(written: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(written)) invalid();
  const colon = written.indexOf(':');
  const parts = colon < 0 ? [written] : [written.slice(0, colon), written.slice(colon + 1)];
  return parts.map((part) => unescaped(part).replace(/[^\w.~$&+,;=-]/g, percentEscape)).join(':');
}

function joinedHierarchy(part: (key: string) => string): string {
  const user = part('userinfo') && `${normalUserinfo(part('userinfo'))}@`;
  const host = part('host').replace(/[^\w.~!$&'()*+,;=:[\]<>"-]/g, percentEscape);
  const path = part('path').replace(/[^\w.~$&+,/:;=@-]/g, percentEscape);
  if (host) return `//${user}${host}${/^[^/]/.test(path) ? '/' : ''}${path}`;
  if (user || (part('scheme') && path)) return `//${user}${path}`;
  return /^[^/]*:/.test(path) ? `./${path}` : path;
}

function unescaped(written: string): string {
  return written.replace(/%([\da-f]{2})?/gi, (_, hex?: string) =>
    String.fromCharCode(parseInt(hex ?? invalid(), 16)),
  );
}

function invalid(): never {
  refuse('the string is not a URL');
}
