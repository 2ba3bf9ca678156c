import { awsBackends } from './backends/aws/backends.ts';
import { externalControllers } from './controllers/external/index.ts';
import { systemClock } from './shared/host/system.ts';
import { defineApp } from './shared/index.ts';

export default defineApp({ controllers: externalControllers(awsBackends(systemClock)) });
