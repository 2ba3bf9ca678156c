import { defineApp } from 'outrigger';
import { externalSecretControllers } from 'outrigger/controllers';
import { httpStore } from './http-store.ts';
import { pin } from './pin.ts';

export default defineApp({
  controllers: externalSecretControllers({ providers: [httpStore], generators: [pin] }),
});
