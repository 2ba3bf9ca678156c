import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { hasStatus, KubeError } from './errors.ts';
import type { Resource } from './kind.ts';
import {
  objectText,
  type KubeObject,
  type Live,
  type LiveMeta,
  type ObjectRef,
} from './objects.ts';
import { collectionPath, objectPath, withQuery } from './paths.ts';
import type { KubeRequest, KubeResponse, Transport } from './transport.ts';

export interface ListOptions {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  limit?: number;
  continue?: string;
}

export interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

export interface WatchOptions {
  fieldSelector?: string;
  resourceVersion: string;
  timeoutSeconds: number;
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: { metadata: LiveMeta };
}

export interface ApplyOptions {
  fieldManager: string;
  subresource?: 'status';
  dryRun?: boolean;
}

const metadataOnly = (as: string): Record<string, string> => ({
  accept: `application/json;as=${as};g=meta.k8s.io;v=v1`,
});

/** The calls that Outrigger makes to an API server. All of them end when the signal aborts. */
export class KubeClient {
  readonly #transport: Transport;
  readonly #signal: AbortSignal;
  /** True once a write may have landed, or may still land, without an answer that said so. */
  hasUnsettledWrite = false;

  constructor(transport: Transport, signal: AbortSignal) {
    this.#transport = transport;
    this.#signal = signal;
  }

  async get(resource: Resource, ref: ObjectRef): Promise<Live | undefined> {
    const action = `get ${objectText({ kind: resource.kind, metadata: ref })}`;
    const path = objectPath(resource, ref);
    try {
      return await this.#call<Live>(action, { method: 'GET', path, headers: {} });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** Every match, page by page. */
  async list(resource: Resource, options: ListOptions): Promise<Live[]> {
    const { apiVersion, kind } = resource;
    const objects: Live[] = [];
    let token: string | undefined;
    do {
      const page = await this.#page<Live>(
        resource,
        { limit: 500, ...options, continue: token },
        {},
      );
      // The items of a built-in kind's list do not say what they are.
      objects.push(...page.items.map((item) => ({ ...item, apiVersion, kind })));
      token = page.metadata.continue;
    } while (token);
    return objects;
  }

  listMetadata(resource: Resource, options: ListOptions): Promise<Page<{ metadata: LiveMeta }>> {
    return this.#page(resource, options, metadataOnly('PartialObjectMetadataList'));
  }

  /** Resolves once the server has accepted the watch. The events end when it closes the stream. */
  async watchMetadata(
    resource: Resource,
    options: WatchOptions,
  ): Promise<AsyncIterable<WatchEvent>> {
    const action = `watch ${resource.plural}`;
    const query = { ...options, watch: true, allowWatchBookmarks: true };
    const response = await this.#send(action, {
      method: 'GET',
      path: withQuery(collectionPath(resource), query),
      headers: metadataOnly('PartialObjectMetadata'),
      streaming: true,
    });
    return watchEvents(action, response);
  }

  apply(resource: Resource, object: KubeObject, options: ApplyOptions): Promise<Live> {
    const { fieldManager, subresource, dryRun } = options;
    const path = objectPath(resource, object.metadata) + (subresource ? `/${subresource}` : '');
    return this.#write(`apply ${objectText(object)}`, {
      method: 'PATCH',
      path: withQuery(path, { fieldManager, force: true, dryRun: dryRun ? 'All' : undefined }),
      headers: { 'content-type': 'application/apply-patch+yaml' },
      body: yamlSafeJson(object),
    });
  }

  /** A merge patch that holds only if the object is still as it was read. */
  patch(
    resource: Resource,
    live: Live,
    changes: { metadata?: object; [field: string]: unknown },
    fieldManager: string,
  ): Promise<Live> {
    const { uid, resourceVersion } = live.metadata;
    return this.#write(`patch ${objectText(live)}`, {
      method: 'PATCH',
      path: withQuery(objectPath(resource, live.metadata), { fieldManager }),
      headers: { 'content-type': 'application/merge-patch+json' },
      body: JSON.stringify({ ...changes, metadata: { ...changes.metadata, uid, resourceVersion } }),
    });
  }

  create(resource: Resource, object: KubeObject): Promise<Live> {
    return this.#write(`create ${objectText(object)}`, {
      method: 'POST',
      path: collectionPath(resource, object.metadata.namespace),
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(object),
    });
  }

  /** Deletes the object only if it is still as it was read. */
  async delete(resource: Resource, live: Live): Promise<void> {
    const { uid, resourceVersion } = live.metadata;
    const options = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background' };
    try {
      await this.#write(`delete ${objectText(live)}`, {
        method: 'DELETE',
        path: objectPath(resource, live.metadata),
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(options),
      });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  async #page<T>(
    resource: Resource,
    { namespace, ...query }: ListOptions,
    headers: Record<string, string>,
  ): Promise<Page<T>> {
    const path = withQuery(collectionPath(resource, namespace), query);
    const request = { method: 'GET', path, headers } as const;
    const page = await this.#call<Omit<Page<T>, 'items'> & { items: T[] | null }>(
      `list ${resource.plural}`,
      request,
    );
    // An empty list of metadata has null for its items.
    return { ...page, items: page.items ?? [] };
  }

  async #write(action: string, request: KubeRequest): Promise<Live> {
    try {
      return await this.#call<Live>(action, request);
    } catch (error) {
      const refused = error instanceof KubeError && (error.status ?? 500) < 500;
      if (!refused) this.hasUnsettledWrite = true;
      throw error;
    }
  }

  async #call<T>(action: string, request: KubeRequest): Promise<T> {
    const { body } = await this.#send(action, request);
    try {
      return (await json(body)) as T;
    } catch (error) {
      throw KubeError.unanswered(action, error);
    }
  }

  async #send(action: string, request: KubeRequest): Promise<KubeResponse> {
    const response = await this.#transport(request, this.#signal).catch((error: unknown) => {
      throw error instanceof KubeError ? error : KubeError.unanswered(action, error);
    });
    if (response.status < 300) return response;
    throw KubeError.refused(action, response.status, await json(response.body).catch(() => ({})));
  }
}

/** An apply is parsed as YAML, which refuses or folds some characters that JSON leaves bare. */
function yamlSafeJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

async function* watchEvents(action: string, { body }: KubeResponse): AsyncGenerator<WatchEvent> {
  try {
    for await (const line of createInterface({ input: body })) {
      const event = JSON.parse(line) as WatchEvent | { type: 'ERROR'; object: { code: number } };
      if (event.type === 'ERROR') throw KubeError.refused(action, event.object.code, event.object);
      yield event;
    }
  } catch (error) {
    throw error instanceof KubeError ? error : KubeError.unanswered(action, error);
  } finally {
    body.destroy();
  }
}
